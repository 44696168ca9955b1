"""What a tool or a node holds on to, read from its code and closures without running it."""

from collections.abc import Iterator, Mapping
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from langchain_core.runnables import Runnable, RunnableBinding
from langchain_core.tools import BaseTool
from langgraph.pregel.protocol import PregelProtocol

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
    held = list(function.__defaults__ or ())
    for cell in function.__closure__ or ():
        try:
            held.append(cell.cell_contents)
        except ValueError:  # The variable has no value yet.
            continue
    if _is_apps(function, app):
        held += [function.__globals__.get(name) for name in sorted(_names(function.__code__))]
    return held


def _is_apps(value: Any, app: AppFolder) -> bool:
    return isinstance(value, FunctionType) and app.holds(value.__code__.co_filename)


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)
