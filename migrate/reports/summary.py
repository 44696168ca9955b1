"""How scan, diff and apply end: what there is, what is left, and the next command."""

import argparse
import os
import shlex
from collections import Counter
from collections.abc import Sequence

from codemods.plan import Plan
from migrate.files.tree import DiskTree
from migrate.planning import other_users
from migrate.reports.findings import print_findings
from migrate.reports.output import Output
from migrate.reports.scope import print_nothing_found, print_scope
from migrate.reports.teams import TeamPrinter, outcome, print_neighbours
from migrate.reports.text import counted

Step = tuple[str, str]


def print_scan(output: Output, tree: DiskTree, plan: Plan, args: argparse.Namespace) -> None:
    TeamPrinter(output, plan.sites).print_all()
    print_neighbours(output, plan.neighbours)
    print_findings(output, plan.findings)
    if not plan.library_users:
        print_nothing_found(output, tree)
        return
    print_scope(output, tree)
    if others := other_users(plan):
        output.line(f"Other uses of the library: {', '.join(others)}.", hang="  ")
    users = counted(len(plan.library_users), "file")
    output.line((f"The library is used in {users}.", "bold"), _tally(plan))
    if plan.changes:
        _print_steps(output, [(_again("diff", args), "see the change")])


def print_diff_summary(
    output: Output, tree: DiskTree, plan: Plan, args: argparse.Namespace
) -> None:
    if _is_empty(plan):
        print_nothing_found(output, tree)
        return
    print_scope(output, tree)
    output.line((f"{counted(len(plan.changes), 'file')} would change.", "bold"), _tally(plan))
    if plan.changes:
        _print_steps(output, [(_again("apply", args), "write the change")])


def print_applied(output: Output, tree: DiskTree, plan: Plan, args: argparse.Namespace) -> None:
    print_findings(output, plan.findings)
    if _is_empty(plan):
        print_nothing_found(output, tree)
        return
    print_scope(output, tree)
    if migrated := [site for site in plan.sites if site.target]:
        output.section((f"Migrated {counted(len(migrated), 'supervisor')}", "bold"))
        for site in migrated:
            output.line(f"{site.location}: ", *outcome(site), lead="  ", hang="    ")
    changed = f"Changed {counted(len(plan.changes), 'file')}" if plan.changes else "No file changed"
    output.section((changed, "bold"))
    for change in plan.changes:
        status = "added    " if change.before is None else "modified "
        output.line(change.path, lead=f"  {status}")
    _print_left(output, plan)
    output.section()
    _print_steps(output, _steps_after_apply(tree, plan, args))


def _is_empty(plan: Plan) -> bool:
    return not (plan.library_users or plan.changes or plan.blockers)


def _tally(plan: Plan) -> str:
    sentences = ""
    if plan.sites:
        targets = Counter(f"to {site.target}" if site.target else "left" for site in plan.sites)
        parts = [f"{number} {words}" for words, number in sorted(targets.items(), reverse=True)]
        sentences += f" {counted(len(plan.sites), 'supervisor')}: {', '.join(parts)}."
    if plan.findings:
        severities = Counter(finding.severity for finding in plan.findings)
        parts = [counted(number, severity) for severity, number in sorted(severities.items())]
        sentences += f" {', '.join(parts)}."
    return sentences


def _print_left(output: Output, plan: Plan) -> None:
    staying = [site for site in plan.sites if not site.target]
    if not staying and not plan.blockers:
        output.section(("Nothing is left to migrate by hand.", "green"))
        return
    output.section(("Left for you", "bold red" if plan.blockers else "bold"))
    blocked = {finding.location for finding in plan.blockers}
    for site in staying:
        if site.location not in blocked:
            output.line(f"{site.location}: {site.reason}", lead="  ", hang="    ")
    for finding in plan.blockers:
        output.line(f"{finding.location}: {finding.code.id} {finding.code.name}", lead="  ")


def _steps_after_apply(tree: DiskTree, plan: Plan, args: argparse.Namespace) -> list[Step]:
    root = tree.project.root
    move = "" if root == os.getcwd() else f"cd {shlex.quote(root)} && "
    steps = [(f"({move}{command})" if move else command, "") for command in plan.commands]
    if plan.blockers:
        steps.append((_again("apply", args), "again, once the blockers are mended"))
    if plan.changes:
        folder = args.paths if len(args.paths) == 1 and os.path.isdir(args.paths[0]) else []
        where = folder or ([root] if args.paths and move else [])
        steps.append((shlex.join(["migrate", "check", *where]), "compare the old and the new app"))
        steps.append((shlex.join(["migrate", "undo", *where]), "if you want the old files back"))
    return steps


def _again(command: str, args: argparse.Namespace) -> str:
    """Another command, for the same paths and with the same choices."""
    words = ["migrate", command, *args.paths]
    for name in ("target", "context", "keep", "only", "skip"):
        if value := getattr(args, name):
            words += [f"--{name}", value if isinstance(value, str) else ",".join(value)]
    return shlex.join(words)


def _print_steps(output: Output, steps: Sequence[Step]) -> None:
    if steps:
        output.line(("Next", "bold"))
    width = max((len(command) for command, purpose in steps if purpose), default=0)
    for command, purpose in steps:
        comment = f"{'':{width - len(command)}}  # {purpose}" if purpose else ""
        output.command(command, comment)
