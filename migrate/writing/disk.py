"""Replacing a file whole: a reader, or a crash, sees the old bytes or the new."""

import os
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path


def current_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def staged_path(path: Path) -> Path:
    """Name the file for the next contents, always alike, so that `undo` finds a killed run's."""
    return path.with_name(f".migrate-{sha256(os.fsencode(path.name)).hexdigest()[:16]}.tmp")


def stage(path: Path, data: bytes) -> None:
    """Write the next contents beside the file, with its mode, owner and extended attributes."""
    staged = staged_path(path)
    discard_staged(path)
    with staged.open("xb") as file:
        if path.exists():
            _copy_owner(path, staged)
            shutil.copystat(path, staged)
        file.write(data)
        file.flush()
        os.utime(staged)  # Its times were copied too, and build tools must see the change.
        os.fsync(file.fileno())


def publish(path: Path) -> None:
    os.replace(staged_path(path), path)


def discard_staged(path: Path) -> None:
    if os.path.lexists(staged_path(path)):
        staged_path(path).unlink()


def replace_file(path: Path, data: bytes) -> None:
    try:
        stage(path, data)
        publish(path)
    finally:
        discard_staged(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make renames survive a power cut. Windows and some network file systems cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _copy_owner(source: Path, destination: Path) -> None:
    # Only root may give a file away, and under sudo or in a container it must.
    if hasattr(os, "chown"):
        status = source.stat()
        with suppress(OSError):
            os.chown(destination, status.st_uid, status.st_gid)
