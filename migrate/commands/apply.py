"""`migrate apply`: write the change."""

import argparse
import shlex
import sys
from dataclasses import replace

from codemods.plan import Plan
from migrate.commands.arguments import add_planning_arguments, add_simplify
from migrate.files.tree import DiskTree
from migrate.git import ignored_paths
from migrate.planning import chosen_options, make_plan
from migrate.project import find_project
from migrate.reports.document import plan_fields, print_document
from migrate.reports.output import Output
from migrate.reports.renumber import renumbered
from migrate.reports.summary import print_applied
from migrate.writing.transaction import Transaction


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_planning_arguments(parser, ("text", "json"))
    add_simplify(parser)
    parser.add_argument(
        "-i", "--interactive", action="store_true", help="show each supervisor's change, and ask"
    )


def run(args: argparse.Namespace) -> int:
    project = find_project(args.paths)
    transaction = Transaction(project.root)
    tree = DiskTree(project)
    options = chosen_options(project, args)
    output = Output(sys.stderr if args.format == "json" else sys.stdout, args.color)
    if args.interactive:
        from migrate.commands.interactive import Interview

        plan = Interview(tree, options, output).agreed_plan()
    else:
        plan = make_plan(tree, options)
    transaction.commit(plan.changes)
    plan = _with_ignored_files_added(tree, plan)
    if args.format == "json":
        print_document("apply", project.root, plan_fields(tree, plan))
    else:
        print_applied(output, tree, renumbered(plan), args)
    return 1 if plan.blockers else 0


def _with_ignored_files_added(tree: DiskTree, plan: Plan) -> Plan:
    """Add a command that stages the new files which git ignores, or the commit would lack them."""
    added = [change.path for change in plan.changes if change.before is None]
    if added and tree.ownership.is_in_git and (ignored := ignored_paths(tree.project.root, added)):
        command = shlex.join(["git", "add", "--force", "--", *ignored])
        return replace(plan, commands=[*plan.commands, command])
    return plan
