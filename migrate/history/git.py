"""Compares a work tree with a commit. Nothing here writes to git."""

import hashlib
import os
import stat
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from migrate.errors import UserError

LINK_MODE, SUBMODULE_MODE = "120000", "160000"
SHA1_DIGITS = 40
MAX_HASHED_BYTES = 2 * 1024 * 1024
NANOSECONDS = 1_000_000_000
# A hook's variables would point git at another tree.
HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Blob(NamedTuple):
    """A file or a link in a commit, and the repository or submodule that stores it."""

    repository: Path
    mode: str
    id: str


@dataclass
class Comparison:
    """How a commit differs from the work tree. Paths start from the top of the work tree."""

    files: dict[str, Blob | None] = field(default_factory=dict)
    """What the commit has at each path that may differ. None where it has nothing."""
    ignored: list[str] = field(default_factory=list)
    lost_submodules: list[str] = field(default_factory=list)
    """Those whose own commit of that time is not here."""


def work_tree(folder: Path) -> Path:
    return Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").rstrip(b"\n"))).resolve()


def commit_id(top: Path, revision: str) -> str:
    wanted = f"{revision}^{{commit}}"
    return _git(top, "rev-parse", "--verify", "--end-of-options", wanted).decode().strip()


def commit_time(top: Path, commit: str) -> int:
    """Tell when a commit was made, in nanoseconds."""
    seconds = int(_git(top, "rev-list", "-1", "--timestamp", commit).split()[0])
    # Git keeps whole seconds. For a commit that was made here, its own file tells the rest.
    stored = _git(top, "rev-parse", "--git-path", f"objects/{commit[:2]}/{commit[2:]}")
    file = top / os.fsdecode(stored.rstrip(b"\n"))
    if file.exists() and 0 <= file.stat().st_mtime - seconds < 2:
        return file.stat().st_mtime_ns
    return seconds * NANOSECONDS


def last_commit_changing(folder: Path, pattern: str, paths: list[str]) -> str:
    """Find the newest commit that added or removed the pattern in these files, if any did."""
    search = ("log", "-1", "--format=%h", "--no-textconv", "--pickaxe-regex", f"-S{pattern}")
    try:
        return _git(folder, *search, "--", *paths).decode().strip()
    except UserError:
        return ""


def compare(top: Path, commit: str) -> Comparison:
    """Compare the work tree with a commit, and each submodule with its own commit of that time."""
    then = {}
    for line in _lines(top, "ls-tree", "-r", "-z", commit):
        summary, _, path = line.partition("\t")
        mode, _, blob_id = summary.split()
        then[path] = Blob(top, mode, blob_id)
    now = _work_tree_files(top)
    ignored = _lines(top, "ls-files", "-z", "-oi", "--exclude-standard", "--directory")
    found = Comparison(ignored=[path.rstrip("/") for path in ignored])
    found.files = dict.fromkeys(path for path in now if path not in then)
    for path, blob in then.items():
        if blob.mode == SUBMODULE_MODE:
            _add_submodule(found, top, path, blob.id)
        elif path not in now or not (now[path] == blob or _holds(top / path, blob)):
            found.files[path] = blob
    return found


def _holds(file: Path, blob: Blob) -> bool:
    """Whether a small file has the blob's bytes. After a copy, git takes every file for edited."""
    try:
        status = file.lstat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_HASHED_BYTES:
            return False
        data = file.read_bytes()
    except OSError:
        return False
    algorithm = "sha1" if len(blob.id) == SHA1_DIGITS else "sha256"
    found = hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False)
    return blob.mode != LINK_MODE and found.hexdigest() == blob.id


def _work_tree_files(top: Path) -> dict[str, Blob | None]:
    """List what git does not ignore, each with its blob if it is known to be unedited."""
    files: dict[str, Blob | None] = {}
    for line in _lines(top, "ls-files", "-z", "--stage", "-v"):
        summary, _, path = line.partition("\t")
        tag, mode, blob_id, _ = summary.split()
        # Git does not look at a file that is marked, and a sparse checkout leaves some out.
        is_marked = tag != "H" and os.path.lexists(top / path)
        files[path] = None if is_marked else Blob(top, mode, blob_id)
    # This plumbing never refreshes the index, as `git diff` does.
    edited = _lines(top, "diff-files", "-z", "--name-only", "--ignore-submodules")
    untracked = _lines(top, "ls-files", "-z", "--others", "--exclude-standard")
    files.update(dict.fromkeys(path.rstrip("/") for path in (*edited, *untracked)))
    return files


def _add_submodule(found: Comparison, top: Path, path: str, commit: str) -> None:
    try:
        if not (top / path / ".git").exists():
            raise UserError("it is not checked out")
        inner = compare(top / path, commit)
    except UserError:
        found.lost_submodules.append(path)
        return
    found.files.update({f"{path}/{name}": blob for name, blob in inner.files.items()})
    found.ignored += [f"{path}/{name}" for name in inner.ignored]
    found.lost_submodules += [f"{path}/{name}" for name in inner.lost_submodules]


def read_blobs(blobs: list[Blob]) -> dict[Blob, bytes]:
    contents = {}
    for repository in {blob.repository for blob in blobs}:
        wanted = [blob for blob in blobs if blob.repository == repository]
        ids = "".join(f"{blob.id}\n" for blob in wanted)
        stream = _git(repository, "cat-file", "--batch", given=ids.encode())
        position = 0
        for blob in wanted:
            start = stream.index(b"\n", position) + 1
            size = stream[position:start].split()[-1]
            if not size.isdigit():
                raise UserError(f"git has no object {blob.id}: fetch the revision in full")
            contents[blob] = stream[start : start + int(size)]
            position = start + int(size) + 1
    return contents


def _lines(folder: Path, *arguments: str) -> list[str]:
    return os.fsdecode(_git(folder, *arguments)).split("\0")[:-1]


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    environment = {name: text for name, text in os.environ.items() if name not in HOOK_VARIABLES}
    # A file monitor is the user's own program.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, input=given, capture_output=True
        )
    except OSError as error:
        raise UserError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise UserError(f"git {arguments[0]}: {said.removeprefix('fatal: ')}")
    return done.stdout
