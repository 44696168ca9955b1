"""The record of each apply, written before any file changes."""

import json
import os
from base64 import b64decode, b64encode
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from migrate.errors import UserError
from migrate.project import enclosing_folders
from migrate.writing.disk import replace_file, sync_folder
from migrate.writing.state import STATE_FOLDER

VERSION = 1
FINISHED, UNFINISHED = ".json", ".unfinished"


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


@dataclass(frozen=True)
class Entry:
    """`before` is None for a file that the apply made."""

    path: str
    before: bytes | None
    after_digest: str


@dataclass(frozen=True)
class Record:
    entries: list[Entry]
    new_folders: list[str]


class Journal:
    """A stack of numbered records. The newest is unfinished while an apply or an undo writes."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._folder = root / STATE_FOLDER / "journal"

    def history(self) -> list[Path]:
        records = (p for p in self._folder.glob("*") if p.suffix in (FINISHED, UNFINISHED))
        return sorted((p for p in records if p.stem.isdecimal()), key=lambda p: int(p.stem))

    def is_unfinished(self) -> bool:
        return any(path.suffix == UNFINISHED for path in self.history())

    def require_finished(self) -> None:
        if self.is_unfinished():
            raise UserError(
                f"an earlier run in {self.root} has not finished writing. "
                "If it was stopped, run `migrate undo` first."
            )

    def begin(self, record: Record) -> None:
        number = max((int(path.stem) for path in self.history()), default=0) + 1
        # A record holds copies of files that others may not be allowed to read.
        self._folder.mkdir(mode=0o700, exist_ok=True)
        sync_folder(self._folder.parent)
        replace_file(self._folder / f"{number:04}{UNFINISHED}", _encode(record))

    def finish(self) -> None:
        self._rename_last(FINISHED)

    def reopen(self) -> None:
        self._rename_last(UNFINISHED)

    def drop_last(self) -> None:
        self.history()[-1].unlink()

    def last(self) -> Record:
        path = self.history()[-1]
        try:
            record = _decode(path)
            for name in (*record.new_folders, *(entry.path for entry in record.entries)):
                if not (self.root / name).resolve().is_relative_to(self.root):
                    raise ValueError(f"{name} is outside the project")
        except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise UserError(f"{path}: this journal is damaged ({error})") from error
        return record

    def _rename_last(self, suffix: str) -> None:
        last = self.history()[-1]
        os.replace(last, last.with_suffix(suffix))
        sync_folder(self._folder)


def find_journal(folder: str | os.PathLike[str]) -> Journal | None:
    """The nearest journal with a record, in this folder or the project around it."""
    journals = (Journal(Path(root)) for root in enclosing_folders(os.path.realpath(folder)))
    return next((journal for journal in journals if journal.history()), None)


def files_before_last_apply(folder: str | os.PathLike[str]) -> dict[str, bytes | None] | None:
    """What the last apply changed under `folder`, as it was, by path relative to `folder`.

    A file that the apply made maps to None. The result is None if it changed nothing there.
    """
    journal = find_journal(folder)
    if journal is None:
        return None
    journal.require_finished()
    base = Path(folder).resolve()
    files = {journal.root / entry.path: entry.before for entry in journal.last().entries}
    inside = {p.relative_to(base).as_posix(): old for p, old in files.items() if base in p.parents}
    return inside or None


def _encode(record: Record) -> bytes:
    files = [
        {
            "path": entry.path,
            "before_base64": None if entry.before is None else b64encode(entry.before).decode(),
            "before_sha256": None if entry.before is None else digest(entry.before),
            "after_sha256": entry.after_digest,
        }
        for entry in record.entries
    ]
    document = {"version": VERSION, "files": files, "new_folders": record.new_folders}
    return json.dumps(document, indent=2).encode()


def _decode(path: Path) -> Record:
    document = json.loads(path.read_bytes())
    if document["version"] > VERSION:
        raise UserError(
            f"{path}: this journal is version {document['version']}, and this release reads up "
            f"to {VERSION}. Upgrade supervisor-migrate."
        )
    entries = []
    for file in document["files"]:
        before = None if file["before_base64"] is None else b64decode(file["before_base64"])
        if before is not None and digest(before) != file["before_sha256"]:
            raise ValueError(f"its copy of {file['path']} does not match its checksum")
        entries.append(Entry(file["path"], before, file["after_sha256"]))
    return Record(entries, list(document["new_folders"]))
