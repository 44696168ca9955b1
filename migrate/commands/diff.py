"""`migrate diff`."""

import argparse
import sys

from migrate.commands.arguments import add_planning_arguments
from migrate.files.tree import DiskTree
from migrate.planning import chosen_options, make_plan
from migrate.project import find_project
from migrate.reports.document import plan_fields, print_document
from migrate.reports.patch import patch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_planning_arguments(parser, ("text", "json"))


def run(args: argparse.Namespace) -> int:
    project = find_project(args.paths)
    plan = make_plan(DiskTree(project), chosen_options(project, args))
    if args.format == "json":
        print_document("diff", project.root, plan_fields(plan))
    else:
        sys.stdout.buffer.write(patch(plan.changes, project.outside_prefix()))
        for f in plan.findings:
            print(f"{f.location}: {f.code.id} {f.severity}: {f.message}", file=sys.stderr)
    return 1 if plan.blockers else 0
