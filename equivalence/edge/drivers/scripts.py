"""Runs the app's scripts and notebooks to their end, with one question on standard input."""

from collections.abc import Iterator, Mapping, Sequence

from equivalence.edge import places
from equivalence.edge.drivers.driver import Driver, Scope
from equivalence.edge.runner import Runner
from equivalence.edge.verdicts import why_unchecked
from equivalence.edge_record import Run
from equivalence.results import NotChecked


class Scripts(Driver):
    """Nobody asked for a script, so one that fails on the old side is only named."""

    def tasks(self, scope: Scope) -> list[Run]:
        return [Run(file) for file in places.scripts_among(scope.users, scope.project)]

    def run(self, side: Runner, task: Run) -> Run:
        return side.script(task.name)

    def gaps(self, old: Sequence[Run], new: Mapping[str, Run]) -> Iterator[NotChecked]:
        unfinished = [f"{run.name} ({why})" for run in old if (why := why_unchecked(run))]
        if unfinished:
            text = "Scripts that could not finish on the old side."
            yield NotChecked("scripts", text, tuple(unfinished))
