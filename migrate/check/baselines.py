"""Reads and writes the baseline's file."""

import os
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from equivalence import CheckError, baseline
from equivalence.recording import Recording
from migrate.check.app import App
from migrate.check.scratch import MEBIBYTE
from migrate.errors import UserError
from migrate.writing.disk import current_bytes, replace_file

MAX_BASELINE_BYTES = 32 * MEBIBYTE


@dataclass(frozen=True)
class Baseline:
    path: Path
    text: str

    @cached_property
    def recordings(self) -> list[Recording]:
        try:
            return baseline.loads(self.text)
        except CheckError as error:
            raise UserError(f"{self.path}: {error}") from error

    def dead_files(self) -> set[str]:
        """List the files that were tried when it was recorded, and failed without a supervisor."""
        loads = [load for recording in self.recordings for load in recording.loads]
        subjects = [subject for recording in self.recordings for subject in recording.subjects]
        return {load.entry.file for load in loads if load.errors} - {one.file for one in subjects}


def read_baseline(path: Path) -> Baseline:
    remedy = "Restore it from version control, or write a new one with `migrate check --record`."
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BASELINE_BYTES + 1)
        if len(data) > MAX_BASELINE_BYTES:
            raise UserError(f"{path}: a baseline is {MAX_BASELINE_BYTES // MEBIBYTE} MiB at most")
        return Baseline(path, data.decode("utf-8-sig"))
    except OSError as error:
        raise UserError(f"{path}: cannot read the baseline: {error.strerror}. {remedy}") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: the baseline is damaged: it is not UTF-8. {remedy}") from error


def store_baseline(app: App, text: str) -> str:
    """Write the baseline that the settings name, and say what became of the file."""
    path, data = app.settings.baseline, text.encode()
    name = os.path.relpath(path, app.root)
    try:
        before = current_bytes(path)
        if before is not None and before.replace(b"\r\n", b"\n") == data:
            return f"{name} is up to date."
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, data)
    except OSError as error:
        raise UserError(f"{path}: cannot write the baseline: {error.strerror}") from error
    return f"Wrote {name}. Commit it." if before is None else f"Replaced {name}. Review its diff."


def how_to_record(app: App, used: Baseline, flags: list[str]) -> str:
    """Tell the owner of a gate that failed how to make today's behaviour the baseline."""
    folder = [] if app.root == Path.cwd() else [os.path.relpath(app.root)]
    command = shlex.join(["migrate", "check", *folder, "--record", *flags])
    name = os.path.relpath(used.path)
    advice = f"If you meant these changes, run `{command}`, review the diff of {name}"
    if used.path.resolve() != app.settings.baseline.resolve():
        written = os.path.relpath(app.settings.baseline)
        advice = f"If you meant these changes, run `{command}`, move {written} to {name}"
    return f"{advice}, and commit it."
