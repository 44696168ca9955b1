"""Finds the source of a handler, and of what it calls, by name."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from equivalence.discovery.sources import TEST_FILE

RUNS_GRAPH = re.compile(r"\.(?:a?invoke|a?stream|astream_events|streamEvents)\s*\(")
READS_GRAPH = re.compile(r"\.(?:a?(?:get|update)_state(?:_history)?|(?:get|update)State\w*)\s*\(")
# Only such files can hold a step on the way from a request to a graph.
WORTH_PARSING = re.compile(rb"invoke|stream|[sS]tate|[rR]eq|z\.object|BaseModel|Serializer")
NAME = re.compile(r"[A-Za-z_$][\w$]*")
# Every app calls these on its dictionaries, so they lead to none of its own functions.
TOO_COMMON = frozenset({"get", "post", "json", "main", "set", "update", "items", "keys", "text"})
SCRIPT_FUNCTIONS = (
    *("function_declaration", "generator_function_declaration", "method_definition"),
    *("function_expression", "generator_function", "arrow_function"),
)
MAX_DEFINITIONS = 200


@dataclass(frozen=True)
class Definition:
    """A function, or a class or a constant that may describe a request."""

    path: str
    name: str
    """Empty for a function that has none."""
    first_line: int
    last_line: int
    text: str
    is_function: bool = True

    def holds(self, path: str, line: int) -> bool:
        return path == self.path and self.first_line <= line <= self.last_line


class CodeIndex:
    """The definitions in one side's source files."""

    def __init__(self, sources: Mapping[str, bytes], users: Sequence[str]) -> None:
        self._sources, self._users = sources, users

    def around(self, path: str, line: int) -> list[Definition]:
        """List the functions that hold a line, outermost first."""
        found = definitions_in(path, self._sources.get(path, b""))
        return [one for one in found if one.is_function and one.holds(path, line)]

    def starting_at(self, path: str, line: int) -> Definition | None:
        """Find the function that a running program says begins on this line."""
        around = self.around(path, line)
        on_line = [one for one in around if one.first_line == line]
        return next(iter(on_line or reversed(around)), None)

    def reached_from(self, starts: Sequence[Definition]) -> list[Definition]:
        """List these functions, and then all that they name, directly or not."""
        reached = list(dict.fromkeys(starts))
        seen = set(TOO_COMMON)
        for definition in reached:
            if not definition.is_function or len(reached) > MAX_DEFINITIONS:
                continue
            for name in NAME.findall(definition.text):
                if name not in seen and name != definition.name:
                    seen.add(name)
                    reached += self._named(name, definition.path)
        return list(dict.fromkeys(reached))

    def _named(self, name: str, path: str) -> list[Definition]:
        """List what a name may stand for. One that its own file defines stands for that."""
        candidates = self._by_name.get(name, [])
        return [one for one in candidates if one.path == path] or candidates

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for path, source in self._sources.items():
            if path in self._users or (WORTH_PARSING.search(source) and not TEST_FILE.search(path)):
                for definition in definitions_in(path, source):
                    by_name.setdefault(definition.name, []).append(definition)
        return by_name


@cache
def definitions_in(path: str, source: bytes) -> tuple[Definition, ...]:
    """List a file's definitions, each before those inside it. A broken file has none."""
    if path.endswith(".ipynb"):
        return ()
    if path.endswith(".py"):
        return tuple(_python_definitions(path, source))
    return tuple(_script_definitions(path, source))


def _python_definitions(path: str, source: bytes) -> Iterator[Definition]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return
    lines = [line.decode(errors="replace") for line in source.splitlines()]
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            first = min(part.lineno for part in (node, *node.decorator_list))
            last = node.end_lineno or first
            text = "\n".join(lines[first - 1 : last])
            yield Definition(path, node.name, first, last, text, not isinstance(node, ast.ClassDef))


def _script_definitions(path: str, source: bytes) -> Iterator[Definition]:
    grammar = tree_sitter_typescript.language_typescript
    if path.endswith("x"):
        grammar = tree_sitter_typescript.language_tsx
    nodes = [Parser(Language(grammar())).parse(source).root_node]
    for node in nodes:
        nodes += node.named_children
        is_schema = node.type == "variable_declarator" and "z.object(" in _text(node)
        if is_schema or node.type in SCRIPT_FUNCTIONS:
            lines = node.start_point.row + 1, node.end_point.row + 1
            yield Definition(path, _script_name(node), *lines, _text(node), not is_schema)


def _script_name(node: Node) -> str:
    """Name a function as JavaScript does: by its own name, or by what it is assigned to."""
    name = node.child_by_field_name("name")
    if name is None and node.parent:
        name = node.parent.child_by_field_name("name") or node.parent.child_by_field_name("key")
    return _text(name) if name else ""


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
