"""How a folder differs from what it was at a git revision. Nothing here writes to git."""

import os
import subprocess
from pathlib import Path

from migrate.errors import UserError

_FILE_MODES = (b"100644", b"100755")
_ABSENT = b"000000"


def files_at(folder: Path, revision: str) -> dict[str, bytes | None]:
    """The files that were different at `revision`, as they were then; None for those added since.

    Ignored files, links and submodules count as unchanged.
    """
    commit = _resolve(folder, revision)
    added = _git(folder, "ls-files", "--others", "--exclude-standard", "-z").split(b"\0")[:-1]
    files: dict[str, bytes | None] = {os.fsdecode(path).rstrip("/"): None for path in added}
    # The plumbing command never refreshes the index, as `git diff` does.
    listing = _git(folder, "diff-index", "--relative", "--no-renames", "-z", commit, "--")
    fields = listing.split(b"\0")[:-1]
    blobs = {}
    for summary, path in zip(fields[::2], fields[1::2], strict=True):
        mode, _, blob = summary.removeprefix(b":").split()[:3]
        if mode in _FILE_MODES:
            blobs[os.fsdecode(path)] = blob
        elif mode == _ABSENT:
            files[os.fsdecode(path)] = None
    return files | dict(zip(blobs, _read_blobs(folder, list(blobs.values())), strict=True))


def _resolve(folder: Path, revision: str) -> str:
    problem = f"--against {revision}: no such folder or file, and"
    try:
        _git(folder, "rev-parse", "--git-dir")
    except UserError as error:
        raise UserError(f"{problem} no git history to look in ({error})") from None
    try:
        commit = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except UserError:
        raise UserError(
            f"{problem} no such revision in git. In a shallow clone, fetch it first."
        ) from None
    return commit.decode().strip()


def _read_blobs(folder: Path, blobs: list[bytes]) -> list[bytes]:
    if not blobs:
        return []
    stream = _git(folder, "cat-file", "--batch", given=b"\n".join(blobs) + b"\n")
    contents = []
    position = 0
    for blob in blobs:
        start = stream.index(b"\n", position) + 1
        size = stream[position:start].split()[-1]
        if not size.isdigit():
            raise UserError(f"git has no object {blob.decode()}: fetch the revision in full")
        contents.append(stream[start : start + int(size)])
        position = start + int(size) + 1
    return contents


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=given, capture_output=True)
    except OSError as error:
        raise UserError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise UserError(f"git {arguments[0]}: {said.removeprefix('fatal: ')}")
    return done.stdout
