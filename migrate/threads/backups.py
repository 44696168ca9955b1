"""Copies of the checkpoints that a conversion supersedes, in case the store drops them later."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from migrate.errors import UserError
from migrate.threads.encoding import UnreadableError, pack, unpack
from migrate.threads.snapshots import Key, Snapshot, Write
from migrate.writing.disk import replace_file, sync_folder
from migrate.writing.state import STATE_FOLDER, state_folder

VERSION = 1


class Backups:
    """One file for each converted thread, under .migrate/threads."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self.folder = project / STATE_FOLDER / "threads"

    def save(self, snapshots: Sequence[Snapshot]) -> None:
        rows = [
            [list(s.key), s.parent_id, s.checkpoint, s.metadata, [list(w) for w in s.writes]]
            for s in snapshots
        ]
        try:
            state_folder(self._project)
            self.folder.mkdir(mode=0o700, exist_ok=True)  # conversations are private
            replace_file(self._path(snapshots[0].key), pack({"version": VERSION, "rows": rows}))
            sync_folder(self.folder)
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else error
            raise UserError(f"{self.folder}: {reason}. No further thread was changed.") from error

    def load(self, root: Key) -> list[Snapshot]:
        """Read the copy of a thread's old checkpoints. It is empty if there is none."""
        path = self._path(root)
        if not path.is_file():
            return []
        try:
            saved = unpack("msgpack", path.read_bytes())
            if saved["version"] != VERSION:
                raise UserError(f"{path} was written by a newer supervisor-migrate. Upgrade it.")
            return [
                Snapshot(Key(*key), parent, checkpoint, metadata, [Write(*w) for w in writes])
                for key, parent, checkpoint, metadata, writes in saved["rows"]
            ]
        except (OSError, UnreadableError, LookupError, TypeError, ValueError) as error:
            raise UserError(f"{path}: this backup cannot be read") from error

    def _path(self, root: Key) -> Path:
        return self.folder / f"{hashlib.sha256(ascii(tuple(root)).encode()).hexdigest()}.msgpack"
