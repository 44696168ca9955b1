"""The report for a terminal, which ends in the verdict."""

import io

from equivalence import Verdict
from migrate.reports.check.outline import Block, Code, Grid, Item, Section
from migrate.reports.check.report import CheckReport
from migrate.reports.check.sections import Outline
from migrate.reports.output import Output

STYLES = {
    Verdict.EQUIVALENT: "green",
    Verdict.DIFFERENT: "red",
    Verdict.UNCHECKED: "yellow",
    Verdict.SKIPPED: "dim",
    None: "",
}
DIFF_STYLES = {"+": "green", "-": "red"}


def plain_text(report: CheckReport, *, verbose: bool = False) -> str:
    stream = io.StringIO()
    print_text(Output(stream), report, verbose=verbose)
    return stream.getvalue()


def print_text(output: Output, report: CheckReport, *, verbose: bool) -> None:
    outline = Outline(report, brief=not verbose)
    for label, text in outline.sides():
        output.line(text, lead=f"{label + ':':8}")
    for line in outline.bill():
        output.line(line, hang="  ")
    sections = [*outline.details(), *outline.to_know(), *outline.live()]
    sections += [outline.what_users_got(), *outline.to_act_on()]
    for section in (*sections, outline.not_checked()):
        if section.blocks and (verbose or not section.detail):
            _section(output, section)
    hint = "" if verbose or not report.result.supervisors else " More with --verbose."
    output.section((report.summary, f"bold {STYLES[report.tone]}"), (hint, "dim"))


def _section(output: Output, section: Section) -> None:
    output.section(*[(section.title, "bold")] * bool(section.title))
    for block in section.blocks:
        _block(output, block, "  " if section.title else "")


def _block(output: Output, block: Block, indent: str) -> None:
    if isinstance(block, Item):
        _item(output, block)
    elif isinstance(block, Grid):
        _grid(output, block)
    elif isinstance(block, Code) and block.is_diff:
        for line in block.lines:
            output.line((line, DIFF_STYLES.get(line[:1], "dim")), lead="    ")
    elif isinstance(block, Code):
        for line in block.lines:
            output.command(line, "")
    else:
        output.line(block, lead=indent, hang="  ")


def _item(output: Output, item: Item) -> None:
    output.line((item.text, STYLES[item.tone]), lead="  - ")
    for label, value in item.facts:
        lead = f"    {label + ':':4} "
        if label == "id":  # On one line however narrow the terminal is, so that it can be copied.
            output.command(f"{lead[2:]}{value}", "")
            continue
        for number, line in enumerate(value.splitlines() or [""]):
            output.line(line, lead=" " * len(lead) if number else lead)
    if item.advice:
        output.line((item.advice, "cyan"), lead="    ")


def _grid(output: Output, grid: Grid) -> None:
    widths = [max(map(len, column)) for column in zip(grid.header, *grid.rows, strict=True)]
    for number, (name, *figures) in enumerate([grid.header, *grid.rows]):
        cells = [name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]
        output.line(("  ".join(cells), "" if number else "dim"), lead="  ")
