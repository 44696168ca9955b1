"""A version of the app as the codemods read it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from stringzilla import contains

from codemods.model.tree import UnreadableFile, folders_above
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
