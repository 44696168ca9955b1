"""The report for a terminal, laid out for 80 columns."""

import io
import textwrap

from equivalence import Difference, LoadFailure, SupervisorResult, Verdict
from migrate.reports.check import content
from migrate.reports.check.content import Row, clipped
from migrate.reports.check.outline import Grid
from migrate.reports.check.report import CheckReport
from migrate.reports.output import Output

WIDTH = 80
MAX_QUOTED = 300
MAX_LATER = 20
STYLES = {
    Verdict.EQUIVALENT: "green",
    Verdict.DIFFERENT: "bold red",
    Verdict.UNCHECKED: "bold yellow",
    Verdict.SKIPPED: "dim",
}
# Details of a scenario start under its name.
DETAIL = " " * len("  different  ")


def plain_text(report: CheckReport) -> str:
    stream = io.StringIO()
    print_text(Output(stream), report)
    return stream.getvalue()


def print_text(output: Output, report: CheckReport) -> None:
    for label, text in content.sides(report):
        output.line(text, lead=f"{label + ':':8}")
    if report.new and report.result.supervisors:
        output.line(content.MODELS, lead="Models: ")
    for supervisor in report.result.supervisors:
        _supervisor(output, report, supervisor)
    for label, series in content.growth_series(report).items() if report.new else ():
        output.section((f"Growth of {label}", "bold"))
        _grid(output, content.growth(series))
    _grid_section(output, content.totals(report))
    for difference in report.result.differences:
        _briefly(output, ("accepted" if difference.accepted else "different", "red"), difference)
        _evidence(output, difference)
    for failure in report.result.failures:
        _failure(output, failure)
    _suggestion(output, *content.suggestion(report))
    output.section()
    for note in filter(None, [*content.notes(report), content.how_to_accept(report)]):
        output.line(note, hang="  ")
    style = "bold red" if report.saves_too_little else f"bold {STYLES[report.verdict]}"
    output.section((report.summary, style))


def _supervisor(output: Output, report: CheckReport, supervisor: SupervisorResult) -> None:
    place = (f"{supervisor.path}:{supervisor.line}", "bold")
    output.section(place, f" {supervisor.name}: {', '.join(supervisor.workers)}")
    shown: set[str] = set()
    for row in content.rows(supervisor):
        _scenario(output, report, row, shown)
    for difference in content.open_differences(supervisor):
        output.line(("different  ", STYLES[Verdict.DIFFERENT]), difference.text, lead="  ")
        _evidence(output, difference)
    later = content.later_differences(supervisor)
    for difference in later[:MAX_LATER]:
        _briefly(output, ("also", "red"), difference)
    if more := later[MAX_LATER:]:
        output.line(f"and {len(more)} more, which --format json lists", lead=DETAIL)
    for difference in content.accepted_differences(supervisor):
        _briefly(output, ("accepted", "yellow"), difference)
    for remark in content.remarks(supervisor):
        output.line((remark, "yellow"), lead="  ")
    if report.new:
        if (handoffs := content.handoffs(supervisor)).rows:
            output.section(f"  {content.HANDOFF_CELLS}")
            _grid(output, handoffs)
        for loss in content.losses(supervisor):
            output.line(("lost at ", "dim"), loss, lead="  ", hang="    ")


def _scenario(output: Output, report: CheckReport, row: Row, shown: set[str]) -> None:
    run = row.run
    room = (min(output.console.width, WIDTH) if output.console else WIDTH) - len(DETAIL)
    verdict = f"{content.verdict_word(run.verdict, report):11}", STYLES[run.verdict]
    figures = f"{row.messages} messages {row.change:>5}" if row.messages else ""
    if figures and len(row.title) + len(figures) < room:
        output.line(verdict, row.title.ljust(room - len(figures)), figures.rstrip(), lead="  ")
    else:
        output.line(verdict, row.title, lead="  ", hang=DETAIL)
        if figures:
            output.line(figures.rjust(room).rstrip(), lead=DETAIL)
    for label, answer in row.answers if report.new else ():
        output.line(
            (clipped(answer, max(room, 40) - len(label) - 2), "dim"), lead=f"{DETAIL}{label}: "
        )
    if run.reason:
        output.line(run.reason, lead=DETAIL)
    if not (difference := run.first_difference):
        return
    # One fault shows in most scenarios, so it is given in full only once.
    if difference.id in shown:
        again = textwrap.shorten(f"again: {difference.text}", max(room, 40), placeholder=" ...")
        output.line((again, "red"), lead=DETAIL)
    else:
        shown.add(difference.id)
        output.line((difference.text, "red"), lead=DETAIL)
        _evidence(output, difference)


def _briefly(output: Output, label: tuple[str, str], difference: Difference) -> None:
    word, style = label
    output.line((f"{word:11}", style), difference.text, lead="  ", hang=DETAIL)
    _identifier(output, difference)


def _identifier(output: Output, difference: Difference) -> None:
    """On one line however narrow the terminal is, so that it can be copied."""
    output.command(f"{DETAIL}id:  {difference.id}", "")


def _evidence(output: Output, difference: Difference) -> None:
    if content.needs_quoting(difference):
        output.line(clipped(difference.old, MAX_QUOTED) or "(nothing)", lead=f"{DETAIL}  was: ")
        output.line(clipped(difference.new, MAX_QUOTED) or "(nothing)", lead=f"{DETAIL}  now: ")
    _identifier(output, difference)


def _failure(output: Output, failure: LoadFailure) -> None:
    title = f"The {failure.side} side did not load", STYLES[failure.verdict]
    output.section(title, f": {failure.entry}")
    first, *rest = failure.why.splitlines() or [""]
    output.line((failure.where and f"{failure.where}: ", "bold"), first, lead="  ")
    for line in rest:
        output.line(line, lead="  ")
    if failure.advice:
        output.line(("help: ", "cyan"), failure.advice, lead="  ")


def _suggestion(output: Output, introduction: str, lines: list[str]) -> None:
    if lines:
        output.section(introduction)
    for line in lines:
        output.command(line, "")


def _grid_section(output: Output, grid: Grid) -> None:
    if grid.rows:
        output.section()
        _grid(output, grid)


def _grid(output: Output, grid: Grid) -> None:
    widths = [max(map(len, column)) for column in zip(grid.header, *grid.rows, strict=True)]
    for number, (name, *figures) in enumerate([grid.header, *grid.rows]):
        cells = [name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]
        output.line(("  ".join(cells), "" if number else "dim"), lead="  ")
