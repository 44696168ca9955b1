"""`migrate diff`: show the change, and write nothing."""

import argparse
import sys

from codemods.plan import Plan
from migrate.commands.arguments import add_planning_arguments, add_simplify
from migrate.files.tree import DiskTree
from migrate.planning import chosen_options, make_plan
from migrate.project import find_project
from migrate.reports.document import plan_fields, print_document
from migrate.reports.output import Output
from migrate.reports.patch import patch
from migrate.reports.summary import print_diff_summary, print_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_planning_arguments(parser, ("text", "json"))
    add_simplify(parser)


def run(args: argparse.Namespace) -> int:
    tree = DiskTree(find_project(args.paths))
    plan = make_plan(tree, chosen_options(tree.project, args))
    if args.format == "json":
        print_document("diff", tree.project.root, plan_fields(tree, plan))
    else:
        _print_text(tree, plan, args)
    return 1 if plan.blockers else 0


def _print_text(tree: DiskTree, plan: Plan, args: argparse.Namespace) -> None:
    output = Output(sys.stdout, args.color)
    if output.console:
        from migrate.reports.review import Review

        findings = Review(output).print_changes(plan.changes, plan.findings)
    else:
        sys.stdout.buffer.write(patch(plan.changes, tree.project.outside_prefix()))
        sys.stdout.buffer.flush()
        output, findings = Output(sys.stderr, args.color), plan.findings
    print_report(output, plan.sites, findings)
    print_diff_summary(output, tree, plan, args)
