"""The report for a pull request or a job summary, in GitHub's Markdown."""

import re
from collections.abc import Iterable, Iterator

from equivalence import Difference, LoadFailure, SupervisorResult, Verdict
from migrate.reports.check import content
from migrate.reports.check.content import clipped
from migrate.reports.check.outline import Grid
from migrate.reports.check.report import CheckReport
from migrate.reports.text import printable

MAX_ANSWER = 80
MAX_QUOTED = 300
MAX_LATER = 20
# GitHub refuses a comment of more than 65,536 characters.
MAX_CHARACTERS = 60_000
CUT_NOTICE = "_The report is cut here, to fit in a comment. `--format text` has all of it._"
_SPECIAL = re.compile(r"[\\`*_\[\]<|~&$]|^[-+>#]")
# GitHub acts on these even when they are escaped: a mention, an issue number, an address.
_LINKED = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)")


def markdown(report: CheckReport) -> str:
    blocks, size = [], 0
    for block in filter(None, _blocks(report)):
        size += len(block) + 2
        if size > MAX_CHARACTERS:
            blocks.append(CUT_NOTICE)
            break
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _blocks(report: CheckReport) -> Iterator[str]:
    yield "## migrate check"
    yield f"**{_text(report.summary)}**"
    yield _list(f"{label}: {_text(text)}" for label, text in content.sides(report))
    yield _table(content.totals(report))
    for failure in report.result.failures:
        yield from _failure(failure)
    yield from _suggestion(*content.suggestion(report))
    yield _list(map(_text, content.notes(report)))
    # What went wrong comes first, where no cut can lose it.
    for supervisor in sorted(report.result.supervisors, key=_passed):
        yield from _supervisor(report, supervisor)
    for label, series in content.growth_series(report).items() if report.new else ():
        yield f"### Growth of {_text(label)}"
        yield _table(content.growth(series))


def _passed(supervisor: SupervisorResult) -> bool:
    return supervisor.verdict is Verdict.EQUIVALENT


def _supervisor(report: CheckReport, supervisor: SupervisorResult) -> Iterator[str]:
    verdict = content.verdict_word(supervisor.verdict, report)
    yield f"### {_text(f'{supervisor.path}:{supervisor.line} {supervisor.name}')}: {verdict}"
    rows = content.rows(supervisor)
    firsts = {found.id: found for row in rows if (found := row.run.first_difference)}
    yield _list(
        [
            *map(_difference, [*firsts.values(), *content.open_differences(supervisor)]),
            *map(_difference, content.accepted_differences(supervisor)),
            *map(_text, content.remarks(supervisor)),
        ]
    )
    later = content.later_differences(supervisor)[:MAX_LATER]
    yield _folded("Later differences", _list(map(_difference, later)))
    scenarios = Grid(("scenario", "verdict", "messages", "change", "final answer"), [])
    for row in rows:
        answers = [f"{label}: {clipped(text, MAX_ANSWER)}" for label, text in row.answers]
        word = content.verdict_word(row.run.verdict, report)
        ending = row.run.reason or "; ".join(answers)
        scenarios.rows.append((row.title, word, row.messages, row.change, ending))
    table = _table(scenarios, alignment="---")
    yield _folded("Scenarios", table) if _passed(supervisor) else table
    lost = _list(f"Lost at {_text(loss)}" for loss in content.losses(supervisor))
    crossed = _table(content.handoffs(supervisor))
    crossed = crossed and f"{content.HANDOFF_CELLS}\n\n{crossed}"
    yield _folded("Handoffs", f"{crossed}\n\n{lost}".strip())


def _difference(difference: Difference) -> str:
    lines = [f"**{'Accepted' if difference.accepted else 'Different'}:** {_text(difference.text)}"]
    for label, text in (("was", difference.old), ("now", difference.new), ("id", difference.id)):
        if text:
            lines.append(f"  - {label}: {_code(clipped(text, MAX_QUOTED))}")
    return "\n".join(lines)


def _failure(failure: LoadFailure) -> Iterator[str]:
    yield f"### The {failure.side} side did not load: {_text(failure.entry)}"
    yield _list(map(_text, filter(None, [failure.where, failure.why, failure.advice])))


def _suggestion(introduction: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield _text(introduction)
        yield "\n".join(f"    {printable(line)}" for line in lines)


def _table(grid: Grid, alignment: str = "--:") -> str:
    if not grid.rows:
        return ""
    header, *rows = ([_text(cell) for cell in row] for row in (grid.header, *grid.rows))
    rule = ["---", *[alignment] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _folded(title: str, body: str) -> str:
    return body and f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _text(text: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return _LINKED.sub("&#8203;", escaped)


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {printable(text)} {fence}"
