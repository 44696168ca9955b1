"""The kinds of value that the schema is made of. Each returns the value, or names its fault."""

import math
from collections.abc import Callable, Collection
from typing import Any

from migrate.errors import UserError

MAX_DEPTH = 32


class Place:
    """A file, and a key in it such as `check.env`."""

    def __init__(self, source: str, key: str = "") -> None:
        self.source, self.key = source, key

    def at(self, key: str) -> "Place":
        return Place(self.source, f"{self.key}.{key}" if self.key else key)

    def error(self, cause: str) -> UserError:
        return UserError(f"{self.source}: `{self.key}` {cause}")


Kind = Callable[[Place, object], Any]


class Table(dict[str, Kind]):
    """A table with known keys, which take `-` for `_`."""

    def __call__(self, place: Place, value: object) -> dict[str, Any]:
        values: dict[str, Any] = {}
        # A later version may have other keys, so its number is judged first.
        for written, item in sorted(table(place, value).items(), key=lambda p: p[0] != "version"):
            key = written.replace("-", "_")
            if key not in self:
                within, noun = (f"in `{place.key}`: ", "key") if place.key else ("", "setting")
                raise UserError(f"{place.source}: {within}{unknown_name(noun, written, self)}")
            if key in values:
                raise place.at(key).error("is given twice")
            values[key] = self[key](place.at(key), item)
        return values


def unknown_name(kind: str, name: str, known: Collection[str]) -> str:
    """A sentence that names the mistake and the likely intent."""
    from difflib import get_close_matches  # Only a mistake pays for it.

    close = get_close_matches(name.lower(), known, n=1)
    hint = f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(known)}."
    return f"unknown {kind} `{name}`. {hint}"


def version(newest: int) -> Kind:
    def kind(place: Place, value: object) -> int:
        if type(value) is not int or value < 1:
            raise place.error(f"must be a whole number without quotes, such as {newest}")
        if value > newest:
            raise place.error(
                f"is {value}, and this release reads version {newest}. Upgrade supervisor-migrate."
            )
        return value

    return kind


def choice(choices: tuple[str, ...]) -> Kind:
    def kind(place: Place, value: object) -> object:
        if value not in choices:
            raise place.error(f"is {value!r}, and must be one of: {', '.join(choices)}")
        return value

    return kind


def seconds(most: int) -> Kind:
    def kind(place: Place, value: object) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise place.error(f"must be a number, without quotes, and is {value!r}")
        if not 0 < value <= most:
            raise place.error(f"is in seconds, and must be more than 0 and {most} at most")
        return value

    return kind


def several(inner: Kind) -> Kind:
    """One value stands for a list of one."""
    return lambda place, value: tuple(inner(place, item) for item in _as_list(value))


def numbered(inner: Kind) -> Kind:
    """The `[[key]]` tables, each with its place, which counts from 1."""

    def kind(place: Place, value: object) -> list[tuple[Place, Any]]:
        items = _as_list(value)
        places = [Place(place.source, f"{place.key}[{n + 1}]") for n in range(len(items))]
        return [(at, inner(at, item)) for at, item in zip(places, items, strict=True)]

    return kind


def by_name(inner: Kind) -> Kind:
    return lambda place, value: {k: inner(place.at(k), v) for k, v in table(place, value).items()}


def table(place: Place, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise place.error('must be a table, such as { name = "value" }')
    return value


def text(place: Place, value: object) -> str:
    if not isinstance(value, str):
        raise place.error(f"must be a string, in quotes, and is {value!r}")
    if "\0" in value:
        raise place.error("holds a null character")
    return value


def filled_text(place: Place, value: object) -> str:
    if not (found := text(place, value)).strip():
        raise place.error("holds an empty string")
    return found


def name(place: Place, value: object) -> str:
    return filled_text(place, value).strip()


def path(place: Place, value: object) -> str:
    return name(place, value).replace("\\", "/")


def json_value(place: Place, value: object, depth: int = 0) -> object:
    if depth > MAX_DEPTH:
        raise place.error(f"is nested more than {MAX_DEPTH} deep")
    if isinstance(value, dict):
        for key, item in value.items():
            json_value(place.at(key), item, depth + 1)
    elif isinstance(value, list):
        for item in value:
            json_value(place, item, depth + 1)
    elif not (math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int)):
        raise place.error(f"is {value}, which JSON cannot carry. Put it in quotes.")
    return value


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
