"""The errors that the project's own tsc finds on the new side, and not on the old."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from codemods.model.tree import folders_above
from equivalence import Difference, NotChecked
from migrate.check.install.programs import Tell, run_program

_ERROR = re.compile(r"(?:(.+?)\((\d+),\d+\): )?error (TS\d+): (.*)")
_OPTIONS = ("--noEmit", "--pretty", "false", "--listFiles")


class _Error(NamedTuple):
    path: str
    line: str
    code: str
    message: str


def new_type_errors(
    old: Path, new: Path, files: Sequence[str], tell: Tell
) -> tuple[list[Difference], list[NotChecked]]:
    """Lines move and types are renamed, so an error is new where its file has more of its code."""
    typed = [file for file in files if file.endswith((".ts", ".tsx", ".mts", ".cts"))]
    if not typed:
        return [], []
    tell("tsc on the new side")
    after = _errors(new, typed[0])
    tell("tsc on the old side")
    before = after and _errors(old, typed[0])
    if after is None or before is None:
        text = "Types: the project has no `typescript` and tsconfig.json that cover the supervisor."
        return [], [NotChecked("modules", text, (typed[0],))]
    more = Counter((e.path, e.code) for e in after) - Counter((e.path, e.code) for e in before)
    known = {(e.path, e.message) for e in before}
    differences = []
    for path, code in more:
        alike = (error for error in after if (error.path, error.code) == (path, code))
        first = min(alike, key=lambda error: (path, error.message) in known)
        text = f"tsc has a new error at {path}:{first.line}: {code} {first.message}"
        differences.append(Difference(f"{path}:tsc:{code}", text))
    return differences, []


def _errors(folder: Path, file: str) -> list[_Error] | None:
    """None if tsc did not read the file."""
    config = _nearest(folder, file, "tsconfig.json")
    tsc = _nearest(folder, file, "node_modules/typescript/bin/tsc")
    if not config or not tsc:
        return None
    command = ["node", str(folder / tsc), "--project", config, *_OPTIONS]
    _, lines = run_program(command, folder)
    if (folder / file).as_posix() not in lines:
        return None
    found = filter(None, map(_ERROR.fullmatch, lines))
    return [_Error(error[1] or config, error[2] or "1", error[3], error[4]) for error in found]


def _nearest(folder: Path, file: str, name: str) -> str | None:
    paths = (posixpath.join(above, name) for above in folders_above(file))
    return next((path for path in paths if (folder / path).is_file()), None)
