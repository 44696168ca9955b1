"""One package.json, edited in place."""

import json
from collections.abc import Collection, Iterator

from tree_sitter import Node

from codemods.model.findings import Location
from codemods.model.tree import UnreadableFile
from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.lists import add_items, remove_items
from codemods.typescript.packages import Packages
from codemods.typescript.syntax import Script, entry_name, entry_value, parts, string_value, unwrap
from codemods.typescript.upgrade.overrides import overridden
from codemods.typescript.upgrade.versions import SECTIONS

BOM = b"\xef\xbb\xbf"
OVERRIDES = (("overrides",), ("resolutions",), ("pnpm", "overrides"))
DEFAULT_CATALOGS = (("catalog",), ("workspaces", "catalog"))


class Manifest:
    """One package.json. Raises `UnreadableFile` for a file that is not a JSON object."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self._bom = BOM if data.startswith(BOM) else b""
        self._data = data.removeprefix(BOM)
        try:
            is_object = isinstance(json.loads(self._data.decode()), dict)
        except (ValueError, RecursionError) as error:
            raise UnreadableFile(
                f"it is not valid JSON: {error}", getattr(error, "lineno", 1)
            ) from error
        if not is_object:
            raise UnreadableFile("it is not a JSON object")
        self._parse()
        self._lines = {name: entry.start_point[0] + 1 for name, _, entry in self._entries()}

    @property
    def data(self) -> bytes:
        return self._bom + self._data

    def location(self, package: str) -> Location:
        """Return where the package stood when the file was read."""
        return Location(self.path, self._lines.get(package, 1))

    def specs(self, catalogs: Collection[str] = ()) -> list[tuple[str, str]]:
        """Return each dependency, override and entry of these catalogs, with its range."""
        return list(dict.fromkeys((name, spec) for name, spec, _ in self._entries(catalogs)))

    def override_of(self, package: str) -> str | None:
        """Return the range that an override gives the package throughout the project."""
        entries = filter(None, (self._find(*path, package) for path in OVERRIDES))
        return next((string_value(entry_value(entry)) for entry in entries), None)

    def section_of(self, package: str) -> str | None:
        return next((key for key in SECTIONS if self._find(key, package)), None)

    def change(self, package: str, old: str, new: str, catalogs: Collection[str] = ()) -> None:
        for name, spec, entry in self._entries(catalogs):
            if (name, spec) == (package, old):
                self._editor.replace(entry_value(entry), json.dumps(new))
        self._commit()

    def remove(self, package: str) -> None:
        for path in (
            *((key,) for key in (*SECTIONS, "peerDependenciesMeta")),
            *OVERRIDES,
            *DEFAULT_CATALOGS,
        ):
            entry = self._find(*path, package)
            if entry and entry.parent and len(parts(entry.parent)) == 1:
                self._editor.replace(entry.parent, "{}")
            elif entry:
                remove_items(self._editor, [entry])
        self._commit()

    def add(self, section: str, package: str, spec: str) -> None:
        """Add a dependency, in alphabetical order as far as the section keeps to that."""
        entry, holder = f"{json.dumps(package)}: {json.dumps(spec)}", self._find(section)
        listed = entry_value(holder) if holder else None
        is_tall = b"\n" in self._data.strip()
        alone = f"{{\n{self._editor.style.indent}{entry}\n}}" if is_tall else f"{{{entry}}}"
        if listed and parts(listed):
            earlier = [old for old in parts(listed) if (entry_name(old) or "") < package]
            following = earlier[-1].next_named_sibling if earlier else parts(listed)[0]
            add_items(self._editor, listed, [entry], following)
        elif listed:
            self._editor.replace(listed, alone)
        elif parts(self._root):
            margin = self._editor.source.indent_at(parts(self._root)[-1].start_byte)
            add_items(
                self._editor, self._root, [f'"{section}": ' + alone.replace("\n", f"\n{margin}")]
            )
        else:
            self._editor.replace(self._root, f'{{"{section}": {alone}}}')
        self._commit()

    def _parse(self) -> None:
        # In parentheses, JSON is a JavaScript expression.
        self._editor = Editor(Script("package.js", b"(" + self._data + b")"))
        self._root = unwrap(parts(parts(self._editor.source.root)[0])[0])

    def _commit(self) -> None:
        self._data = self._editor.result()[1:-1]
        self._parse()

    def _find(self, *keys: str) -> Node | None:
        entry, holder = None, self._root
        for key in keys:
            entries = parts(holder) if holder.type == "object" else []
            entry = next((found for found in entries if entry_name(found) == key), None)
            if entry is None:
                return None
            holder = entry_value(entry)
        return entry

    def _entries(self, catalogs: Collection[str] = ()) -> Iterator[tuple[str, str, Node]]:
        """Yield the package, the range and the node of each entry that sets a version."""
        tables: list[tuple[str, ...]] = [*OVERRIDES, *((key,) for key in SECTIONS)]
        # Bun has its catalogs at the top, or under `workspaces`.
        for holder in ((), ("workspaces",)):
            tables += [(*holder, "catalogs", name) for name in catalogs]
            if "default" in catalogs:
                tables.append((*holder, "catalog"))
        for path in tables:
            if found := self._find(*path):
                yield from _ranges_in(entry_value(found))


def place_of(packages: Packages, manifest: str, package: str) -> Location:
    """Return the line of a manifest that first names a package."""
    above, _, rest = packages.text(manifest).partition(f'"{package}"')
    return Location(manifest, above.count("\n") + 1 if rest else 1)


def _ranges_in(table: Node, parent: str = "") -> Iterator[tuple[str, str, Node]]:
    """Yield a table's entries. npm nests overrides under a package, with "." for the package."""
    for entry in parts(table) if table.type == "object" else []:
        key, value = entry_name(entry) or "", entry_value(entry)
        package = parent if key == "." else overridden(key)
        if (spec := string_value(value)) is not None:
            yield package, spec, entry
        yield from _ranges_in(value, package)
