"""The syntax of one of the app's functions, without what a rename or a formatter changes."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from types import CodeType

from .notebook import read_source

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Token = tuple[str, str]
"""A kind and a word. The kinds `outer` and `attribute` are names, which may stand for functions."""

# A migration rewrites the code that builds graphs. What it builds is compared instead.
BUILDERS = {"create_supervisor", "create_react_agent", "create_agent", "StateGraph"}
NO_EFFECT = {
    "annotation",
    "returns",
    "decorator_list",
    "type_comment",
    "type_params",
    "kind",
    "ctx",
}


@dataclass(frozen=True)
class Syntax:
    tokens: tuple[Token, ...]
    text: str


@cache
def syntax_of(file: str, code: CodeType) -> Syntax:
    """Read a function's syntax, if its source is to be had. `file` tells equal code apart."""
    found = functions_of(code)
    readers = (_Reader([one.args, one.body], bound_in(one)) for one in found)
    bodies = (one.body if isinstance(one.body, list) else [one.body] for one in found)
    text = _text_of(part for body in bodies for part in body)
    return Syntax(tuple(token for reader in readers for token in reader.tokens), text)


def syntax_of_block(statements: list[ast.stmt]) -> Syntax:
    reader = _Reader(statements, bound_in(ast.Module(statements, [])))
    return Syntax(tuple(reader.tokens), _text_of(statements))


def functions_of(code: CodeType) -> list[Function]:
    """Find the syntax of a code object. Each of several lambdas on one line stands for them all."""
    return _functions_in(code.co_filename).get((code.co_firstlineno, code.co_name), [])


def bound_in(tree: ast.AST) -> set[str]:
    """Collect the names that are bound inside a node, other than a function's own."""
    return {name for node in ast.walk(tree) if node is not tree and (name := _bound_by(node))}


def top_level_holders(tree: ast.Module, name: str) -> set[str]:
    """Name the top-level functions and classes that are, or hold, a definition of this name."""
    return {
        _bound_by(statement)
        for statement in tree.body
        if any(getattr(node, "name", None) == name for node in ast.walk(statement))
    }


@cache
def tree_of(file: str) -> ast.Module:
    try:
        return ast.parse(read_source(file))
    except (OSError, SyntaxError, ValueError):
        return ast.Module([], [])


@cache
def _functions_in(file: str) -> dict[tuple[int, str], list[Function]]:
    found: dict[tuple[int, str], list[Function]] = {}
    for node in ast.walk(tree_of(file)):
        if isinstance(node, Function):
            first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
            found.setdefault((first, getattr(node, "name", "<lambda>")), []).append(node)
    return found


def _text_of(parts: Iterable[ast.AST]) -> str:
    return "\n".join(ast.unparse(part) for part in parts if not _is_comment(part))


class _Reader:
    def __init__(self, parts: object, local_names: set[str]) -> None:
        self.tokens: list[Token] = []
        self._numbers: dict[str, int] = {}
        self._locals = local_names
        self._read(parts)

    def _read(self, node: object) -> None:
        if isinstance(node, list):
            for item in node:
                if not _is_comment(item):
                    self._read(item)
            self.tokens.append(("syntax", "end"))
        elif isinstance(node, ast.Name):
            self._name(node.id)
        elif isinstance(node, ast.arg):
            self._name(node.arg)
        elif isinstance(node, ast.Attribute):
            self._read(node.value)
            self.tokens.append(("attribute", node.attr))
        elif isinstance(node, ast.AnnAssign) and node.value:
            self._read(ast.Assign([node.target], node.value))
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("lang"):
            self._read(node.names)  # LangChain 1.x moved many names to other modules.
        elif isinstance(node, ast.AST):
            self._fields(node)
        else:
            self.tokens.append(("literal", ascii(node)))

    def _fields(self, node: ast.AST) -> None:
        self.tokens.append(("syntax", type(node).__name__))
        for field, value in ast.iter_fields(node):
            if field == "name" and _bound_by(node):
                self._name(value)
            elif field not in NO_EFFECT and value is not None and value != []:
                self.tokens.append(("syntax", field))
                self._read(value)

    def _name(self, name: str) -> None:
        if name in self._locals:
            self.tokens.append(("local", str(self._numbers.setdefault(name, len(self._numbers)))))
        else:
            self.tokens.append(("outer", name))


def _bound_by(node: ast.AST) -> str:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else ""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return node.name
    return node.arg if isinstance(node, ast.arg) else ""


def _is_comment(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
