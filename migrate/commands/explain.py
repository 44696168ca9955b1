"""`migrate explain`: what a finding means, an example, and what to do about it."""

import argparse

from codemods.catalog import ALL_CODES
from migrate.errors import UserError
from migrate.reports.explanation import explanation, findings_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    chosen = parser.add_mutually_exclusive_group(required=True)
    chosen.add_argument("code", nargs="?", metavar="CODE", help="such as SM204, or its name")
    chosen.add_argument("--all", action="store_true", help="explain every finding")


def run(args: argparse.Namespace) -> int:
    if args.all:
        print(findings_page(), end="")
        return 0
    for code in ALL_CODES:
        if args.code.strip().lower() in (code.id.lower(), code.name):
            print(explanation(code), end="")
            return 0
    raise UserError(f"no finding is called `{args.code}`. `migrate explain --all` lists them.")
