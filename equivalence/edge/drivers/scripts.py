"""Runs the app's scripts and notebooks to their end, with one question on standard input."""

import re
from collections.abc import Iterator, Mapping, Sequence

from equivalence.edge import places
from equivalence.edge.drivers.driver import Driver
from equivalence.edge.runner import Runner
from equivalence.edge.scope import Scope
from equivalence.edge.verdicts import why_unchecked
from equivalence.edge_record import Run
from equivalence.results import NotChecked

STARTS_SERVER = re.compile(rb"(?<!asyncio)\.(?:run|listen|serve)\(")


class Scripts(Driver):
    """Nobody asked for a script, so one that fails on the old side is only named."""

    def tasks(self, scope: Scope) -> list[Run]:
        behind_doors = {file for door in scope.doors for file in door.files}
        pages = {door.name for door in scope.doors if door.kind == "page"}
        tasks = []
        for file in places.scripts_among(scope.users, scope.project):
            source = scope.project.sources[file]
            has_own_work = places.MAIN_GUARD.search(source) and not STARTS_SERVER.search(source)
            if file not in behind_doors or (has_own_work and file not in pages):
                tasks.append(Run(file))
        return tasks

    def run(self, side: Runner, task: Run, scope: Scope) -> Run:
        return side.script(task.name)

    def gaps(
        self, old: Sequence[Run], new: Mapping[str, Run], scope: Scope
    ) -> Iterator[NotChecked]:
        unfinished = [f"{run.name} ({why})" for run in old if (why := why_unchecked(run))]
        if unfinished:
            text = "Scripts that could not finish on the old side."
            yield NotChecked("scripts", text, tuple(unfinished))
