"""The settings: `[tool.migrate]` in pyproject.toml, or migrate.toml."""

import codecs
import os
import sys
from collections.abc import Collection

from migrate.errors import UserError

VERSION = 1
MAX_BYTES = 1024 * 1024
TARGETS = ("auto", "tools", "graph")
CONTEXTS = ("conversation", "task")
KEEPS = ("auto", "on", "off")
KEYS = ("version", "target", "context", "keep", "only", "skip", "exclude", "check")


class Settings:
    """`source` is the file that they came from. `check` is that command's table, unvalidated."""

    def __init__(self, source: str | None = None, table: dict[str, object] | None = None) -> None:
        self.source = source
        self._table = table or {}
        self._check_version()
        self._check_keys()
        self.target = self._choice("target", TARGETS)
        self.context = self._choice("context", CONTEXTS)
        self.keep = self._choice("keep", KEEPS)
        self.only = self._strings("only")
        self.skip = self._strings("skip")
        self.exclude = self._strings("exclude")
        check = self._table.get("check", {})
        if not isinstance(check, dict):
            raise self._error("`check` must be a table")
        self.check: dict[str, object] = check

    def _check_version(self) -> None:
        version = self._table.get("version", VERSION)
        if type(version) is not int or version < 1:
            raise self._error(f"`version` must be a whole number, such as {VERSION}")
        if version > VERSION:
            raise self._error(
                f"these settings are version {version}, and this release reads up to {VERSION}. "
                "Upgrade supervisor-migrate."
            )

    def _check_keys(self) -> None:
        if unknown := [key for key in self._table if key not in KEYS]:
            from migrate.check.settings import KEYS as CHECK_KEYS  # slow, and it imports this

            causes = (
                f"`{key}` belongs in the table `check`."
                if key in CHECK_KEYS
                else unknown_name("setting", key, KEYS)
                for key in unknown
            )
            raise self._error(" ".join(causes))

    def _choice(self, key: str, choices: tuple[str, ...]) -> str:
        value = self._table.get(key, choices[0])
        if not isinstance(value, str) or value not in choices:
            raise self._error(f"`{key}` is {value!r}, and must be one of: {', '.join(choices)}")
        return value

    def _strings(self, key: str) -> list[str]:
        value = self._table.get(key, [])
        values = [value] if isinstance(value, str) else value
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            raise self._error(f"`{key}` must be a list of strings")
        return values

    def _error(self, cause: str) -> UserError:
        return UserError(f"{self.source}: {cause}")


def load_settings(folder: str | os.PathLike[str]) -> Settings:
    """The settings in this very folder, or the defaults."""
    own, shared = (os.path.join(folder, name) for name in ("migrate.toml", "pyproject.toml"))
    shared_table = _pyproject_table(shared) if os.path.isfile(shared) else None
    if not os.path.isfile(own):
        return Settings() if shared_table is None else Settings(shared, shared_table)
    if shared_table is not None:
        raise UserError(f"{own}: pyproject.toml has [tool.migrate] too. Keep one of the two.")
    document = read_toml(own)
    # Lines copied from a pyproject.toml keep their [tool.migrate] headers.
    copied = _tool_table(own, document) if list(document) == ["tool"] else None
    return Settings(own, document if copied is None else copied)


def unknown_name(kind: str, name: str, known: Collection[str]) -> str:
    """A sentence that names the mistake and the likely intent."""
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), known, n=1)
    hint = f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(known)}."
    return f"unknown {kind} `{name}`. {hint}"


def read_toml(path: str | os.PathLike[str]) -> dict[str, object]:
    data = _read(path)
    if len(data) > MAX_BYTES:
        raise UserError(f"{path}: settings may be 1 MiB at most")
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return parse_toml(data.decode("utf-16" if is_utf16 else "utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8.") from error
    except ValueError as error:
        raise UserError(f"{path}: not valid TOML: {error}") from error
    except RecursionError as error:
        raise UserError(f"{path}: its values are nested too deeply") from error


def parse_toml(text: str) -> dict[str, object]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    return tomllib.loads(text)


def _pyproject_table(path: str) -> dict[str, object] | None:
    # A pyproject.toml that says nothing to us is not ours to reject. UTF-16 pads with zeros.
    data = _read(path).replace(b"\0", b"")
    if b"migrate" not in data:
        return None
    try:
        return _tool_table(path, read_toml(path))
    except UserError:
        if b"tool.migrate" in data:
            raise
        return None


def _tool_table(path: str, document: dict[str, object]) -> dict[str, object] | None:
    tools = document.get("tool")
    table = tools.get("migrate") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise UserError(f"{path}: `tool.migrate` must be a table")
    return table


def _read(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
