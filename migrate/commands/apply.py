"""`migrate apply`."""

import argparse

from migrate.commands.arguments import add_planning_arguments
from migrate.files.tree import DiskTree
from migrate.planning import chosen_options, make_plan
from migrate.project import find_project
from migrate.reports.document import plan_fields, print_document
from migrate.writing.transaction import Transaction


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_planning_arguments(parser, ("text", "json"))


def run(args: argparse.Namespace) -> int:
    project = find_project(args.paths)
    transaction = Transaction(project.root)
    plan = make_plan(DiskTree(project), chosen_options(project, args))
    transaction.commit(plan.changes)
    if args.format == "json":
        print_document("apply", project.root, plan_fields(plan))
    else:
        for change in plan.changes:
            print("wrote", change.path)
        for f in plan.findings:
            print(f"{f.location}: {f.code.id} {f.severity}: {f.message}")
    return 1 if plan.blockers else 0
