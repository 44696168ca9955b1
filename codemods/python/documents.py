"""A Python file as text, and the way back to its bytes."""

import ast
import codecs
import io
import re
import tokenize
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from codemods.model.tree import UnreadableFile
from codemods.python.syntax import parse

LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True, order=True)
class Splice:
    """Replace `text[start:end]`."""

    start: int
    end: int
    replacement: str


def spliced(text: str, splices: Sequence[Splice], offset: int = 0) -> str:
    """Make the splices in `text`, which starts at `offset`. Insertions keep their order."""
    pieces, position = [], 0
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
        if splice.start - offset < position:
            raise ValueError("two edits overlap")
        pieces += [text[position : splice.start - offset], splice.replacement]
        position = splice.end - offset
    return "".join([*pieces, text[position:]])


def parse_any_version(code: str) -> tuple[str, ast.Module]:
    """Parse code, and return it too, with any syntax that is newer than this interpreter masked."""
    try:
        return code, parse(code)
    except UnreadableFile as error:
        if not isinstance(error.__cause__, SyntaxError):
            raise
        from codemods.python.newer_syntax import masked  # LibCST takes 0.25 s to import.

        older = masked(code)
        if older is None:
            raise
        return older, parse(older)


class Document(Protocol):
    text: str

    def parsed(self) -> tuple[str, ast.Module]:
        """Return `text` as this interpreter can parse it, each line and column in place, and its
        tree.
        """

    def file_line(self, line: int) -> int:
        """The line of the file that holds this line of `text`."""

    def edited(self, splices: Sequence[Splice]) -> bytes:
        """The file's bytes after the splices."""


class ScriptDocument:
    """A .py file, in the encoding that it declares."""

    def __init__(self, data: bytes) -> None:
        self._mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        body = data.removeprefix(self._mark)
        try:
            self._encoding = tokenize.detect_encoding(io.BytesIO(body).readline)[0]
            self.text = body.decode(self._encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise UnreadableFile(f"its encoding is wrong or undeclared ({error})") from error
        self._lossless = self.text.encode(self._encoding, "replace") == body

    def parsed(self) -> tuple[str, ast.Module]:
        return parse_any_version(LINE_END.sub("\n", self.text))

    def file_line(self, line: int) -> int:
        return line

    def edited(self, splices: Sequence[Splice]) -> bytes:
        if not self._lossless:
            raise UnreadableFile(f"writing it as {self._encoding} would change other bytes")
        return self._mark + spliced(self.text, splices).encode(self._encoding)
