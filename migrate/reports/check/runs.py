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
        old, new = self.run.old, self.run.new
        endings = {}
        if old:
            endings["old"] = _ending(old)
        if new:
            endings["new"] = _ending(new)
        both_raised = old and old.error and new and new.error
        if both_raised:
            endings = {side: _RAISED_AT.sub("", text) for side, text in endings.items()}
        if old and new and endings["old"] == endings["new"]:
            return [("both", endings["old"])]
        return list(endings.items())


def rows(supervisor: SupervisorResult) -> list[Row]:
    """Make a row for each scenario, or one for each of its modes if they went differently."""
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
    if not report.new:
        return series
    for row in report.result.growth:
        series.setdefault(row.supervisor, {}).setdefault(row.varies, []).append(row)
    return series


def growth(series: dict[str, list[GrowthRow]]) -> Grid:
    """Tabulate one supervisor's cost on both sides, at each size of the work."""
    grid = Grid(("old -> new", "tokens", "messages", "characters", "calls"), [])
    for varies, group in series.items():
        for row in group:
            cells = [f"{DIMENSIONS[varies]}: {getattr(row, varies)}"]
            for measure in MEASURES:
                cells.append(f"{getattr(row.old, measure):,} -> {getattr(row.new, measure):,}")
            grid.rows.append(tuple(cells))
    return grid


def boundary(handoff: Handoff) -> str:
    return f"{handoff.sender} -> {handoff.receiver}"


def handoffs(supervisor: SupervisorResult) -> Grid:
    """Tabulate each boundary as it was first crossed. A cell is `messages/characters/keys`."""
    first: dict[str, tuple[str, ...]] = {}
    for run in supervisor.scenarios:
        old, new = _first_crossings(run.old), _first_crossings(run.new)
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
                where = _sides_that_lost(thing, old.get(name), new.get(name))
                found.setdefault((name, where), []).append(thing)
    lines = []
    for name, where in sorted(found, key=lambda key: not key[1].endswith("only")):
        things = list(dict.fromkeys(found[name, where]))
        if where in ("old side", "new side"):
            lost_on_both = found.get((name, BOTH), [])
            things = [thing for thing in things if thing not in lost_on_both]
        if things:
            lines.append(f"Does not cross {name} ({where}): {'; '.join(things)}")
    return lines


def _sides_that_lost(thing: str, old_losses: list[str] | None, new_losses: list[str] | None) -> str:
    """Say which sides lost `thing` at a boundary.

    A side that never crossed there, such as a baseline, has None, and shows nothing either way.
    """
    if old_losses is None:
        return "new side"
    if new_losses is None:
        return "old side"
    if thing not in old_losses:
        return "new side only"
    if thing not in new_losses:
        return "old side only"
    return BOTH


def _looks(run: ScenarioResult) -> object:
    """Gather all that a row shows of a run, so that two runs can be compared."""
    row = Row(run, "")
    difference_ids = [difference.id for difference in run.differences]
    return run.verdict, run.reason, row.messages, row.answers, difference_ids


def _ending(outcome: Outcome) -> str:
    if outcome.error:
        return f"raised {outcome.error}"
    return unmarked(outcome.answer)


def _first_crossings(outcome: Outcome | None) -> dict[str, Handoff]:
    """Find the first handoff at each boundary."""
    if outcome is None:
        return {}
    found: dict[str, Handoff] = {}
    for handoff in outcome.handoffs:
        found.setdefault(boundary(handoff), handoff)
    return found


def _left(outcome: Outcome | None) -> dict[str, list[str]]:
    """List what was lost at each boundary that a run crossed."""
    if outcome is None:
        return {}
    found: dict[str, list[str]] = {}
    for handoff in outcome.handoffs:
        things = [_REPEAT.sub("", thing) for thing in handoff.lost]
        found.setdefault(boundary(handoff), []).extend(things)
    return found


def _crossing(handoff: Handoff | None) -> tuple[str, str]:
    """Write the cells for what was sent and what arrived."""
    if handoff is None:
        return "-", "-"
    return _size(handoff.sent), _size(handoff.arrived)


def _size(payload: Payload) -> str:
    return f"{payload.messages}/{payload.characters}/{len(payload.keys)}"
