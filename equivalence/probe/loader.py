"""Runs the app's files until they have built their graphs."""

import __future__

import ast
import asyncio
import builtins
import getpass
import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from .channel import Json
from .environment import SECRET
from .factories import Factories
from .functions import mark_functions
from .notebook import read_source
from .paths import ImportPaths
from .place import AppFolder
from .stage import StopLoading
from .stubs import Anything

MAX_FAILURES = 5


class Loader:
    """Loads entry points, and collects what goes wrong in them."""

    def __init__(self, app: AppFolder, paths: ImportPaths, loop: asyncio.AbstractEventLoop) -> None:
        self._app, self._paths, self._loop = app, paths, loop
        self._factories = Factories(loop)
        self._scopes: dict[Path, ModuleType] = {}
        self._failures: list[Json] = []
        self._cut_short = False
        builtins.input = _ask_user
        getpass.getpass = lambda *args, **kwargs: "dummy"

    def set_up(self, code: str) -> None:
        """Run the user's `setup` code, which may import the app's modules."""
        self._paths.enter(Path(self._app.path, "setup.py"), ast.Module([], []))
        exec(compile(code, "<setup>", "exec"), {"__name__": "setup"})

    def load(self, entry: str, name: str, main: bool) -> list[Json]:
        self._failures, self._cut_short = [], False
        with self._noting_failures():
            module = self._module(self._file(entry), main)
            if name:
                self._cut_short = False
                self._factories.build(name, vars(module))
        if leaked := self._paths.loaded_from_origin():
            why = f"{leaked} was imported from the real project, not from its scratch copy"
            return [{"where": entry, "why": why, "fatal": True}]
        return self._failures[:MAX_FAILURES]

    def _file(self, entry: str) -> Path:
        path = Path(self._app.path, entry)
        file = path if path.is_file() else self._paths.find_module(entry)
        if file is None:
            raise FileNotFoundError(f"there is no file or module {entry}")
        return file

    def _module(self, file: Path, main: bool) -> ModuleType:
        tree = ast.parse(read_source(str(file)), str(file))
        name = self._paths.enter(file, tree)
        sys.argv = [str(file)]
        package = name if file.stem == "__init__" else name.rpartition(".")[0]
        if parent := name.rpartition(".")[0]:
            self._import_package(parent, file.parent.parent if package == name else file.parent)
        notebook = file.suffix == ".ipynb"
        if not main:
            for loaded in (self._scopes.get(file), *list(sys.modules.values())):
                if loaded is not None and getattr(loaded, "__dict__", {}).get("__file__") == str(
                    file
                ):
                    return loaded
        module = ModuleType("__main__" if main or notebook else name)
        module.__file__, module.__package__ = str(file), package
        if package == name:
            module.__path__ = [str(file.parent)]
        if notebook:
            vars(module).update(display=Anything(), get_ipython=Anything())
        sys.modules[module.__name__] = self._scopes[file] = module
        mark_functions(tree, self._app.relative(str(file)))
        self._execute(tree, module)
        if parent and not main:
            vars(sys.modules[parent]).setdefault(name.rpartition(".")[2], module)
        return module

    def _import_package(self, name: str, folder: Path) -> None:
        """A package whose `__init__` fails still lets the file in it be tried."""
        if parent := name.rpartition(".")[0]:
            self._import_package(parent, folder.parent)
        with self._noting_failures():
            importlib.import_module(name)
        if not hasattr(sys.modules.get(name), "__path__"):
            package = sys.modules[name] = ModuleType(name)
            package.__path__ = [str(folder)]
            package.__spec__ = ModuleSpec(name, None, is_package=True)

    def _execute(self, tree: ast.Module, module: ModuleType) -> None:
        """One statement at a time: a script may run one graph before it builds the next."""
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        module.__doc__ = ast.get_docstring(tree, clean=False)
        for statement in tree.body:
            if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
                continue  # On its own, a string would become the module's docstring.
            with self._noting_failures():
                piece = ast.Module([statement], [])
                code = compile(piece, str(module.__file__), "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                pending = eval(code, vars(module))
                if code.co_flags & inspect.CO_COROUTINE:
                    self._loop.run_until_complete(pending)

    @contextmanager
    def _noting_failures(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            ended = _was_stopped(error) or (isinstance(error, SystemExit) and not error.code)
            # After a statement that did not finish, the names it would have set are missing.
            if not ended and not (self._cut_short and isinstance(error, NameError)):
                self._failures.append(self._failure(error))
            self._cut_short = True
        finally:
            asyncio.set_event_loop(self._loop)  # The app's `asyncio.run` leaves none.

    def _failure(self, error: BaseException) -> Json:
        text = " ".join(str(error).replace(self._app.path, ".").split())[:400]
        failure = {"where": self._app.origin_of(error), "why": f"{type(error).__name__}: {text}"}
        if isinstance(error, ModuleNotFoundError) and error.name:
            failure["module"] = error.name
        elif variable := re.search(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b", text):
            failure["env"] = variable[0]
        return failure


def _was_stopped(error: BaseException) -> bool:
    grouped = getattr(error, "exceptions", ())
    return isinstance(error, StopLoading) or any(_was_stopped(inner) for inner in grouped)


def _ask_user(prompt: object = "", /) -> str:
    if SECRET.search(str(prompt)):
        return "dummy"
    raise StopLoading
