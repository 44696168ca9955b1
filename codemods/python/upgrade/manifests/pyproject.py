"""The manifests that are TOML: pyproject.toml and Pipfile.

pyproject.toml has PEP 621, dependency groups, and tables of Poetry, uv, PDM, Hatch and pixi.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import tomlkit
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from tomlkit.exceptions import ParseError, TOMLKitError

from codemods.model.findings import Location
from codemods.model.tree import UnreadableFile
from codemods.python.upgrade.manifests.model import (
    MAIN,
    Declaration,
    Edits,
    Manifest,
    declared,
    respecified,
    sorted_place,
)
from codemods.python.upgrade.manifests.poetry import from_poetry, to_poetry
from codemods.python.upgrade.manifests.text import ManifestText
from codemods.python.upgrade.versions import is_exact

LISTS = (
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "tool.uv.dev-dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.hatch.envs.*.dependencies",
    "tool.hatch.envs.*.extra-dependencies",
)
CONSTRAINT_LISTS = ("tool.uv.constraint-dependencies", "tool.uv.override-dependencies")
POETRY_TABLES = (
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
)
PIXI_TABLES = tuple(
    f"tool.pixi.{scope}{kind}"
    for scope in ("", "feature.*.", "target.*.")
    for kind in ("pypi-dependencies", "dependencies")
)
CONSTRAINT_TABLES = ("tool.pdm.resolution.overrides", "tool.pixi.pypi-options.dependency-overrides")
MAIN_GROUPS = (LISTS[0], POETRY_TABLES[0], *PIXI_TABLES[:2], "packages")
# Every other table of a Pipfile is a category of packages.
PIPFILE_SETTINGS = ("source", "requires", "scripts", "pipenv")


class Pyproject(Manifest):
    """A pyproject.toml, edited with its comments and layout kept."""

    def __init__(self, path: str, data: bytes) -> None:
        super().__init__(path)
        self._file = ManifestText(data)
        text, newline = self._file.text, self._file.newline
        # tomlkit ends new lines with LF, so a file of CRLF is edited as LF.
        self._newline = newline if text.count(newline) == text.count("\n") else "\n"
        self._text = text.replace(self._newline, "\n")
        try:
            self._document = tomlkit.parse(self._text)
        except (TOMLKitError, RecursionError) as error:
            line = error.line if isinstance(error, ParseError) else 1
            raise UnreadableFile(f"it is not TOML ({error})", line) from error
        # Where each declaration stands: an array and its string, or a table and its key.
        self._listed: dict[Declaration, tuple[Any, Any]] = {}
        self._keyed: dict[Declaration, tuple[Any, str]] = {}
        self._read_lists()
        self._read_tables()
        self.declarations = [d for d in (*self._listed, *self._keyed) if d.name != "python"]
        for _, files in self._at("tool.setuptools.dynamic.dependencies.file"):
            for file in files if isinstance(files, list) else [files]:
                target = posixpath.join(posixpath.dirname(path), str(file))
                self.includes[posixpath.normpath(target)] = False

    def _read_lists(self) -> None:
        for pattern in (*LISTS, *CONSTRAINT_LISTS):
            for group, array in self._at(pattern):
                for item in array if isinstance(array, list) else ():
                    if not isinstance(item, str):
                        continue
                    if found := declared(item, self._locate(f"[\"']{re.escape(item)}"), group):
                        found = replace(found, is_constraint=pattern in CONSTRAINT_LISTS)
                        self._listed[found] = (array, item)

    def _read_tables(self) -> None:
        for pattern in (*POETRY_TABLES, *PIXI_TABLES, *CONSTRAINT_TABLES):
            for group, table in self._at(pattern):
                for key in table if isinstance(table, dict) else ():
                    self._read_key(table, key, canonicalize_name(key), group)
        for _, table in self._at("project"):
            if isinstance(table, dict) and "requires-python" in table:
                self._read_key(table, "requires-python", "python", MAIN)

    def _read_key(self, table: Any, key: str, name: str, group: str) -> None:
        versions = [str(holder[field]) for holder, field in _version_fields(table, key)]
        specifier = from_poetry(versions[-1]) if versions else SpecifierSet()
        location = self._locate(rf"(?m)^[ \t\"']*{re.escape(key)}[\"' \t]*=")
        is_url = not versions or "://" in versions[-1]
        declaration = Declaration(
            name, specifier, location, group, group in CONSTRAINT_TABLES, is_url
        )
        self._keyed[declaration] = (table, key)
        if name == "python":
            self.python = declaration

    def _at(self, pattern: str) -> list[tuple[str, Any]]:
        """Return the values at a dotted path, where `*` is any key, each with its group's name."""
        found: list[tuple[str, Any]] = [("", self._document)]
        for step in pattern.split("."):
            found = [
                (f"{path}.{key}".lstrip("."), table[key])
                for path, table in found
                if isinstance(table, dict)
                for key in table
                if step in ("*", key)
            ]
        return [(MAIN if path in MAIN_GROUPS else path, value) for path, value in found]

    def _locate(self, pattern: str) -> Location:
        match = re.search(pattern, self._text)
        return Location(self.path, self._text.count("\n", 0, match.start() if match else 0) + 1)

    def edited(self, edits: Edits) -> bytes:
        if self._document.as_string() != self._text:
            raise UnreadableFile("its tables are in an order that an edit would not keep")
        # New entries find their places before any old one goes.
        replaced = {anchor for anchor in edits.added if self._add_beside(anchor, edits)}
        for declaration, specifier in edits.lifted.items():
            self._lift(declaration, specifier)
        for declaration in edits.dropped:
            self._forget(declaration.name)
            if declaration in self._keyed:
                table, key = self._keyed[declaration]
                del table[key]
            elif declaration not in replaced:
                array, item = self._listed[declaration]
                del array[_index(array, item)]
        return self._file.encoded(self._document.as_string().replace("\n", self._newline))

    def _add_beside(self, anchor: Declaration, edits: Edits) -> bool:
        """Add the entries that go beside an old one. Return whether one took its place."""
        if anchor in self._keyed:
            self._add_keys(anchor, edits.added[anchor])
            return False
        array, item = self._listed[anchor]
        siblings = [d for d, (owner, _) in self._listed.items() if owner is array]
        replaced = False
        for name, specifier in sorted(edits.added[anchor].items()):
            new, place = _quoted_like(item, name + specifier), sorted_place(name, siblings)
            if anchor in edits.dropped and not replaced and place in (None, anchor):
                array[_index(array, item)], replaced = new, True
                self._listed[anchor] = (array, new)
            elif place:
                array.insert(_index(*self._listed[place]), new)
            else:
                array.insert(_index(array, item) + 1, new)
            item = new if not place or place is anchor else item
        return replaced

    def _add_keys(self, anchor: Declaration, packages: dict[str, str]) -> None:
        table, key = self._keyed[anchor]
        is_optional = isinstance(table[key], dict) and table[key].get("optional")
        written = "".join(holder[field] for holder, field in _version_fields(table, key))
        is_poetrys = any(table is other for p in POETRY_TABLES for _, other in self._at(p))
        like = "^" if is_poetrys and not is_exact(anchor.specifier) else written
        for name, specifier in sorted(packages.items()):
            value: Any = to_poetry(specifier, like) if specifier else "*"
            if is_optional:
                version, value = value, tomlkit.inline_table()
                value.update(version=version, optional=True)
                for extra in self._extras_with(anchor.name):
                    extra.append(name)
            table[name] = value

    def _lift(self, declaration: Declaration, specifier: str) -> None:
        if declaration in self._listed:
            array, item = self._listed[declaration]
            array[_index(array, item)] = _quoted_like(item, respecified(item, specifier))
            return
        for holder, field in _version_fields(*self._keyed[declaration]):
            holder[field] = _quoted_like(holder[field], to_poetry(specifier, holder[field]))

    def _forget(self, name: str) -> None:
        """Remove what only refers to a dropped package: tools reject such leftovers."""
        for extra in self._extras_with(name):
            del extra[_names(extra).index(name)]
        for _, sources in self._at("tool.uv.sources"):
            for key in [key for key in sources if canonicalize_name(key) == name]:
                del sources[key]

    def _extras_with(self, name: str) -> list[Any]:
        extras = (extra for _, extra in self._at("tool.poetry.extras.*") if isinstance(extra, list))
        return [e for e in extras if name in _names(e)]


class Pipfile(Pyproject):
    """Pipenv's manifest, whose tables have the shape of Poetry's."""

    def _read_tables(self) -> None:
        for group, table in self._at("*"):
            if group not in PIPFILE_SETTINGS and isinstance(table, dict):
                for key in table:
                    self._read_key(table, key, canonicalize_name(key), group)


def _version_fields(table: Any, key: str) -> Iterator[tuple[Any, str]]:
    """Yield each table and key that holds a version of this entry.

    Poetry takes a string, a table with `version`, or a list of such tables.
    """
    value = table[key]
    if isinstance(value, str):
        yield table, key
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, dict) and isinstance(entry.get("version"), str):
            yield entry, "version"


def _names(extra: Any) -> list[str]:
    return [canonicalize_name(str(entry)) for entry in extra]


def _index(array: Any, item: Any) -> int:
    return next(index for index, other in enumerate(array) if other is item)


def _quoted_like(item: Any, text: str) -> Any:
    return tomlkit.string(text, literal=item.as_string().startswith("'") and "'" not in text)
