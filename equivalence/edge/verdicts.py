"""Judges a script's or a command's run on the new side against the old."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from equivalence.edge.outputs import short_diff
from equivalence.edge_record import Run, Visit
from equivalence.results import Difference, ExpectedChange
from equivalence.settings import Settings

WORKERS_OWN_STEPS = re.compile(r"^the result of |'s arguments for ")


def why_unchecked(old: Run) -> str:
    """Say why a run cannot be compared, if so. A script may choose its exit status on purpose."""
    if old.failure or not old.status or old.reached_supervisor:
        return old.failure
    return ending(old)


@dataclass(frozen=True)
class Subject:
    """What a difference is about: a script, a command or a route."""

    id: str
    name: str
    settings: Settings

    def difference(self, kind: str, text: str, old: str = "", new: str = "") -> Difference:
        id = f"{self.id}:{kind}"
        return Difference(id, f"{self.name} {text}", old, new, self.settings.accepts(id))


def differences(old: Run, new: Run, settings: Settings, *, status_only: bool) -> list[Difference]:
    """Compare how two runs end and, if they end alike, what they show."""
    subject = Subject(old.name, old.name, settings)
    if new.failure or new.status != old.status:
        text = "does not end as it did."
        return [subject.difference("exit-status", text, f"exit status {old.status}", ending(new))]
    return [] if status_only else list(output_differences(subject, old, new))


def output_differences(
    subject: Subject, old: Run | Visit, new: Run | Visit
) -> Iterator[Difference]:
    """Compare the marked texts and the agents' names in two outputs."""
    gone = [label for label in old.shown if label not in new.shown]
    steps = list(filter(WORKERS_OWN_STEPS.search, gone)) if subject.settings.task_context else []
    if lost := [label for label in gone if label not in steps]:
        yield subject.difference("output:gone", f"no longer shows {', '.join(lost)}.")
    if steps:
        text = f"no longer shows {', '.join(steps)}, which stay with the worker."
        yield replace(subject.difference("output:worker-steps", text), accepted=True)
    if added := [one for one in new.shown if one not in (*old.shown, *old.shown_at_times)]:
        yield subject.difference("output:appears", f"now shows {', '.join(added)}.")
    if unnamed := [name for name in old.names if name not in new.names]:
        yield subject.difference("output:names", f"no longer names {', '.join(unnamed)}.")


def expected_change(old: Run, new: Run) -> ExpectedChange | None:
    diff = short_diff(old.lines, new.lines)
    return ExpectedChange(old.name, diff) if diff else None


def ending(run: Run) -> str:
    """Say how a run ended."""
    said = f": {run.last_line}" if run.last_line else ""
    return run.failure or f"exit status {run.status}{said}"
