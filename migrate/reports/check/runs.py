"""The details of the scenarios: a row for each, what crossed each handoff, and growth."""

import re
from dataclasses import dataclass

from equivalence import GrowthRow, Handoff, Outcome, Payload, ScenarioResult, SupervisorResult
from migrate.reports.check.excerpts import unmarked
from migrate.reports.check.outline import Grid
from migrate.reports.check.report import MEASURES, CheckReport, change

DIMENSIONS = {"tool_calls": "tool calls", "workers": "workers", "turns": "turns", "depth": "depth"}
BOTH = "both sides"
# The engine numbers a worker's second and later calls of one tool.
_REPEAT = re.compile(r" \(\d+\)$")
# The same error comes from another line after a migration.
_RAISED_AT = re.compile(r" \([^()]+:\d+\)$")


@dataclass(frozen=True)
class Row:
    """One scenario. Its sync and async runs share a row when they went alike."""

    run: ScenarioResult
    title: str

    @property
    def messages(self) -> str:
        """The counts, such as `9 -> 4 messages`. Empty for a run that ends in an error."""
        sides = [side for side in (self.run.old, self.run.new) if side]
        if not sides or any(side.error for side in sides):
            return ""
        return f"{' -> '.join(str(side.cost.messages) for side in sides)} messages"

    @property
    def change(self) -> str:
        old, new = self.run.old, self.run.new
        if old and new and self.messages and self.run.is_billed:
            return change(old.cost.messages, new.cost.messages)
        return ""

    @property
    def answers(self) -> list[tuple[str, str]]:
        """Each side's final answer or error, with a label."""
        old, new = (_ending(side) if side else None for side in (self.run.old, self.run.new))
        if self.run.old and self.run.old.error and self.run.new and self.run.new.error:
            old, new = (text and _RAISED_AT.sub("", text) for text in (old, new))
        if old is not None and old == new:
            return [("both", old)]
        return [(label, text) for label, text in (("old", old), ("new", new)) if text is not None]


def rows(supervisor: SupervisorResult) -> list[Row]:
    by_name: dict[str, list[ScenarioResult]] = {}
    for run in supervisor.scenarios:
        by_name.setdefault(run.name, []).append(run)
    found = []
    for name, (first, *others) in by_name.items():
        if others and all(_looks(run) == _looks(first) for run in others):
            found.append(Row(first, name))
        else:
            found += [Row(run, f"{name} ({run.mode})") for run in (first, *others)]
    return found


def growth_series(report: CheckReport) -> dict[str, dict[str, list[GrowthRow]]]:
    """Group the growth rows by supervisor, and then by what varies."""
    series: dict[str, dict[str, list[GrowthRow]]] = {}
    for row in report.result.growth if report.new else ():
        series.setdefault(row.supervisor, {}).setdefault(row.varies, []).append(row)
    return series


def growth(series: dict[str, list[GrowthRow]]) -> Grid:
    return Grid(
        ("old -> new", "tokens", "messages", "characters", "calls"),
        [
            (
                f"{DIMENSIONS[varies]}: {getattr(row, varies)}",
                *(f"{getattr(row.old, m):,} -> {getattr(row.new, m):,}" for m in MEASURES),
            )
            for varies, group in series.items()
            for row in group
        ],
    )


def boundary(handoff: Handoff) -> str:
    return f"{handoff.sender} -> {handoff.receiver}"


def handoffs(supervisor: SupervisorResult) -> Grid:
    """Tabulate each boundary as it was first crossed. A cell is `messages/characters/keys`."""
    first: dict[str, tuple[str, ...]] = {}
    for run in supervisor.scenarios:
        old, new = (_first_crossings(side) for side in (run.old, run.new))
        for name in old | new:
            first.setdefault(name, (name, *_crossing(old.get(name)), *_crossing(new.get(name))))
    header = ("handoff", "old sent", "arrived", "new sent", "arrived")
    return Grid(header, list(first.values()))


def left_behind(supervisor: SupervisorResult) -> list[str]:
    """List what did not cross each boundary: first on one side only, then on both."""
    found: dict[tuple[str, str], list[str]] = {}
    for run in supervisor.scenarios:
        old, new = _left(run.old), _left(run.new)
        for name in old | new:
            for thing in dict.fromkeys([*old.get(name, ()), *new.get(name, ())]):
                # A side that never crossed here, such as a baseline, shows nothing either way.
                if name not in old or name not in new:
                    where = "old side" if name in old else "new side"
                elif thing in old[name] and thing in new[name]:
                    where = BOTH
                else:
                    where = "old side only" if thing in old[name] else "new side only"
                found.setdefault((name, where), []).append(thing)
    lines = []
    for name, where in sorted(found, key=lambda key: not key[1].endswith("only")):
        known = found.get((name, BOTH), ()) if where.endswith("side") else ()
        if things := dict.fromkeys(thing for thing in found[name, where] if thing not in known):
            lines.append(f"Does not cross {name} ({where}): {'; '.join(things)}")
    return lines


def _looks(run: ScenarioResult) -> object:
    row = Row(run, "")
    return run.verdict, run.reason, row.messages, row.answers, [d.id for d in run.differences]


def _ending(outcome: Outcome) -> str:
    return f"raised {outcome.error}" if outcome.error else unmarked(outcome.answer)


def _first_crossings(outcome: Outcome | None) -> dict[str, Handoff]:
    found: dict[str, Handoff] = {}
    for handoff in outcome.handoffs if outcome else ():
        found.setdefault(boundary(handoff), handoff)
    return found


def _left(outcome: Outcome | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for handoff in outcome.handoffs if outcome else ():
        things = (_REPEAT.sub("", thing) for thing in handoff.lost)
        found.setdefault(boundary(handoff), []).extend(things)
    return found


def _crossing(handoff: Handoff | None) -> tuple[str, str]:
    return (_size(handoff.sent), _size(handoff.arrived)) if handoff else ("-", "-")


def _size(payload: Payload) -> str:
    return f"{payload.messages}/{payload.characters}/{len(payload.keys)}"
