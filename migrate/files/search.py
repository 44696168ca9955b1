"""Searching many files for bytes. A plan asks dozens of times, so files are kept in memory."""

import codecs
import os
from collections.abc import Iterable, Sequence

# Its vectorised search is about six times as fast as `in`.
from stringzilla import contains

CHUNK_BYTES = 1024 * 1024
MAX_KEPT_BYTES = 40 * 1024 * 1024
READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
UTF16_CODECS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Search:
    """Searches the bytes of files.

    `kept` holds whole files. `unreadable` gives the cause for each that could not be opened.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._room = MAX_KEPT_BYTES
        self.kept: dict[str, bytes] = {}
        self.unreadable: dict[str, str] = {}

    def holding(self, needle: bytes, paths: Iterable[str], *, keep: bool) -> list[str]:
        kept = self.kept
        return [
            path
            for path in paths
            if (contains(kept[path], needle) if path in kept else self._holds(path, [needle], keep))
        ]

    def any_holds(self, needles: Sequence[bytes], paths: Iterable[str]) -> bool:
        """Whether any file holds any of the needles. Each file is read once."""
        return any(self._holds(path, needles, keep=False) for path in paths)

    def _holds(self, path: str, needles: Sequence[bytes], keep: bool) -> bool:
        try:
            descriptor = os.open(f"{self._root}/{path}", READ_FLAGS)
            try:
                return self._read_for(needles, descriptor, path, keep)
            finally:
                os.close(descriptor)
        except OSError as error:
            self.unreadable[path] = error.strerror or str(error)
            return False

    def _read_for(self, needles: Sequence[bytes], descriptor: int, path: str, keep: bool) -> bool:
        data = os.read(descriptor, CHUNK_BYTES)
        if codec := UTF16_CODECS.get(data[:2]):
            needles = [needle.decode(errors="replace").encode(codec) for needle in needles]
            keep = False
        while more := os.read(descriptor, CHUNK_BYTES):
            if _has_any(data, needles):
                return True
            data, keep = data[-max(map(len, needles)) :] + more, False
        if keep and len(data) <= self._room:
            self.kept[path] = data
            self._room -= len(data)
        return _has_any(data, needles)


def _has_any(data: bytes, needles: Sequence[bytes]) -> bool:
    return any(contains(data, needle) for needle in needles)
