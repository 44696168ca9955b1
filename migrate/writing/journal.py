"""The record of each apply, written before any file changes."""

import json
import os
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from migrate.errors import UserError
from migrate.history.moment import BeforeApply, Moment, decode_moment, encode_moment, take_moment
from migrate.project import enclosing_folders
from migrate.writing.disk import replace_file, sync_folder
from migrate.writing.state import STATE_FOLDER

VERSION = 1
FINISHED, UNFINISHED = ".json", ".unfinished"


def digest(data: bytes | None) -> str:
    """Hash a file's content. A file that does not exist has the empty digest."""
    return "" if data is None else sha256(data).hexdigest()


@dataclass(frozen=True)
class Entry:
    """One file of an apply. `before` is None for a file that the apply made."""

    path: str
    before: bytes | None
    after_digest: str


@dataclass(frozen=True)
class Record:
    entries: list[Entry]
    new_folders: list[str]


@dataclass(frozen=True)
class Apply:
    """An apply that has not been undone. `entries` are by their files' whole paths."""

    time: int
    before: BeforeApply
    entries: dict[Path, Entry]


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
        # Files are stamped by their file system's clock, which may not be this machine's.
        os.utime(self._folder)
        moment = take_moment(self.root.resolve(), self._folder.stat().st_mtime_ns)
        replace_file(self._folder / f"{number:04}{UNFINISHED}", _encode(record, moment))

    def finish(self) -> None:
        self._rename_last(FINISHED)

    def reopen(self) -> None:
        self._rename_last(UNFINISHED)

    def drop_last(self) -> None:
        self.history()[-1].unlink()

    def last(self) -> Record:
        path = self.history()[-1]
        with _reading(path):
            return self._record(_document(path))

    def applies(self) -> Iterator[Apply]:
        self.require_finished()
        for path in self.history():
            with _reading(path):
                document = _document(path)
                entries = self._record(document).entries
                if "moment" in document:
                    moment = decode_moment(document["moment"])
                else:
                    moment = Moment(path.stat().st_mtime_ns, is_whole=False)
            before = BeforeApply(self.root, moment, {one.path: one.before for one in entries})
            yield Apply(moment.time, before, {self.root / one.path: one for one in entries})

    def _record(self, document: dict[str, Any]) -> Record:
        record = Record(list(map(_entry, document["files"])), list(document["new_folders"]))
        for name in (*record.new_folders, *(entry.path for entry in record.entries)):
            if not (self.root / name).resolve().is_relative_to(self.root):
                raise ValueError(f"{name} is outside the project")
        return record

    def _rename_last(self, suffix: str) -> None:
        last = self.history()[-1]
        os.replace(last, last.with_suffix(suffix))
        sync_folder(self._folder)


def find_journal(folder: str | os.PathLike[str]) -> Journal | None:
    """Find the nearest journal with a record, in this folder or the project around it."""
    journals = (Journal(Path(root)) for root in enclosing_folders(os.path.realpath(folder)))
    return next((journal for journal in journals if journal.history()), None)


def applies_in(folder: Path) -> list[Apply]:
    """List the applies since the first that changed a file in this folder, oldest first."""
    journals = [Journal(Path(root)) for root in enclosing_folders(os.path.realpath(folder))]
    applies = [apply for journal in journals for apply in journal.applies()]
    if sum(bool(journal.history()) for journal in journals) > 1:
        applies.sort(key=lambda apply: apply.time)
    for index, apply in enumerate(applies):
        if any(path.is_relative_to(folder.resolve()) for path in apply.entries):
            return applies[index:]
    return []


def _encode(record: Record, moment: Moment) -> bytes:
    files = [
        {
            "path": entry.path,
            "before_base64": None if entry.before is None else b64encode(entry.before).decode(),
            "before_sha256": None if entry.before is None else digest(entry.before),
            "after_sha256": entry.after_digest,
        }
        for entry in record.entries
    ]
    document = {
        "version": VERSION,
        "files": files,
        "new_folders": record.new_folders,
        "moment": encode_moment(moment),
    }
    return json.dumps(document, indent=2).encode()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise UserError(f"{path}: this journal is damaged ({error})") from error


def _document(path: Path) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(path.read_bytes())
    if document["version"] > VERSION:
        raise UserError(
            f"{path}: this journal is version {document['version']}, and this release reads up "
            f"to {VERSION}. Upgrade supervisor-migrate."
        )
    return document


def _entry(file: dict[str, Any]) -> Entry:
    before = None if file["before_base64"] is None else b64decode(file["before_base64"])
    if before is not None and digest(before) != file["before_sha256"]:
        raise ValueError(f"its copy of {file['path']} does not match its checksum")
    return Entry(file["path"], before, file["after_sha256"])
