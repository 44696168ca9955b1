"""Instruments the app's source: functions note that they ran, so a dropped hook is missed."""

import ast
import builtins
import sys
import traceback
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .branches import Branches
from .lenience import STUB, as_optional, make_functions_lenient, statement_at
from .place import AppFolder
from .stubs import stub_for

NOTE = "__migrate_check_ran__"


class Functions:
    """Starts each function of the app with a call that notes it. A tracer would slow everything."""

    def __init__(self, app: AppFolder, stubs: Sequence[str]) -> None:
        self.ran: set[str] = set()
        """Those of the latest run, as `path:name`."""
        self.executed: set[str] = set()
        """Those that ever ran, and each module that was loaded, as `path:`."""
        self.branches = Branches()
        self.lenient = False
        self._app, self._stubs = app, stubs

    def install(self) -> None:
        setattr(builtins, NOTE, self._note)
        setattr(builtins, STUB, stub_for)
        self.branches.install()
        get_code = SourceFileLoader.get_code

        def get_marked_code(loader: Any, name: str) -> CodeType | None:
            if not self._app.holds(loader.path):
                return get_code(loader, name)
            tree = ast.parse(loader.get_data(loader.path), loader.path)
            self.mark(tree, loader.path)
            return compile(tree, loader.path, "exec", dont_inherit=True)

        SourceFileLoader.get_code = get_marked_code  # type: ignore[assignment,method-assign]

    def mark(self, tree: ast.Module, path: str) -> None:
        """Add the notes to a module. A stubbed function loses its body: import may call it."""
        file = self._app.relative(path)
        self.executed.add(f"{file}:")
        module = "." + file.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
        named = (stub.partition(":") for stub in self._stubs)
        self.branches.mark(tree, file)  # First, since the handlers that follow are not the app's.
        if self.lenient:
            make_functions_lenient(tree)
        _mark(tree, file, {name for home, _, name in named if module.endswith(f".{home}")})
        tree.body[:] = map(as_optional, tree.body)

    def _note(self, name: str) -> None:
        self.executed.add(name)
        if name not in self.ran and not _in_reducer():
            self.ran.add(name)


def _mark(node: ast.AST, file: str, stubbed: set[str], owner: str = "") -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            continue
        _mark(child, file, stubbed, f"{child.name}." if isinstance(child, ast.ClassDef) else "")
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            name, start = owner + child.name, int(ast.get_docstring(child) is not None)
            if name in stubbed:
                child.body[start:] = [statement_at(_stub_body(child), child.body[0])]
            else:
                note = f"{NOTE}({f'{file}:{name}'!r})"
                child.body.insert(start, statement_at(note, child.body[0]))


def _stub_body(function: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    if function.name == "__init__":
        return "pass"
    gives_text = function.returns is not None and ast.unparse(function.returns) == "str"
    value = repr(function.name) if gives_text else f"{STUB}({function.name!r})"
    yields = any(isinstance(node, ast.Yield) for node in ast.walk(function))
    return f"{'yield' if yields else 'return'} {value}"


def _in_reducer() -> bool:
    """Whether a reducer is running. The library ran those even on values that had not changed."""
    modules = (
        frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    return "langgraph.channels.binop" in modules
