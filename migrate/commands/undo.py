"""`migrate undo`: restore the files that the last apply changed."""

import argparse
import os
import shlex
import sys
from pathlib import Path

from migrate.errors import UserError
from migrate.files.importers import importers
from migrate.files.tree import DiskTree
from migrate.project import MANIFESTS, ProjectFolder, existing_path
from migrate.reports.document import print_document
from migrate.reports.output import Output
from migrate.reports.text import counted
from migrate.settings import Settings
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
    _require_asked_for(journal, Path(path))
    stranded = _importers_of_added_files(journal)
    try:
        entries, edited = undo(journal).entries, []
    except EditedSince as refusal:
        entries, edited, stranded = [], refusal.paths, []
    restored = [entry.path for entry in entries if entry.before is not None]
    removed = [entry.path for entry in entries if entry.before is None]
    if args.format == "json":
        fields: dict[str, object] = {"restored": restored, "removed": removed, "edited": edited}
        fields["broken_imports"] = [{"path": path, "imports": gone} for path, gone in stranded]
        print_document("undo", str(journal.root), fields)
    elif edited:
        _print_refusal(journal, edited)
    else:
        _print_undone(journal, restored, removed, stranded)
    return 1 if edited else 0


def _require_asked_for(journal: Journal, named: Path) -> None:
    """Refuse, in one member of a monorepo, to take back an apply in another."""
    member = _member_of(named, journal.root)
    if member == journal.root:
        return
    changed = {_member_of(journal.root / one.path, journal.root) for one in journal.last().entries}
    own = {folder for folder in changed if folder.is_relative_to(member)}
    # The manifests and helpers above a member may have changed for its sake.
    others = {folder for folder in changed - own if not (own and member.is_relative_to(folder))}
    if others:
        names = ", ".join(sorted(map(str, others)))
        raise UserError(
            f"the last apply changed files in {names}, outside {member}. Nothing was undone.\n"
            f"To take all of it back: migrate undo {shlex.quote(str(journal.root))}"
        )


def _member_of(path: Path, root: Path) -> Path:
    """Find the nearest folder with a manifest of its own, or else the project's root."""
    for folder in (path, *path.parents):
        if folder == root or not folder.is_relative_to(root):
            break
        has_manifest = any(os.path.exists(folder / name) for name in MANIFESTS)
        if has_manifest and not os.path.exists(folder / "__init__.py"):
            return folder
    return root


def _importers_of_added_files(journal: Journal) -> list[tuple[str, str]]:
    """List each file that the undo leaves, with a module of the apply's that it imports."""
    entries = journal.last().entries
    added = [entry.path for entry in entries if entry.before is None]
    if not added:
        return []
    tree, undone = (
        DiskTree(ProjectFolder(str(journal.root), (), Settings())),
        {e.path for e in entries},
    )
    return [(path, module) for module in added for path in importers(tree, module, undone)]


def _print_refusal(journal: Journal, edited: list[str]) -> None:
    output = Output(sys.stderr)
    output.section(("Nothing was undone, because these files changed after the apply", "bold red"))
    for path in edited:
        output.line(path, lead="  ")
    output.section("Take those edits back, and run `migrate undo` again.")
    if journal.is_unfinished():
        output.line(f"Or, to keep every file as it is now, delete {journal.history()[-1]}.")


def _print_undone(
    journal: Journal, restored: list[str], removed: list[str], stranded: list[tuple[str, str]]
) -> None:
    output = Output(sys.stdout)
    output.section((f"Undid the last apply in {journal.root}", "bold"))
    for status, paths in (("restored", restored), ("removed ", removed)):
        for path in paths:
            output.line(path, lead=f"  {status} ")
    if stranded:
        output.section(("Warning: these files import a module that is now gone", "bold yellow"))
        for path, module in stranded:
            output.line(f"{path} imports {module}", lead="  ")
        output.line("Take those imports out, or run `migrate apply` again.")
    if earlier := len(journal.history()):
        output.section(f"`migrate undo` can go back {counted(earlier, 'more step')}.")
