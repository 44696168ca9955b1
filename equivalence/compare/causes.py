"""Tells the differences that follow from another, so that a report can give each cause once."""

from collections.abc import Sequence
from dataclasses import dataclass

from equivalence.compare.differences import parts_of
from equivalence.results import Difference
from equivalence.scenarios.catalog import Scenario

# What an agent is given to work with, as against how a conversation then goes.
SETUP = ("tool", "setting", "changed")
READERS = ("The-stored-conversation", "The-result", "run")


@dataclass(frozen=True)
class Run:
    """One scenario in one mode."""

    scenario: Scenario
    differences: Sequence[Difference]
    """Those that fail, in order of occurrence."""
    agents: frozenset[str]
    """Those that ran on the old side, as ids spell them."""


def causes_of(standing: Sequence[Difference], runs: Sequence[Run]) -> dict[str, str]:
    """Map each id that follows from another to that other. `standing` belong to no scenario."""
    causes: dict[str, str] = {}
    roots: dict[str, Difference] = {found.id: found for found in standing}
    for run in runs:
        root = _standing_cause(standing, run)
        for found in sorted(run.differences, key=lambda one: not _is_setup(one)):
            is_new = found.id not in roots and found.id not in causes
            if own := _own_cause(found, standing):
                causes[found.id] = own.id
            elif _is_setup(found):
                roots.setdefault(found.id, found)
                # A setting that only this scenario shows, or a missing tool, is why it goes wrong.
                is_missing = parts_of(found)[1] == "tool" and not found.new
                root = root or (found if is_new or is_missing else None)
            elif root:
                causes.setdefault(found.id, root.id)
            else:
                root = roots.setdefault(found.id, found)
    causes = {name: cause for name, cause in causes.items() if name not in roots}
    firsts: dict[object, str] = {}
    for found in roots.values():
        if (first := firsts.setdefault(_likeness(found), found.id)) != found.id:
            causes[found.id] = first
    return {name: causes.get(cause, cause) for name, cause in causes.items()}


def _is_setup(found: Difference) -> bool:
    agent, kind, _ = parts_of(found)
    return kind in SETUP and agent != "run"


def _standing_cause(standing: Sequence[Difference], run: Run) -> Difference | None:
    remembers = len(run.scenario.turns) > 1 or run.scenario.pauses
    for found in standing:
        agent, kind, subject = parts_of(found)
        if (kind == "hook" and agent in run.agents) or (subject == "checkpointer" and remembers):
            return found
    return None


def _own_cause(found: Difference, standing: Sequence[Difference]) -> Difference | None:
    """Find the changed hook behind a changed prompt, or the changed code behind a tool's run."""
    agent, kind, subject = parts_of(found)
    for cause in standing:
        of_agent, of_kind, of_subject = parts_of(cause)
        by_hook = of_kind == "hook" and subject == "prompt"
        if of_agent == agent and (
            by_hook or (of_kind, kind, of_subject) == ("code", "ran", subject)
        ):
            return cause
    return None


def _likeness(found: Difference) -> object:
    """Make a key that groups one mistake in a shared model or wrapper, seen in many agents."""
    agent, kind, subject = parts_of(found)
    if _is_setup(found) or kind in ("code", "hook", "target", "idle"):
        return kind, subject, found.old, found.new
    return kind, agent if agent in READERS else ""
