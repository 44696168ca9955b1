"""The `SourceTree` of a project on disk."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.model.tree import UnreadableFile
from migrate.files.search import Search
from migrate.files.walk import Listing
from migrate.project import Project, is_within

if TYPE_CHECKING:
    from migrate.files.ownership import Ownership

MEBIBYTE = 1024 * 1024
MAX_SOURCE_BYTES = 2 * MEBIBYTE
# Notebooks are mostly outputs and lock files mostly hashes, and neither is parsed as code.
MAX_DATA_BYTES = 64 * MEBIBYTE
DATA_ENDINGS = (".ipynb", ".json", ".lock", ".yaml")
LEAST_TELLING_BYTES = 5


class DiskTree:
    """A file is read once, so every plan made from one tree sees the same bytes."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.listing = Listing(project.root)
        self.search = Search(project.root)
        self._contents: dict[str, bytes] = {}
        self._holders: dict[tuple[str, ...], dict[bytes, list[str]]] = {}

    @cached_property
    def ownership(self) -> "Ownership":
        # It asks git, which a scan that finds nothing has no need to do.
        from migrate.files.ownership import Ownership

        return Ownership(self.project, self.listing)

    @cached_property
    def _own_paths(self) -> list[str]:
        return sorted(path for path in self.listing.files if not self.ownership.why_skipped(path))

    def paths(self) -> Sequence[str]:
        return self._own_paths

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.project.root, path))

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            self._contents[path] = self.search.kept.get(path) or self._read(path)
        return self._contents[path]

    def containing(self, needles: Sequence[bytes], endings: tuple[str, ...]) -> list[str]:
        shared = os.path.commonprefix(needles) or b""  # noqa: RUF071 (these are no paths)
        if len(needles) > 2 and len(shared) >= LEAST_TELLING_BYTES:
            self._holding(shared, endings)  # One pass over all files narrows the others.
        return sorted({path for needle in needles for path in self._holding(needle, endings)})

    def _holding(self, needle: bytes, endings: tuple[str, ...]) -> list[str]:
        if endings not in self._holders:
            self._holders[endings] = {b"": [p for p in self.paths() if p.endswith(endings)]}
        known = self._holders[endings]
        if needle not in known:
            # Only a file that holds "langgraph" can hold "langgraph_supervisor".
            candidates = min((known[part] for part in known if part in needle), key=len)
            known[needle] = self.search.holding(needle, candidates, keep=True)
        return known[needle]

    def _read(self, path: str) -> bytes:
        real = os.path.realpath(os.path.join(self.project.root, path))
        if not is_within(real, self.project.root):
            raise UnreadableFile("it is outside the project")
        if not os.path.isfile(real):
            raise UnreadableFile("no such file")
        limit = MAX_DATA_BYTES if path.endswith(DATA_ENDINGS) else MAX_SOURCE_BYTES
        try:
            if os.path.getsize(real) > limit:
                raise UnreadableFile(f"it is larger than the limit of {limit // MEBIBYTE} MiB")
            with open(real, "rb") as file:
                return file.read()
        except OSError as error:
            raise UnreadableFile(error.strerror or str(error)) from error
