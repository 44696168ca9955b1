"""What only the disk and git can add to a plan's findings."""

import os
from collections.abc import Iterator

from codemods.knowledge.codes.files import ADDED_FILE_IGNORED, HARD_LINK, SKIPPED_FILE, unread_notes
from codemods.knowledge.codes.sites import UNREADABLE_FILE
from codemods.model.findings import Finding, Location
from codemods.model.options import Options
from codemods.model.tree import UnreadableFile
from codemods.plan import Plan
from migrate.files.skipped import SOURCE_ENDINGS, skipped_users, unreadable_sources
from migrate.files.tree import DiskTree
from migrate.git import ignored_paths


def file_findings(tree: DiskTree, plan: Plan, options: Options) -> list[Finding]:
    found = [f for f in _may_use_library(tree) if options.selects(f.location.path)]
    unread = {**tree.refused, **tree.out_of_reach(b"import", SOURCE_ENDINGS)}
    sources = {
        p: UnreadableFile(why) for p, why in unread.items() if p.endswith((*SOURCE_ENDINGS, "/"))
    }
    found += unread_notes(sources, [*plan.findings, *found])
    for change in plan.changes:
        file = os.path.join(tree.project.root, change.path)
        if os.path.exists(file) and os.stat(file).st_nlink > 1:
            found.append(HARD_LINK.at(Location(change.path)))
    added = [change.path for change in plan.changes if change.before is None]
    if added and tree.ownership.is_in_git:
        found += (
            ADDED_FILE_IGNORED.at(Location(p)) for p in ignored_paths(tree.project.root, added)
        )
    return found


def _may_use_library(tree: DiskTree) -> Iterator[Finding]:
    for path, why in skipped_users(tree):
        yield SKIPPED_FILE.at(
            Location(path), f"This file names the library, and is skipped: {why}."
        )
    for path in unreadable_sources(tree):
        message = f"This file could not be searched: {tree.search.unreadable[path]}."
        yield UNREADABLE_FILE.at(Location(path), message)
