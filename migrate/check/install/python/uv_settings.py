"""Tells uv where to look for packages, so that a private one is never taken from a public index."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import tomlkit
from packaging.utils import canonicalize_name

from migrate.check.install.python.demands import Index, Search
from migrate.check.install.python.toml_manifests import read_table
from migrate.check.install.well_known import PYTHON_PACKAGES

# uv refuses these in uv.toml. It reads them in the manifest, which it is given too.
ONLY_IN_PYPROJECT = (
    *("sources", "workspace", "package", "managed", "dev-dependencies", "default-groups"),
    *("dependency-groups", "conflicts", "environments", "required-environments", "build-backend"),
)


def own_uv_settings(folders: Iterable[Path]) -> dict[str, Any]:
    """Read the settings that uv would find from the first folder, with absolute paths."""
    if named := os.environ.get("UV_CONFIG_FILE"):
        return _with_absolute_paths(read_table(Path(named)), Path(named).parent)
    for folder in folders:
        in_pyproject = read_table(folder / "pyproject.toml").get("tool", {}).get("uv", {})
        table = read_table(folder / "uv.toml") or in_pyproject
        settings = {key: value for key, value in table.items() if key not in ONLY_IN_PYPROJECT}
        if settings:
            return _with_absolute_paths(settings, folder)
    return {}


def names_an_index(settings: dict[str, Any]) -> bool:
    """Tell whether uv's own settings say where packages come from."""
    keys = ("index", "index-url", "extra-index-url", "find-links", "no-index")
    return any(table.get(key) for table in (settings, settings.get("pip", {})) for key in keys)


class UvSearch:
    """A search in uv's terms. uv takes a package from the first index that has its name."""

    def __init__(self, search: Search) -> None:
        self._no_index = search.no_index
        self._first: list[Index] = []
        self._links: list[str] = []
        self._last = search.default
        for index in search.indexes:
            if index.is_public or (search.no_index and not index.is_flat):
                continue
            if search.no_index or _is_missing_or_cache(index):
                self._links += _pages_of(index)
            else:
                self._first.append(index)
        # The public index goes last, also where the project calls it the extra one.
        public = next((index for index in search.indexes if index.is_public), None)
        if self._last and public and not self._last.is_public:
            self._first.append(self._last)
            self._last = public

    def variables(self) -> dict[str, str]:
        """Give the indexes as variables, which outrank the lines of a requirements file.

        Unlike options, they also keep a password out of the list of processes.
        """
        variables = _poetry_credentials()
        if first := [_spelt(index) for index in self._first if not index.is_flat]:
            variables["UV_INDEX"] = " ".join([*first, *os.environ.get("UV_INDEX", "").split()])
        if self._last and not self._last.is_public:
            variables["UV_DEFAULT_INDEX"] = _spelt(self._last)
        return variables

    def write(self, own: dict[str, Any], explicit: Iterable[Index], file: Path) -> None:
        """Write a uv.toml with the project's own settings, and with what no variable can say."""
        flat = [index_table(index) for index in self._first if index.is_flat]
        # uv takes the logins for its downloads from the indexes that its settings list.
        for_logins = [{**index_table(index), "explicit": True} for index in explicit]
        settings = dict(own)
        settings["index"] = [*flat, *own.get("index", ()), *for_logins]
        settings["find-links"] = [*self._links, *own.get("find-links", ())]
        if self._no_index:
            settings["no-index"] = True
        file.write_text(tomlkit.dumps(settings), "utf-8")


def index_table(index: Index) -> dict[str, Any]:
    """Describe the index as uv's settings do."""
    table = {"url": index.url, "format": "flat" if index.is_flat else "simple"}
    if index.is_public:
        table["url"] = os.environ.get("UV_DEFAULT_INDEX", index.url)
    if index.name:
        table["name"] = uv_name(index)
    return table


def uv_name(index: Index) -> str:
    """Spell the index's name with the characters that uv allows."""
    return "".join(sign if sign.isalnum() else "-" for sign in index.name).strip("-")


def _poetry_credentials() -> dict[str, str]:
    """Give the variables that hold Poetry's logins the names under which uv looks for them."""
    prefix = "POETRY_HTTP_BASIC_"
    names = [name for name in os.environ if name.startswith(prefix)]
    return {f"UV_INDEX_{name.removeprefix(prefix)}": os.environ[name] for name in names}


def _spelt(index: Index) -> str:
    return f"{uv_name(index)}={index.url}" if index.name else index.url


def _is_missing_or_cache(index: Index) -> bool:
    """Tell whether this is a folder with copies of public packages, or none at all.

    A cache holds a release or two of each. If it went first, it would hide all the others.
    """
    folder = _local_folder(index)
    if not folder or folder.is_file():
        return False
    if not folder.exists():
        return True
    for entry in folder.iterdir():
        name = entry.name.partition("-")[0] if index.is_flat else entry.name
        if canonicalize_name(name) in PYTHON_PACKAGES:
            return True
    return False


def _pages_of(index: Index) -> list[str]:
    """List the index as addresses for `find-links`, whose files compete by their versions."""
    folder = _local_folder(index)
    if not folder:
        return [index.url]
    if not folder.exists():
        return []
    if index.is_flat:
        return [str(folder)]
    return sorted(page.as_uri() for page in folder.glob("*/index.html"))


def _local_folder(index: Index) -> Path | None:
    if index.url.startswith("file:"):
        return Path(url2pathname(urlsplit(index.url).path))
    return None if "://" in index.url else Path(index.url)


def _with_absolute_paths(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    def absolute(address: str) -> str:
        return address if "://" in address else str(folder / address)

    indexes = [{**index, "url": absolute(index["url"])} for index in settings.get("index", ())]
    links = [absolute(address) for address in settings.get("find-links", ())]
    return {**settings, "index": indexes, "find-links": links}
