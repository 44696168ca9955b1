"""The overrides and catalogs of pnpm-workspace.yaml and .yarnrc.yml, edited in place."""

import json
from collections.abc import Collection, Iterator

import yaml

from codemods.model.findings import Location
from codemods.model.tree import UnreadableFile
from codemods.typescript.upgrade.manifest import Manifest
from codemods.typescript.upgrade.overrides import overridden

# A key and its value.
Pair = tuple[yaml.ScalarNode, yaml.Node]


class WorkspaceFile:
    """One workspace file, with the methods that raise a `Manifest`. Raises `UnreadableFile`."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        try:
            self._parse(data.decode())
        except (ValueError, RecursionError, yaml.YAMLError) as error:
            raise UnreadableFile("it is not valid YAML") from error
        self._lines = {
            name: key.start_mark.line + 1 for name, (key, _) in self._entries(self._catalog_names())
        }

    @property
    def data(self) -> bytes:
        return self._text.encode()

    def location(self, package: str) -> Location:
        """Return where the package stood when the file was read."""
        return Location(self.path, self._lines.get(package, 1))

    def specs(self, catalogs: Collection[str] = ()) -> list[tuple[str, str]]:
        """Return each override and each entry of these catalogs, with its range."""
        found = ((name, str(value.value)) for name, (_, value) in self._entries(catalogs))
        return list(dict.fromkeys(found))

    def change(self, package: str, old: str, new: str, catalogs: Collection[str] = ()) -> None:
        # An alias is the same node as its anchor, so it is written once.
        values = {value for name, (_, value) in self._entries(catalogs) if name == package}
        text = self._text
        for value in sorted(values, key=lambda value: -value.start_mark.index):
            if value.value == old:
                start = text.rindex(old, 0, value.end_mark.index)
                is_quoted = text[start - 1] in "'\""
                written = json.dumps(new) if new.startswith(">") and not is_quoted else new
                text = text[:start] + written + text[start + len(old) :]
        self._parse(text)

    def remove(self, package: str) -> None:
        """Remove the package's entries that have a line to themselves and leave others behind."""
        lines = self._text.splitlines(keepends=True)
        for table in self._tables(self._catalog_names()):
            pairs = _pairs(table)
            if len(pairs) > 1 and not getattr(table, "flow_style", False):
                for key, value in pairs:
                    line = key.start_mark.line
                    has_anchor = "&" in lines[line]
                    if key.value == package and value.end_mark.line == line and not has_anchor:
                        lines[line] = ""
        self._parse("".join(lines))

    def _parse(self, text: str) -> None:
        self._text, self._root = text, yaml.compose(text, yaml.BaseLoader)

    def _catalog_names(self) -> list[str]:
        return ["default", *(key.value for key, _ in _pairs(_child(self._root, "catalogs")))]

    def _tables(self, catalogs: Collection[str]) -> Iterator[yaml.Node | None]:
        yield _child(self._root, "overrides")
        for name in catalogs:
            yield _child(_child(self._root, "catalogs"), name)
        if "default" in catalogs:
            yield _child(self._root, "catalog")

    def _entries(self, catalogs: Collection[str]) -> Iterator[tuple[str, Pair]]:
        for table in self._tables(catalogs):
            for key, value in _pairs(table):
                if isinstance(value, yaml.ScalarNode):
                    yield overridden(key.value), (key, value)


def _pairs(node: yaml.Node | None) -> list[Pair]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return [(key, value) for key, value in pairs if isinstance(key, yaml.ScalarNode)]


def _child(node: yaml.Node | None, name: str) -> yaml.Node | None:
    return next((value for key, value in _pairs(node) if key.value == name), None)


VersionFile = Manifest | WorkspaceFile


def version_file(path: str, data: bytes) -> VersionFile:
    """Open a package.json or a workspace file. Raises `UnreadableFile`."""
    return Manifest(path, data) if path.endswith(".json") else WorkspaceFile(path, data)
