"""What the reports for people say, before any of them lays it out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from codemods.model.findings import Finding
from equivalence import (
    Cost,
    Difference,
    Exchange,
    LoadFailure,
    NotChecked,
    SupervisorResult,
    Verdict,
)
from migrate.reports.check import runs
from migrate.reports.check.excerpts import clipped, contrasted, some_of
from migrate.reports.check.live import live_section
from migrate.reports.check.outline import Block, Code, Grid, Item, Section
from migrate.reports.check.report import MEASURES, CheckReport, change, reduction
from migrate.reports.check.suggestions import suggestion
from migrate.reports.text import counted

T = TypeVar("T")
MAX_QUOTED = 240
MAX_ANSWER = 64
# How much of a list a brief report shows.
LOST_SUPERVISOR = ":graph:lost:supervisor"
MAX_CAUSES = 10
MAX_NAMES = 5
MAX_NOTES = 4
MAX_CHANGES = 2
MAX_DIFF_LINES = 6
SAVINGS = {
    "last_message": "with last_message",
    "--context task": "with --context task, where workers see less",
}


@dataclass(frozen=True)
class Outline:
    """The sections of a report. `brief` shortens long lists, and says how much is left out."""

    report: CheckReport
    brief: bool

    def sides(self) -> list[tuple[str, str]]:
        """List what was run, as pairs of a label and a description."""
        report, old, new = self.report, self.report.old, self.report.new
        found = [("Old", old.label), ("New", new.label)] if new else [("App", old.label)]
        supervisors = report.result.supervisors
        if report.installed:
            found = [(label, f"{text}, on its own packages") for label, text in found]
        in_python = all(one.path.endswith((".py", ".ipynb")) for one in supervisors)
        if in_python and not (self.brief and (report.passed or report.installed)):
            pythons = dict.fromkeys(side.python for side in (old, new) if side and side.python)
            names = [_within(report.root, python) for python in pythons]
            found += [("Python", " (old), ".join(names) + " (new)" * len(names[1:]))] * bool(names)
        if supervisors:
            found.append(("Ran", self._names([_title(one) for one in supervisors])))
        if requests := list(dict.fromkeys(map(_route, report.result.exchanges))):
            found.append(("Called", self._names(requests)))
        index, count = report.shard
        return found + ([("Shard", f"{index} of {count}")] if count > 1 else [])

    def to_act_on(self) -> list[Section]:
        """Say why the check did not pass: each cause once, the root cause first."""
        result = self.report.result
        introduction, lines = suggestion(self.report)
        by_weight = sorted(result.failures, key=lambda one: one.verdict is not Verdict.DIFFERENT)
        unloaded, more = self._first(by_weight, MAX_CAUSES)
        failures: list[Block] = [*map(_failure, unloaded), *more]
        is_told = any(one.side == "new" for one in result.failures)
        own = [one for one in result.causes if not (is_told and one.id.endswith(LOST_SUPERVISOR))]
        shown, more = self._first(own, MAX_CAUSES)
        causes: list[Block] = [*map(self.difference, shown), *more]
        if causes and self.report.how_to_record:
            causes.append(self.report.how_to_record)
        elif causes:
            causes.append(f"If you chose a difference, add its id to `accept` {self.report.place}.")
        reasons = dict.fromkeys(reason for one in result.supervisors for reason in _gaps(one))
        gaps, more = self._first(list(reasons), MAX_CAUSES)
        return [
            Section("Did not load", failures + ([introduction, Code(lines)] if lines else [])),
            Section("Differences", causes),
            Section("Did not run", [*(Item(gap, tone=Verdict.UNCHECKED) for gap in gaps), *more]),
            Section("Could not be compared", self._blocking_gaps()),
            Section("Before you deploy", [*map(_step, self.report.before_deploying)]),
        ]

    def _blocking_gaps(self) -> list[Block]:
        gaps = [gap for gap in self.report.not_checked if gap.blocks]
        blocks: list[Block] = []
        for gap in gaps:
            facts = (("id", gap.id),) if gap.id else ()
            blocks.append(Item(self._gap_text(gap), facts, Verdict.UNCHECKED, gap.advice))
        if any(gap.id for gap in gaps):
            blocks.append(f"To go on without one, add its id to `accept` {self.report.place}.")
        return blocks

    def not_checked(self) -> Section:
        gaps = [gap for gap in self.report.not_checked if not gap.blocks]
        return Section(
            "Not checked", [Item(self._gap_text(gap), advice=gap.advice) for gap in gaps]
        )

    def _gap_text(self, gap: NotChecked) -> str:
        return f"{gap.text.rstrip('.')}: {self._names(gap.names)}" if gap.names else gap.text

    def bill(self) -> list[str]:
        """Sum up the cost on both sides. Tokens come first, since they are what is paid for."""
        old, new = self.report.result.costs
        if not self.report.new or not old.tokens:
            return []
        tokens, messages = (
            f"{before:,} -> {after:,} ({change(before, after)})"
            for before, after in ((old.tokens, new.tokens), (old.messages, new.messages))
        )
        return [f"Tokens sent to models: {tokens}. Stored messages: {messages}.", *self.savings()]

    def savings(self) -> list[str]:
        now = self.report.result.costs[1].tokens
        options = [
            f"{reduction(now, saving.tokens):.0f}% {SAVINGS[saving.option]}"
            for saving in self.report.result.savings
        ]
        return [f"Tokens could fall by about {', or '.join(options)}."] if options and now else []

    def to_know(self) -> list[Section]:
        """List what does not fail the check, and must not be hidden either."""
        result = self.report.result
        accepted, more = self._first(result.accepted, MAX_CAUSES)
        crossing = "; ".join(result.no_longer_crosses)
        notes, more_notes = self._first([*self.report.notes, *result.notes], MAX_NOTES)
        return [
            Section(
                "Accepted",
                [
                    *(Item(one.text) for one in accepted),
                    *more,
                    *([Item(f"What no longer crosses: {crossing}.")] if crossing else []),
                ],
            ),
            Section("Output that changed as expected", list(self._expected_changes())),
            Section("", [*notes, *more_notes, *self._stopped()]),
            Section("Smaller forms", list(self._smaller_forms())),
        ]

    def _smaller_forms(self) -> Iterator[Block]:
        forms = self.report.smaller_forms
        if forms is not None and not forms:
            yield "Each migrated supervisor has the smallest form already."
        for form in forms or ():
            if not form.command:
                yield Item(f"{form.path} should stay as it is, since {form.why_not}")
                continue
            now, then = form.cost_now, form.cost_then
            yield Item(
                f"{form.path} passes in a smaller form, with every reader run. "
                f"Stored messages: {now.messages:,} -> {then.messages:,} "
                f"({change(now.messages, then.messages)}). "
                f"Tokens: {change(now.tokens, then.tokens)}. To write it:"
            )
            yield Code([f"    {form.command}"])

    def what_users_got(self) -> Section:
        """Set the old answer to each request beside the new. In brief, the first that differs."""
        exchanges = self.report.result.exchanges if self.report.new else ()
        if self.brief:
            exchanges = tuple(one for one in exchanges if one.verdict is Verdict.DIFFERENT)[:1]
        items = []
        for one in exchanges:
            got = contrasted(one.old, one.new, MAX_QUOTED)
            text = f"{self.word(one.verdict)}: {_route(one)}, by {one.user}"
            items.append(Item(text, tuple(zip(("was", "now"), got, strict=True)), one.verdict))
        return Section("What users got", items)

    def live(self) -> list[Section]:
        """Make the sections of --live. Each item with a tone is also a case in JUnit."""
        return [live_section(self.report.live, self.brief)] if self.report.live else []

    def details(self) -> Iterator[Section]:
        """Set out the scenarios and the figures. The page draws these in its own way."""
        report = self.report
        for label, series in runs.growth_series(report).items():
            yield Section(f"Growth of {label}", [runs.growth(series)], not report.growth_asked)
        for supervisor in report.result.supervisors:
            blocks: list[Block] = [self._scenario(row) for row in runs.rows(supervisor)]
            if report.new and (crossed := runs.handoffs(supervisor)).rows:
                blocks += ["What crossed each handoff, as messages/characters/state keys:", crossed]
                blocks += map(Item, runs.left_behind(supervisor))
            yield Section(f"Scenarios of {_title(supervisor)}", blocks, detail=True)
        yield Section("Totals", [grid] if (grid := self.totals()).rows else [], detail=True)
        yield self.consequences()

    def consequences(self) -> Section:
        result = self.report.result
        found = [d for one in result.supervisors for run in one.scenarios for d in run.differences]
        found += [d for one in result.supervisors for d in one.differences]
        told = {one.id for one in (*result.causes, *result.accepted)}
        rest = {one.id: one for one in (*found, *result.differences) if one.id not in told}
        items = [Item(one.text, (("id", one.id),)) for one in rest.values()]
        return Section("What follows from those differences", items, detail=True)

    def totals(self) -> Grid:
        old, new = self.report.result.costs
        grid = Grid(("all runs", "old", "new", "change"), [])
        for measure, title in MEASURES.items() if old != Cost() else ():
            before, after = getattr(old, measure), getattr(new, measure)
            grid.rows.append((title, f"{before:,}", f"{after:,}", change(before, after)))
        return grid

    def difference(self, difference: Difference) -> Item:
        old, new = difference.old, difference.new
        facts: list[tuple[str, str]] = []
        if old not in difference.text or new not in difference.text:
            facts += zip(("was", "now"), contrasted(old, new, MAX_QUOTED), strict=True)
        return Item(difference.text, (*facts, ("id", difference.id)), Verdict.DIFFERENT)

    def word(self, verdict: Verdict) -> str:
        if verdict is Verdict.EQUIVALENT:
            return "same" if self.report.new else "recorded"
        return str(verdict.value)

    def _scenario(self, row: runs.Row) -> Item:
        figures = f"{row.messages} ({row.change})" if row.change else row.messages
        text = ", ".join(filter(None, [f"{self.word(row.run.verdict)}: {row.title}", figures]))
        answers = [(label, clipped(answer, MAX_ANSWER)) for label, answer in row.answers]
        return Item(
            text, tuple(answers) if self.report.new else (), row.run.verdict, row.run.reason
        )

    def _expected_changes(self) -> Iterator[Block]:
        changes, more = self._first(self.report.result.expected_changes, MAX_CHANGES)
        for one in changes:
            lines = [
                line for line in one.diff.splitlines() if not line.startswith(("@@", "---", "+++"))
            ]
            if self.brief:
                lines = [clipped(line, 76) for line in lines if line.startswith(("-", "+"))]
            shown, rest = self._first(lines, MAX_DIFF_LINES)
            yield Item(one.subject)
            yield Code([*shown, *rest], is_diff=True)
        yield from more

    def _stopped(self) -> list[str]:
        sides: dict[tuple[str, str], set[str]] = {}
        for one in self.report.result.stopped:
            sides.setdefault((one.where, one.what), set()).add(one.side)
        lines = [
            f"Stopped on {runs.BOTH if len(found) > 1 else f'the {min(found)} side'}"
            f"{where and f', at {where}'}: {what}"
            for (where, what), found in sides.items()
        ]
        shown, more = self._first(lines, MAX_CHANGES)
        return [*shown, *more]

    def _first(self, items: Sequence[T], limit: int) -> tuple[Sequence[T], list[str]]:
        """Pick the items to show, and write a line for the rest, where that is shorter."""
        if not self.brief or len(items) <= limit + 1:
            return items, []
        return items[:limit], [f"... and {len(items) - limit} more, which --verbose shows"]

    def _names(self, names: Sequence[str]) -> str:
        return some_of(names, MAX_NAMES if self.brief else None)


def _step(finding: Finding) -> Item:
    return Item(f"{finding.location}: {finding.message}", advice=finding.code.remedy)


def _failure(failure: LoadFailure) -> Item:
    facts = (("at", failure.where), ("why", failure.why))
    text = f"The {failure.side} side: {failure.entry}"
    return Item(text, tuple(fact for fact in facts if fact[1]), failure.verdict, failure.advice)


def _gaps(supervisor: SupervisorResult) -> Iterator[str]:
    """List why a supervisor did not run in full. Its own reason sums up its scenarios'."""
    unchecked = (run.reason for run in supervisor.scenarios if run.verdict is Verdict.UNCHECKED)
    if reason := supervisor.reason or next(unchecked, ""):
        yield f"{supervisor.path}:{supervisor.line}: {reason}"


def _route(exchange: Exchange) -> str:
    return f"{exchange.request} in {exchange.door}"


def _title(supervisor: SupervisorResult) -> str:
    workers = counted(len(supervisor.workers), "worker")
    return f"{supervisor.path}:{supervisor.line} {supervisor.name} ({workers})"


def _within(root: Path, path: Path) -> str:
    return str(path.relative_to(root) if path.is_relative_to(root) else path)
