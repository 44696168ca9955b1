"""Notes which of the app's own functions run, so that a hook that was left out is missed."""

import ast
import builtins
import sys
import traceback
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .place import AppFolder

NOTE = "__migrate_check_ran__"


class Functions:
    """Starts each function of the app with a call that notes it. A tracer would slow everything."""

    def __init__(self, app: AppFolder) -> None:
        self.ran: set[str] = set()
        self._app = app

    def install(self) -> None:
        setattr(builtins, NOTE, self._note)
        get_code = SourceFileLoader.get_code

        def get_marked_code(loader: Any, name: str) -> CodeType | None:
            if not self._app.holds(loader.path):
                return get_code(loader, name)
            tree = ast.parse(loader.get_data(loader.path), loader.path)
            mark_functions(tree, self._app.relative(loader.path))
            return compile(tree, loader.path, "exec", dont_inherit=True)

        SourceFileLoader.get_code = get_marked_code  # type: ignore[assignment,method-assign]

    def _note(self, name: str) -> None:
        if name not in self.ran and not _in_reducer():
            self.ran.add(name)


def mark_functions(node: ast.AST, file: str, owner: str = "") -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            continue
        mark_functions(child, file, f"{child.name}." if isinstance(child, ast.ClassDef) else "")
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            name = ast.Constant(f"{file}:{owner}{child.name}")
            note = ast.Expr(ast.Call(ast.Name(NOTE, ast.Load()), [name], []))
            ast.fix_missing_locations(ast.copy_location(note, child.body[0]))
            child.body.insert(0 if ast.get_docstring(child) is None else 1, note)


def _in_reducer() -> bool:
    """The library ran reducers on values that had not changed, so their calls prove nothing."""
    modules = (
        frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    return "langgraph.channels.binop" in modules
