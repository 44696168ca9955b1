"""The `SourceTree` of a project on disk."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from codemods.model.tree import UnreadableFile, folders_above
from migrate.files.search import Search
from migrate.files.walk import Listing
from migrate.project import ProjectFolder, is_within

if TYPE_CHECKING:
    from migrate.files.ownership import Ownership

MEBIBYTE = 1024 * 1024
MAX_SOURCE_BYTES = 2 * MEBIBYTE
# Notebooks are mostly outputs and lock files mostly hashes, and neither is parsed as code.
MAX_DATA_BYTES = 64 * MEBIBYTE
DATA_ENDINGS = (".ipynb", ".json", ".lock", ".yaml")
LEAST_TELLING_BYTES = 5
# Most searches are for words that have this, so one pass over all files serves them.
STEM = b"lang"
LINK_OUT = "it is a link out of the project"


class DiskTree:
    """A file is read once, so every plan made from one tree sees the same bytes."""

    def __init__(self, project: ProjectFolder) -> None:
        self.project = project
        self.listing = Listing(project.root)
        self.search = Search(project.root)
        # The files that were asked for and are there, but could not be given.
        self.refused: dict[str, str] = {}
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
            try:
                _require_utf8_name(path)
                self._contents[path] = self.search.kept.get(path) or self._read(path)
            except UnreadableFile as error:
                if self.exists(path):
                    self.refused[path] = str(error)
                raise
        return self._contents[path]

    def containing(self, needles: Sequence[bytes], endings: tuple[str, ...]) -> list[str]:
        shared = os.path.commonprefix(needles) or b""  # noqa: RUF071 (these are no paths)
        if len(needles) > 2 and len(shared) >= LEAST_TELLING_BYTES:
            self._holding(shared, endings)  # One pass over all files narrows the others.
        return sorted({path for needle in needles for path in self._holding(needle, endings)})

    def out_of_reach(self, needle: bytes, endings: tuple[str, ...]) -> dict[str, str]:
        return dict(sorted(self._out_of_reach(needle, endings)))

    def _out_of_reach(self, needle: bytes, endings: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        for path, target in self.links_out.items():
            if self.ownership.why_skipped(path):
                continue
            if os.path.isfile(target):
                if path.endswith(endings) and self.search.holding(needle, [path], keep=False):
                    yield path, LINK_OUT
            elif any(
                name.endswith(endings) for _, _, top in islice(os.walk(target), 1) for name in top
            ):
                yield f"{path}/", LINK_OUT
        for path in self.ownership.absent:
            if path.endswith(endings):
                missing = [f"{f}/" for f in folders_above(path) if not self.exists(f)]
                yield missing[-1] if missing else path, "it is outside the sparse checkout"
        for path, cause in self.search.unreadable.items():
            if path.endswith(endings) and not self.ownership.why_skipped(path):
                yield path, cause

    @cached_property
    def links_out(self) -> dict[str, str]:
        """The links that lead out of the project, with their targets."""
        root = self.project.root
        targets = {path: os.path.realpath(os.path.join(root, path)) for path in self.listing.links}
        return {path: target for path, target in targets.items() if not is_within(target, root)}

    def _holding(self, needle: bytes, endings: tuple[str, ...]) -> list[str]:
        if endings not in self._holders:
            self._holders[endings] = {b"": [p for p in self.paths() if p.endswith(endings)]}
        known = self._holders[endings]
        if needle not in known:
            if STEM in needle and needle != STEM:
                self._holding(STEM, endings)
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


def _require_utf8_name(path: str) -> None:
    """Refuse a file whose name is not UTF-8. No import can spell it, and no report can hold it."""
    try:
        path.encode()
    except UnicodeError as error:
        raise UnreadableFile("its name is not UTF-8") from error
