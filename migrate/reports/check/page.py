"""One self-contained HTML page for a reviewer. It has no script and loads nothing."""

import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from textwrap import shorten

from codemods.model.findings import Finding
from codemods.model.workspace import FileChange
from equivalence import Exchange, Message, Outcome, SupervisorResult, Verdict
from migrate.reports.check import runs
from migrate.reports.check.chart import growth_chart
from migrate.reports.check.excerpts import unmarked
from migrate.reports.check.markup import Child, Markup, tag
from migrate.reports.check.outline import Block, Code, Grid, Item, Section
from migrate.reports.check.report import CheckReport
from migrate.reports.check.sections import Outline
from migrate.reports.patch import hunks
from migrate.reports.text import counted

MAX_MESSAGE = 2000
MAX_GIST = 60
MAX_DIFF_LINES = 2000
HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)
LINE_KINDS = {" ": "kept", "-": "removed", "+": "added"}
CODE = re.compile(r"`([^`\n]+)`")
GISTS = "Scripted texts are shown by their labels. A word that might be a secret is left out."
TOTALS = "Totals over the scenarios. Tokens are approximate, and include the tools' schemas."


def page(report: CheckReport) -> str:
    """Write the whole page for a check."""
    outline = Outline(report, brief=False)
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    title = f"Migration check: {report.root.name}"
    supervisors = report.result.supervisors
    body = [
        tag("h1", title),
        tag(f"p.verdict.{report.tone.value}", report.summary),
        map(_section, [*outline.to_act_on(), outline.not_checked(), *outline.live()]),
        _titled("What users got", list(_doors(outline))),
        _titled("Cost", list(_cost(outline))),
        map(_section, [*outline.to_know(), outline.consequences()]),
        _titled("Findings", [_finding(finding) for finding in report.findings]),
        _titled("Diff", [_change(change) for change in report.changes]),
        _titled("Scenarios", [_supervisor(outline, one) for one in supervisors]),
        _titled("Growth", list(_growth(report))),
        _footer(outline),
    ]
    head = tag("head", HEAD, tag("title", title), tag("style", Markup(style)))
    return f"<!doctype html>\n{tag('html', head, tag('body', tag('main', body)), lang='en')}\n"


def _footer(outline: Outline) -> Markup:
    entries = []
    for label, description in outline.sides():
        entries += [tag("dt", label), tag("dd", _prose(description))]
    return tag("footer", tag("dl", entries))


def _titled(title: str, parts: list[Markup]) -> Child:
    """Draw a section under its heading, or nothing if it has no parts."""
    if not parts:
        return None
    anchor = title.lower().replace(" ", "-")
    return tag("section", tag("h2", title), parts, id=anchor)


def _details(name: str, summary: Markup, body: Child, *, is_open: bool) -> Markup:
    """Draw a `details` element, which the reader can fold. `name` may end in classes."""
    if is_open:
        return tag(name, summary, body, open="")
    return tag(name, summary, body)


def _folded(summary: Child, *body: Child) -> Markup:
    return tag("details.file", tag("summary", summary), tag("div.body", body))


def _section(section: Section) -> Child:
    blocks = [_block(block) for block in section.blocks]
    if blocks and section.detail:
        return _folded(section.title, blocks)
    return _titled(section.title or "Notes", blocks)


def _block(block: Block) -> Markup:
    if isinstance(block, Item):
        return _item(block)
    if isinstance(block, Grid):
        return _table(block)
    if isinstance(block, Code):
        return _code(block)
    return tag("p", _prose(block))


def _item(item: Item) -> Markup:
    parts = [tag("p", item.text)]
    facts = []
    for label, value in item.facts:
        facts += [tag("dt", label), tag("dd", tag("pre", value))]
    if facts:
        parts.append(tag("dl", facts))
    if item.advice:
        parts.append(tag("p", _prose(item.advice)))
    if item.tone:
        return tag(f"div.difference.{item.tone.value}", parts)
    return tag("div.item", parts)


