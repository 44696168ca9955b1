"""Reads the app's code behind a tool or a hook: its functions, and the data that they use."""

from __future__ import annotations

import hashlib
import re
from datetime import timedelta
from decimal import Decimal
from enum import Enum
from functools import partial
from itertools import islice
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from langchain_core.language_models import BaseChatModel
from langgraph.pregel.protocol import PregelProtocol

from .late_imports import imported_late
from .model_settings import name_of, options_of, settings_of
from .place import AppFolder
from .reach import (
    attributes,
    closure,
    entry_points,
    is_apps_function,
    is_apps_object,
    wrapped_by,
)
from .syntax import BUILDERS, Token, syntax_of

if TYPE_CHECKING:
    from equivalence.protocol import Code

MAX_FUNCTIONS = 300
MAX_ITEMS = 200
MAX_VALUES = 20_000
MAX_DEPTH = 6
OWN = "<the app's own>"


class CodeReader:
    """Collects all that the values which it is given lead to, in an order that names don't sway."""

    def __init__(self, app: AppFolder) -> None:
        self._app = app
        self._count = 0
        self._seen: dict[int, Any] = {}
        self._functions: list[FunctionType] = []
        self._holders: list[Any] = []

    def value(self, value: Any, depth: int = 0) -> Any:
        """Turn a value into plain data, and keep the app's functions and objects for `code`."""
        self._count += 1
        kind, inner = type(value), partial(self.value, depth=depth + 1)
        if issubclass(kind, Enum):
            return inner(value.value)
        if value is None or issubclass(kind, str | int | float):
            return value
        if issubclass(kind, PurePath | Decimal | timedelta | range):
            return str(value)
        if kind is re.Pattern:
            return str(value.pattern)
        if depth > MAX_DEPTH or self._count > MAX_VALUES or issubclass(kind, PregelProtocol):
            return "<not read>"
        if issubclass(kind, dict):
            return {str(inner(k)): inner(v) for k, v in islice(value.items(), MAX_ITEMS)}
        if issubclass(kind, list | tuple):
            return [inner(item) for item in value[:MAX_ITEMS]]
        if issubclass(kind, set | frozenset):
            return sorted(map(inner, value), key=repr)[:MAX_ITEMS]
        if issubclass(kind, BaseChatModel):
            return {"model": name_of(value), **settings_of(value), **options_of(value)}
        if issubclass(kind, partial):
            return inner([value.func, value.args, value.keywords])
        return self._object(value, depth)

    def code(self) -> list[Code]:
        read: list[tuple[FunctionType, list[Token], list[tuple[str, Any]]]] = []
        fields: dict[tuple[int, str], Any] = {}
        named: dict[str, None] = {}
        while len(read) < min(len(self._functions), MAX_FUNCTIONS):
            read.append(self._read(self._functions[len(read)]))
            named |= dict.fromkeys(word for kind, word in read[-1][1] if kind == "attribute")
            for number, holder in enumerate(self._holders):
                unread = [name for name in named if (number, name) not in fields]
                fields |= {(number, name): None for name in unread}
                for name, value in attributes(holder, unread):
                    fields[number, name] = self.value(value)
        members = [name for (_, name), value in fields.items() if value is not None]
        data = [(name, value) for (_, name), value in fields.items() if value not in (None, OWN)]
        code = [_code(function, tokens, values, members) for function, tokens, values in read]
        late = (imported_late(one.__code__, self._app) for one, tokens, _ in read if tokens)
        for syntax in filter(None, late):
            shape = _shape(syntax.tokens)
            code.append({"name": "", "shape": shape, "values": [], "text": syntax.text})
        return [*code, {"name": "", "shape": "", "values": data, "text": ""}] if data else code

    def _object(self, value: Any, depth: int) -> str:
        is_function = is_apps_function(value, self._app)
        is_own = is_function or is_apps_object(value, self._app)
        if id(value) not in self._seen:
            self._seen[id(value)] = value
            if is_function:
                self._functions.append(value)
            elif is_own:
                self._holders.append(value)
            # A package's wrapper may hold the app's function. Its other values are its own affair.
            held = [] if is_function else wrapped_by(value)
            for one in [*held, *(entry_points(value, self._app).values() if is_own else ())]:
                self.value(one, depth + 1)
        if is_own:
            return OWN
        has_name = issubclass(type(value), type | FunctionType | BuiltinFunctionType | ModuleType)
        return f"<{(value if has_name else type(value)).__name__.rpartition('.')[2]}>"

    def _read(
        self, function: FunctionType
    ) -> tuple[FunctionType, list[Token], list[tuple[str, Any]]]:
        tokens = list(syntax_of(function.__code__.co_filename, function.__code__).tokens)
        if any(word in BUILDERS for _, word in tokens):
            return function, [], []
        scope = {**function.__globals__, **closure(function)}
        names = list(dict.fromkeys(w for kind, w in tokens if kind == "outer" and w in scope))
        values = [(name, self.value(scope[name])) for name in names]
        if defaults := [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]:
            values.append(("defaults", self.value(defaults)))
        return function, _numbered(tokens, "outer", names), values


def _numbered(tokens: list[Token], kind: str, names: list[str]) -> list[Token]:
    numbers = {(kind, name): (f"{kind} number", str(at)) for at, name in enumerate(names)}
    return [numbers.get(token, token) for token in tokens]


def _code(
    function: FunctionType, tokens: list[Token], values: list[tuple[str, Any]], members: list[str]
) -> Code:
    code = function.__code__
    shape = _shape(_numbered(tokens, "attribute", members))
    text = syntax_of(code.co_filename, code).text
    return {"name": code.co_name, "shape": shape, "values": values, "text": text}


def _shape(tokens: object) -> str:
    return hashlib.sha256(ascii(tokens).encode()).hexdigest()[:12]
