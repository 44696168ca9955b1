"""Reads TOML files, and finds the one that holds a folder's settings."""

import codecs
import os
import sys

from migrate.errors import UserError

MAX_BYTES = 1024 * 1024


def settings_in(folder: str | os.PathLike[str]) -> tuple[str | None, dict[str, object] | None]:
    """The file in this very folder that holds settings, and its table."""
    own, shared = (os.path.join(folder, name) for name in ("migrate.toml", "pyproject.toml"))
    shared_table = _pyproject_table(shared) if os.path.isfile(shared) else None
    if not os.path.isfile(own):
        return None if shared_table is None else shared, shared_table
    if shared_table is not None:
        raise UserError(f"{own}: pyproject.toml has [tool.migrate] too. Keep one of the two.")
    document = read_toml(own)
    # Lines copied from a pyproject.toml keep their [tool.migrate] headers.
    copied = _tool_table(own, document) if list(document) == ["tool"] else None
    return own, document if copied is None else copied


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
