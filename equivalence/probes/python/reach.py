"""What a tool or a node holds on to, read from its code and closures without running it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from langchain_core.runnables import Runnable, RunnableBinding
from langchain_core.tools import BaseTool
from langgraph.pregel.protocol import PregelProtocol

from .functions import NOTE
from .place import AppFolder

MAX_DEPTH = 5
MAX_ITEMS = 50
HANDOFF_KEY = "__handoff_destination"


def graphs_behind(holder: Any, app: AppFolder) -> list[Any]:
    """The graphs that a tool or a node can call, nearest first."""
    return [found for found in _reachable(holder, app) if isinstance(found, PregelProtocol)]


def moves_control(tool: BaseTool, app: AppFolder) -> bool:
    """Whether the tool is a handoff of some kind, which must run for real to have its effect."""
    if HANDOFF_KEY in (tool.metadata or {}) or tool.name == "forward_message":
        return True
    functions = (found for found in _reachable(tool, app) if isinstance(found, FunctionType))
    return any("PARENT" in _names(function.__code__) for function in functions)


def bound_values(tool: BaseTool, app: AppFolder) -> dict[str, Any]:
    """The plain values that tell apart two tools from one factory of the app's."""
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    if function is None or not _is_apps(function, app):
        return {}
    values = _closure(function)
    return {name: value for name, value in values.items() if isinstance(value, str | bool)}


def is_async_only(tool: BaseTool) -> bool:
    if hasattr(tool, "coroutine"):
        return getattr(tool, "func", None) is None
    # A class says so with a `_run` that does nothing but raise.
    names = set(getattr(getattr(tool._run, "__code__", None), "co_names", ()))
    return names - {NOTE} == {"NotImplementedError"}


def _reachable(start: Any, app: AppFolder) -> Iterator[Any]:
    level, seen = [start], {id(start): start}
    for _ in range(MAX_DEPTH + 1):
        yield from level
        held = [inner for outer in level for inner in _held(outer, app)]
        level = [seen.setdefault(id(inner), inner) for inner in held if id(inner) not in seen]


def _held(value: Any, app: AppFolder) -> list[Any]:
    if isinstance(value, PregelProtocol):
        return []
    if isinstance(value, FunctionType):
        return _held_by_function(value, app)
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, dict | list | tuple):
        return list(value.values() if isinstance(value, Mapping) else value)[:MAX_ITEMS]
    if isinstance(value, RunnableBinding):
        return [value.bound]
    own = [m for m in vars(type(value)).values() if _is_apps(m, app)]
    if own:
        return [*own, *getattr(value, "__dict__", {}).values()]
    if isinstance(value, Runnable):
        return [getattr(value, name, None) for name in ("func", "afunc", "coroutine")]
    return []


def _held_by_function(function: FunctionType, app: AppFolder) -> list[Any]:
    held = [*(function.__defaults__ or ()), *_closure(function).values()]
    if _is_apps(function, app):
        held += [function.__globals__.get(name) for name in sorted(_names(function.__code__))]
    return held


def _closure(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            values[name] = cell.cell_contents
    return values


def _is_apps(value: Any, app: AppFolder) -> bool:
    return isinstance(value, FunctionType) and app.holds(value.__code__.co_filename)


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)
