"""A version of the app as the codemods read it, and their answers about its imports."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from stringzilla import contains

from codemods.imports import ImportGraph
from codemods.model.served import served_graphs
from codemods.model.tree import UnreadableFile, folders_above
from equivalence import Side
from equivalence.imports import Served
from migrate.check.versions import Version
from migrate.files.tree import DATA_ENDINGS, MAX_DATA_BYTES, MAX_SOURCE_BYTES


class VersionTree:
    """A `SourceTree` in which `paths` are the user's own files."""

    def __init__(self, version: Version, paths: Iterable[str]) -> None:
        self._version = version
        self._paths = sorted(paths)
        self._contents: dict[str, bytes | None] = {}

    def paths(self) -> Sequence[str]:
        return self._paths

    def exists(self, path: str) -> bool:
        return path in self._version.files or path in self._folders

    def read(self, path: str) -> bytes:
        data = self._content(path)
        if data is None:
            raise UnreadableFile("no such file, or it is too large")
        return data

    def containing(self, needles: Sequence[bytes], endings: tuple[str, ...]) -> list[str]:
        found = []
        for path in self._paths:
            data = self._content(path) if path.endswith(endings) else None
            if data and any(contains(data, needle) for needle in needles):
                found.append(path)
        return found

    def out_of_reach(self, needle: bytes, endings: tuple[str, ...]) -> Mapping[str, str]:
        return {}

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self._version.files for folder in folders_above(path)}

    def _content(self, path: str) -> bytes | None:
        if path not in self._contents:
            limit = MAX_DATA_BYTES if path.endswith(DATA_ENDINGS) else MAX_SOURCE_BYTES
            self._contents[path] = self._version.read(path, limit)
        return self._contents[path]


class VersionImports:
    """An `equivalence.imports.Imports`, over all of a version's files, the ignored ones too."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._lock = threading.Lock()  # The engine asks from several threads.

    def imports(self, file: str) -> Sequence[str]:
        with self._lock:
            return self._graph.imports(file)

    def importers(self, file: str) -> Sequence[str]:
        with self._lock:
            return self._graph.importers(file)

    def is_own(self, file: str, module: str) -> bool:
        with self._lock:
            return self._graph.is_own(file, module)

    def served(self) -> Sequence[Served]:
        with self._lock:
            return self._served

    @cached_property
    def _tree(self) -> VersionTree:
        return VersionTree(self._version, self._version.files)

    @cached_property
    def _graph(self) -> ImportGraph:
        return ImportGraph(self._tree)

    @cached_property
    def _served(self) -> list[Served]:
        graphs = served_graphs(self._tree)
        return [Served(one.id, one.path, one.variable, one.location.path) for one in graphs]


@lru_cache(maxsize=2)
def imports_of(version: Version) -> VersionImports:
    """Give the same answers to all who ask about a version, so that no file is parsed twice."""
    return VersionImports(version)


def side_at(folder: Path) -> Side:
    """Make a side of the files in a folder, to be searched or run as they are."""
    return Side(folder, imports=VersionImports(Version(folder)))
