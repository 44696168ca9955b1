"""A notebook as one text: its code cells in order, each with a line end after it."""

import ast
import codecs
import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from codemods.model.tree import UnreadableFile
from codemods.python.documents import LINE_END, Splice, spliced
from codemods.python.magics import without_magics
from codemods.python.syntax import parse

if TYPE_CHECKING:
    from tree_sitter import Node

_LINES = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True, eq=False)
class Cell:
    # A JSON string, or an array of them.
    source: "Node"
    text: str
    start: int


class NotebookDocument:
    def __init__(self, data: bytes) -> None:
        self._mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        try:
            self._json = data.removeprefix(self._mark)
            self.cells = self._read_cells(json.loads(self._json.decode())["cells"])
        except json.JSONDecodeError as error:
            raise UnreadableFile(f"it is not JSON ({error.msg})", error.lineno) from error
        except UnicodeError as error:
            raise UnreadableFile("it is not UTF-8, as a notebook must be") from error
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise UnreadableFile("it is not a notebook of format 4") from error
        self._is_ascii = self._json.isascii()
        self.text = "".join(cell.text for cell in self.cells)
        self._line_starts = [0, *(end.end() for end in LINE_END.finditer(self.text))]
        # Cells that are not Python, or not valid: Jupyter runs the others all the same.
        self.skipped: list[tuple[Cell, UnreadableFile]] = []

    def _read_cells(self, values: list[Any]) -> list[Cell]:
        """The syntax tree says where each source is, so that an edit leaves all else alone."""
        import tree_sitter_json  # Only a project with notebooks needs these.
        from tree_sitter import Language, Parser

        document = Parser(Language(tree_sitter_json.language())).parse(self._json).root_node
        nodes = _member(document.named_children[0], "cells").named_children
        cells: list[Cell] = []
        for node, value in zip(nodes, values, strict=True):
            if value["cell_type"] == "code":
                start = cells[-1].start + len(cells[-1].text) if cells else 0
                cells.append(Cell(_member(node, "source"), "".join(value["source"]) + "\n", start))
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
        place, left = cell.source, offset - cell.start
        for place in cell.source.named_children if cell.source.type == "array" else ():
            left -= len(_value(place))
            if left < 0:
                break
        return place.start_point[0] + 1

    def edited(self, splices: Sequence[Splice]) -> bytes:
        by_cell = defaultdict(list)
        for splice in splices:
            by_cell[self.cell_at(splice.start)].append(splice)
        pieces, position = [self._mark], 0
        for cell in filter(by_cell.__contains__, self.cells):
            text = spliced(cell.text, by_cell[cell], cell.start).removesuffix("\n")
            pieces += [self._json[position : cell.source.start_byte], self._dump(cell.source, text)]
            position = cell.source.end_byte
        return b"".join([*pieces, self._json[position:]])

    def _dump(self, source: "Node", text: str) -> bytes:
        """Write `text` as JSON, laid out and escaped as the cell's source was."""

        def dumped(value: object) -> bytes:
            return json.dumps(value, ensure_ascii=self._is_ascii).encode()

        old = source.named_children
        if source.type == "string" or not text or not old:
            return dumped(text if source.type == "string" else _LINES.findall(text))
        spelled = {_value(line): line.text for line in old}
        lines = [spelled.get(line) or dumped(line) for line in _LINES.findall(text)]
        opening = self._json[source.start_byte : old[0].start_byte]
        comma = self._json[old[0].end_byte : old[1].start_byte] if old[1:] else b"," + opening[1:]
        return opening + comma.join(lines) + self._json[old[-1].end_byte : source.end_byte]


def _member(holder: "Node", key: str) -> "Node":
    pairs = (pair.named_children for pair in holder.named_children if pair.type == "pair")
    return {_value(pair[0]): pair[-1] for pair in pairs}[key]


def _value(node: "Node") -> Any:
    return json.loads(node.text or b"")
