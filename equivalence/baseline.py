"""Recordings as text to commit: versioned, deterministic, and one item to a line."""

import dataclasses
import hashlib
import json
import types
from collections.abc import Sequence
from functools import cache
from typing import Any, Union, get_args, get_origin, get_type_hints

from equivalence.errors import CheckError
from equivalence.recording import Recording
from equivalence.scenarios.trace import Ending, Seen, Setup, Step, Trace

VERSION = 1
FORMAT = "supervisor-migrate baseline"
SHARED = (Trace, Step, Ending, Setup, Seen)
"""These repeat, so each is written once, in a table, under a hash of its content."""


def dumps(recordings: Sequence[Recording]) -> str:
    table: dict[str, Any] = {}
    encoded = [_encode(_without_display(recording), table) for recording in recordings]
    content = {"recordings": encoded, "table": dict(sorted(table.items()))}
    header = {"format": FORMAT, "version": VERSION, "checksum": _hash(content)}
    return _layout({**header, **content}, 4) + "\n"


def loads(text: str) -> list[Recording]:
    try:
        document = json.loads(text.removeprefix("\ufeff"))
        version = document["version"]
        if document["format"] != FORMAT or not isinstance(version, int):
            raise ValueError("it is another kind of file")
        if version != VERSION:
            raise CheckError(
                f"The baseline has version {version}, and this release reads version {VERSION}."
                " Upgrade supervisor-migrate, or record the baseline again."
            )
        content = {"recordings": document["recordings"], "table": document["table"]}
        if document["checksum"] != _hash(content):
            raise ValueError("its content does not match its checksum")
        return [_decode(one, Recording, content["table"]) for one in content["recordings"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise CheckError(
            f"The baseline is damaged: {cause}. Restore it, or record it again."
        ) from error


def _without_display(recording: Recording) -> Recording:
    traces = {
        key: dataclasses.replace(trace, handoffs=(), conversation=())
        for key, trace in recording.traces.items()
    }
    return dataclasses.replace(recording, traces=traces)


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _encode(value: Any, table: dict[str, Any]) -> Any:
    if isinstance(value, tuple | list):
        return [_encode(item, table) for item in value]
    if isinstance(value, dict):
        return {key: _encode(item, table) for key, item in value.items()}
    if not dataclasses.is_dataclass(value):
        return value
    encoded = {
        field.name: _encode(item, table)
        for field in dataclasses.fields(value)
        if (item := getattr(value, field.name)) != _default(field)
    }
    if not isinstance(value, SHARED):
        return encoded
    key = _hash(encoded)[:10]
    table[key] = encoded
    return key


def _default(field: "dataclasses.Field[Any]") -> Any:
    made = field.default_factory
    return field.default if made is dataclasses.MISSING else made()


def _decode(value: Any, kind: Any, table: dict[str, Any]) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return None if value is None else _decode(value, arguments[0], table)
    if origin is tuple:
        return tuple(_decode(item, arguments[0], table) for item in value)
    if origin is dict:
        return {key: _decode(item, arguments[1], table) for key, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = table[value] if kind in SHARED else value
        hints = _hints(kind)
        return kind(**{name: _decode(item, hints[name], table) for name, item in fields.items()})
    if kind is not Any and not isinstance(value, kind):
        raise TypeError(f"{value!r} is not of type {kind.__name__}")
    return value


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _layout(value: Any, levels: int, indent: str = "") -> str:
    """JSON that is spread over lines for its outer levels only."""
    if not levels or not value or not isinstance(value, dict | list):
        return json.dumps(value, separators=(",", ":"))
    inner = indent + " "
    if isinstance(value, list):
        lines = [inner + _layout(item, levels - 1, inner) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    lines = [
        f"{inner}{json.dumps(key)}: {_layout(item, 1 if key == 'table' else levels - 1, inner)}"
        for key, item in value.items()
    ]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
