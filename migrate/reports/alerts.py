"""A scan for code-review services: SARIF, and GitHub's workflow annotations."""

import json
import os
from dataclasses import replace
from urllib.parse import quote

from codemods.model.findings import Code, Finding, Location
from codemods.model.forms import Form
from codemods.plan import Plan
from migrate.planning import other_users
from migrate.reports.text import printable
from migrate.version import installed_version

LIBRARY_USE = Code(
    "library-use",
    "library-use",
    "blocker",
    "This uses the LangGraph supervisor library, which is no longer maintained.",
    "Run `migrate diff` to see the change, and `migrate apply` to make it.",
)


def alerts(plan: Plan, prefix: str) -> list[Finding]:
    """Each use of the library and each finding, with `prefix` before its path."""
    uses = [
        LIBRARY_USE.at(
            site.location,
            f"{LIBRARY_USE.summary} Target: {site.target or 'none'} ({site.reason.rstrip('.')}).",
        )
        for site in plan.sites
        if site.current is Form.LIBRARY
    ]
    uses += [LIBRARY_USE.at(Location(path)) for path in other_users(plan)]
    return [
        replace(alert, location=replace(alert.location, path=prefix + alert.location.path))
        for alert in (*uses, *plan.findings)
    ]


def print_sarif(found: list[Finding]) -> None:
    codes = {alert.code.id: alert.code for alert in found}  # each language words its own remedy
    driver = {
        "name": "supervisor-migrate",
        "version": installed_version(),
        "rules": [
            {
                "id": code.id,
                "name": code.name,
                "shortDescription": {"text": code.summary},
                "help": {"text": code.remedy},
            }
            for _, code in sorted(codes.items())
        ],
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(alert) for alert in found],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    print(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2))


def print_annotations(found: list[Finding]) -> None:
    for alert in found:
        level = "error" if alert.severity == "blocker" else "notice"
        place = alert.location
        path = _escaped(place.path).replace(":", "%3A").replace(",", "%2C")
        message = _escaped(f"{alert.message}\n{alert.remedy}")
        properties = f"file={path},line={place.line},col={place.column},title={alert.code.id}"
        print(f"::{level} {properties}::{message}")


def _sarif_result(alert: Finding) -> dict[str, object]:
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(alert.location.path))},
        "region": {"startLine": alert.location.line, "startColumn": alert.location.column},
    }
    # SARIF reads `[text](target)` in a message as a link.
    text = f"{alert.message} {alert.remedy}".replace("](", "\\](")
    return {
        "ruleId": alert.code.id,
        "level": "error" if alert.severity == "blocker" else "note",
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
