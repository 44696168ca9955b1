"""Works out from an error during loading what the app lacks."""

import linecache
import os
import re
import sys
import traceback
from collections.abc import Collection
from importlib.util import find_spec
from types import FrameType

from .channel import Json
from .excerpts import whole_words
from .place import AppFolder

MAX_CAUSES = 20
VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
# Document loaders raise a ValueError for a file that is not there.
NOT_THERE = re.compile(r"migrate check stopped|(?i:file|directory) .*(not a valid|does not exist)")
# Stubbing one of these as a whole would take the agents with it.
FRAMEWORK = re.compile(r"langchain|langgraph|langsmith|pydantic|_supervisor_migrate")
BUILDS_AGENTS = re.compile(r"^create_\w*(agent|supervisor)$|^StateGraph$")


def diagnose(error: BaseException, app: AppFolder, unset: set[str]) -> Json:
    """Describe why loading failed. `unset` are the variables that the app asked for in vain."""
    text = " ".join(str(error).replace(app.path, ".").split())
    why = f"{type(error).__name__}: {whole_words(text, 400)}"
    failure = {"where": app.origin_of(error), "why": why}
    if module := _missing_module(error):
        failure["why"] += "" if "No module named" in text else f" (No module named {module!r})"
        package = vars(sys.modules.get(module.partition(".")[0], sys))
        return {
            **failure,
            "module": module,
            "own": any(map(app.holds, package.get("__path__", ()))),
        }
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    named = [*_required_settings(error, frames), *VARIABLE.findall(text)]
    wanted = [name for name in named if name not in os.environ] or sorted(unset - {*os.environ})
    refused = next((name for name in named if name in os.environ), None)
    return {
        **failure,
        "unset": [] if isinstance(error, ImportError | SyntaxError | NameError) else wanted,
        "needs_service": needs_service(error),
        "env": refused,
        "env_value": refused and _value_wanted(refused, frames, app),
        "culprit": culprit(frames, app),
    }


def needs_service(error: BaseException | None) -> bool:
    """Whether it comes from a refusal, or from a file or a download that is not there."""
    for _ in range(MAX_CAUSES):
        if error is None or isinstance(error, ImportError):
            break
        if isinstance(error, OSError) or NOT_THERE.search(str(error)):
            return True
        error = error.__cause__ or error.__context__
    return False


def is_missing(module: str) -> bool:
    try:
        return module not in sys.modules and find_spec(module) is None
    except Exception as error:  # From the packages on the way to it.
        return isinstance(error, ModuleNotFoundError)


def _missing_module(error: BaseException) -> str | None:
    """Name the module that could not be imported, even where a package raised its own error."""
    cause = error if getattr(error, "name", None) else error.__cause__ or error.__context__
    is_one = isinstance(error, ImportError) and isinstance(cause, ModuleNotFoundError)
    return getattr(cause, "name", None) if is_one else None


def _value_wanted(variable: str, frames: Collection[FrameType], app: AppFolder) -> str | None:
    """Find the first text that the failing code compares the variable with."""
    files = filter(app.holds, (frame.f_code.co_filename for frame in frames))
    source = "".join(line for file in files for line in linecache.getlines(file))
    compared = rf"{variable}\b[^\n]*?(?:[=!]=|\bin)\s*[(\[{{]?\s*[\"']([^\"'\n]+)"
    found = re.search(compared, source, re.IGNORECASE)
    return found[1] if found else None


def _required_settings(error: BaseException, frames: Collection[FrameType]) -> list[str]:
    """Name the variables behind the fields that a pydantic-settings class did not get."""
    made = [f for f in frames if f.f_globals.get("__name__") == "pydantic_settings.main"]
    if not made or not hasattr(error, "errors"):
        return []
    settings = made[0].f_locals.get("__pydantic_self__")
    config, fields = (getattr(type(settings), a, {}) for a in ("model_config", "model_fields"))
    missing = [str(one["loc"][0]) for one in error.errors() if one["type"] == "missing"]
    names = [config.get("env_prefix", "") * (name in fields) + name for name in missing]
    return names if config.get("case_sensitive") else [name.upper() for name in names]


def culprit(frames: list[FrameType], app: AppFolder) -> str | None:
    """Name the least that `stub` would have to replace: what the app called, or its function."""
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
