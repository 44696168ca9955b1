"""JUnit XML: a suite for each supervisor, and one for the check as a whole."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from equivalence import SupervisorResult, Verdict
from migrate.reports.check.outline import Item
from migrate.reports.check.report import CheckReport
from migrate.reports.check.sections import Outline
from migrate.reports.check.text import plain_text
from migrate.reports.text import printable

TAGS = {Verdict.DIFFERENT: "failure", Verdict.UNCHECKED: "error", Verdict.SKIPPED: "skipped"}
COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(report: CheckReport, *, verbose: bool = False) -> str:
    root = Element("testsuites", name="migrate check")
    _whole(SubElement(root, "testsuite", name="migrate check"), report, verbose)
    for supervisor in report.result.supervisors:
        suite = SubElement(root, "testsuite", name=printable(supervisor.label))
        _scenarios(suite, supervisor, report)
    for element in (root, *root):
        for attribute, tag in COUNTS.items():
            element.set(attribute, str(len(list(element.iter(tag)))))
    indent(root)
    # ASCII, with character references, survives any encoding of standard output.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root).decode()}\n'


def _whole(suite: Element, report: CheckReport, verbose: bool) -> None:
    """Add the cases of the check as a whole. The first one follows the exit status."""
    verdict = _case(suite, "verdict", report.tone, report.summary)
    SubElement(verdict, "system-out").text = plain_text(report, verbose=verbose)
    outline = Outline(report, brief=False)
    for section in (*outline.to_act_on(), *outline.live()):
        for item in section.blocks:
            if isinstance(item, Item) and item.tone:
                details = [*(f"{label}: {value}" for label, value in item.facts), item.advice]
                name = dict(item.facts).get("id") or f"{section.title}: {item.text}"
                _case(suite, name, item.tone, item.text, details)
    for item in outline.not_checked().blocks:
        assert isinstance(item, Item)
        _case(suite, f"Not checked: {item.text}", Verdict.SKIPPED, item.text)


def _scenarios(suite: Element, supervisor: SupervisorResult, report: CheckReport) -> None:
    """Add a case for each run. One that differs points to its cause, which has the evidence."""
    causes = {cause.id for cause in report.result.causes}
    for run in supervisor.scenarios:
        first = run.first_difference
        message = f"See {first.id if first.id in causes else first.cause}" if first else run.reason
        case = _case(suite, f"{run.name} ({run.mode})", run.verdict, message)
        case.set("file", printable(supervisor.path))
        case.set("line", str(supervisor.line))


def _case(
    suite: Element, name: str, verdict: Verdict, message: str, details: Iterable[str] = ()
) -> Element:
    """Add one test case. Control characters are spelled out, since XML 1.0 cannot hold them."""
    case = SubElement(suite, "testcase", classname=suite.get("name", ""), name=printable(name))
    if verdict in TAGS:
        lines = map(printable, filter(None, details))
        SubElement(case, TAGS[verdict], message=printable(message)).text = "\n".join(lines)
    return case
