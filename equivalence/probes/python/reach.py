"""What a tool or a node holds on to, read from its code and closures without running it."""

import inspect
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.pregel.protocol import PregelProtocol

from .functions import NOTE
from .place import AppFolder

MAX_DEPTH = 8
MAX_ITEMS = 50
HANDOFF_KEY = "__handoff_destination"
WRAPPED = ("func", "afunc", "coroutine", "bound", "first", "middle", "last")


def graphs_behind(holder: Any, app: AppFolder) -> list[Any]:
    """List the graphs that a tool or a node can call, nearest first."""
    return [found for found in reachable(holder, app) if issubclass(type(found), PregelProtocol)]


def moves_control(tool: BaseTool, app: AppFolder) -> bool:
    """Tell whether a tool is a handoff of some kind, which must really run to have its effect."""
    if HANDOFF_KEY in (tool.metadata or {}) or tool.name == "forward_message":
        return True
    found = reachable(tool, app, into_tools=False)
    return any("PARENT" in names_in(one.__code__) for one in found if type(one) is FunctionType)


def bound_values(tool: BaseTool, app: AppFolder) -> dict[str, Any]:
    """Collect the plain values that tell apart two tools from one factory of the app's."""
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    if function is None or not is_apps_function(function, app):
        return {}
    values = closure(function)
    return {name: value for name, value in values.items() if isinstance(value, str | bool)}


def is_async_only(tool: BaseTool) -> bool:
    if hasattr(tool, "coroutine"):
        return getattr(tool, "func", None) is None
    # A class says so with a `_run` that does nothing but raise.
    names = set(getattr(getattr(tool._run, "__code__", None), "co_names", ()))
    return names - {NOTE} == {"NotImplementedError"}


def reachable(start: Any, app: AppFolder, *, into_tools: bool = True) -> list[Any]:
    """List all that a value holds on to, nearest first.

    Of the app's objects, only the attributes that its code names are followed.
    """
    found, level, holders = {id(start): start}, [start], []
    names: set[str] = set()
    for _ in range(MAX_DEPTH):
        held = []
        for value in level:
            is_other_tool = issubclass(type(value), BaseTool) and value is not start
            if issubclass(type(value), PregelProtocol) or (is_other_tool and not into_tools):
                continue
            held += wrapped_by(value)
            if is_apps_function(value, app):
                used = names_in(value.__code__)
                names |= used
                held += [value.__globals__.get(name) for name in sorted(used)]
            elif is_apps_object(value, app):
                holders.append(value)
                held += entry_points(value, app).values()
        held += [value for holder in holders for _, value in attributes(holder, sorted(names))]
        level = [found.setdefault(id(value), value) for value in held if id(value) not in found]
    return list(found.values())


def wrapped_by(value: Any) -> list[Any]:
    """List what a function, a container or one of LangChain's wrappers holds."""
    kind = type(value)  # `isinstance` would wake a lazy proxy.
    if kind is FunctionType:
        defaults = *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()
        return [*defaults, *closure(value).values()]
    if kind is MethodType:
        return [value.__func__, value.__self__]
    if issubclass(kind, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if issubclass(kind, dict | list | tuple):
        return list(islice(value.values() if issubclass(kind, dict) else value, MAX_ITEMS))
    names = WRAPPED if issubclass(kind, Runnable) else ("__wrapped__",)
    fields = {} if issubclass(kind, type | ModuleType) else fields_of(value)
    return [fields[name] for name in names if fields.get(name) is not None]


def attributes(holder: Any, names: Collection[str]) -> Iterator[tuple[str, Any]]:
    """Look up these attributes without running code. A property is given as its function."""
    kind = holder if issubclass(type(holder), type) else type(holder)
    scopes = [fields_of(holder), *map(vars, kind.__mro__[:-1])]
    for name in names:
        value = next((scope[name] for scope in scopes if name in scope), None)
        if issubclass(type(value), property):
            value = value.fget  # type: ignore[union-attr]
        elif issubclass(type(value), staticmethod | classmethod):
            value = value.__func__  # type: ignore[union-attr]
        elif inspect.ismemberdescriptor(value) and holder is not kind:
            value = getattr(holder, name, None)
        if value is not None:
            yield name, value


def entry_points(holder: Any, app: AppFolder) -> dict[str, Any]:
    """Find the methods that others call without the app naming them: overrides, and `__call__`."""
    if issubclass(type(holder), type):
        return dict(attributes(holder, ("__init__", "__post_init__")))
    bases = type(holder).__mro__[:-1]
    defined = [name for base in bases for name in vars(base) if not name.startswith("__")]
    overridden = sorted({name for name in defined if defined.count(name) > 1})
    found = attributes(holder, ["__call__", *overridden])
    return {name: value for name, value in found if is_apps_function(value, app)}


def fields_of(value: Any) -> dict[str, Any]:
    with suppress(AttributeError, TypeError):
        fields: dict[str, Any] = object.__getattribute__(value, "__dict__")
        return fields
    return {}


def closure(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            values[name] = cell.cell_contents
    return values


def is_apps_function(value: Any, app: AppFolder) -> bool:
    return type(value) is FunctionType and app.holds(value.__code__.co_filename)


def is_apps_object(value: Any, app: AppFolder) -> bool:
    """Tell whether this is a module or a class of the app's, or an instance of such a class."""
    kind = type(value)
    if kind is ModuleType:
        return app.holds(vars(value).get("__file__") or "")
    return kind is SimpleNamespace or is_apps_class(value if issubclass(kind, type) else kind, app)


def is_apps_class(kind: type, app: AppFolder) -> bool:
    module = sys.modules.get(kind.__module__)
    if kind.__module__ == "__main__" or module is None:
        return True
    return app.holds(fields_of(module).get("__file__") or "")


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)
