"""The whole project just before an apply, so that `check` can run the old app later.

In a repository, a moment is a commit and the files that differed from it. Elsewhere it is all the
files. Only code, prompts and manifests are kept, since other files may hold keys or be large.
"""

import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from migrate.errors import UserError
from migrate.files.kinds import PROMPT_ENDINGS, holds_secrets
from migrate.files.ownership import Ownership
from migrate.files.walk import Listing
from migrate.history import git
from migrate.history.past import Changes, Link, nearest, path_in, seen_from
from migrate.history.revision import Revision
from migrate.project import MANIFESTS, ProjectFolder, relative, repository_top
from migrate.settings import Settings

MAX_FILE_BYTES = 2 * 1024 * 1024
MAX_KEPT_BYTES = 32 * 1024 * 1024
CODE_ENDINGS = (*PYTHON_ENDINGS, *SCRIPT_ENDINGS)
KEPT_ENDINGS = (*CODE_ENDINGS, *PROMPT_ENDINGS, *MANIFESTS, ".lock", "-lock.json", "-lock.yaml")


@dataclass
class Moment:
    """What is stored of a moment. Paths start from the project's root, and may leave it."""

    time: int
    """In nanoseconds, by the clock of the file system."""
    commit: str | None = None
    files: dict[str, bytes | Link | None] = field(default_factory=dict)
    """None for a file of the commit that had been deleted."""
    unkept: list[str] = field(default_factory=list)
    """The files and folders that were there, and of which nothing else is stored."""
    is_whole: bool = True
    """False for an apply by a release that stored only the files which it changed."""


def take_moment(root: Path, time: int) -> Moment:
    if top := repository_top(str(root)):
        # It fails with no git, or no commit yet.
        with suppress(UserError):
            if moment := _in_repository(root, Path(top), time):
                return moment
    moment = Moment(time)
    listing = Listing(str(root))
    ownership = Ownership(ProjectFolder(str(root), (), Settings()), listing)
    paths = {*listing.files, *listing.links}
    moment.unkept = sorted(filter(ownership.why_skipped, paths))
    _keep(moment, root, paths.difference(moment.unkept))
    return moment


def _in_repository(root: Path, top: Path, time: int) -> Moment | None:
    """Take a moment as its differences from HEAD. None for a project that git ignores."""
    commit = git.commit_id(top, "HEAD")
    comparison = git.compare(top, commit)
    if nearest(path_in(top, root), comparison.ignored) is not None:
        return None
    unkept = (*comparison.ignored, *comparison.lost_submodules)
    moment = Moment(time, commit, unkept=[relative(str(top / p), str(root)) for p in unkept])
    _keep(moment, root, (relative(str(top / path), str(root)) for path in comparison.files))
    return moment


def _keep(moment: Moment, root: Path, paths: Iterable[str]) -> None:
    """Store these files while there is room: the project's own first, and code before text."""
    room = MAX_KEPT_BYTES
    for path in sorted(paths, key=lambda p: (p.startswith("../"), not p.endswith(CODE_ENDINGS), p)):
        file = root / path
        if file.is_symlink():
            moment.files[path] = Link(os.readlink(file))
        elif not file.exists():
            moment.files[path] = None
        elif (data := _worth_keeping(file, min(room, MAX_FILE_BYTES))) is not None:
            moment.files[path] = data
            room -= len(data)
        else:
            moment.unkept.append(path)


def _worth_keeping(file: Path, room: int) -> bytes | None:
    if not file.name.endswith(KEPT_ENDINGS) or holds_secrets(file.name):
        return None
    try:
        return file.read_bytes() if file.is_file() and file.stat().st_size <= room else None
    except OSError:
        return None


class BeforeApply:
    """The `Past` of a moment. `replaced` has what the apply itself changed, as it was."""

    def __init__(self, root: Path, moment: Moment, replaced: Mapping[str, bytes | None]) -> None:
        self._root, self._moment, self._replaced = root, moment, replaced

    def changes(self, folder: Path) -> Changes:
        moment = self._moment
        changes = self._beneath_the_kept_files(folder)
        unkept = seen_from(folder, self._root, dict.fromkeys(moment.unkept, moment.time))
        if any(folder.is_relative_to(os.path.normpath(self._root / p)) for p in moment.unkept):
            unkept[""] = moment.time
        for path in list(changes.files):
            if nearest(path, unkept) is not None:
                del changes.files[path]
        changes.unrecorded.update(unkept)
        changes.files.update(seen_from(folder, self._root, {**moment.files, **self._replaced}))
        return changes

    def _beneath_the_kept_files(self, folder: Path) -> Changes:
        """Give the commit, or an empty folder where every file was listed, or else nothing."""
        if self._revision:
            return self._revision.changes(folder)
        moment = self._moment
        if moment.is_whole and not moment.commit and folder.is_relative_to(self._root):
            listing = Listing(str(folder))
            return Changes(dict.fromkeys([*listing.files, *listing.links]))
        return Changes(unrecorded={"": moment.time})

    @cached_property
    def _revision(self) -> Revision | None:
        """The moment's commit, unless git has since dropped it."""
        if not self._moment.commit:
            return None
        try:
            top = git.work_tree(self._root)
            return Revision(top, git.commit_id(top, self._moment.commit), self._moment.time)
        except UserError:
            return None


def encode_moment(moment: Moment) -> dict[str, Any]:
    files, links, deleted = {}, {}, []
    for path, content in moment.files.items():
        if content is None:
            deleted.append(path)
        elif isinstance(content, Link):
            links[path] = content.target
        else:
            files[path] = b64encode(zlib.compress(content, 1)).decode()
    return {
        "time_ns": moment.time,
        "commit": moment.commit,
        "files_zlib_base64": files,
        "links": links,
        "deleted": deleted,
        "unkept": moment.unkept,
    }


def decode_moment(stored: Mapping[str, Any]) -> Moment:
    moment = Moment(int(stored["time_ns"]), stored["commit"], unkept=list(stored["unkept"]))
    for path, text in dict(stored["files_zlib_base64"]).items():
        try:
            moment.files[path] = zlib.decompress(b64decode(text))
        except zlib.error as error:
            raise ValueError(f"its copy of {path} cannot be unpacked") from error
    moment.files.update({path: Link(target) for path, target in dict(stored["links"]).items()})
    moment.files.update(dict.fromkeys(stored["deleted"]))
    return moment
