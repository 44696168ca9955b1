"""Collects the edits of one file. Bytes outside them never change.

Code goes in and comes out as if it began in the first column, with "\\n" between its lines.
"""

import re
from bisect import bisect_left, insort
from typing import NamedTuple

from tree_sitter import Node

from codemods.typescript.editing.style import style_of
from codemods.typescript.syntax import Script, encode, statement_of, text, walk

# Stands for a line end that must not be followed by new indentation, as in a template string.
# No decoded file holds this character.
FIXED_NEWLINE = "\ud800"


class Splice(NamedTuple):
    """The code that takes the place of the bytes from `start` to `end`."""

    start: int
    end: int
    code: str


class Editor:
    """Collects splices for one file, and gives the edited bytes."""

    def __init__(self, source: Script) -> None:
        self.source = source
        self.style = source.derived(style_of)
        # In the order of their places.
        self.splices: list[Splice] = []

    def splice(self, start: int, end: int, code: str) -> None:
        """Replace the bytes, and with them any earlier edits among them."""
        near = self._starting_in(start, end)
        self.splices[near] = [s for s in self.splices[near] if not _is_within(s, start, end)]
        insort(self.splices, Splice(start, end, code), key=lambda splice: splice[:2])

    def replace(self, node: Node, code: str) -> None:
        """Replace a node, indenting the new code's later lines as the node's line is."""
        self.splice(node.start_byte, node.end_byte, indented(code, self._margin(node)))

    def insert_before(self, statement: Node, lines: list[str], *, above_docs: bool = False) -> None:
        """Add lines above a statement: with `above_docs`, above its doc comment too."""
        if above_docs:
            statement = _doc_comment_of(statement) or statement
        start, margin = statement.start_byte, self._margin(statement)
        if self.source.starts_line(statement):
            start = self.source.line_start(start)
            code = "".join(f"{margin}{indented(line, margin)}\n" for line in lines)
        else:
            code = "".join(f"{indented(line, margin)}\n{margin}" for line in lines)
        self.splice(start, start, code)

    def insert_after(self, statement: Node, lines: list[str]) -> None:
        """Add lines below a statement, and below a comment that ends its line."""
        end = self.source.line_end(statement.end_byte)
        rest = self.source.slice(statement.end_byte, end)
        margin = self._margin(statement)
        code = "".join(f"{margin}{indented(line, margin)}\n" for line in lines)
        if re.fullmatch(r"\s*(//.*)?\n", rest):
            self.splice(end, end, code)
        else:
            self.splice(statement.end_byte, statement.end_byte, f"\n{code}")

    def comment_above(self, node: Node, comment: str) -> None:
        """Put a comment above the node's statement, unless it is there already."""
        statement = statement_of(node)
        above = statement.prev_named_sibling
        while above and above.type == "comment":
            if comment in text(above):
                return
            above = above.prev_named_sibling
        line_start = self.source.line_start(statement.start_byte)
        for splice in self.splices:
            if line_start <= splice.start <= statement.start_byte and comment in splice.code:
                return
        self.insert_before(statement, [f"// {comment}"])

    def code(self, node: Node) -> str:
        """Give the node's code with the edits inside it, ready to be placed at any depth."""
        strings = [inner for inner in walk(node) if inner.type in ("string", "template_string")]
        pieces, position = [], node.start_byte
        for splice in self.splices[self._starting_in(node.start_byte, node.end_byte)]:
            if _is_within(splice, node.start_byte, node.end_byte):
                pieces += [self._unedited(position, splice.start, strings), splice.code]
                position = splice.end
        pieces.append(self._unedited(position, node.end_byte, strings))
        return _dedented("".join(pieces).rstrip("\r"), self._margin(node))

    def _unedited(self, start: int, end: int, strings: list[Node]) -> str:
        """Read a range of the file, with the line ends inside its strings marked as fixed."""
        pieces = []
        for string in strings:
            first, last = max(start, string.start_byte), min(end, string.end_byte)
            if first < last:
                fixed = self.source.slice(first, last).replace("\n", FIXED_NEWLINE)
                pieces += [self.source.slice(start, first), fixed]
                start = last
        return "".join([*pieces, self.source.slice(start, end)])

    def result(self) -> bytes:
        pieces, position = [], 0
        for splice in self.splices:
            code = re.sub(r"(?<!\r)\n", self.style.newline, splice.code)
            pieces += [self.source.data[position : splice.start]]
            pieces += [encode(code.replace(FIXED_NEWLINE, "\n"))]
            position = max(position, splice.end)
        return b"".join([*pieces, self.source.data[position:]])

    def _starting_in(self, start: int, end: int) -> slice:
        first, last = (bisect_left(self.splices, (offset,)) for offset in (start, end))
        return slice(first, last)

    def _margin(self, node: Node) -> str:
        return self.source.indent_at(node.start_byte)


def indented(code: str, margin: str) -> str:
    """Put `margin` before every line of the code but the first."""
    return re.sub(r"\n(?!\r?\n)", f"\n{margin}", code)


def _dedented(code: str, margin: str) -> str:
    """Take `margin` off each later line. A line that lacks it, or is blank, stays as it is."""

    def line_end(match: re.Match[str]) -> str:
        return FIXED_NEWLINE if match["margin"] is None else "\n"

    return re.sub(rf"\n(?P<margin>{margin}(?=[ \t]*\S))?", line_end, code)


def _doc_comment_of(statement: Node) -> Node | None:
    above = statement.prev_named_sibling
    if above is None or not text(above).startswith("/**"):
        return None
    is_adjacent = above.end_point[0] + 1 >= statement.start_point[0]
    return above if is_adjacent else None


def _is_within(splice: Splice, start: int, end: int) -> bool:
    if splice.start == splice.end:
        return start < splice.start < end
    return start <= splice.start and splice.end <= end
