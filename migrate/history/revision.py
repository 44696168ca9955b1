"""The files at a git revision, with those of its submodules."""

import os
from hashlib import sha256
from pathlib import Path

from migrate.history import git
from migrate.history.past import ALWAYS, Changes, Link, inside, path_in

LFS_POINTER = b"version https://git-lfs."
ENCRYPTED = b"\0GITCRYPT"


class Revision:
    """A `Past` that git holds. Raises `UserError` if it does not have the commit."""

    def __init__(self, top: Path, commit: str, time: int) -> None:
        """`time` is that of the state, for the files that git does not hold."""
        self._top, self._time = top, time
        self._comparison = git.compare(top, commit)
        self.ignored = self._comparison.ignored

    def changes(self, folder: Path) -> Changes:
        if not folder.is_relative_to(self._top):
            return Changes(unrecorded={"": self._time})
        start = path_in(self._top, folder)
        unrecorded = dict.fromkeys(self.ignored, self._time)
        unrecorded.update(dict.fromkeys(self._comparison.lost_submodules, ALWAYS))
        changes = Changes(unrecorded=unrecorded).under(start)
        blobs = inside(self._comparison.files, start)
        contents = git.read_blobs([blob for blob in blobs.values() if blob])
        for path, blob in blobs.items():
            if blob is None:
                changes.files[path] = None
            elif blob.mode == git.LINK_MODE:
                changes.files[path] = Link(os.fsdecode(contents[blob]))
            elif _is_checked_out_as(folder / path, contents[blob]):
                changes.files[path] = (folder / path).read_bytes()
            elif contents[blob].startswith((LFS_POINTER, ENCRYPTED)):
                changes.unrecorded[path] = ALWAYS
            else:
                changes.files[path] = contents[blob]
        return changes


def _is_checked_out_as(file: Path, stored: bytes) -> bool:
    """Whether the file is what a checkout makes of the stored bytes, which may be other bytes."""
    try:
        data = file.read_bytes()
    except OSError:
        return False
    if stored.startswith(LFS_POINTER):
        return sha256(data).hexdigest().encode() in stored
    return data.replace(b"\r\n", b"\n") == stored
