"""The syntax of one of the app's functions, without what a rename or a formatter changes."""

import ast
from dataclasses import dataclass
from functools import cache
from types import CodeType

from .notebook import read_source

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Token = tuple[str, str]
"""A kind and a word. The kinds `outer` and `attribute` are names, which may stand for functions."""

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
    """Empty if the source is not to be had, as for a function that `exec` made."""
    found = _functions_in(file).get((code.co_firstlineno, code.co_name), [])
    # Lambdas on one line cannot be told apart, so each stands for them all.
    tokens = tuple(token for function in found for token in _Reader(function).tokens)
    bodies = (one.body if isinstance(one.body, list) else [one.body] for one in found)
    lines = [ast.unparse(part) for body in bodies for part in body if not _is_comment(part)]
    return Syntax(tokens, "\n".join(lines))


@cache
def _functions_in(file: str) -> dict[tuple[int, str], list[Function]]:
    try:
        tree = ast.parse(read_source(file))
    except (OSError, SyntaxError, ValueError):
        return {}
    found: dict[tuple[int, str], list[Function]] = {}
    for node in ast.walk(tree):
        if isinstance(node, Function):
            first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
            found.setdefault((first, getattr(node, "name", "<lambda>")), []).append(node)
    return found


class _Reader:
    def __init__(self, function: Function) -> None:
        self.tokens: list[Token] = []
        self._numbers: dict[str, int] = {}
        self._locals = {name for node in ast.walk(function) if (name := _bound_by(node, function))}
        self._read([function.args, function.body])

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
            if field == "name" and _bound_by(node, None):
                self._name(value)
            elif field not in NO_EFFECT and value is not None and value != []:
                self.tokens.append(("syntax", field))
                self._read(value)

    def _name(self, name: str) -> None:
        if name in self._locals:
            self.tokens.append(("local", str(self._numbers.setdefault(name, len(self._numbers)))))
        else:
            self.tokens.append(("outer", name))


def _bound_by(node: ast.AST, outermost: Function | None) -> str:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else ""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return "" if node is outermost else node.name
    return node.arg if isinstance(node, ast.arg) else ""


def _is_comment(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
