"""The JSON document of scan, diff and apply."""

import json
from collections.abc import Mapping

from codemods.model.findings import Finding, Location
from codemods.model.sites import Site
from codemods.plan import Plan
from migrate.files.skipped import unsearched_folders
from migrate.files.tree import DiskTree

VERSION = 1


def print_document(command: str, root: str, fields: Mapping[str, object]) -> None:
    print(json.dumps({"version": VERSION, "command": command, "root": root, **fields}, indent=2))


def plan_fields(tree: DiskTree, plan: Plan) -> dict[str, object]:
    return {
        "sites": [_site(site) for site in plan.sites],
        "findings": [finding_fields(finding) for finding in plan.findings],
        "changes": [{"path": change.path, "status": change.status} for change in plan.changes],
        "commands": plan.commands,
        "not_searched": [
            {"path": path, "reason": reason} for path, reason in unsearched_folders(tree).items()
        ],
    }


def scan_fields(tree: DiskTree, plan: Plan) -> dict[str, object]:
    return {
        **plan_fields(tree, plan),
        "library_users": plan.library_users,
        "neighbours": [
            {**_place(neighbour.location), "kind": neighbour.kind, "reason": neighbour.reason}
            for neighbour in plan.neighbours
        ],
    }


def finding_fields(finding: Finding) -> dict[str, object]:
    return {
        "code": finding.code.id,
        "name": finding.code.name,
        "severity": finding.severity,
        **_place(finding.location),
        "message": finding.message,
        "remedy": finding.remedy,
    }


def _site(site: Site) -> dict[str, object]:
    return {
        **_place(site.location),
        "language": site.language,
        "name": site.supervisor_name,
        "target": site.target,
        "keep": site.keep,
        "current_form": site.current.name.lower(),
        "form": None if site.wanted is None else site.wanted.name.lower(),
        "reason": site.reason,
        "workers": [
            {
                "expression": worker.expression,
                "name": worker.name,
                "team": _place(worker.team) if worker.team else None,
            }
            for worker in site.workers
        ],
        "options": site.options,
    }


def _place(location: Location) -> dict[str, object]:
    return {"path": location.path, "line": location.line, "column": location.column}
