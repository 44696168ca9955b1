"""How scan, diff and apply end: what there is, what is left, and the next command."""

import argparse
import os
import shlex
from collections import Counter
from collections.abc import Sequence

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from codemods.model.findings import Finding
from codemods.model.sites import Site
from codemods.plan import Plan
from migrate.files.skipped import unsearched_folders
from migrate.files.tree import DiskTree
from migrate.planning import other_users
from migrate.reports.findings import print_notes, print_tasks
from migrate.reports.formatters import formatter_commands
from migrate.reports.output import Output
from migrate.reports.scope import print_nothing_found, print_scope
from migrate.reports.sites import print_neighbours, print_sites
from migrate.reports.text import counted

Step = tuple[str, str]


def print_report(output: Output, sites: Sequence[Site], findings: Sequence[Finding]) -> None:
    print_tasks(output, findings)
    print_sites(output, sites)
    print_notes(output, findings)


def print_scan(output: Output, tree: DiskTree, plan: Plan, args: argparse.Namespace) -> None:
    print_report(output, plan.sites, plan.findings)
    print_neighbours(output, plan.neighbours)
    if not plan.library_users:
        print_nothing_found(output, tree)
        _print_way_down(output, plan, args)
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
        _print_nothing_to_change(output, tree, plan)
        return
    print_scope(output, tree)
    output.line((f"{counted(len(plan.changes), 'file')} would change.", "bold"), _tally(plan))
    if plan.changes:
        _print_steps(output, [(_again("apply", args), "write the change")])


def print_applied(output: Output, tree: DiskTree, plan: Plan, args: argparse.Namespace) -> None:
    print_report(output, plan.sites, plan.findings)
    if _is_empty(plan):
        _print_nothing_to_change(output, tree, plan)
        return
    print_scope(output, tree)
    changed = f"Changed {counted(len(plan.changes), 'file')}" if plan.changes else "No file changed"
    output.section((changed, "bold"))
    for change in plan.changes:
        output.line(change.path, lead=f"  {change.status:9}")
    _print_left(output, tree, plan)
    output.section()
    _print_steps(output, _steps_after_apply(tree, plan, args))


def _is_empty(plan: Plan) -> bool:
    return not (plan.library_users or plan.changes or plan.blockers)


def _print_nothing_to_change(output: Output, tree: DiskTree, plan: Plan) -> None:
    print_nothing_found(output, tree)
    if plan.sites:
        output.line("Each migrated supervisor stays as it is, for the reason above.")


def _print_way_down(output: Output, plan: Plan, args: argparse.Namespace) -> None:
    """Say how the migrated supervisors can reach the plain pattern."""
    if not plan.sites or plan.changes:
        return
    number = counted(len(plan.sites), "migrated supervisor")
    output.line(f"{number} could be plainer, once the lines above no longer need more.")
    command = shlex.join(["migrate", "diff", *args.paths, "--simplify"])
    _print_steps(output, [(command, "see what can go today")])


def _outcome(site: Site) -> str:
    if site.wanted is None:
        return "left"
    return f"to {site.target}" if site.changes else "migrated earlier"


def _tally(plan: Plan) -> str:
    sentences = ""
    if plan.sites:
        targets = Counter(map(_outcome, plan.sites))
        parts = [f"{number} {words}" for words, number in sorted(targets.items(), reverse=True)]
        sentences += f" {counted(len(plan.sites), 'supervisor')}: {', '.join(parts)}."
    if plan.findings:
        severities = Counter(finding.severity for finding in plan.findings)
        parts = [counted(number, severity) for severity, number in sorted(severities.items())]
        sentences += f" {', '.join(parts)}."
    return sentences


def _print_left(output: Output, tree: DiskTree, plan: Plan) -> None:
    tasks = {finding.code for finding in plan.findings if finding.is_task}
    if tasks:
        left = f"Left for you: {counted(len(tasks), 'thing')} to do or decide, listed first above."
        output.section((left, "bold red" if plan.blockers else "bold"))
        return
    all_migrated = all(site.target for site in plan.sites)
    if all_migrated and plan.names_all_deprecations and not unsearched_folders(tree):
        output.section(("Nothing is left to migrate by hand.", "green"))


def _steps_after_apply(tree: DiskTree, plan: Plan, args: argparse.Namespace) -> list[Step]:
    """List the commands to run next.

    `check` goes first: an install takes away the library, which the old side needs.
    """
    root = tree.project.root
    is_elsewhere = root != os.getcwd()
    where = _folder_argument(args.paths, root, is_elsewhere)
    steps: list[Step] = []
    if plan.blockers:
        steps.append((_again("apply", args), "again, once the blockers are mended"))
    if plan.changes:
        steps.append((_check_command(plan, args, where), "compare the old and the new app"))
    for command in plan.commands:
        line = f"(cd {shlex.quote(root)} && {command})" if is_elsewhere else command
        steps.append((line, ""))
    if plan.changes:
        steps.append((shlex.join(["migrate", "undo", *where]), "if you want the old files back"))
    # Formatting comes last, since `undo` stops at a file that has changed.
    written = [change.path for change in plan.changes if not change.is_removed]
    folder = root if is_elsewhere else ""
    steps += [(line, "") for line in formatter_commands(tree, written, folder)]
    return steps


def _folder_argument(paths: list[str], root: str, is_elsewhere: bool) -> list[str]:
    """Name the folder that `check` and `undo` must be given, if they need one."""
    if len(paths) == 1 and os.path.isdir(paths[0]):
        return paths
    if paths and is_elsewhere:
        return [root]
    return []


def _check_command(plan: Plan, args: argparse.Namespace, where: list[str]) -> str:
    sources = (*PYTHON_ENDINGS, *SCRIPT_ENDINGS)
    changes_only_code = all(change.path.endswith(sources) for change in plan.changes)
    words = ["migrate", "check", *where]
    if plan.commands or not changes_only_code:
        words.append("--install")
    if args.context == "task":
        words += ["--context", "task"]
    return shlex.join(words)


def _again(command: str, args: argparse.Namespace) -> str:
    """Write another command, for the same paths and with the same choices."""
    words = ["migrate", command, *args.paths]
    for name in ("target", "context", "keep", "only", "skip"):
        value = getattr(args, name)
        if not value:
            continue
        if not isinstance(value, str):
            value = ",".join(value)
        words += [f"--{name}", value]
    if getattr(args, "simplify", False):
        words.append("--simplify")
    return shlex.join(words)


def _print_steps(output: Output, steps: Sequence[Step]) -> None:
    if steps:
        output.line(("Next", "bold"))
    width = max((len(command) for command, purpose in steps if purpose), default=0)
    for command, purpose in steps:
        padding = " " * (width - len(command))
        comment = f"{padding}  # {purpose}" if purpose else ""
        output.command(command, comment)
