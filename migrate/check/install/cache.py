"""Environments in the user's cache, each named for all that it was made from."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from migrate.errors import UserError

# Part of every key, so that a change in how environments are made leaves the old ones unused.
VERSION = 2
RECEIPT = "installed.json"


def cache_folder() -> Path:
    return user_cache_path("supervisor-migrate", appauthor=False).resolve() / "environments"


def cached(kind: str, inputs: object, make: Callable[[Path], list[str]]) -> tuple[Path, list[str]]:
    """Return the folder that `make` filled for these inputs, now or earlier, and its result."""
    key = hashlib.sha256(json.dumps([VERSION, inputs], default=_digest).encode()).hexdigest()
    folder = cache_folder() / kind / key[:16]
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not (folder / RECEIPT).exists():
                _fill(folder, make)
            return folder, json.loads((folder / RECEIPT).read_bytes())
    except OSError as error:
        raise UserError(f"cannot make an environment in {folder}: {error.strerror}") from error


def clear() -> int:
    """Remove the environments that no other check is making, and count them."""
    removed = 0
    for folder in filter(Path.is_dir, cache_folder().glob("*/*")):
        try:
            with FileLock(f"{folder}.lock", timeout=0):
                (folder / RECEIPT).unlink(missing_ok=True)
                shutil.rmtree(folder)
        except Timeout:
            continue
        except OSError as error:
            raise UserError(f"cannot remove {folder}: {error.strerror}") from error
        removed += 1
    return removed


def _fill(folder: Path, make: Callable[[Path], list[str]]) -> None:
    """Make an environment. The receipt comes last, so one that was cut short is never used."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        draft = folder / f"{RECEIPT}.part"
        draft.write_text(json.dumps(make(folder)))
        draft.replace(folder / RECEIPT)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