def _code(code: Code) -> Markup:
    lines = []
    for line in code.lines:
        kind = "kept"
        if code.is_diff:
            kind = LINE_KINDS.get(line[:1], "kept")
        lines.append(tag(f"pre.{kind}", line))
    return tag("div.code", lines)


def _cost(outline: Outline) -> Iterator[Markup]:
    figures = [
        tag("div.figure", tag("span", name), tag("strong", change), tag("span", f"{old} → {new}"))
        for name, old, new, change in outline.totals().rows
    ]
    if figures:
        yield tag("div.figures", figures)
        yield from map(_block, outline.savings())
        yield tag("p.quiet", TOTALS)


def _doors(outline: Outline) -> Iterator[Markup]:
    """Draw each door's requests. The first that differs, or else the very first, starts open."""
    exchanges = outline.report.result.exchanges if outline.report.new else ()
    for door in dict.fromkeys(one.door for one in exchanges):
        own = [one for one in exchanges if one.door == door]
        first = next((one for one in own if one.verdict is Verdict.DIFFERENT), own[0])
        summary = tag(
            "summary",
            _badge(outline, first.verdict),
            tag("code.name", door),
            tag("span.quiet", counted(len(own), "request")),
        )
        rows = (_exchange(outline, one, is_open=one is first) for one in own)
        yield tag("details.file", summary, tag("div.rows", rows), open="")
    if exchanges:
        yield tag("p.quiet", GISTS)


def _exchange(outline: Outline, exchange: Exchange, *, is_open: bool) -> Markup:
    summary = tag(
        "summary",
        _badge(outline, exchange.verdict),
        tag("code.name", exchange.request),
        tag("span.quiet", exchange.user),
    )
    sides = [
        tag("div", tag("h4", title), tag("div.message", tag("pre", got or "(nothing)")))
        for title, got in (("Old", exchange.old), ("New", exchange.new))
    ]
    return _details("details", summary, tag("div.body", tag("div.pair", sides)), is_open=is_open)


def _supervisor(outline: Outline, supervisor: SupervisorResult) -> Markup:
    rows = runs.rows(supervisor)
    # One conversation starts open where there is something to see in it.
    differing = [row for row in rows if row.run.verdict is Verdict.DIFFERENT]
    summary = tag(
        "summary",
        _badge(outline, supervisor.verdict),
        tag(
            "span.name", f"{supervisor.name} ", tag("code", f"{supervisor.path}:{supervisor.line}")
        ),
        tag("span.quiet", counted(len(rows), "scenario")),
    )
    scenarios = (_scenario(outline, row, row in differing[:1]) for row in rows)
    return _details("details.file", summary, tag("div.rows", scenarios), is_open=bool(differing))


def _scenario(outline: Outline, row: runs.Row, is_open: bool) -> Markup:
    run = row.run
    gist = row.messages
    if not gist and run.verdict is Verdict.EQUIVALENT:
        gist = "ends in an error"
    summary = tag(
        "summary",
        _badge(outline, run.verdict),
        tag("span.name", row.title),
        tag("span.quiet", _arrows(gist)),
        tag("span.change", row.change),
    )
    body = []
    if run.reason:
        body.append(tag("p.remark", run.reason))
    body.append(tag("div.pair", _side("Old", run.old), _side("New", run.new)))
    return _details("details", summary, tag("div.body", body), is_open=is_open)


def _side(title: str, outcome: Outcome | None) -> Markup:
    """Draw one side of a scenario: its conversation, its error, and what its handoffs lost."""
    if outcome is None:
        return tag("div")
    heading = [title]
    if not outcome.error:
        heading.append(tag("span.quiet", f"{outcome.cost.tokens:,} tokens"))
    parts = [tag("h4", heading)]
    if outcome.conversation:
        parts.append(tag("ol", map(_message, outcome.conversation)))
    elif outcome.answer:
        parts.append(tag("div.message", _said(outcome.answer)))
    if outcome.error:
        parts.append(tag("p.remark", f"Raised {outcome.error}"))
    for handoff in outcome.handoffs:
        if handoff.lost:
            text = f"Does not cross {runs.boundary(handoff)}: {'; '.join(handoff.lost)}"
            parts.append(tag("p.quiet", _arrows(text)))
    return tag("div", parts)


