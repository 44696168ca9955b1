"""The settings: `[tool.migrate]` in pyproject.toml, or migrate.toml."""

import os

from migrate.settings.files import parse_toml, settings_in
from migrate.settings.kinds import Place, unknown_name
from migrate.settings.schema import CHECK, CONTEXTS, KEEPS, SETTINGS, TARGETS

__all__ = [
    "CONTEXTS",
    "KEEPS",
    "TARGETS",
    "Settings",
    "load_settings",
    "parse_toml",
    "unknown_name",
]


class Settings:
    """A project's settings.

    A project's settings. `source` is the file that they came from. `check` is that command's table,
    as written.
    """

    def __init__(self, source: str | None = None, table: dict[str, object] | None = None) -> None:
        self.source = source
        place = Place(source or "migrate.toml")
        if misplaced := next((k for k in table or () if k in CHECK and k not in SETTINGS), None):
            raise place.at(misplaced).error("belongs in the table `check`.")
        values = SETTINGS(place, table or {})
        self.target: str = values.get("target", TARGETS[0])
        self.context: str = values.get("context", CONTEXTS[0])
        self.keep: str = values.get("keep", KEEPS[0])
        self.only: list[str] = list(values.get("only", ()))
        self.skip: list[str] = list(values.get("skip", ()))
        self.exclude: list[str] = list(values.get("exclude", ()))
        self.check: dict[str, object] = values.get("check", {})


def load_settings(folder: str | os.PathLike[str]) -> Settings:
    """The settings in this very folder, or the defaults."""
    return Settings(*settings_in(folder))
