"""One self-contained HTML page for a reviewer. It has no script and loads nothing."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files

from codemods.model.findings import Finding
from codemods.model.workspace import FileChange
from equivalence import Difference, Handoff, LoadFailure, Outcome, SupervisorResult, Verdict
from migrate.reports.check import content
from migrate.reports.check.chart import growth_chart
from migrate.reports.check.content import Row
from migrate.reports.check.markup import Child, Markup, tag
from migrate.reports.check.outline import Grid
from migrate.reports.check.report import CheckReport
from migrate.reports.patch import hunks
from migrate.reports.text import counted

MAX_MESSAGE = 2000
MAX_DIFF_LINES = 2000
HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)
LINE_KINDS = {" ": "kept", "-": "removed", "+": "added"}
CODE = re.compile(r"`([^`\n]+)`")
TOTALS = (
    "Totals over the scenarios, each run sync and async. The models are scripted: each answer is "
    "a digest of what that model was shown."
)
LIMITS = (
    "Both apps ran on scripted models. This shows what each model is given and offered, "
    "and cannot show how a real model would route."
)


def page(report: CheckReport) -> str:
    sections: dict[str, list[Markup]] = {
        "Load failures": [*map(_failure, report.result.failures), *_suggestion(report)],
        "Notes": [tag("p.remark", _prose(note)) for note in content.notes(report)],
        "Differences": [m for one in report.result.supervisors for m in _differences(one)],
        "Scenarios": [_supervisor(report, one) for one in report.result.supervisors],
        "Growth": list(_growth(report)),
        "Findings": [_finding(finding) for finding in report.findings],
        "Diff": [_change(change) for change in report.changes],
    }
    anchors = {title: title.lower().replace(" ", "-") for title in sections if sections[title]}
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    title = f"Migration check: {report.root.name}"
    body = [
        _header(report, title),
        tag("nav", (tag("a", name, href=f"#{anchor}") for name, anchor in anchors.items())),
        (tag("section", tag("h2", t), sections[t], id=anchor) for t, anchor in anchors.items()),
        tag("footer", LIMITS),
    ]
    head = tag("head", HEAD, tag("title", title), tag("style", Markup(style)))
    return f"<!doctype html>\n{tag('html', head, tag('body', tag('main', body)), lang='en')}\n"


def _header(report: CheckReport, title: str) -> Markup:
    verdict = Verdict.DIFFERENT if report.saves_too_little else report.verdict
    figures = [
        tag("div.figure", tag("span", name), tag("strong", change), tag("span", f"{old} → {new}"))
        for name, old, new, change in content.totals(report).rows
    ]
    return tag(
        "header",
        tag("h1", title),
        tag(f"p.verdict.{verdict.value}", report.summary),
        tag(
            "dl",
            ((tag("dt", label), tag("dd", _prose(text))) for label, text in content.sides(report)),
        ),
        tag("div.figures", figures),
        tag("p.quiet", TOTALS) if figures else None,
    )


def _differences(supervisor: SupervisorResult) -> Iterator[Markup]:
    """Each cause once: one fault shows in most scenarios. What came first in one comes first."""
    firsts = (run.first_difference for run in supervisor.scenarios)
    found = [
        *content.open_differences(supervisor),
        *filter(None, firsts),
        *content.later_differences(supervisor),
        *content.accepted_differences(supervisor),
    ]
    runs = Counter(name for run in supervisor.scenarios for name in {d.id for d in run.differences})
    distinct: dict[str, Difference] = {}
    for difference in found:
        distinct.setdefault(difference.id, difference)
    for difference in distinct.values():
        yield _difference(difference, runs[difference.id])


def _supervisor(report: CheckReport, supervisor: SupervisorResult) -> Markup:
    rows = content.rows(supervisor)
    # One conversation starts open: the first that differs, or else the first delegation.
    worth_reading = [row for row in rows if row.run.verdict is Verdict.DIFFERENT]
    worth_reading += [row for row in rows if row.run.new and row.run.new.handoffs]
    place = tag("code", f"{supervisor.path}:{supervisor.line}")
    return tag(
        "article",
        tag("h3", _badge(report, supervisor.verdict), supervisor.name, place),
        tag("p.quiet", f"Workers: {', '.join(supervisor.workers) or 'none'}"),
        (tag("p.remark", remark) for remark in content.remarks(supervisor)),
        tag("div.rows", (_scenario(report, row, row in worth_reading[:1]) for row in rows)),
    )


def _scenario(report: CheckReport, row: Row, is_open: bool) -> Markup:
    run = row.run
    summary = tag(
        "summary",
        _badge(report, run.verdict),
        tag("span.name", row.title),
        tag("span.quiet", _gist(row)),
        tag("span.change", row.change),
    )
    found = [tag("li", one.text) for one in run.differences if not one.accepted]
    body = [
        tag("p.remark", run.reason) if run.reason else None,
        tag("ul.difference.different", found) if found else None,
        tag("div.pair", _side("Old", run.old), _side("New", run.new)),
    ]
    return tag("details", summary, tag("div.body", body), open=is_open and "")


def _gist(row: Row) -> str:
    if row.messages:
        return f"{_arrows(row.messages)} messages"
    return "ends in an error" if row.run.verdict is Verdict.EQUIVALENT else ""


def _side(title: str, outcome: Outcome | None) -> Markup:
    if outcome is None:
        return tag("div")
    messages = [
        tag(
            "li.message",
            tag("span.role", message.role, message.name and f" · {message.name}"),
            tag("pre", _shortened(content.unmarked(message.text))) if message.text else None,
            (tag("code.call", f"{call}()") for call in message.tool_calls),
            data_role=message.role,
        )
        for message in outcome.conversation
    ]
    size = f"{outcome.cost.characters:,} characters"
    return tag(
        "div",
        tag("h4", title, None if outcome.error else tag("span.quiet", size)),
        tag("ol", messages) if messages else None,
        tag("pre.message", _shortened(outcome.answer)) if outcome.answer and not messages else None,
        tag("p.remark", f"Raised {outcome.error}") if outcome.error else None,
        _handoffs(outcome.handoffs) if outcome.handoffs else None,
    )


def _handoffs(handoffs: tuple[Handoff, ...]) -> Child:
    grid = Grid(("sent -> arrived", "messages", "characters", "keys"), [])
    for handoff in handoffs:
        sent, arrived = handoff.sent, handoff.arrived
        keys = [", ".join(payload.keys) or "none" for payload in (sent, arrived)]
        grid.rows.append(
            (
                content.boundary(handoff),
                f"{sent.messages} -> {arrived.messages}",
                f"{sent.characters:,} -> {arrived.characters:,}",
                " -> ".join(dict.fromkeys(keys)),
            )
        )
    lost = (f"Lost at {content.boundary(h)}: {text}" for h in handoffs for text in h.lost)
    return _table(grid), (tag("p.quiet", _arrows(text)) for text in dict.fromkeys(lost))


def _difference(difference: Difference, runs: int) -> Markup:
    quoted = [
        tag("div", tag("span.role", label), tag("pre", _shortened(text) or "(nothing)"))
        for label, text in (("was", difference.old), ("now", difference.new))
    ]
    kind = "accepted" if difference.accepted else "different"
    accept = tag("code", f"accept = [{json.dumps(difference.id, ensure_ascii=False)}]")
    return tag(
        f"div.difference.{kind}",
        tag("p", tag("strong", f"{kind.capitalize()}: "), difference.text),
        tag("div.pair", quoted) if content.needs_quoting(difference) else None,
        tag(
            "p.quiet",
            f"In {counted(runs, 'run')}. " if runs else None,
            tag("code", difference.id) if difference.accepted else ("If you chose it: ", accept),
        ),
    )


def _failure(failure: LoadFailure) -> Markup:
    return tag(
        f"div.difference.{failure.verdict.value}",
        tag("p", tag("strong", f"The {failure.side} side did not load: "), failure.entry),
        tag("pre", failure.where and f"{failure.where}: ", failure.why),
        tag("p", _prose(failure.advice)),
    )


def _suggestion(report: CheckReport) -> Iterator[Markup]:
    introduction, lines = content.suggestion(report)
    if lines:
        yield tag("div.difference.note", tag("p", introduction), tag("pre", "\n".join(lines)))


def _growth(report: CheckReport) -> Iterator[Markup]:
    legend = [tag("span.key.old", "old"), tag("span.key.new", "new")]
    for label, series in content.growth_series(report).items():
        highest = max(max(r.old.messages, r.new.messages) for rows in series.values() for r in rows)
        charts = [growth_chart(name, rows, highest) for name, rows in series.items() if rows[1:]]
        yield tag(
            "article",
            tag("h3", "Stored messages", tag("code", label), legend),
            tag("div.charts", charts),
            _table(content.growth(series)),
        )


def _finding(finding: Finding) -> Markup:
    label = f"{finding.code.id} {finding.severity}"
    return tag(
        f"div.difference.{finding.severity}",
        tag("p", tag("strong", label), " ", tag("code", str(finding.location))),
        tag("p", _prose(finding.message)),
        tag("p.quiet", _prose(finding.remedy)),
    )


def _change(change: FileChange) -> Markup:
    found = hunks(change.before or b"", change.after)
    lines: list[Markup] = []
    shift = 0
    for hunk in found:
        if lines:
            lines.append(tag("tr.gap", tag("td", "⋯", colspan=4)))
        for row in hunk.rows:
            text = row.text.decode(errors="replace").rstrip("\r\n")
            shift += {"+": 1, "-": -1, " ": 0}[row.sign]
            # An added line has its number in the new file, and the others theirs in the old.
            old = "" if row.sign == "+" else str(row.number)
            new = {"+": str(row.number), "-": "", " ": str(row.number + shift)}[row.sign]
            cells = (tag("td", cell) for cell in (old, new, row.sign, _shortened(text)))
            lines.append(tag(f"tr.{LINE_KINDS[row.sign]}", cells))
    signs = [row.sign for hunk in found for row in hunk.rows]
    summary = tag(
        "summary",
        tag("code.name", change.path),
        tag("span.quiet", "new file") if change.before is None else None,
        tag("span.quiet", f"+{signs.count('+')} -{signs.count('-')}"),
    )
    more = len(lines) - MAX_DIFF_LINES
    return tag(
        "details.file",
        summary,
        tag("table.diff", lines[:MAX_DIFF_LINES]),
        tag("p.remark", f"{more:,} more lines are not shown.") if more > 0 else None,
        open=change.before is not None and "",
    )


def _table(grid: Grid) -> Markup:
    header = tag("tr", (tag("th", _arrows(cell)) for cell in grid.header))
    rows = (tag("tr", (tag("td", _arrows(cell)) for cell in row)) for row in grid.rows)
    return tag("div.scrolls", tag("table.grid", header, rows))


def _badge(report: CheckReport, verdict: Verdict) -> Markup:
    return tag(f"span.badge.{verdict.value}", content.verdict_word(verdict, report))


def _prose(text: str) -> Child:
    """Backticks mark code in the tool's sentences."""
    return [tag("code", part) if n % 2 else part for n, part in enumerate(CODE.split(text))]


def _arrows(text: str) -> str:
    return text.replace(" -> ", " → ")


def _shortened(text: str) -> str:
    if len(text) <= MAX_MESSAGE:
        return text
    half = MAX_MESSAGE // 2
    return f"{text[:half]}\n[{len(text) - MAX_MESSAGE:,} more characters]\n{text[-half:]}"