def _message(message: Message) -> Markup:
    speaker = [message.role]
    if message.name:
        speaker.append(f" · {message.name}")
    parts = [tag("span.role", speaker)]
    if message.text:
        parts.append(_said(message.text))
    for call in message.tool_calls:
        parts.append(tag("code.call", f"{call}()"))
    return tag("li.message", parts, data_role=message.role)


def _said(text: str) -> Markup:
    """Draw a scripted text, folded after its first words: they say whose it is."""
    plain = unmarked(text)
    if len(plain) <= MAX_GIST:
        return tag("pre", plain)
    gist = tag("summary", tag("pre", shorten(plain, MAX_GIST, placeholder=" …")))
    return tag("details.filler", gist, tag("pre", _shortened(plain)))


def _growth(report: CheckReport) -> Iterator[Markup]:
    legend = [tag("span.key.old", "old"), tag("span.key.new", "new")]
    for label, series in runs.growth_series(report).items():
        highest = 0  # All of a supervisor's charts share one scale.
        for rows in series.values():
            for row in rows:
                highest = max(highest, row.old.messages, row.new.messages)
        charts = []
        for name, rows in series.items():
            if len(rows) > 1:
                charts.append(growth_chart(name, rows, highest))
        yield tag(
            "article",
            tag("h3", "Stored messages", tag("code", label), legend),
            tag("div.charts", charts),
            _folded("All figures", _table(runs.growth(series))),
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
    """Draw one file's diff. A new file starts folded."""
    lines: list[Markup] = []
    added = removed = 0
    for hunk in hunks(change.before or b"", change.after):
        if lines:
            lines.append(tag("tr.gap", tag("td", "⋯", colspan=4)))
        for row in hunk.rows:
            # An added line has its number in the new file, and the others theirs in the old.
            if row.sign == "+":
                added += 1
                old_number, new_number = "", str(row.number)
            elif row.sign == "-":
                removed += 1
                old_number, new_number = str(row.number), ""
            else:
                old_number, new_number = str(row.number), str(row.number + added - removed)
            text = _shortened(row.text.decode(errors="replace").rstrip("\r\n"))
            cells = [tag("td", cell) for cell in (old_number, new_number, row.sign, text)]
            lines.append(tag(f"tr.{LINE_KINDS[row.sign]}", cells))
    is_new_file = change.before is None
    summary = [tag("code.name", change.path)]
    if is_new_file:
        summary.append(tag("span.quiet", "new file"))
    summary.append(tag("span.quiet", f"+{added} -{removed}"))
    body = [tag("table.diff", lines[:MAX_DIFF_LINES])]
    if len(lines) > MAX_DIFF_LINES:
        body.append(tag("p.remark", f"{len(lines) - MAX_DIFF_LINES:,} more lines are not shown."))
    return _details("details.file", tag("summary", summary), body, is_open=not is_new_file)


def _table(grid: Grid) -> Markup:
    rows = [_table_row("th", grid.header)]
    for row in grid.rows:
        rows.append(_table_row("td", row))
    return tag("div.scrolls", tag("table.grid", rows))


def _table_row(cell_tag: str, cells: Iterable[str]) -> Markup:
    return tag("tr", [tag(cell_tag, _arrows(cell)) for cell in cells])


def _badge(outline: Outline, verdict: Verdict) -> Markup:
    return tag(f"span.badge.{verdict.value}", outline.word(verdict))


def _prose(text: str) -> Child:
    """Draw one of the tool's sentences, with what stands in backticks as code."""
    parts: list[str] = []
    for position, part in enumerate(CODE.split(text)):
        is_in_backticks = position % 2 == 1
        if is_in_backticks:
            parts.append(tag("code", part))
        else:
            parts.append(part)
    return parts


def _arrows(text: str) -> str:
    return text.replace(" -> ", " → ")


def _shortened(text: str) -> str:
    if len(text) <= MAX_MESSAGE:
        return text
    half = MAX_MESSAGE // 2
    return f"{text[:half]}\n[{len(text) - MAX_MESSAGE:,} more characters]\n{text[-half:]}"
