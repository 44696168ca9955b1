"""An earlier state of the files, given as its differences from today's."""

import os
import posixpath
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

ALWAYS = 0
"""A time before any file's, for files that must count as changed."""
Value = TypeVar("Value")


@dataclass(frozen=True)
class Link:
    """A symbolic link."""

    target: str


@dataclass
class Changes:
    """How a folder differed from today's. Paths start from that folder."""

    files: dict[str, bytes | Link | None] = field(default_factory=dict)
    """What each path held then. None for a file, or a whole folder, that did not exist."""
    unrecorded: dict[str, int] = field(default_factory=dict)
    """Files and folders of which nothing was kept, with the time of that state in nanoseconds.

    Today's files stand in for them, rightly so unless they changed after that time. The empty
    path is the whole folder.
    """

    def may_have_changed(self, path: str, file: Path) -> bool:
        """Whether today's `file` stands in at `path`, and was touched since."""
        place = nearest(path, self.unrecorded)
        if place is None:
            return False
        try:
            status = file.stat()
        except OSError:
            return True
        # A rename keeps the time of the last write, and moves only that of the last change.
        return max(status.st_mtime_ns, status.st_ctime_ns) > self.unrecorded[place]

    def under(self, folder: str) -> "Changes":
        """Take the part inside a subfolder, with paths from there."""
        unrecorded = inside(self.unrecorded, folder)
        if (around := nearest(folder, self.unrecorded)) is not None:
            unrecorded[""] = self.unrecorded[around]
        return Changes(inside(self.files, folder), unrecorded)


class Past(Protocol):
    """One earlier state of a project, and of what lies around it."""

    def changes(self, folder: Path) -> Changes:
        """Say how a folder of today differed then."""


class Today:
    """The files as they are."""

    def changes(self, folder: Path) -> Changes:
        return Changes()


def nearest(path: str, places: Container[str]) -> str | None:
    """Find the path among `places`, or else its nearest folder. The empty path is the top."""
    while path and path not in places:
        path = posixpath.dirname(path)
    return path if path in places else None


def inside(by_path: Mapping[str, Value], folder: str) -> dict[str, Value]:
    """Keep the entries inside a folder, with paths from there."""
    prefix = f"{folder}/" if folder else ""
    return {
        path.removeprefix(prefix): value
        for path, value in by_path.items()
        if path.startswith(prefix)
    }


def seen_from(folder: Path, base: Path, by_path: Mapping[str, Value]) -> dict[str, Value]:
    """Keep the entries inside `folder`, of those whose paths start from `base` and may leave it."""
    absolute = {Path(os.path.normpath(base / p)).as_posix(): v for p, v in by_path.items()}
    return inside(absolute, folder.as_posix())


def path_in(top: Path, folder: Path) -> str:
    """Name a folder from `top`, which itself is the empty path."""
    return "/".join(folder.relative_to(top).parts)
