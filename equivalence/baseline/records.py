"""Turns recordings into the plain data that a baseline stores, and back."""

import dataclasses
from typing import Any

from equivalence.protocol import Json
from equivalence.recording import Recording


def to_plain(value: Any) -> Any:
    """Turn dataclasses into JSON data, without defaults and the fields that are not compared.

    Those fields hold the app's source and whole conversations, which must not be committed.
    """
    if isinstance(value, tuple | list):
        return [to_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if not dataclasses.is_dataclass(value):
        return value
    stored = {}
    for field in dataclasses.fields(value):
        item = getattr(value, field.name)
        if field.compare and item != _default(field):
            stored[field.name] = to_plain(item)
    return stored


def from_plain(recordings: list[Json]) -> list[Recording]:
    """Build the recordings, or raise ValueError for a value of the wrong type."""
    from pydantic import TypeAdapter, ValidationError  # Slow to import.

    try:
        return TypeAdapter(list[Recording]).validate_python(recordings)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise ValueError(f"{place}: {first['msg']}") from error


def _default(field: "dataclasses.Field[Any]") -> Any:
    if field.default_factory is dataclasses.MISSING:
        return field.default
    return field.default_factory()
