"""One whole state of an app's files, from which a side is made."""

import filecmp
import os
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from migrate.files.kinds import SOURCE_ENDINGS, holds_secrets
from migrate.files.walk import PACKAGE_FOLDERS, TOOL_FOLDERS, Listing
from migrate.history.past import Changes, Link, Past, Today, nearest, path_in, seen_from

BUILD_CACHES = frozenset({".next", ".nuxt", ".turbo", ".tox", ".nox", ".langgraph_api"})
NEVER_PART = BUILD_CACHES | PACKAGE_FOLDERS | TOOL_FOLDERS
MAX_LINK_DEPTH = 20
MAX_READ_BYTES = 256 * 1024 * 1024
Content = Path | bytes | Link
"""A file on disk, bytes in its place, or a link to another path of the same version."""


@dataclass(frozen=True, eq=False)
class Version:
    """A folder as it was in `past`, with some files then replaced or, by None, taken away."""

    folder: Path
    replaced: Mapping[str, bytes | None] = field(default_factory=dict)
    past: Past = field(default_factory=Today)
    outside: Mapping[str, str] = field(default_factory=dict)
    """Packages beside the app that belong to it: by the path that each gets, its path on disk."""

    @property
    def files(self) -> Mapping[str, Content]:
        """Everything in it, by path. What a link leads to outside the folder is taken in."""
        return self._gathered.files

    @property
    def doubtful(self) -> list[str]:
        """The files of today that stand in for old ones, and may have changed since."""
        return self._gathered.doubtful

    def read(self, path: str, limit: int = MAX_READ_BYTES) -> bytes | None:
        """Give a file's content. None if there is none, or a file on disk is past the limit."""
        content = self.files.get(self._followed(path))
        if not isinstance(content, Path):
            return content if isinstance(content, bytes) else None
        try:
            return content.read_bytes() if content.stat().st_size <= limit else None
        except OSError:
            return None

    def paths_behind(self, link: str) -> list[str]:
        """List the files that can be read through a link, by the names that it gives them."""
        target = self._followed(link)
        inner = [path for path in self.files if f"{path}/".startswith(f"{target}/")]
        return [link + path.removeprefix(target) for path in inner]

    def _followed(self, path: str) -> str:
        for _ in range(MAX_LINK_DEPTH):
            place = nearest(path, self.files)
            link = self.files.get(place or "")
            if place is None or not isinstance(link, Link):
                break
            path = posixpath.normpath(posixpath.join(link.target, f".{path.removeprefix(place)}"))
        return path

    @cached_property
    def _gathered(self) -> "_Gatherer":
        gatherer = _Gatherer(self)
        gatherer.add_folder(self.folder, "")
        for place, source in self.outside.items():
            gatherer.add_outside(Path(os.path.normpath(self.folder / source)), place)
        return gatherer


def differing_paths(old: Version, new: Version) -> list[str]:
    """List the files that one version lacks, or that read otherwise in it."""
    suspects = set()
    for path in {*old.files, *new.files}:
        before, after = old.files.get(path), new.files.get(path)
        if before == after:
            continue
        suspects.add(path)
        if isinstance(before, Link) or isinstance(after, Link):
            suspects.update(old.paths_behind(path), new.paths_behind(path))
    return sorted(path for path in suspects if _differs(old, new, path))


def _differs(old: Version, new: Version, path: str) -> bool:
    before, after = old.files.get(path), new.files.get(path)
    if isinstance(before, Path) and isinstance(after, Path):
        try:
            return not filecmp.cmp(before, after, shallow=False)  # It may not fit in memory.
        except OSError:
            return before.exists() != after.exists()
    return old.read(path) != new.read(path)


class _Gatherer:
    """Lists a version's files, from the disk and from what differed in its past."""

    def __init__(self, version: Version) -> None:
        self.files: dict[str, Content] = {}
        self.doubtful: list[str] = []
        self._version = version

    def add_folder(self, folder: Path, prefix: str) -> None:
        listing, changes = Listing(str(folder)), self._changes(folder)
        found: dict[str, Content] = {path: folder / path for path in listing.files}
        found.update({path: Link(os.readlink(folder / path)) for path in listing.links})
        absent = {path for path, content in changes.files.items() if content is None}
        if absent:
            found = {path: one for path, one in found.items() if nearest(path, absent) is None}
        found.update({path: one for path, one in changes.files.items() if one is not None})
        for path, content in found.items():
            if not NEVER_PART.isdisjoint(path.split("/")):
                continue
            if isinstance(content, Link):
                target = Path(os.path.normpath((folder / path).parent / content.target))
                self._add_link(target, prefix + path, may_leave=not prefix)
                continue
            self.files[prefix + path] = content
            if isinstance(content, Path) and changes.may_have_changed(path, content):
                self.doubtful.append(prefix + path)

    def add_outside(self, source: Path, path: str) -> None:
        """Take in a file or a folder from outside the app's folder."""
        if source.is_dir():
            self.add_folder(source, f"{path}/")
            return
        changes = self._changes(source.parent)
        content = changes.files.get(source.name, source if source.is_file() else None)
        if isinstance(content, Path | bytes) and not holds_secrets(source.name):
            self.files[path] = content
            if content == source and changes.may_have_changed(source.name, source):
                self.doubtful.append(path)

    def _add_link(self, target: Path, path: str, *, may_leave: bool) -> None:
        root = self._version.folder
        # A link inside the version is not followed here, since what it leads to may have changed.
        if not target.is_relative_to(root):
            target = Path(os.path.realpath(target))
        if target.is_relative_to(root):
            self.files[path] = Link(path_in(root, target))
        elif target.is_file():
            self.add_outside(target, path)
        elif may_leave and not root.is_relative_to(target):
            self._add_linked_folder(target, path)

    def _add_linked_folder(self, target: Path, path: str) -> None:
        """Take in a folder with source in it. Any other may be a whole disk of data."""
        if not target.exists():
            self.add_outside(target, path)  # It may be a file that has been deleted since.
        names = [*self._changes(target).files, *(entry.name for entry in target.glob("*"))]
        if any(name.endswith(SOURCE_ENDINGS) for name in names):
            self.add_folder(target, f"{path}/")

    def _changes(self, folder: Path) -> Changes:
        version = self._version
        changes = version.past.changes(folder)
        changes.files.update(seen_from(folder, version.folder, version.replaced))
        return changes
