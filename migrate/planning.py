"""From a project on disk to a plan that is safe to write."""

import argparse
from dataclasses import replace
from typing import Any

from codemods.model.options import RULES, Options
from codemods.plan import Plan, plan_migration
from migrate.errors import UserError
from migrate.files.findings import file_findings
from migrate.files.skipped import unreadable_sources
from migrate.files.tree import DiskTree
from migrate.project import ProjectFolder
from migrate.settings import unknown_name
from migrate.writing.validation import validated


def chosen_options(project: ProjectFolder, args: argparse.Namespace | None = None) -> Options:
    """Make the options from the settings and the flags. A flag replaces its setting."""
    settings = project.settings
    flags = {name: value for name, value in vars(args or argparse.Namespace()).items() if value}
    chosen: dict[str, Any] = {**vars(settings), **flags}
    only, skip = (
        _rules(chosen[key], f"--{key}" if key in flags else f"{settings.source}: `{key}`")
        for key in ("only", "skip")
    )
    rules = (only or frozenset(RULES)) - skip
    simplify, drops_keep = "simplify" in flags, flags.get("keep") == "off"
    return Options(
        chosen["target"],
        chosen["context"],
        chosen["keep"],
        rules,
        project.selected,
        simplify=simplify,
        drops_keep=drops_keep,
        lists_migrated=simplify or drops_keep,
    )


def make_plan(tree: DiskTree, options: Options) -> Plan:
    """The migration's plan, checked, with what only the disk can add to it."""
    plan = plan_migration(tree, options)
    changes = validated(tree.project.root, plan.changes)
    unreadable = [path for path in unreadable_sources(tree) if options.selects(path)]
    findings = [*plan.findings, *file_findings(tree, plan, options)]
    return replace(
        plan,
        changes=changes,
        findings=sorted(findings, key=lambda finding: (finding.location, finding.code.id)),
        library_users=sorted({*plan.library_users, *unreadable}),
    )


def other_users(plan: Plan) -> list[str]:
    """The files that use the library, but hold neither a supervisor nor a blocker."""
    known = {site.location.path for site in plan.sites}
    known |= {finding.location.path for finding in plan.blockers}
    return [path for path in plan.library_users if path not in known]


def _rules(values: list[str], origin: str) -> frozenset[str]:
    names = [name.strip() for value in values for name in value.split(",")]
    for name in names:
        if name not in RULES:
            raise UserError(f"{origin}: {unknown_name('rule', name, RULES)}")
    return frozenset(names)
