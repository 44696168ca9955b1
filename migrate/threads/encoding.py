"""The savers' encodings, read without importing or running anything that they name.

Python's savers write msgpack. JavaScript's write JSON, which is read here and never written.
"""

import json
from dataclasses import dataclass
from typing import Any

import ormsgpack

POSITIONAL_CONSTRUCTOR = 1
KEYWORD_CONSTRUCTOR = 2
# A value that is only a part of its channel: the rest is in earlier checkpoints.
PARTIAL_VALUES = (7, 8)
JSON = "json"
DAMAGED = "its checkpoint is damaged"


class UnreadableError(Exception):
    """Stored data in a form that this version does not know."""


@dataclass(frozen=True, slots=True)
class Packed:
    """A stored object, such as a message. It is written back byte for byte."""

    code: int
    data: bytes

    @classmethod
    def of(cls, code: int, module: str, name: str, arguments: Any) -> "Packed":
        return cls(code, pack([module, name, arguments]))

    @property
    def arguments(self) -> Any:
        parts = unpack("msgpack", self.data)
        return parts[2] if isinstance(parts, list) and len(parts) > 2 else None


def fields(value: Any) -> dict[str, Any]:
    """Give the fields of a stored message or interrupt."""
    found = value.arguments if isinstance(value, Packed) else value
    return found if isinstance(found, dict) else {}


def unpack(kind: str, data: bytes | None) -> Any:
    if kind == "null":
        return None
    if kind == "bytes":
        return data
    if kind not in ("msgpack", JSON):
        raise UnreadableError(f"it is stored as {kind!r}, which only the app can read")
    try:
        if kind == JSON:
            return json.loads(data or b"", object_hook=_without_constructor)
        return ormsgpack.unpackb(data or b"", ext_hook=Packed, option=ormsgpack.OPT_NON_STR_KEYS)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(DAMAGED) from error


def _without_constructor(stored: dict[str, Any]) -> dict[str, Any]:
    """Reduce an object in LangChain's JSON to its fields. A message also gets its `type`."""
    arguments, path = stored.get("kwargs"), stored.get("id")
    if "lc" not in stored or not isinstance(arguments, dict) or not isinstance(path, list):
        return stored
    kind, is_message, _ = "".join(map(str, path[-1:])).partition("Message")
    return {"type": kind.lower(), **arguments} if is_message else arguments


def pack(value: Any) -> bytes:
    options = ormsgpack.OPT_NON_STR_KEYS | ormsgpack.OPT_PASSTHROUGH_DATACLASS
    try:
        return ormsgpack.packb(value, default=_extension, option=options)
    except ormsgpack.MsgpackEncodeError as error:
        raise UnreadableError(f"its state cannot be encoded ({error})") from error


def _extension(value: Packed) -> ormsgpack.Ext:
    return ormsgpack.Ext(value.code, value.data)
