"""`migrate scan`: list the uses of the library. It is a gate, so finding nothing must be quick."""

import argparse
import sys

from migrate.commands.arguments import add_planning_arguments
from migrate.files.skipped import is_unrelated
from migrate.files.tree import DiskTree
from migrate.project import find_project
from migrate.reports.output import Output
from migrate.reports.scope import print_nothing_found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_planning_arguments(parser, ("text", "json", "sarif", "github"))


def run(args: argparse.Namespace) -> int:
    tree = DiskTree(find_project(args.paths))
    settings = tree.project.settings
    names_rules = args.only or args.skip or settings.only or settings.skip
    if args.format == "text" and not names_rules and is_unrelated(tree):
        print_nothing_found(Output(sys.stdout, args.color), tree)
        return 0
    return _plan_and_report(tree, args)


def _plan_and_report(tree: DiskTree, args: argparse.Namespace) -> int:
    from dataclasses import replace

    from migrate.planning import chosen_options, make_plan

    options = chosen_options(tree.project, args)
    shows_neighbours = args.format in ("text", "json")
    plan = make_plan(tree, replace(options, lists_migrated=True, find_neighbours=shows_neighbours))
    if args.format == "text":
        from migrate.reports.summary import print_scan

        print_scan(Output(sys.stdout, args.color), tree, plan, args)
    elif args.format == "json":
        from migrate.reports.document import print_document, scan_fields

        print_document("scan", tree.project.root, scan_fields(tree, plan))
    else:
        from migrate.reports.alerts import alerts, print_annotations, print_sarif

        print_alerts = print_sarif if args.format == "sarif" else print_annotations
        print_alerts(alerts(plan, tree.project.outside_prefix()))
    return 1 if plan.library_users else 0
