"""One self-contained HTML page for a reviewer. It has no script and loads nothing."""

import re
from collections.abc import Iterator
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
        tag(
            "footer", tag("dl", ((tag("dt", a), tag("dd", _prose(b))) for a, b in outline.sides()))
        ),
    ]
    head = tag("head", HEAD, tag("title", title), tag("style", Markup(style)))
    return f"<!doctype html>\n{tag('html', head, tag('body', tag('main', body)), lang='en')}\n"


def _titled(title: str, parts: list[Markup]) -> Child:
    anchor = title.lower().replace(" ", "-")
    return tag("section", tag("h2", title), parts, id=anchor) if parts else None


def _folded(summary: Child, *body: Child) -> Markup:
    return tag("details.file", tag("summary", summary), tag("div.body", body))


def _section(section: Section) -> Child:
    blocks = [_block(block) for block in section.blocks]
    if blocks and section.detail:
        return _folded(section.title, blocks)
    return _titled(section.title or "Notes", blocks)


def _block(block: Block) -> Markup:
    if isinstance(block, Item):
        facts = [(tag("dt", label), tag("dd", tag("pre", value))) for label, value in block.facts]
        return tag(
            f"div.difference.{block.tone.value}" if block.tone else "div.item",
            tag("p", block.text),
            tag("dl", facts) if facts else None,
            tag("p", _prose(block.advice)) if block.advice else None,
        )
    if isinstance(block, Grid):
        return _table(block)
    if isinstance(block, Code):
        kinds = LINE_KINDS if block.is_diff else {}
        lines = (tag(f"pre.{kinds.get(line[:1], 'kept')}", line) for line in block.lines)
        return tag("div.code", lines)
    return tag("p", _prose(block))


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
    return tag("details", summary, tag("div.body", tag("div.pair", sides)), open=is_open and "")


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
    return tag("details.file", summary, tag("div.rows", scenarios), open=bool(differing) and "")


def _scenario(outline: Outline, row: runs.Row, is_open: bool) -> Markup:
    run = row.run
    gist = row.messages or ("ends in an error" if run.verdict is Verdict.EQUIVALENT else "")
    summary = tag(
        "summary",
        _badge(outline, run.verdict),
        tag("span.name", row.title),
        tag("span.quiet", _arrows(gist)),
        tag("span.change", row.change),
    )
    body = [
        tag("p.remark", run.reason) if run.reason else None,
        tag("div.pair", _side("Old", run.old), _side("New", run.new)),
    ]
    return tag("details", summary, tag("div.body", body), open=is_open and "")


def _side(title: str, outcome: Outcome | None) -> Markup:
    if outcome is None:
        return tag("div")
    messages = [_message(message) for message in outcome.conversation]
    size = f"{outcome.cost.tokens:,} tokens"
    return tag(
        "div",
        tag("h4", title, None if outcome.error else tag("span.quiet", size)),
        tag("ol", messages) if messages else None,
        tag("div.message", _said(outcome.answer)) if outcome.answer and not messages else None,
        tag("p.remark", f"Raised {outcome.error}") if outcome.error else None,
        (
            tag("p.quiet", _arrows(f"Does not cross {runs.boundary(one)}: {'; '.join(one.lost)}"))
            for one in outcome.handoffs
            if one.lost
        ),
    )


def _message(message: Message) -> Markup:
    return tag(
        "li.message",
        tag("span.role", message.role, message.name and f" · {message.name}"),
        _said(message.text) if message.text else None,
        (tag("code.call", f"{call}()") for call in message.tool_calls),
        data_role=message.role,
    )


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
        highest = max(max(r.old.messages, r.new.messages) for rows in series.values() for r in rows)
        charts = [growth_chart(name, rows, highest) for name, rows in series.items() if rows[1:]]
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


def _badge(outline: Outline, verdict: Verdict) -> Markup:
    return tag(f"span.badge.{verdict.value}", outline.word(verdict))


def _prose(text: str) -> Child:
    """Draw one of the tool's sentences, with what stands in backticks as code."""
    return [tag("code", part) if n % 2 else part for n, part in enumerate(CODE.split(text))]


def _arrows(text: str) -> str:
    return text.replace(" -> ", " → ")


def _shortened(text: str) -> str:
    if len(text) <= MAX_MESSAGE:
        return text
    half = MAX_MESSAGE // 2
    return f"{text[:half]}\n[{len(text) - MAX_MESSAGE:,} more characters]\n{text[-half:]}"
