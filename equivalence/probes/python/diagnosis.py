"""Works out from an error during loading what the app lacks."""

import ast
import os
import re
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import FrameType

from .channel import Json
from .notebook import read_source
from .place import AppFolder

VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
# Stubbing one of these as a whole would take the agents with it.
FRAMEWORK = re.compile(r"langchain|langgraph|langsmith|pydantic|_supervisor_migrate")
BUILDS_AGENTS = re.compile(r"^create_\w*(agent|supervisor)$|^StateGraph$")


def diagnose(error: BaseException, app: AppFolder, entry: Path | None, unset: set[str]) -> Json:
    """`unset` are the variables that the app has asked for in vain."""
    text = " ".join(str(error).replace(app.path, ".").split())
    failure = {"where": app.origin_of(error), "why": f"{type(error).__name__}: {text[:400]}"}
    if module := _missing_module(error):
        others = _missing_imports(entry, app) if entry else ()
        return {**failure, "module": module, "modules": list(dict.fromkeys([module, *others]))}
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    named = [*_required_settings(error, frames), *VARIABLE.findall(text)]
    wanted = [name for name in named if name not in os.environ] or sorted(unset - {*os.environ})
    return {
        **failure,
        "unset": [] if isinstance(error, ImportError | SyntaxError | NameError) else wanted,
        "env": next((name for name in named if name in os.environ), None),
        "culprit": _culprit(frames, app),
    }


def _missing_module(error: BaseException) -> str | None:
    cause: BaseException | None = error
    if isinstance(error, ImportError) and not isinstance(error, ModuleNotFoundError):
        cause = error.__cause__ or error.__context__
    if not isinstance(cause, ModuleNotFoundError):
        return None
    return cause.name


def _missing_imports(entry: Path, app: AppFolder) -> Iterator[str]:
    """The other packages that loading would stumble on, so that one round of advice is enough."""
    files = [entry]
    for file in files:
        for name, level in _imports(file):
            homes = [file.parents[level - 1]] if level else map(Path, filter(app.holds, sys.path))
            parts = name.split(".")
            paths = [h.joinpath(*parts[: n + 1]) for h in homes for n in range(len(parts))]
            sources = (s for path in paths for s in (path / "__init__.py", Path(f"{path}.py")))
            files += [source for source in sources if source not in files and source.is_file()]
            if not level and parts[0] not in sys.modules and find_spec(parts[0]) is None:
                yield parts[0]


def _imports(file: Path) -> Iterator[tuple[str, int]]:
    with suppress(SyntaxError, ValueError, OSError):
        for node in ast.parse(read_source(str(file))).body:
            if isinstance(node, ast.Import):
                yield from ((alias.name, 0) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                prefix = f"{node.module}." if node.module else ""
                yield from ((prefix + alias.name, node.level) for alias in node.names)


def _required_settings(error: BaseException, frames: Collection[FrameType]) -> list[str]:
    """The variables behind the fields that a pydantic-settings class did not get."""
    made = [f for f in frames if f.f_globals.get("__name__") == "pydantic_settings.main"]
    if not made or not hasattr(error, "errors"):
        return []
    settings = made[0].f_locals.get("__pydantic_self__")
    config, fields = (getattr(type(settings), a, {}) for a in ("model_config", "model_fields"))
    missing = [str(one["loc"][0]) for one in error.errors() if one["type"] == "missing"]
    names = [config.get("env_prefix", "") * (name in fields) + name for name in missing]
    return names if config.get("case_sensitive") else [name.upper() for name in names]


def _culprit(frames: list[FrameType], app: AppFolder) -> str | None:
    """The least that `stub` would have to replace: what the app called, or its own function."""
    own = [index for index, frame in enumerate(frames) if app.holds(frame.f_code.co_filename)]
    if not own:
        return None
    caller, *called = frames[own[-1] :]
    package = called[0].f_globals.get("__name__", "").partition(".")[0] if called else ""
    if package and package not in sys.stdlib_module_names and not FRAMEWORK.match(package):
        return str(package)
    function = getattr(caller.f_code, "co_qualname", caller.f_code.co_name)
    if len(own) == 1 or "<" in function or any(map(BUILDS_AGENTS.search, caller.f_code.co_names)):
        return None
    return f"{caller.f_globals.get('__name__')}:{function}"
