"""One package.json, edited in place."""

import json
from collections.abc import Iterator

from tree_sitter import Node

from codemods.model.findings import Location
from codemods.model.tree import UnreadableFile
from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.lists import add_items, remove_items
from codemods.typescript.syntax import Source, entry_name, entry_value, parts, string_value, unwrap
from codemods.typescript.upgrade.versions import SECTIONS

BOM = b"\xef\xbb\xbf"
OVERRIDES = (("overrides",), ("resolutions",), ("pnpm", "overrides"))


class Manifest:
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
        """Where the package stood when the file was read."""
        return Location(self.path, self._lines.get(package, 1))

    def specs(self) -> list[tuple[str, str]]:
        """Each dependency and each override, with its range."""
        return list(dict.fromkeys((name, spec) for name, spec, _ in self._entries()))

    def section_of(self, package: str) -> str | None:
        return next((key for key in SECTIONS if self._find(key, package)), None)

    def change(self, package: str, old: str, new: str) -> None:
        for name, spec, entry in self._entries():
            if (name, spec) == (package, old):
                self._editor.replace(entry_value(entry), json.dumps(new))
        self._commit()

    def remove(self, package: str) -> None:
        for path in (*((key,) for key in (*SECTIONS, "peerDependenciesMeta")), *OVERRIDES):
            entry = self._find(*path, package)
            if entry and entry.parent and len(parts(entry.parent)) == 1:
                self._editor.replace(entry.parent, "{}")
            elif entry:
                remove_items(self._editor, [entry])
        self._commit()

    def add(self, section: str, package: str, spec: str) -> None:
        """In alphabetical order, as far as the section keeps to it."""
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
        self._editor = Editor(Source("package.js", b"(" + self._data + b")"))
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

    def _entries(self) -> Iterator[tuple[str, str, Node]]:
        for path in (*OVERRIDES, *((key,) for key in SECTIONS)):
            section = self._find(*path)
            for entry in parts(entry_value(section)) if section else []:
                if (spec := string_value(entry_value(entry))) is not None:
                    yield entry_name(entry) or "", spec, entry
