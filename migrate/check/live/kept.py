"""What an unfinished live check has paid for, kept in .migrate for the next one."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from equivalence.live.comparison import Play
from equivalence.live.results import Attempt, Usage
from migrate.writing.disk import replace_file
from migrate.writing.state import STATE_FOLDER, state_folder

VERSION = 1
FILE = "live.json"


class KeptFile:
    """The finished runs, on disk.

    It only saves money, so a file that cannot be read or written does not stop a check.
    """

    def __init__(self, root: Path) -> None:
        self.reused = 0
        self.trouble = ""
        self._root, self._path = root, root / STATE_FOLDER / FILE
        self._plays = _read(self._path)
        self._used: set[str] = set()

    def get(self, key: str) -> Play | None:
        self._used.add(key)
        self.reused += key in self._plays
        return self._plays.get(key)

    def put(self, key: str, play: Play) -> None:
        self._plays[key] = play
        self._write()

    @property
    def holds_this_run(self) -> bool:
        return not self.trouble and not self._used.isdisjoint(self._plays)

    def forget_this_run(self) -> None:
        """Drop this check's runs once it has finished, so that the next one asks afresh."""
        self._plays = {key: play for key, play in self._plays.items() if key not in self._used}
        self._write()

    def _write(self) -> None:
        plays = {key: list(map(_stored, play)) for key, play in self._plays.items()}
        try:
            if plays:
                state_folder(self._root)
                replace_file(self._path, json.dumps({"version": VERSION, "plays": plays}).encode())
            else:
                self._path.unlink(missing_ok=True)
        except OSError as error:
            self.trouble = f"{self._path}: {error.strerror}"


def _read(path: Path) -> dict[str, Play]:
    try:
        stored = json.loads(path.read_bytes())
        plays = stored["plays"] if stored["version"] == VERSION else {}
        return {key: tuple(map(_attempt, play)) for key, play in plays.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _stored(attempt: Attempt) -> dict[str, Any]:
    stored = asdict(attempt)
    del stored["refusal"]  # A run that the provider refused is never kept.
    return stored


def _attempt(stored: dict[str, Any]) -> Attempt:
    lists = {name: tuple(stored[name]) for name in ("workers", "tools")}
    return Attempt(**{**stored, **lists, "usage": Usage(**stored["usage"])})
