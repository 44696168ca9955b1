"""The .migrate folder, and the lock that keeps two runs from writing at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from migrate.errors import UserError

STATE_FOLDER = ".migrate"


def state_folder(root: Path) -> Path:
    """Give the folder for local state, made at first use. It ignores itself in git."""
    folder = root / STATE_FOLDER
    if folder.is_symlink():
        raise UserError(f"{folder} is a link. Remove it, so that a folder can take its place.")
    folder.mkdir(exist_ok=True)
    ignore_file = folder / ".gitignore"
    if not ignore_file.exists() or not ignore_file.stat().st_size:
        ignore_file.write_bytes(b"*\n")
    return folder


@contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Lock the project. The system releases the lock when its process dies, so none is stale."""
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(state_folder(root) / "lock")
        lock.acquire(timeout=0)
    except Timeout as error:
        raise UserError(f"another run is writing to {root}. Try again when it ends.") from error
    except OSError as error:
        raise UserError(f"{root / STATE_FOLDER}: {error.strerror}. No file changed.") from error
    try:
        yield
    finally:
        lock.release()
