"""What the reports for people say, before any of them lays it out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from equivalence import (
    Cost,
    Difference,
    GrowthRow,
    Handoff,
    Outcome,
    Payload,
    ScenarioResult,
    SupervisorResult,
    Verdict,
)
from equivalence.scenarios.markers import MARKER
from migrate.reports.check.outline import Grid
from migrate.reports.check.report import CheckReport, reduction
from migrate.reports.check.suggestions import suggested_lines

MEASURES = {
    "messages": "messages",
    "characters": "characters",
    "tokens": "tokens (approx.)",
    "model_calls": "model calls",
}
DIMENSIONS = {"tool_calls": "tool calls", "workers": "workers", "turns": "turns", "depth": "depth"}
_MARKERS = re.compile(rf" ?{MARKER.pattern}z|(?<!\S){MARKER.pattern} ")
MODELS = "scripted; each answer is a digest of what that model was shown"
HANDOFF_CELLS = "What crossed each handoff, as messages/characters/state keys:"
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
        """Such as `9 -> 4`."""
        return " -> ".join(map(str, self._counts))

    @property
    def change(self) -> str:
        return change(*self._counts) if len(self._counts) == 2 else ""

    @property
    def _counts(self) -> list[int]:
        """A run that ends in an error leaves no conversation to count."""
        sides = [side for side in (self.run.old, self.run.new) if side]
        return [] if any(side.error for side in sides) else [side.cost.messages for side in sides]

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


def accepted_differences(supervisor: SupervisorResult) -> list[Difference]:
    found = [*supervisor.differences, *(d for run in supervisor.scenarios for d in run.differences)]
    return list({d.id: d for d in reversed(found) if d.accepted}.values())[::-1]


def open_differences(supervisor: SupervisorResult) -> list[Difference]:
    """Those that belong to no scenario, and that the user has not accepted."""
    return [difference for difference in supervisor.differences if not difference.accepted]


def later_differences(supervisor: SupervisorResult) -> list[Difference]:
    """Those that are first in no scenario. Each must be mended or accepted too."""
    firsts = {found.id for run in supervisor.scenarios if (found := run.first_difference)}
    later: dict[str, Difference] = {}
    for run in supervisor.scenarios:
        for found in run.differences:
            if not found.accepted and found.id not in firsts:
                later.setdefault(found.id, found)
    return list(later.values())


def needs_quoting(difference: Difference) -> bool:
    """False where the sentence already holds both values in full."""
    return any(value not in difference.text for value in (difference.old, difference.new))


def remarks(supervisor: SupervisorResult) -> Iterator[str]:
    if supervisor.reason:
        yield f"Not checked in full: {supervisor.reason}"
    if not supervisor.migrated:
        yield "Not migrated: the new side still makes this supervisor with the library."
    if supervisor.unreached:
        yield f"No scenario reached: {', '.join(supervisor.unreached)}"


def notes(report: CheckReport) -> list[str]:
    by_place: dict[tuple[str, str], set[str]] = {}
    for one in report.result.stopped:
        by_place.setdefault((one.where, one.what), set()).add(one.side)
    stopped = [
        f"Stopped on {BOTH if len(found) > 1 else f'the {min(found)} side'}"
        f"{where and f', at {where}'}: {what}"
        for (where, what), found in by_place.items()
    ]
    return list(dict.fromkeys([*stopped, *report.result.notes, *report.notes]))


def how_to_accept(report: CheckReport) -> str:
    runs = (run for one in report.result.supervisors for run in one.scenarios)
    if not any(run.first_difference for run in runs):
        return ""
    return f"If you chose a difference, add its id to `accept` {_under_header(report)}."


def suggestion(report: CheckReport) -> tuple[str, list[str]]:
    """A sentence, and the lines that it introduces. There may be no lines."""
    written = report.settings_written
    lines = suggested_lines(report.result.failures, written)
    if not written:
        return f"Try this in {report.settings_file}:", lines and [report.settings_header, *lines]
    replaces = any(line.partition(" ")[0] in written for line in lines)
    return f"Try this {_under_header(report)}{', in place of the same keys' * replaces}:", lines


def _under_header(report: CheckReport) -> str:
    return f"under {report.settings_header} in {report.settings_file}"


def sides(report: CheckReport) -> list[tuple[str, str]]:
    """What was run, as pairs of a label and a description."""
    old, new = report.old, report.new
    if new is None:
        return [("App", old.label), ("Python", _within(report.root, old.python))]
    found = [("Old", old.label), ("New", new.label)]
    if any(not one.path.endswith((".py", ".ipynb")) for one in report.result.supervisors):
        pythons = []
    elif old.python in (None, new.python):
        pythons = [("Python", _within(report.root, new.python))]
    else:
        before, after = (_within(report.root, side.python) for side in (old, new))
        pythons = [("Python", f"{before} (old), {after} (new)")]
    index, count = report.shard
    return found + pythons + ([("Shard", f"{index} of {count}")] if count > 1 else [])


def change(old: int, new: int) -> str:
    return f"{round(-reduction(old, new)):+d}%" if old != new else "0%"


def totals(report: CheckReport) -> Grid:
    old, new = report.result.costs
    grid = Grid(("all runs", "old", "new", "change"), [])
    if old != Cost():
        for measure, title in MEASURES.items():
            before, after = getattr(old, measure), getattr(new, measure)
            grid.rows.append((title, f"{before:,}", f"{after:,}", change(before, after)))
    return grid


def growth_series(report: CheckReport) -> dict[str, dict[str, list[GrowthRow]]]:
    """The rows by supervisor, and then by what varies."""
    series: dict[str, dict[str, list[GrowthRow]]] = {}
    for row in report.result.growth:
        series.setdefault(row.supervisor, {}).setdefault(row.varies, []).append(row)
    return series


def growth(series: dict[str, list[GrowthRow]]) -> Grid:
    return Grid(
        ("old -> new", "messages", "characters", "tokens", "calls"),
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
    """Each boundary, as it was first crossed. A cell is `messages/characters/keys`."""
    first: dict[str, tuple[str, ...]] = {}
    for run in supervisor.scenarios:
        old, new = (_first_crossings(side) for side in (run.old, run.new))
        for name in old | new:
            first.setdefault(name, (name, *_crossing(old.get(name)), *_crossing(new.get(name))))
    header = ("handoff", "old sent", "arrived", "new sent", "arrived")
    return Grid(header, list(first.values()))


def losses(supervisor: SupervisorResult) -> list[str]:
    """What did not cross each boundary in some scenario: first on one side only, then on both."""
    found: dict[tuple[str, str], list[str]] = {}
    for run in supervisor.scenarios:
        old, new = _lost(run.old), _lost(run.new)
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
            lines.append(f"{name} ({where}): {'; '.join(things)}")
    return lines


def unmarked(text: str) -> str:
    """Without the markers at both ends of a planted text, which only the comparison needs."""
    return _MARKERS.sub("", text).strip()


def clipped(text: str, limit: int) -> str:
    """One line of at most `limit` characters. Both ends stay: a cut answer shows at the end."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    tail = limit // 3
    return f"{line[: limit - tail - 3]}...{line[-tail:]}"


def verdict_word(verdict: Verdict, report: CheckReport) -> str:
    if verdict is Verdict.EQUIVALENT:
        return "same" if report.new else "recorded"
    return str(verdict.value)


def _within(root: Path, path: Path | None) -> str:
    return str(path.relative_to(root) if path and path.is_relative_to(root) else path)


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


def _lost(outcome: Outcome | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for handoff in outcome.handoffs if outcome else ():
        things = (_REPEAT.sub("", thing) for thing in handoff.lost)
        found.setdefault(boundary(handoff), []).extend(things)
    return found


def _crossing(handoff: Handoff | None) -> tuple[str, str]:
    return (_size(handoff.sent), _size(handoff.arrived)) if handoff else ("-", "-")


def _size(payload: Payload) -> str:
    return f"{payload.messages}/{payload.characters}/{len(payload.keys)}"
