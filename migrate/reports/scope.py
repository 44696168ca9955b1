"""Where a command looked, and where it did not."""

import os

from migrate.files.skipped import unsearched_folders
from migrate.files.tree import DiskTree
from migrate.reports.output import Output


def print_scope(output: Output, tree: DiskTree) -> None:
    output.section()
    if folders := unsearched_folders(tree):
        named = ", ".join(f"{path} ({what})" for path, what in folders.items())
        output.line((f"Not searched: {named}.", "dim"), hang="  ")
    if tree.project.root != os.getcwd():
        output.line((f"Paths are relative to {tree.project.root}.", "dim"), hang="  ")


def print_nothing_found(output: Output, tree: DiskTree) -> None:
    print_scope(output, tree)
    output.line(("No use of the supervisor library found.", "green"))
