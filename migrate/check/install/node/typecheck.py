"""The errors that the project's own tsc finds on the new side, and not on the old."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, NamedTuple

import pyjson5

from codemods.model.tree import folders_above
from equivalence import Difference, NotChecked
from equivalence.child import Child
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
    """Find the errors that only the new side has.

    Lines move and types are renamed, so an error is new where its file has more of its code.
    """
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
    """Run tsc on the project that holds the file. None if there is no such project."""
    nearest = _nearest(folder, file, "tsconfig.json")
    tsc = _nearest(folder, file, "node_modules/typescript/bin/tsc")
    if not nearest or not tsc:
        return None
    command = ["node", str(folder / tsc)]
    for config in _with_references(folder, nearest):
        # A project takes the types of those that it refers to from their built files.
        for reference in _references(folder, config):
            _build([*command, "--build", "--force", f"./{reference}"], folder)
        _, lines = run_program([*command, "--project", f"./{config}", *_OPTIONS], folder)
        if (folder / file).as_posix() in lines:
            found = filter(None, map(_ERROR.fullmatch, lines))
            return [_Error(one[1] or config, one[2] or "1", one[3], one[4]) for one in found]
    return None


def _build(command: Sequence[str], folder: Path) -> None:
    """Run tsc's build, which may write only in the copy, wherever its settings point."""
    with Child(command, folder, os.environ, [folder], (DEVNULL, DEVNULL, DEVNULL)) as child:
        child.process.wait()


def _with_references(folder: Path, config: str) -> list[str]:
    """List the projects that may hold a file. A root such as Vite's only refers to the others."""
    configs = [config]
    for known in configs:
        configs += [found for found in _references(folder, known) if found not in configs]
    return [one for one in configs if not _only_refers(_read(folder / one))]


def _only_refers(settings: dict[str, Any]) -> bool:
    return settings.get("files") == [] and not settings.get("include")


def _references(folder: Path, config: str) -> list[str]:
    """List the tsconfig files that one refers to, where they are in the copy."""
    found = []
    for reference in _read(folder / config).get("references") or ():
        path = posixpath.normpath(posixpath.join(posixpath.dirname(config), reference["path"]))
        if (folder / path).is_dir():
            path = posixpath.normpath(f"{path}/tsconfig.json")
        if not path.startswith(("../", "/")) and (folder / path).is_file():
            found.append(path)
    return found


def _read(config: Path) -> dict[str, Any]:
    """Parse a tsconfig file. tsc says what is wrong with one that cannot be read."""
    with suppress(pyjson5.Json5Exception, ValueError, TypeError):
        return dict(pyjson5.decode(config.read_text("utf-8-sig")))
    return {}


def _nearest(folder: Path, file: str, name: str) -> str | None:
    paths = (posixpath.join(above, name) for above in folders_above(file))
    return next((path for path in paths if (folder / path).is_file()), None)
