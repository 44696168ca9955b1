"""Instruments the branches in the app's functions, to tell which of them no run took."""

import ast
import builtins
from collections.abc import Iterator
from typing import TypeVar

from .lenience import Function

TAKEN = "__migrate_check_taken__"
Node = TypeVar("Node", ast.stmt, ast.expr)


class Branches:
    """Starts each branch with a call that notes its number."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, int, int], int] = {}
        self._taken: set[int] = set()

    def install(self) -> None:
        setattr(builtins, TAKEN, self._taken.add)

    def skipped_lines(self) -> set[str]:
        """List where each branch starts that was never taken, as `path:line`."""
        return {
            f"{file}:{line}"
            for (file, line, _), number in self._numbers.items()
            if number not in self._taken
        }

    def mark(self, tree: ast.Module, file: str) -> None:
        """Add the notes to the functions of a module."""
        for node in _inside_functions(tree):
            if isinstance(node, ast.IfExp):
                node.body = self._marked_value(node.body, file)
                node.orelse = self._marked_value(node.orelse, file)
            for block in _blocks_of(node):
                block[:] = self._marked_block(block, file, is_branch=not isinstance(node, Function))

    def _marked_value(self, value: ast.expr, file: str) -> ast.expr:
        # The note gives None, so the `or` always goes on to the value.
        return _placed(ast.BoolOp(ast.Or(), [self._note(value, file), value]), value)

    def _marked_block(self, block: list[ast.stmt], file: str, is_branch: bool) -> list[ast.stmt]:
        marked: list[ast.stmt] = []
        may_be_skipped = is_branch
        for statement in block:
            if may_be_skipped:
                marked.append(_placed(ast.Expr(self._note(statement, file)), statement))
            marked.append(statement)
            # What follows an `if` that always returned was skipped as well.
            may_be_skipped = isinstance(statement, ast.Match) or hasattr(statement, "orelse")
        return marked

    def _note(self, start: ast.stmt | ast.expr, file: str) -> ast.expr:
        place = file, start.lineno, start.col_offset
        number = self._numbers.setdefault(place, len(self._numbers))
        return ast.Call(ast.Name(TAKEN, ast.Load()), [ast.Constant(number)], [])


def _inside_functions(tree: ast.Module) -> set[ast.AST]:
    """Find the functions, anonymous ones too, and all that they hold."""
    found: set[ast.AST] = set()
    for node in ast.walk(tree):
        if isinstance(node, Function | ast.Lambda) and node not in found:
            found.update(ast.walk(node))
    return found


def _blocks_of(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """Yield a node's lists of statements. A class's is left out, since it starts with its docs."""
    if isinstance(node, ast.ClassDef):
        return
    for field in ("body", "orelse", "finalbody"):
        if isinstance(block := getattr(node, field, None), list):
            yield block


def _placed(new: Node, original: ast.AST) -> Node:
    return ast.fix_missing_locations(ast.copy_location(new, original))
