"""A notebook as one text: its code cells in order, each with a line end after it."""

import ast
import codecs
import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from codemods.model.tree import UnreadableFile
from codemods.python import json_spans
from codemods.python.documents import LINE_END, Splice, spliced
from codemods.python.magics import without_magics
from codemods.python.syntax import parse

_LINES = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class Cell:
    source: json_spans.Span
    text: str
    start: int


class NotebookDocument:
    def __init__(self, data: bytes) -> None:
        self._mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        try:
            self._json = data.removeprefix(self._mark).decode()
            json.loads(self._json)
            self.cells = self._read_cells()
        except json.JSONDecodeError as error:
            raise UnreadableFile(f"it is not JSON ({error.msg})", error.lineno) from error
        except UnicodeError as error:
            raise UnreadableFile("it is not UTF-8, as a notebook must be") from error
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise UnreadableFile("it is not a notebook of format 4") from error
        self.text = "".join(cell.text for cell in self.cells)
        self._line_starts = [0, *(end.end() for end in LINE_END.finditer(self.text))]
        # Cells that are not Python, or not valid: Jupyter runs the others all the same.
        self.skipped: list[tuple[Cell, UnreadableFile]] = []

    def _read_cells(self) -> list[Cell]:
        cells: list[Cell] = []
        listing = json_spans.member(self._json, self._json.index("{"), "cells")
        for cell in json_spans.items(self._json, listing.start):
            if cell.value["cell_type"] == "code":
                source = json_spans.member(self._json, cell.start, "source")
                start = cells[-1].start + len(cells[-1].text) if cells else 0
                cells.append(Cell(source, "".join(source.value) + "\n", start))
        return cells

    def parsed(self) -> tuple[str, ast.Module]:
        parts, self.skipped = [], []
        for cell in self.cells:
            text = LINE_END.sub("\n", cell.text)
            try:
                parts.append(without_magics(text))
            except UnreadableFile as error:
                line = bisect_right(self._line_starts, cell.start) + error.line - 1
                self.skipped.append((cell, UnreadableFile(str(error), self.file_line(line))))
                parts.append("\n" * text.count("\n"))
        code = "".join(parts)
        return code, parse(code)

    def cell_at(self, offset: int) -> Cell:
        return self.cells[bisect_right(self.cells, offset, key=lambda cell: cell.start) - 1]

    def file_line(self, line: int) -> int:
        if not self.cells:
            return 1
        offset = self._line_starts[min(line, len(self._line_starts)) - 1]
        cell = self.cell_at(offset)
        position, left = cell.source.start, offset - cell.start
        if isinstance(cell.source.value, list):
            for item in json_spans.items(self._json, position):
                position, left = item.start, left - len(item.value)
                if left < 0:
                    break
        return self._json.count("\n", 0, position) + 1

    def edited(self, splices: Sequence[Splice]) -> bytes:
        replacements = []
        for cell in self.cells:
            if own := [splice for splice in splices if self.cell_at(splice.start) is cell]:
                text = spliced(cell.text, own, cell.start).removesuffix("\n")
                replacements.append(
                    Splice(cell.source.start, cell.source.end, self._dump(cell, text))
                )
        return self._mark + spliced(self._json, replacements).encode()

    def _dump(self, cell: Cell, text: str) -> str:
        """`text` as JSON, laid out and escaped as the cell's source was."""
        escape = self._json.isascii()
        if isinstance(cell.source.value, str):
            return json.dumps(text, ensure_ascii=escape)
        old = list(json_spans.items(self._json, cell.source.start))
        if not text or not old:
            return json.dumps(_LINES.findall(text), ensure_ascii=escape)
        spelled = {item.value: self._json[item.start : item.end] for item in old}
        lines = [
            spelled.get(line) or json.dumps(line, ensure_ascii=escape)
            for line in _LINES.findall(text)
        ]
        opening = self._json[cell.source.start : old[0].start]
        comma = self._json[old[0].end : old[1].start] if old[1:] else f",{opening[1:]}"
        return opening + comma.join(lines) + self._json[old[-1].end : cell.source.end]
