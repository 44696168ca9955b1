"""JUnit XML: a suite for each supervisor, and one for the check as a whole."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from equivalence import Difference, ScenarioResult, SupervisorResult, Verdict
from migrate.reports.check import content
from migrate.reports.check.report import CheckReport
from migrate.reports.text import printable

TAGS = {Verdict.DIFFERENT: "failure", Verdict.UNCHECKED: "error", Verdict.SKIPPED: "skipped"}
COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(report: CheckReport) -> str:
    root = Element("testsuites", name="migrate check")
    for supervisor in report.result.supervisors:
        _supervisor(SubElement(root, "testsuite", name=printable(supervisor.label)), supervisor)
    _whole(SubElement(root, "testsuite", name="migrate check"), report)
    for element in (root, *root):
        for attribute, tag in COUNTS.items():
            element.set(attribute, str(len(list(element.iter(tag)))))
    indent(root)
    # ASCII, with character references, survives any encoding of standard output.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root).decode()}\n'


def _supervisor(suite: Element, supervisor: SupervisorResult) -> None:
    for run in supervisor.scenarios:
        _scenario(suite, run)
    for difference in content.open_differences(supervisor):
        _case(suite, difference.id, Verdict.DIFFERENT, difference.text, _evidence([difference]))
    if supervisor.reason:
        _case(suite, "runs in full", Verdict.UNCHECKED, supervisor.reason)
    accepted = [f"Accepted: {d.text}" for d in content.accepted_differences(supervisor)]
    lost = [f"Lost at {loss}" for loss in content.losses(supervisor)]
    _output(suite, [*content.remarks(supervisor), *accepted, *lost])
    for case in suite.iter("testcase"):
        case.set("file", printable(supervisor.path))
        case.set("line", str(supervisor.line))


def _scenario(suite: Element, run: ScenarioResult) -> None:
    row = content.Row(run, f"{run.name} ({run.mode})")
    first = run.first_difference
    details = _evidence(found for found in run.differences if not found.accepted)
    case = _case(suite, row.title, run.verdict, first.text if first else run.reason, details)
    answers = [f"{label}: {answer}" for label, answer in row.answers]
    _output(case, [*answers, f"messages: {row.messages}"] if answers else [])


def _whole(suite: Element, report: CheckReport) -> None:
    """The last case follows the exit status, so the file never looks better than the run."""
    for failure in report.result.failures:
        name = f"the {failure.side} side loads {failure.entry}"
        details = [failure.where, failure.advice, *failure.settings]
        _case(suite, name, failure.verdict, failure.why, filter(None, details))
    verdict = Verdict.DIFFERENT if report.saves_too_little else report.verdict
    _case(suite, "verdict", verdict, report.summary)
    _output(suite, content.notes(report))


def _case(
    suite: Element, name: str, verdict: Verdict, message: str, details: Iterable[str] = ()
) -> Element:
    case = SubElement(suite, "testcase", classname=suite.get("name", ""), name=printable(name))
    if verdict in TAGS:
        SubElement(case, TAGS[verdict], message=printable(message)).text = _lines(details)
    return case


def _evidence(differences: Iterable[Difference]) -> list[str]:
    return [
        line
        for found in differences
        for line in (found.text, f"  was: {found.old}", f"  now: {found.new}", f"  id: {found.id}")
    ]


def _output(parent: Element, lines: list[str]) -> None:
    if lines:
        SubElement(parent, "system-out").text = _lines(lines)


def _lines(lines: Iterable[str]) -> str:
    """XML 1.0 cannot hold control characters at all, so they are spelled out."""
    return "\n".join(map(printable, lines))
