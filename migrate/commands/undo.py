"""`migrate undo`: restore the files that the last apply changed."""

import argparse
import os
import sys

from migrate.errors import UserError
from migrate.project import existing_path
from migrate.reports.document import print_document
from migrate.reports.output import Output
from migrate.reports.text import counted
from migrate.writing.journal import Journal, find_journal
from migrate.writing.transaction import EditedSince, undo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", default=".", metavar="PATH", help="in the project (default: here)"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    path = existing_path(args.path)
    journal = find_journal(path if os.path.isdir(path) else os.path.dirname(path))
    if journal is None:
        raise UserError(f"nothing to undo: no apply is recorded for {path}")
    try:
        entries, edited = undo(journal).entries, []
    except EditedSince as refusal:
        entries, edited = [], refusal.paths
    restored = [entry.path for entry in entries if entry.before is not None]
    removed = [entry.path for entry in entries if entry.before is None]
    if args.format == "json":
        fields = {"restored": restored, "removed": removed, "edited": edited}
        print_document("undo", str(journal.root), fields)
    elif edited:
        _print_refusal(journal, edited)
    else:
        _print_undone(journal, restored, removed)
    return 1 if edited else 0


def _print_refusal(journal: Journal, edited: list[str]) -> None:
    output = Output(sys.stderr)
    output.section(("Nothing was undone, because these files changed after the apply", "bold red"))
    for path in edited:
        output.line(path, lead="  ")
    output.section("Take those edits back, and run `migrate undo` again.")
    if journal.is_unfinished():
        output.line(f"Or, to keep every file as it is now, delete {journal.history()[-1]}.")


def _print_undone(journal: Journal, restored: list[str], removed: list[str]) -> None:
    output = Output(sys.stdout)
    output.section((f"Undid the last apply in {journal.root}", "bold"))
    for status, paths in (("restored", restored), ("removed ", removed)):
        for path in paths:
            output.line(path, lead=f"  {status} ")
    if earlier := len(journal.history()):
        output.section(f"`migrate undo` can go back {counted(earlier, 'more step')}.")
