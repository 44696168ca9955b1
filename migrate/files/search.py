"""Searching files for bytes, without reading a file twice for the same thing."""

import codecs
import os
from collections.abc import Sequence

from migrate.files.halves import in_halves

CHUNK_BYTES = 1024 * 1024
READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
UTF16_CODECS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Search:
    """`unreadable` gives the cause for each file that could not be opened."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._holding: dict[bytes, set[str]] = {}
        self._lacking: dict[bytes, set[str]] = {}
        self.unreadable: dict[str, str] = {}

    def holding_any(self, needles: Sequence[bytes], paths: Sequence[str]) -> set[str]:
        unknown = {needle: self._unknown(needle, paths) for needle in needles}
        if sought := [needle for needle in unknown if unknown[needle]]:
            self._search(sought, sorted(set().union(*unknown.values())))
        return set().union(*(self._holding[needle] for needle in needles)).intersection(paths)

    def _unknown(self, needle: bytes, paths: Sequence[str]) -> set[str]:
        self._lacking.setdefault(needle, set())
        unknown = set(paths) - self._holding.setdefault(needle, set())
        # A file without "langgraph" cannot hold "langgraph_supervisor".
        for part, lacking in self._lacking.items():
            if part in needle:
                unknown -= lacking
        return unknown

    def _search(self, needles: list[bytes], paths: list[str]) -> None:
        for path, outcome in in_halves(lambda some: self._outcomes(needles, some), paths):
            if isinstance(outcome, str):
                self.unreadable[path] = outcome
            else:
                for needle in outcome:
                    self._holding[needle].add(path)
        for needle in needles:
            self._lacking[needle].update(set(paths) - self._holding[needle])

    def _outcomes(
        self, needles: list[bytes], paths: list[str]
    ) -> list[tuple[str, list[bytes] | str]]:
        """The needles in each file that has any, or why the file cannot be read."""
        outcomes: list[tuple[str, list[bytes] | str]] = []
        for path in paths:
            try:
                if found := _find(f"{self._root}/{path}", needles):
                    outcomes.append((path, found))
            except OSError as error:
                outcomes.append((path, error.strerror or str(error)))
        return outcomes


def _find(path: str, needles: list[bytes]) -> list[bytes]:
    descriptor = os.open(path, READ_FLAGS)
    try:
        data = os.read(descriptor, CHUNK_BYTES)
        spellings = needles
        if codec := UTF16_CODECS.get(data[:2]):
            spellings = [needle.decode(errors="replace").encode(codec) for needle in needles]
        found = [spelling for spelling in spellings if spelling in data]
        while more := os.read(descriptor, CHUNK_BYTES):
            data = data[-max(map(len, spellings)) :] + more
            found += [spelling for spelling in spellings if spelling in data]
    finally:
        os.close(descriptor)
    return [needles[spellings.index(spelling)] for spelling in found]
