"""The read-only view of a repository that a migration works from."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol


class UnreadableFile(Exception):
    """A file that cannot be read, decoded or parsed. The message is the cause, without the path."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.line = line


class SourceTree(Protocol):
    """The files of a repository. Paths are relative to the root, with forward slashes."""

    def __hash__(self) -> int:
        """A tree is hashed by identity, so that what is derived from one can be cached."""

    def paths(self) -> Sequence[str]:
        """The user's own files, sorted: no environments, ignored files or links out of the tree."""

    def exists(self, path: str) -> bool:
        """Whether anything has this name, a folder or an ignored file too."""

    def read(self, path: str) -> bytes:
        """Return a file's bytes, or raise `UnreadableFile`."""

    def containing(self, needles: Sequence[bytes], endings: tuple[str, ...]) -> list[str]:
        """Those of `paths()` with one of the endings whose bytes hold any of the needles."""

    def out_of_reach(self, needle: bytes, endings: tuple[str, ...]) -> Mapping[str, str]:
        """Files that may hold the needle and that `containing` cannot give, each with the cause:
        behind a link out of the tree, outside a sparse checkout, or closed to this user. A path
        that ends with a slash stands for all in that folder."""


class MemoryTree:
    """A `SourceTree` of the given files."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = dict(sorted(files.items()))

    def paths(self) -> Sequence[str]:
        return list(self._files)

    def exists(self, path: str) -> bool:
        return path in self._files or any(name.startswith(f"{path}/") for name in self._files)

    def read(self, path: str) -> bytes:
        if path not in self._files:
            raise UnreadableFile("no such file")
        return self._files[path]

    def containing(self, needles: Sequence[bytes], endings: tuple[str, ...]) -> list[str]:
        return [
            path
            for path, data in self._files.items()
            if path.endswith(endings) and any(needle in data for needle in needles)
        ]

    def out_of_reach(self, needle: bytes, endings: tuple[str, ...]) -> Mapping[str, str]:
        return {}


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders from the file's own up to the root, which is the empty string."""
    while path:
        path = posixpath.dirname(path)
        yield path
