"""Judges a script's or a command's run on the new side against the old."""

import re
from collections.abc import Iterator
from dataclasses import replace

from equivalence.edge.outputs import short_diff
from equivalence.edge_record import Run
from equivalence.results import Difference, ExpectedChange
from equivalence.settings import Settings

WORKERS_OWN_STEPS = re.compile(r"^the result of |'s arguments for ")


def why_unchecked(old: Run) -> str:
    """Say why a run cannot be compared, if so. A script may choose its exit status on purpose."""
    if old.failure or not old.status or old.reached_supervisor:
        return old.failure
    return ending(old)


def differences(old: Run, new: Run, settings: Settings, *, status_only: bool) -> list[Difference]:
    def difference(kind: str, text: str, old_text: str = "", new_text: str = "") -> Difference:
        id = f"{old.name}:{kind}"
        return Difference(id, f"{old.name} {text}", old_text, new_text, settings.accepts(id))

    def of_output() -> Iterator[Difference]:
        gone = [label for label in old.shown if label not in new.shown]
        steps = list(filter(WORKERS_OWN_STEPS.search, gone)) if settings.task_context else []
        if lost := [label for label in gone if label not in steps]:
            yield difference("output:gone", f"no longer shows {', '.join(lost)}.")
        if steps:
            text = f"no longer shows {', '.join(steps)}, which stay with the worker."
            yield replace(difference("output:worker-steps", text), accepted=True)
        if added := [one for one in new.shown if one not in (*old.shown, *old.shown_at_times)]:
            yield difference("output:appears", f"now shows {', '.join(added)}.")
        if unnamed := [name for name in old.names if name not in new.names]:
            yield difference("output:names", f"no longer names {', '.join(unnamed)}.")

    if new.failure or new.status != old.status:
        text = "does not end as it did."
        return [difference("exit-status", text, f"exit status {old.status}", ending(new))]
    return [] if status_only else list(of_output())


def expected_change(old: Run, new: Run) -> ExpectedChange | None:
    diff = short_diff(old.lines, new.lines)
    return ExpectedChange(old.name, diff) if diff else None


def ending(run: Run) -> str:
    """Say how a run ended."""
    said = f": {run.last_line}" if run.last_line else ""
    return run.failure or f"exit status {run.status}{said}"
