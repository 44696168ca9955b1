"""Runs the commands that the user gives with `--run`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from equivalence.edge.drivers.driver import Driver
from equivalence.edge.runner import Runner
from equivalence.edge.scope import Scope
from equivalence.edge.verdicts import ending, why_unchecked
from equivalence.edge_record import Run
from equivalence.redaction import without_secrets
from equivalence.results import NotChecked
from equivalence.settings import Settings

NOT_RECORDED = "it is not in the baseline"
RECORD_IT = "Record the old app again, with --record and the same --run."
MEND_IT = (
    "Make it pass on the old app. It runs in a copy, without your keys, .env files and services."
)


class Commands(Driver):
    """The user asked for each command, so one that shows nothing keeps the check from passing."""

    def tasks(self, scope: Scope) -> list[Run]:
        return [_task(command) for command in dict.fromkeys(scope.settings.run)]

    def run(self, side: Runner, task: Run, scope: Scope) -> Run:
        return side.command(task)

    def recorded(self, runs: Sequence[Run], settings: Settings) -> list[Run]:
        """Repeat only the commands that the user gives now: a baseline's own are data."""
        by_name = {without_secrets(run.name): run for run in runs}
        chosen = []
        for task in map(_task, dict.fromkeys(settings.run)):
            run = by_name.get(task.name, Run(task.name, "command", failure=NOT_RECORDED))
            chosen.append(replace(run, name=task.name, command=task.command))
        return chosen

    def output_counts(self, old: Run) -> bool:
        """Leave out the output of failing tests, with its tracebacks."""
        return old.status == 0

    def can_compare(self, old: Run, new: Run) -> bool:
        return not why_unchecked(old) and not (_failed(old) and _failed(new))

    def gaps(
        self, old: Sequence[Run], new: Mapping[str, Run], scope: Scope
    ) -> Iterator[NotChecked]:
        without_supervisor = []
        for run in old:
            if not self.can_compare(run, new.get(run.name, run)):
                text = f"The command `{run.name}` cannot be compared: {_why(run)}."
                advice = RECORD_IT if run.failure == NOT_RECORDED else MEND_IT
                yield NotChecked("scripts", text, blocks=True, advice=advice)
            elif not run.reached_supervisor:
                without_supervisor.append(run.name)
        if without_supervisor:
            text = "Commands that ran no supervisor on the scripted models."
            yield NotChecked("scripts", text, tuple(without_supervisor))


def _task(command: str) -> Run:
    return Run(without_secrets(command), "command", command=command)


def _failed(run: Run) -> bool:
    return bool(run.status or run.failure)


def _why(old: Run) -> str:
    if old.failure == NOT_RECORDED:
        return NOT_RECORDED
    return f"it fails on the old side ({ending(old)})"
