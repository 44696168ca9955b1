"""Findings as text, in the form `path:line:column: CODE severity: message`."""

from collections.abc import Iterable

from codemods.knowledge.codes.upgrade import TABLES_CHANGE
from codemods.model.findings import Finding
from migrate.reports.output import Output, Span

SEVERITY_STYLES = {"blocker": "bold red", "note": "yellow"}
# Of one kind of note. `--format json` has them all.
MAX_MESSAGES = 3
MAX_PLACES = 6


def print_tasks(output: Output, findings: Iterable[Finding]) -> None:
    _print_section(output, "To do or decide", (found for found in findings if found.is_task))


def print_notes(output: Output, findings: Iterable[Finding]) -> None:
    _print_section(output, "Notes", (found for found in findings if not found.is_task))


def label(finding: Finding) -> Span:
    return f"{finding.code.id} {finding.severity}:", SEVERITY_STYLES[finding.severity]


def print_remedy(output: Output, remedy: str, lead: str) -> None:
    output.line(("help: ", "cyan"), remedy, lead=lead, hang=lead)


def _print_section(output: Output, title: str, findings: Iterable[Finding]) -> None:
    """Print findings, blockers first.

    Each cause stands once, with its other places and its remedy.
    """
    causes: dict[tuple[bool, bool, str, str], list[Finding]] = {}
    for finding in findings:
        is_note = finding.severity != "blocker"
        key = (finding.code is not TABLES_CHANGE, is_note, finding.code.id, finding.remedy)
        causes.setdefault(key, []).append(finding)
    if causes:
        output.section((title, "bold"))
    for (_, is_note, _, remedy), group in sorted(causes.items()):
        distinct = list({found.message: found for found in reversed(group)}.values())
        shown = sorted(distinct, key=group.index)[:MAX_MESSAGES] if is_note else group
        for found in shown:
            place = (f"{found.location}:{found.location.column}: ", "bold")
            output.line(place, label(found), f" {found.message}", lead="  ", hang="    ")
        places = dict.fromkeys(str(found.location) for found in group)
        others = [place for place in places if all(place != str(s.location) for s in shown)]
        if others:
            more = f", and {len(others) - MAX_PLACES} more" if len(others) > MAX_PLACES else ""
            output.line((f"also at {', '.join(others[:MAX_PLACES])}{more}", "dim"), lead="    ")
        print_remedy(output, remedy, lead="    ")
