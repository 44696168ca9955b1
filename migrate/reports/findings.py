"""Findings as text, in the form `path:line:column: CODE severity: message`."""

from collections.abc import Iterable

from codemods.model.findings import Finding, Location
from migrate.reports.output import Output, Span

SEVERITY_STYLES = {"blocker": "bold red", "note": "yellow"}


def print_findings(output: Output, findings: Iterable[Finding]) -> None:
    """Blockers come last, next to the prompt. A remedy or an identical note is shown once."""
    by_remedy: dict[tuple[bool, str, str], list[Finding]] = {}
    for finding in findings:
        key = (finding.severity == "blocker", finding.code.id, finding.remedy)
        by_remedy.setdefault(key, []).append(finding)
    for (_, _, remedy), group in sorted(by_remedy.items()):
        output.section()
        for first, *repeats in _folded(group):
            place = (f"{_place(first.location)}: ", "bold")
            output.line(place, label(first), f" {first.message}", hang="  ")
            if repeats:
                others = ", ".join(str(finding.location) for finding in repeats)
                output.line((f"also at {others}", "dim"), lead="  ")
        print_remedy(output, remedy, lead="  ")


def label(finding: Finding) -> Span:
    return f"{finding.code.id} {finding.severity}:", SEVERITY_STYLES[finding.severity]


def print_remedy(output: Output, remedy: str, lead: str) -> None:
    output.line(("help: ", "cyan"), remedy, lead=lead, hang=lead)


def _folded(findings: list[Finding]) -> Iterable[list[Finding]]:
    alike: dict[object, list[Finding]] = {}
    for finding in findings:
        key = finding.message if finding.severity == "note" else finding
        alike.setdefault(key, []).append(finding)
    return alike.values()


def _place(location: Location) -> str:
    return f"{location}:{location.column}"
