"""Typed access to a TOML table, with errors that name the file, the key and the cause."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from migrate.errors import UserError
from migrate.settings import unknown_name

MAX_DEPTH = 32


class Table:
    """`place` is the table's own name in messages, such as `check`. Keys take `-` for `_`."""

    def __init__(
        self, source: str, place: str, values: Mapping[str, object], known: Collection[str]
    ) -> None:
        self._source = source
        self._prefix = f"{place}." if place else ""
        self._values: dict[str, object] = {}
        for written, value in values.items():
            key = written.replace("-", "_")
            if key not in known:
                within = f"in `{place}`: " if place else ""
                raise UserError(f"{source}: {within}{unknown_name('key', written, known)}")
            if key in self._values:
                raise self.error(key, "is given twice")
            self._values[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def error(self, key: str, cause: str) -> UserError:
        return UserError(f"{self._source}: `{self._prefix}{key}` {cause}")

    def text(self, key: str) -> str:
        return self._text(key, self._values.get(key, ""))

    def required_text(self, key: str) -> str:
        if not self.text(key).strip():
            raise self.error(key, "is missing or empty")
        return self.text(key)

    def names(self, key: str) -> tuple[str, ...]:
        """One string stands for a list of one."""
        return self._names(key, self._values.get(key, []))

    def positive_number(self, key: str, default: float) -> float:
        value = self._values.get(key, default)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise self.error(key, f"must be a number, without quotes, and is {value!r}")
        if not 0 < value < math.inf:
            raise self.error(key, f"must be more than 0 and finite, and is {value!r}")
        return value

    def data(self, key: str) -> dict[str, Any]:
        """A table of anything that JSON can carry."""
        table = self._values.get(key, {})
        if not isinstance(table, dict):
            raise self.error(key, f'must be a table, such as {key} = {{ name = "value" }}')
        self._require_json(key, table)
        return table

    def values(self, key: str) -> tuple[Any, ...]:
        """One value stands for a list of one."""
        value = self._values.get(key, [])
        self._require_json(key, value)
        return tuple(value) if isinstance(value, list) else (value,)

    def texts_by_name(self, key: str) -> dict[str, str]:
        return {name: self._text(f"{key}.{name}", text) for name, text in self.data(key).items()}

    def names_by_name(self, key: str) -> dict[str, tuple[str, ...]]:
        return {name: self._names(f"{key}.{name}", item) for name, item in self.data(key).items()}

    def data_by_name(self, key: str) -> dict[str, dict[str, Any]]:
        for name, item in self.data(key).items():
            if not isinstance(item, dict):
                raise self.error(f"{key}.{name}", 'must be a table, such as { name = "value" }')
        return self.data(key)

    def tables(self, key: str, known: Collection[str]) -> list["Table"]:
        """The `[[key]]` tables, which messages count from 1."""
        value = self._values.get(key, [])
        items: list[Any] = value if isinstance(value, list) else [value]
        if not all(isinstance(item, dict) for item in items):
            raise self.error(key, "must be a list of tables")
        return [
            Table(self._source, f"{self._prefix}{key}[{number}]", item, known)
            for number, item in enumerate(items, 1)
        ]

    def _text(self, key: str, value: object) -> str:
        if not isinstance(value, str):
            raise self.error(key, f"must be a string, in quotes, and is {value!r}")
        if "\0" in value:
            raise self.error(key, "holds a null character")
        return value

    def _names(self, key: str, value: object) -> tuple[str, ...]:
        items = value if isinstance(value, list) else [value]
        names = tuple(self._text(key, item).strip() for item in items)
        if not all(names):
            raise self.error(key, "holds an empty string")
        return names

    def _require_json(self, key: str, value: object, depth: int = 0) -> None:
        if depth > MAX_DEPTH:
            raise self.error(key.partition(".")[0], f"is nested more than {MAX_DEPTH} deep")
        if isinstance(value, dict):
            for name, item in value.items():
                self._require_json(f"{key}.{name}", item, depth + 1)
        elif isinstance(value, list):
            for item in value:
                self._require_json(key, item, depth + 1)
        elif not (
            math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int)
        ):
            raise self.error(key, f"is {value}, which JSON cannot carry. Put it in quotes.")
