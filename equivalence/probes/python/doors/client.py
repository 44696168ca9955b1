"""What each framework's test client is made to look like."""

from collections.abc import Sequence
from types import FunctionType
from typing import Any, Protocol

from ..channel import Json
from ..loader import Loader
from ..place import AppFolder
from ..reach import is_apps_function, wrapped_by

MAX_WRAPPERS = 4
MAX_ATTEMPTS = 4
HOST = "localhost"


class Client(Protocol):
    def routes(self) -> list[Json]:
        """List the app's routes, each as a `RouteInfo`."""

    def send(self, request: Json) -> Json:
        """Send a `SentRequest`, and return the status, the headers and the whole body."""


class ClosedError(Exception):
    """The app did not get as far as serving. It holds the `why` and the `where` of the cause."""

    def __init__(self, failure: Json) -> None:
        super().__init__(failure["why"])
        self.failure = failure


def load_whole(loader: Loader, file: str, factory: str = "", dummies: Sequence[str] = ()) -> None:
    """Import a file, making up the variables that it insists on.

    An app that only half loads would lack routes without a word, so any other failure is fatal.
    """
    for _ in range(MAX_ATTEMPTS):
        failures = loader.load(file, factory, False, dummies)
        fatal = [failure for failure in failures if not failure.get("passed_over")]
        if not fatal:
            return
        dummies = fatal[0].get("unset", ())
        if not dummies:
            break
    raise ClosedError(fatal[0])


def route_info(method: str, path: str, handler: Any, app: AppFolder) -> Json:
    """Describe a route by the app's functions behind its handler, through any decorators."""
    level, functions = [handler], []
    for _ in range(MAX_WRAPPERS):
        functions += [one for one in level if is_apps_function(one, app)]
        level = [inner for one in level for inner in _wrapped(one)]
    # The innermost is the handler proper.
    codes = dict.fromkeys(function.__code__ for function in reversed(functions))
    places = [{"file": app.relative(c.co_filename), "line": c.co_firstlineno} for c in codes]
    return {"method": method, "path": path, "handlers": places}


def routes_of_class(view: type, path: str, app: AppFolder) -> list[Json]:
    """Describe a view that has a method for each of HTTP's."""
    methods = [name for name in ("get", "post", "put", "patch") if hasattr(view, name)]
    return [route_info(name.upper(), path, getattr(view, name), app) for name in methods]


def path_schema(kinds: dict[str, str]) -> Json:
    """Make the JSON schema of a path's values from the names of their converters' classes."""
    types = {name: "integer" if "Int" in kind else "string" for name, kind in kinds.items()}
    return {"properties": {name: {"type": types[name]} for name in kinds}, "required": [*kinds]}


def _wrapped(value: Any) -> list[Any]:
    inner = [*wrapped_by(value)]
    if type(value) is FunctionType:
        inner.append(getattr(value, "__wrapped__", None))
    return [one for one in inner if callable(one) and not isinstance(one, type)]
