"""Runs the app's files until they have built their graphs."""

import __future__

import ast
import asyncio
import builtins
import getpass
import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from .channel import Json
from .diagnosis import diagnose, needs_service
from .environment import DJANGO_SETTINGS, SECRET, dummy_value, supply_dummies
from .factories import Factories
from .functions import Functions
from .guard import Guard
from .lenience import OPTIONAL, PASSES_OVER
from .notebook import read_source
from .paths import ImportPaths
from .place import AppFolder
from .stage import StopLoading
from .stubs import Anything, stub_for
from .waiting import Waits

MAX_FAILURES = 5


class Loader:
    """Loads entry points, and collects what goes wrong in them."""

    def __init__(
        self,
        app: AppFolder,
        paths: ImportPaths,
        functions: Functions,
        guard: Guard,
        loop: asyncio.AbstractEventLoop,
    ) -> None:
        self._app, self._paths, self._functions, self.loop = app, paths, functions, loop
        self._guard, self._waits = guard, Waits(app, guard)
        self._unset = supply_dummies(app)
        self.executed = functions.executed
        self._setup = ""
        self._factories = Factories(loop)
        self.made_up = self._factories.made_up
        self._scopes: dict[Path, ModuleType] = {}
        self._failures: list[Json] = []
        self._cut_short = False
        self._broken_packages: set[str] = set()
        self.passes_over = True
        """False once a graph runs: what fails in one must be seen."""
        setattr(builtins, PASSES_OVER, lambda: self._pass_over(sys.exc_info()[1]))
        setattr(builtins, OPTIONAL, lambda names: self._optional(names, sys._getframe(1).f_globals))
        builtins.input = _ask_user
        getpass.getpass = lambda *args, **kwargs: "dummy"

    def set_up(self, code: str) -> None:
        """Run the user's `setup` code, which may import the app's modules."""
        self._paths.enter(Path(self._app.path, "setup.py"), ast.Module([], []))
        self._setup = code
        exec(compile(code, "<setup>", "exec"), {"__name__": "setup"})

    def be_lenient(self, lenient: bool) -> None:
        """Whether statements inside functions that need a service are passed over too."""
        if lenient != self._functions.lenient:
            self._functions.lenient = lenient
            self._start_over()

    def load(self, entry: str, name: str, main: bool, dummies: Sequence[str]) -> list[Json]:
        self._failures, self._cut_short, self.passes_over = [], False, True
        self.made_up.clear()
        # Another entry point may import them in an order that works, or must show why not.
        while self._broken_packages:
            sys.modules.pop(self._broken_packages.pop(), None)
        with self._noting_failures(), self._waits.skipped_after_a_refusal():
            file = self._file(entry)
            self._supply(dummies, file)
            module = self._module(file, main)
            if name:
                self._cut_short = False
                self._factories.build(name, vars(module))
        if leaked := self._paths.loaded_from_origin():
            why = f"{leaked} was imported from the real project, not from its scratch copy"
            return [{"where": entry, "why": why, "fatal": True}]
        return sorted(self._failures, key=lambda one: "module" not in one)[:MAX_FAILURES]

    def run_script(self, entry: str) -> None:
        """Run a file up to its first error, with the app's modules imported anew."""
        self.passes_over = True
        self._start_over()
        tree, module = self._prepared(self._file(entry), main=True)
        assert tree
        with self._waits.skipped_after_a_refusal():
            for statement in self._statements(tree, module, echo=entry.endswith(".ipynb")):
                statement()

    def start_leniently(self) -> None:
        """Forget the app's modules, and from now on pass over what needs a service."""
        self._functions.lenient = self.passes_over = True
        self._start_over()

    def enter(self, entry: str) -> str:
        """Set the paths for a file that other code will run, and return its whole path."""
        file = self._file(entry)
        self._paths.enter(file, ast.parse(read_source(str(file)), str(file)))
        return str(file)

    def marked(self, tree: ast.Module, path: str) -> ast.Module:
        """Instrument a module that other code compiles, as if it were imported."""
        self._functions.mark(tree, path)
        return tree

    def _start_over(self) -> None:
        self._scopes.clear()
        self._paths.forget_app()
        self.set_up(self._setup)

    def _supply(self, variables: Sequence[str], file: Path) -> None:
        missing = [name for name in variables if name not in os.environ]
        for name in missing:
            value = self._django_settings(file) if name == DJANGO_SETTINGS else None
            os.environ[name] = value or self._unset.get(name) or dummy_value(name)
        if missing:  # The app's modules hold what they read before.
            self._start_over()

    def _django_settings(self, file: Path) -> str | None:
        scripts = (folder / "manage.py" for folder in file.parents if self._app.holds(str(folder)))
        texts = "".join(read_source(str(script)) for script in scripts if script.is_file())
        named = re.search(rf"{DJANGO_SETTINGS}\W+([\w.]+)", texts)
        return named[1] if named else None

    def _start_django(self) -> None:
        if DJANGO_SETTINGS in os.environ:
            with self._noting_failures():
                if not importlib.import_module("django.apps").apps.loading:
                    importlib.import_module("django").setup()

    def _file(self, entry: str) -> Path:
        path = Path(self._app.path, entry)
        file = path if path.is_file() else self._paths.find_module(entry)
        if file is None:
            raise FileNotFoundError(f"there is no file or module {entry}")
        return file

    def _module(self, file: Path, main: bool) -> ModuleType:
        """Run a file one statement at a time: it may run a graph before it builds the next."""
        tree, module = self._prepared(file, main)
        if tree is None:
            return module
        for statement in self._statements(tree, module):
            with self._noting_failures():
                statement()
        parent, _, name = module.__name__.rpartition(".")
        if parent in sys.modules:
            vars(sys.modules[parent]).setdefault(name, module)
        return module

    def _prepared(self, file: Path, main: bool) -> tuple[ast.Module | None, ModuleType]:
        """Give the file's code and an empty module for it, or no code if it is imported already."""
        tree = ast.parse(read_source(str(file)), str(file))
        name = self._paths.enter(file, tree)
        sys.argv = [str(file)]
        self._start_django()
        package = name if file.stem == "__init__" else name.rpartition(".")[0]
        if parent := name.rpartition(".")[0]:
            self._import_package(parent, file.parent.parent if package == name else file.parent)
        notebook = file.suffix == ".ipynb"
        if not main:
            for loaded in (self._scopes.get(file), *list(sys.modules.values())):
                if getattr(loaded, "__dict__", {}).get("__file__") == str(file):
                    return None, cast(ModuleType, loaded)
        module = ModuleType("__main__" if main or notebook else name)
        module.__file__, module.__package__ = str(file), package
        if package == name:
            module.__path__ = [str(file.parent)]
        if notebook:
            vars(module).update(display=_display, get_ipython=Anything())
        sys.modules[module.__name__] = self._scopes[file] = module
        self._functions.mark(tree, str(file))
        return tree, module

    def _import_package(self, name: str, folder: Path) -> None:
        """Import a file's package. If its `__init__` fails, the file can still be tried."""
        if parent := name.rpartition(".")[0]:
            self._import_package(parent, folder.parent)
        if has_code := (folder / "__init__.py").is_file():  # Else a module of its name would win.
            with self._noting_failures():
                importlib.import_module(name)
        if not hasattr(sys.modules.get(name), "__path__"):
            package = sys.modules[name] = _bare_package(name, folder)
            if has_code:
                self._broken_packages.add(name)
            if parent:
                vars(sys.modules[parent]).setdefault(folder.name, package)
            if parent == "src" and has_code:  # The app's own imports may leave that out.
                sys.modules.setdefault(folder.name, _bare_package(folder.name, folder))

    def _statements(
        self, tree: ast.Module, module: ModuleType, *, echo: bool = False
    ) -> Iterator[Callable[[], None]]:
        """Yield a step for each statement. With `echo`, it prints its value as in a notebook."""
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        module.__doc__ = ast.get_docstring(tree, clean=False)

        def run(statement: ast.stmt) -> None:
            nonlocal flags
            piece = ast.Interactive([statement]) if echo else ast.Module([statement], [])
            mode = "single" if echo else "exec"
            code = compile(piece, str(module.__file__), mode, flags, dont_inherit=True)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            pending = eval(code, vars(module))
            if code.co_flags & inspect.CO_COROUTINE:
                self.loop.run_until_complete(pending)

        for statement in tree.body:
            # On its own, a string would become the module's docstring.
            if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
                yield partial(run, statement)

    @contextmanager
    def _optional(self, names: Sequence[str], scope: dict[str, Any]) -> Iterator[None]:
        """Pass over a top-level statement that needs a service, and put stubs in its place."""
        refusals = self._guard.refusals
        try:
            yield
        except Exception as error:
            if not self._pass_over(error, refused=self._guard.refusals > refusals):
                raise
            scope.update({name: stub_for(name) for name in names})

    def _pass_over(self, error: BaseException | None, *, refused: bool = False) -> bool:
        excused = refused or (self._functions.lenient and needs_service(error))
        if not (error and excused and self.passes_over):
            return False
        self._failures.append({**diagnose(error, self._app, set()), "passed_over": True})
        return True

    @contextmanager
    def _noting_failures(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            ended = _was_stopped(error) or (isinstance(error, SystemExit) and not error.code)
            # After a statement that did not finish, the names it would have set are missing.
            if not ended and not (self._cut_short and isinstance(error, NameError)):
                self._failures.append(diagnose(error, self._app, set(self._unset)))
            self._cut_short = True
        finally:
            asyncio.set_event_loop(self.loop)  # The app's `asyncio.run` leaves none.


def _bare_package(name: str, folder: Path) -> ModuleType:
    package = ModuleType(name)
    package.__path__ = [str(folder)]
    package.__spec__ = ModuleSpec(name, None, is_package=True)
    return package


def _display(*shown: object, **options: object) -> None:
    print(*(getattr(one, "data", one) for one in shown))


def _was_stopped(error: BaseException) -> bool:
    grouped = getattr(error, "exceptions", ())
    return isinstance(error, StopLoading) or any(_was_stopped(inner) for inner in grouped)


def _ask_user(prompt: object = "", /) -> str:
    if SECRET.search(str(prompt)):
        return "dummy"
    raise StopLoading
