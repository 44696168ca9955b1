"""Searching files for bytes, without ever reading a file twice for the same thing."""

import codecs
import os
from collections.abc import Sequence

CHUNK_BYTES = 1024 * 1024
READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
UTF16_CODECS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Search:
    def __init__(self, root: str) -> None:
        self._root = root
        self._holding: dict[bytes, set[str]] = {}
        self._lacking: dict[bytes, set[str]] = {}
        self.unreadable: dict[str, str] = {}

    def holding_any(self, needles: Sequence[bytes], paths: Sequence[str]) -> set[str]:
        unknown = {needle: self._unknown(needle, paths) for needle in needles}
        for path in set().union(*unknown.values()):
            sought = [needle for needle in unknown if path in unknown[needle]]
            try:
                found = _find(f"{self._root}/{path}", sought)
            except OSError as error:
                self.unreadable[path] = error.strerror or str(error)
                continue
            for needle in sought:
                (self._holding if needle in found else self._lacking)[needle].add(path)
        return set().union(*(self._holding[needle] for needle in needles)).intersection(paths)

    def _unknown(self, needle: bytes, paths: Sequence[str]) -> set[str]:
        self._lacking.setdefault(needle, set())
        unknown = set(paths) - self._holding.setdefault(needle, set())
        for part, lacking in self._lacking.items():
            if part in needle:
                unknown -= lacking
        return unknown


def _find(path: str, needles: list[bytes]) -> set[bytes]:
    descriptor = os.open(path, READ_FLAGS)
    try:
        data = os.read(descriptor, CHUNK_BYTES)
        codec = UTF16_CODECS.get(data[:2])
        spellings = {n: n.decode(errors="replace").encode(codec) if codec else n for n in needles}
        found: set[bytes] = set()
        while True:
            found.update(needle for needle in needles if spellings[needle] in data)
            more = os.read(descriptor, CHUNK_BYTES)
            if not more:
                return found
            data = data[-max(map(len, spellings.values())) :] + more
    finally:
        os.close(descriptor)
