"""One parsed Python file or notebook."""

import ast
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

from codemods.model.findings import Location
from codemods.model.tree import UnreadableFile
from codemods.python.documents import LINE_END, Document, ScriptDocument
from codemods.python.notebooks import NotebookDocument
from codemods.python.scopes import Scopes

MAX_SCRIPT_BYTES = 2 * 2**20

Node = TypeVar("Node", bound=ast.AST)
Positioned = ast.expr | ast.stmt | ast.keyword | ast.alias | ast.arg | ast.excepthandler
# Operators and contexts are shared singletons, and have no place.
_PLACED_TYPES = frozenset(
    kind
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST) and (kind._fields or kind._attributes)
)


class CannotEdit(Exception):
    """A file that must stay as it is. The message is the cause."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(cause)
        self.path = path


class Module:
    """One parsed file or notebook. Offsets count the characters of `text`.

    Making one raises `UnreadableFile` for a file that does not parse.
    """

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.is_notebook = path.endswith(".ipynb")
        if not self.is_notebook and len(data) > MAX_SCRIPT_BYTES:
            raise UnreadableFile(f"it is larger than {MAX_SCRIPT_BYTES // 2**20} MiB")
        self.document: Document = (NotebookDocument if self.is_notebook else ScriptDocument)(data)
        self.text = self.document.text
        code, self.tree = self.document.parsed()
        self._code_lines = code.split("\n")
        self.line_starts = [0, *(end.end() for end in LINE_END.finditer(self.text))]
        self._in_order: set[type] = set()

    def __repr__(self) -> str:
        return f"Module({self.path!r})"

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        parents: dict[ast.AST, ast.AST] = {}
        pending: list[ast.AST] = [self.tree]
        while pending:
            node = pending.pop()
            # This loop is three times as fast as `ast.iter_child_nodes`.
            for value in vars(node).values():
                for child in value if type(value) is list else (value,):
                    if type(child) in _PLACED_TYPES:
                        parents[child] = node
                        pending.append(child)
        return parents

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.tree, self.parents)

    @cached_property
    def _by_type(self) -> dict[type, list[ast.AST]]:
        nodes: dict[type, list[ast.AST]] = defaultdict(list)
        for node in self.parents:
            nodes[type(node)].append(node)
        return nodes

    def nodes(self, kind: type[Node]) -> list[Node]:
        """All nodes of exactly this class, in the order of the source."""
        alike = self._by_type.get(kind, [])
        if kind not in self._in_order and "lineno" in kind._attributes:
            self._in_order.add(kind)
            alike.sort(key=attrgetter("lineno", "col_offset"))
        return alike  # type: ignore[return-value]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement(self, node: ast.AST) -> ast.stmt:
        """The innermost statement that is, or holds, `node`."""
        return next(n for n in (node, *self.ancestors(node)) if isinstance(n, ast.stmt))

    def start(self, node: Positioned) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Positioned) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def source(self, node: Positioned) -> str:
        return self.text[self.start(node) : self.end(node)]

    def location(self, node: Positioned) -> Location:
        column = self.start(node) - self.line_starts[node.lineno - 1] + 1
        return Location(self.path, self.document.file_line(node.lineno), column)

    def line_start(self, offset: int) -> int:
        return self.line_starts[bisect_right(self.line_starts, offset) - 1]

    def line_end(self, offset: int) -> int:
        """Where the line's text ends, before its line end."""
        end = LINE_END.search(self.text, offset)
        return end.start() if end else len(self.text)

    def indent_at(self, offset: int) -> str:
        line = self.text[self.line_start(offset) : self.line_end(offset)].lstrip("\f")
        return line[: len(line) - len(line.lstrip(" \t"))]

    def starts_line(self, node: Positioned) -> bool:
        start = self.start(node)
        return not self.text[self.line_start(start) : start].strip()

    def same_cell(self, first: Positioned, second: Positioned) -> bool:
        """Whether two nodes stand in one cell of a notebook. In a script they always do."""
        if not isinstance(self.document, NotebookDocument):
            return True
        return self.document.cell_at(self.start(first)) is self.document.cell_at(self.start(second))

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        """The list of statements that this one stands in."""
        fields = (value for _, value in ast.iter_fields(self.parents[statement]))
        return next(value for value in fields if isinstance(value, list) and statement in value)

    def _offset(self, line: int, utf8_column: int) -> int:
        code = self._code_lines[line - 1]
        column = utf8_column if code.isascii() else len(code.encode()[:utf8_column].decode())
        return self.line_starts[line - 1] + column
