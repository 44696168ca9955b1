"""Turns dataclasses into plain data and back, checking each value's type on the way back."""

import dataclasses
import types
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints


def to_plain(value: Any) -> Any:
    """Without the fields that have their default, and those that are not compared."""
    if isinstance(value, tuple | list):
        return [to_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if not dataclasses.is_dataclass(value):
        return value
    return {
        field.name: to_plain(item)
        for field in dataclasses.fields(value)
        if field.compare and (item := getattr(value, field.name)) != _default(field)
    }


def from_plain(value: Any, kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return None if value is None else from_plain(value, arguments[0])
    if origin is tuple:
        return tuple(from_plain(item, arguments[0]) for item in value)
    if origin is dict:
        return {key: from_plain(item, arguments[1]) for key, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = _hints(kind)
        return kind(**{name: from_plain(item, hints[name]) for name, item in value.items()})
    if kind is not Any and not (
        value in arguments if origin is Literal else isinstance(value, kind)
    ):
        raise TypeError(f"{value!r} is not of type {kind.__name__}")
    return value


def _default(field: "dataclasses.Field[Any]") -> Any:
    made = field.default_factory
    return field.default if made is dataclasses.MISSING else made()


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)
