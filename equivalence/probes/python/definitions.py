"""What an agent is made of, for the parent to compare where no scenario can run it."""

from __future__ import annotations

import sqlite3
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel

from . import wire
from .channel import Json
from .place import AppFolder
from .reach import (
    closure,
    entry_points,
    fields_of,
    is_apps_function,
    is_apps_object,
    reachable,
    wrapped_by,
)
from .source import CodeReader

if TYPE_CHECKING:
    from equivalence.protocol import Definition, Part

HOOK_NODES = ("pre_model_hook", "post_model_hook")
TOOL_OPTIONS = ("return_direct", "handle_tool_error", "handle_validation_error", "response_format")
STEPS = ("before_agent", "before_model", "wrap_model_call", "after_model", "wrap_tool_call")
MIDDLEWARE_STEPS = [f"{a}{step}" for step in (*STEPS, "after_agent") for a in ("", "a")]
TARGET_FIELDS = ("connection_arguments", "conninfo", "path", "db_name", "table_name")


def definition_of(
    tools: Iterable[BaseTool], nodes: Json, middleware: list[Any] | None, app: AppFolder
) -> Definition:
    active = [one for one in middleware or () if _steps_of(one)]
    roots = [[one, *_steps_of(one).values()] for one in active]
    callables = [one for root in roots for one in reachable(root, app) if _is_callable(one, app)]
    hooks = [_unwrapped(nodes[name], app) for name in HOOK_NODES if name in nodes]
    return {
        "tools": [_tool(tool, app) for tool in tools],
        "middleware": None if middleware is None else [_middleware(one, app) for one in active],
        "hooks": [_callable(hook, app) for hook in hooks],
        "callables": [_callable(one, app) for one in callables],
    }


def target_of(service: Any) -> Json:
    """Describe where a checkpointer or a store keeps its data, as far as it shows."""
    connection = fields_of(service).get("conn")
    if isinstance(connection, sqlite3.Connection):
        with suppress(sqlite3.Error):
            return {"database": connection.execute("pragma database_list").fetchone()[2]}
    if isinstance(connect := fields_of(connection).get("_connector"), FunctionType):  # aiosqlite
        return {"database": str(closure(connect).get("database"))}
    fields = {**fields_of(connection), **fields_of(service)}
    return {name: wire.plain(fields[name]) for name in TARGET_FIELDS if name in fields}


def _tool(tool: BaseTool, app: AppFolder) -> Part:
    reader, fields = CodeReader(app), vars(tool)
    reader.value(tool)
    is_own = is_apps_object(tool, app)
    common = {*BaseTool.model_fields, "func", "coroutine"}
    chosen = {k: v for k, v in fields.items() if k in TOOL_OPTIONS or not (is_own or k in common)}
    arguments = _arguments(chosen, reader)
    code = reader.code()
    return {"name": tool.name, "own": bool(code), "arguments": arguments, "code": code}


def _middleware(middleware: Any, app: AppFolder) -> Part:
    reader, steps = CodeReader(app), _steps_of(middleware)
    # A decorator such as `before_model` makes a class around the app's function.
    functions = [one for step in steps.values() for one in (step, *wrapped_by(step))]
    is_own = any(is_apps_function(one, app) for one in functions)
    reader.value([middleware, *steps.values()])
    fields = {"steps": list(steps), "tools": getattr(middleware, "tools", None)}
    arguments = _arguments(fields if is_own else fields_of(middleware), reader)
    name = type(middleware).__name__
    return {"name": name, "own": is_own, "arguments": arguments, "code": reader.code()}


def _steps_of(middleware: Any) -> Json:
    base = sys.modules["langchain.agents.middleware.types"].AgentMiddleware
    steps = {name: getattr(type(middleware), name, None) for name in MIDDLEWARE_STEPS}
    return {name: step for name, step in steps.items() if step is not getattr(base, name, None)}


def _arguments(fields: Json, reader: CodeReader) -> Json:
    """Flatten the fields, so that one which only some releases of a package have can be skipped."""
    flat = {}
    for name, value in fields.items():
        flat[name] = reader.value(value)
        if isinstance(value, BaseModel) and isinstance(flat[name], str):
            flat |= {f"{name}.{key}": reader.value(item) for key, item in vars(value).items()}
    return {name: value for name, value in flat.items() if not name.startswith("_")}


def _unwrapped(node: Any, app: AppFolder) -> Any:
    return next((one for one in reachable(node, app) if _is_callable(one, app)), node)


def _is_callable(value: Any, app: AppFolder) -> bool:
    """Whether this is one of the app's functions, alone or with its object or its arguments."""
    if type(value) in (MethodType, partial):
        return _is_callable(wrapped_by(value)[0], app)
    is_instance = is_apps_object(value, app) and not issubclass(type(value), type)
    return is_apps_function(value, app) or (is_instance and bool(entry_points(value, app)))


def _callable(value: Any, app: AppFolder) -> Part:
    reader = CodeReader(app)
    given = reader.value(value)
    code = reader.code()
    name = code[0]["name"] if code else type(value).__name__
    arguments = {"arguments": given[1:]} if isinstance(given, list) else {}
    return {"name": name, "own": bool(code), "arguments": arguments, "code": code}
