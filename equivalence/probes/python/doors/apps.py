"""Gets a file to make its ASGI or WSGI app, and opens that."""

import sys
from collections.abc import Sequence
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from ..hooks import after_import
from ..loader import Loader
from ..place import AppFolder
from ..reach import names_in
from .client import Client, ClosedError, load_whole

APP_CLASSES = {"starlette.applications": "Starlette", "flask.app": "Flask"}
MAKERS = {"FastAPI", "Starlette", "Flask"}


def open_app(folder: AppFolder, loader: Loader, files: Sequence[str]) -> Client:
    """Import the files, and call the first one's factory if that makes no app."""
    made: list[Any] = []
    for module, name in APP_CLASSES.items():
        after_import(module, partial(_note_instances, name, made, folder))
    after_import("uvicorn", lambda uvicorn: setattr(uvicorn, "run", _do_not_serve))
    for file in files:
        load_whole(loader, file)
    if not any(file == files[0] for file, _ in made):
        for factory in _factories(folder, files[0])[:1]:
            load_whole(loader, files[0], factory)
    own = [app for file, app in made if file == files[0]]
    if not own:
        raise ClosedError({"why": "it made no app", "where": ""})
    if hasattr(own[0], "wsgi_app"):
        from .flask_app import FlaskApp

        return FlaskApp(own[-1], folder)
    from .asgi_app import AsgiApp, outermost

    return AsgiApp(outermost(own), folder)


def _note_instances(name: str, made: list[Any], folder: AppFolder, module: ModuleType) -> None:
    """Note each app with the file that makes it. FastAPI does not call Starlette's `__init__`."""

    def create(cls: type, *args: Any, **options: Any) -> Any:
        app: Any = object.__new__(cls)
        made.append((folder.caller()[0], app))
        return app

    base = getattr(module, name)
    base.__new__ = staticmethod(create)
    if hasattr(base, "run"):
        base.run = _do_not_serve


def _do_not_serve(*args: Any, **options: Any) -> None:
    """Stand in for a server that the app starts as it is imported."""


def _factories(folder: AppFolder, file: str) -> list[str]:
    """Name the file's functions, classes and methods that make an app."""
    names = []
    for module in list(sys.modules.values()):
        scope = getattr(module, "__dict__", {})
        if not scope.get("__file__") or folder.relative(scope["__file__"]) != file:
            continue
        for name, value in scope.items():
            if _makes_app(value):
                names.append(name)
            elif type(value) is type:
                methods = [key for key, member in vars(value).items() if _makes_app(member)]
                names += [f"{name}.{key}".removesuffix(".__init__") for key in methods]
    return names


def _makes_app(value: Any) -> bool:
    return type(value) is FunctionType and not MAKERS.isdisjoint(names_in(value.__code__))
