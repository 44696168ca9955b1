"""Writing all of a plan's changes or none, and taking them back."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from codemods.model.workspace import FileChange
from migrate.errors import UserError
from migrate.writing import disk
from migrate.writing.journal import Entry, Journal, Record, digest
from migrate.writing.state import exclusive


class EditedSince(Exception):
    """Undoing would discard later edits to these files."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(", ".join(paths))
        self.paths = paths


class Transaction:
    """Writes a plan. Make it before planning, so that it sees if another run writes meanwhile."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self._root = Path(root)
        self._journal = Journal(self._root)
        self._history = self._journal.history()
        self._journal.require_finished()

    def commit(self, changes: Sequence[FileChange]) -> None:
        if not changes:
            return
        record = Record(list(map(_entry, changes)), self._missing_folders(changes))
        with exclusive(self._root):
            if self._journal.history() != self._history:
                raise UserError("another run changed the project meanwhile. Run this one again.")
            try:
                self._write(record, changes)
            except UserError as error:
                raise UserError(f"{error}. {self._roll_back(record)}") from error
            except BaseException:
                self._roll_back(record)
                raise

    def _write(self, record: Record, changes: Sequence[FileChange]) -> None:
        for change in changes:
            with _naming(change.path):
                self._require_as_read(change)
                _require_writable(self._root, change.path)
        with _naming("the journal"):
            self._journal.begin(record)
        for folder in record.new_folders:
            with _naming(folder):
                (self._root / folder).mkdir()
        # All the space is claimed before the first file changes.
        for change in changes:
            if not change.is_removed:
                with _naming(change.path):
                    disk.stage(self._root / change.path, change.after)
        # A module comes before the files that import it, and goes after them.
        for change in sorted(changes, key=lambda one: (one.before is not None, one.is_removed)):
            with _naming(change.path):
                self._require_as_read(change)
                if change.is_removed:
                    (self._root / change.path).unlink()
                else:
                    disk.publish(self._root / change.path)
        for parent in {(self._root / change.path).parent for change in changes}:
            disk.sync_folder(parent)
        with _naming("the journal"):
            self._journal.finish()

    def _require_as_read(self, change: FileChange) -> None:
        if disk.current_bytes(self._root / change.path) != change.before:
            raise UserError(f"{change.path} changed after it was read")

    def _missing_folders(self, changes: Sequence[FileChange]) -> list[str]:
        parents = {parent for change in changes for parent in PurePosixPath(change.path).parents}
        return sorted(str(parent) for parent in parents if not (self._root / parent).exists())

    def _roll_back(self, record: Record) -> str:
        if self._journal.history() != self._history:
            try:
                _restore(self._journal, record)
            except UserError:
                return "Mend that, then run `migrate undo` to restore the files."
        return "This run changed no file."


def undo(journal: Journal) -> Record:
    """Restore the files of the newest record. A stopped undo can be run again."""
    with exclusive(journal.root):
        if not journal.history():
            raise UserError("another run has undone the last apply meanwhile")
        record = journal.last()
        if edited := [entry.path for entry in record.entries if _is_edited(journal.root, entry)]:
            raise EditedSince(edited)
        try:
            _restore(journal, record)
        except UserError as error:
            raise UserError(f"{error}. Mend that, then run `migrate undo` again.") from error
    return record


def _restore(journal: Journal, record: Record) -> None:
    """Take back what the apply wrote, and touch nothing that someone else wrote."""
    root = journal.root
    with _naming("the journal"):
        journal.reopen()
    # Staged files go first, since a full disk needs their space.
    for entry in record.entries:
        with _naming(entry.path):
            disk.discard_staged(root / entry.path)
    for entry in sorted(
        record.entries, key=lambda one: (one.before is None, bool(one.after_digest))
    ):
        with _naming(entry.path):
            current = disk.current_bytes(root / entry.path)
            if digest(current) != entry.after_digest:
                continue
            if entry.before is None:
                (root / entry.path).unlink()
            else:
                disk.replace_file(root / entry.path, entry.before)
    for folder in reversed(record.new_folders):
        # One that has gained other files stays.
        with suppress(OSError):
            (root / folder).rmdir()
    with _naming("the journal"):
        journal.drop_last()


def _entry(change: FileChange) -> Entry:
    return Entry(change.path, change.before, digest(None if change.is_removed else change.after))


def _is_edited(root: Path, entry: Entry) -> bool:
    with _naming(entry.path):
        current = disk.current_bytes(root / entry.path)
    return current != entry.before and digest(current) != entry.after_digest


def _require_writable(root: Path, name: str) -> None:
    # Renaming over a read-only file would succeed, against its owner's wish.
    path = root / name
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise UserError(f"{name} is read-only")


@contextmanager
def _naming(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write {what}: {error.strerror or error}") from error
