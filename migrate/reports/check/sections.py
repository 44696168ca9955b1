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
MAX_DIFF_WIDTH = 76
LOST_SUPERVISOR = ":graph:lost:supervisor"
# How much of a list a brief report shows.
MAX_CAUSES = 10
MAX_NAMES = 5
MAX_NOTES = 4
MAX_ROUTES = 5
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
        report = self.report
        packages = ", on its own packages" if report.installed else ""
        if report.new:
            found = [("Old", report.old.label + packages), ("New", report.new.label + packages)]
        else:
            found = [("App", report.old.label + packages)]
        if self._names_interpreters():
            found += _interpreters(report)
        titles = [_title(supervisor) for supervisor in report.result.supervisors]
        if titles:
            found.append(("Ran", self._names(titles)))
        requests = list(dict.fromkeys(map(_route, report.result.exchanges)))
        if requests:
            found.append(("Called", self._names(requests)))
        index, count = report.shard
        if count > 1:
            found.append(("Shard", f"{index} of {count}"))
        return found

    def _names_interpreters(self) -> bool:
        """Whether the report says which Python ran each side."""
        if self.brief and (self.report.passed or self.report.installed):
            return False
        supervisors = self.report.result.supervisors
        return all(supervisor.path.endswith((".py", ".ipynb")) for supervisor in supervisors)

    def to_act_on(self) -> list[Section]:
        """Say why the check did not pass: each cause once, the root cause first."""
        return [
            Section("Did not load", self._load_failures()),
            Section("Differences", self._root_causes()),
            Section("Did not run", self._runs_not_made()),
            Section("Could not be compared", self._blocking_gaps()),
            Section("Before you deploy", [_step(step) for step in self.report.before_deploying]),
        ]

    def _load_failures(self) -> list[Block]:
        """List what did not load, what the migration broke first, and suggest settings."""
        failures = self.report.result.failures
        broken_first = sorted(failures, key=lambda one: one.verdict is not Verdict.DIFFERENT)
        shown, more = self._first(broken_first, MAX_CAUSES)
        blocks: list[Block] = [*map(_failure, shown), *more]
        introduction, lines = suggestion(self.report)
        if lines:
            blocks += [introduction, Code(lines)]
        return blocks

    def _root_causes(self) -> list[Block]:
        """List the differences that follow from no other, and say how to accept them."""
        result = self.report.result
        causes = list(result.causes)
        new_side_failed = any(failure.side == "new" for failure in result.failures)
        if new_side_failed:  # "Did not load" already says why a supervisor is missing.
            causes = [cause for cause in causes if not cause.id.endswith(LOST_SUPERVISOR)]
        if not causes:
            return []
        shown, more = self._first(causes, MAX_CAUSES)
        how_to_accept = f"If you chose a difference, add its id to `accept` {self.report.place}."
        return [*map(self.difference, shown), *more, self.report.how_to_record or how_to_accept]

    def _runs_not_made(self) -> list[Block]:
        """List each reason for which a supervisor did not run in full, once."""
        reasons: list[str] = []
        for supervisor in self.report.result.supervisors:
            reasons.extend(_gaps(supervisor))
        shown, more = self._first(list(dict.fromkeys(reasons)), MAX_CAUSES)
        items = [Item(reason, tone=Verdict.UNCHECKED) for reason in shown]
        return [*items, *more]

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
        """List what was not checked, and does not fail the check."""
        gaps = [gap for gap in self.report.not_checked if not gap.blocks]
        # One login can keep out dozens of routes.
        routes, more_routes = self._first([g for g in gaps if g.kind == "routes"], MAX_ROUTES)
        others = [gap for gap in gaps if gap.kind != "routes"]
        items = [Item(self._gap_text(gap), advice=gap.advice) for gap in (*others, *routes)]
        return Section("Not checked", [*items, *more_routes])

    def _gap_text(self, gap: NotChecked) -> str:
        if not gap.names:
            return gap.text
        return f"{gap.text.rstrip('.')}: {self._names(gap.names)}"

    def bill(self) -> list[str]:
        """Sum up the cost on both sides. Tokens come first, since they are what is paid for."""
        old, new = self.report.result.costs
        if not self.report.new or not old.tokens:
            return []
        tokens = _before_and_after(old.tokens, new.tokens)
        messages = _before_and_after(old.messages, new.messages)
        return [f"Tokens sent to models: {tokens}. Stored messages: {messages}.", *self.savings()]

    def savings(self) -> list[str]:
        """Say how many tokens other options would save, in one sentence or none."""
        _, new_cost = self.report.result.costs
        options = []
        for saving in self.report.result.savings:
            percent = reduction(new_cost.tokens, saving.tokens)
            options.append(f"{percent:.0f}% {SAVINGS[saving.option]}")
        if not options or not new_cost.tokens:
            return []
        return [f"Tokens could fall by about {', or '.join(options)}."]

    def to_know(self) -> list[Section]:
        """List what does not fail the check, and must not be hidden either."""
        notes, more_notes = self._first([*self.report.notes, *self.report.result.notes], MAX_NOTES)
        return [
            Section("Accepted", self._accepted()),
            Section("Output that changed as expected", list(self._expected_changes())),
            Section("", [*notes, *more_notes, *self._stopped()]),
            Section("Smaller forms", list(self._smaller_forms())),
        ]

    def _accepted(self) -> list[Block]:
        shown, more = self._first(self.report.result.accepted, MAX_CAUSES)
        blocks: list[Block] = [Item(difference.text) for difference in shown]
        blocks += more
        crossing = "; ".join(self.report.result.no_longer_crosses)
        if crossing:
            blocks.append(Item(f"What no longer crosses: {crossing}."))
        return blocks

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
                f"Stored messages: {_before_and_after(now.messages, then.messages)}. "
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
        if not self.report.live:
            return []
        return [live_section(self.report.live, self.brief)]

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
        totals = self.totals()
        if totals.rows:
            yield Section("Totals", [totals], detail=True)
        else:
            yield Section("Totals", [], detail=True)
        yield self.consequences()

    def consequences(self) -> Section:
        """List the differences that are neither root causes nor accepted, each once."""
        result = self.report.result
        found: list[Difference] = []
        for supervisor in result.supervisors:
            for run in supervisor.scenarios:
                found += run.differences
        for supervisor in result.supervisors:
            found += supervisor.differences
        found += result.differences
        told = {difference.id for difference in (*result.causes, *result.accepted)}
        items: dict[str, Item] = {}
        for difference in found:
            if difference.id not in told:
                items[difference.id] = Item(difference.text, (("id", difference.id),))
        return Section("What follows from those differences", list(items.values()), detail=True)

    def totals(self) -> Grid:
        """Tabulate the cost of all runs. The grid has no rows if nothing was counted."""
        old, new = self.report.result.costs
        grid = Grid(("all runs", "old", "new", "change"), [])
        if old == Cost():
            return grid
        for measure, title in MEASURES.items():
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
        text = f"{self.word(row.run.verdict)}: {row.title}"
        if row.change:
            text += f", {row.messages} ({row.change})"
        elif row.messages:
            text += f", {row.messages}"
        answers = []
        if self.report.new:
            for label, answer in row.answers:
                answers.append((label, clipped(answer, MAX_ANSWER)))
        return Item(text, tuple(answers), row.run.verdict, row.run.reason)

    def _expected_changes(self) -> Iterator[Block]:
        changes, more = self._first(self.report.result.expected_changes, MAX_CHANGES)
        for expected in changes:
            shown, rest = self._first(self._diff_lines(expected.diff), MAX_DIFF_LINES)
            yield Item(expected.subject)
            yield Code([*shown, *rest], is_diff=True)
        yield from more

    def _diff_lines(self, diff: str) -> list[str]:
        """List a diff's lines without its headers. In brief, list only those that changed."""
        lines = []
        for line in diff.splitlines():
            if line.startswith(("@@", "---", "+++")):
                continue
            if not self.brief:
                lines.append(line)
            elif line.startswith(("-", "+")):
                lines.append(clipped(line, MAX_DIFF_WIDTH))
        return lines

    def _stopped(self) -> list[str]:
        """Say what the check stopped the app from doing, where, and on which sides."""
        sides_by_event: dict[tuple[str, str], set[str]] = {}
        for stop in self.report.result.stopped:
            sides_by_event.setdefault((stop.where, stop.what), set()).add(stop.side)
        lines = []
        for (where, what), sides in sides_by_event.items():
            place = runs.BOTH if len(sides) > 1 else f"the {min(sides)} side"
            if where:
                place += f", at {where}"
            lines.append(f"Stopped on {place}: {what}")
        shown, more = self._first(lines, MAX_CHANGES)
        return [*shown, *more]

    def _first(self, items: Sequence[T], limit: int) -> tuple[Sequence[T], list[str]]:
        """Pick the items to show, and write a line for the rest, where that is shorter."""
        if not self.brief or len(items) <= limit + 1:
            return items, []
        return items[:limit], [f"... and {len(items) - limit} more, which --verbose shows"]

    def _names(self, names: Sequence[str]) -> str:
        limit = MAX_NAMES if self.brief else None
        return some_of(names, limit)


def _interpreters(report: CheckReport) -> list[tuple[str, str]]:
    """Describe the Python that ran the app, or the two of them, in one labelled line or none."""
    pythons: list[Path] = []
    for side in (report.old, report.new):
        if side and side.python and side.python not in pythons:
            pythons.append(side.python)
    names = [_within(report.root, python) for python in pythons]
    if not names:
        return []
    if len(names) == 1:
        return [("Python", names[0])]
    return [("Python", f"{names[0]} (old), {names[1]} (new)")]


def _before_and_after(before: int, after: int) -> str:
    return f"{before:,} -> {after:,} ({change(before, after)})"


def _step(finding: Finding) -> Item:
    return Item(f"{finding.location}: {finding.message}", advice=finding.code.remedy)


def _failure(failure: LoadFailure) -> Item:
    facts = []
    if failure.where:
        facts.append(("at", failure.where))
    if failure.why:
        facts.append(("why", failure.why))
    text = f"The {failure.side} side: {failure.entry}"
    return Item(text, tuple(facts), failure.verdict, failure.advice)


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
    """Write a path from `root` if it lies there, and else in full."""
    if path.is_relative_to(root):
        return str(path.relative_to(root))
    return str(path)
