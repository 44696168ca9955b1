"""What a migration passes over, so that none of it goes without a word."""

import os
from collections.abc import Iterator

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS, SIGNS_OF_AGENTS
from migrate.files.tree import LINK_OUT, DiskTree
from migrate.git import may_be_sparse
from migrate.project import repository_top

SOURCE_ENDINGS = (*PYTHON_ENDINGS, *SCRIPT_ENDINGS)
FRAMEWORK_NAME = b"langgraph"
LIBRARY_NAMES = (b"langgraph_supervisor", b"@langchain/langgraph-supervisor")


def is_unrelated(tree: DiskTree) -> bool:
    """Whether every source, skipped or not, could be read and has no word of LangGraph."""
    naming = tree.search.any_holds(SIGNS_OF_AGENTS, _sources(tree))
    return not (
        naming
        or tree.search.unreadable
        or (may_be_sparse(repository_top(tree.project.root)) and tree.ownership.absent)
    )


def skipped_users(tree: DiskTree) -> Iterator[tuple[str, str]]:
    """Each skipped source that names the library, and why it is skipped."""
    own = set(tree.paths())
    related = tree.search.holding(
        FRAMEWORK_NAME, (p for p in _sources(tree) if p not in own), keep=False
    )
    users = {p for name in LIBRARY_NAMES for p in tree.search.holding(name, related, keep=False)}
    for path in users:
        if path in tree.listing.links:
            yield path, LINK_OUT
        elif why := tree.ownership.why_skipped(path):
            yield path, why


def unreadable_sources(tree: DiskTree) -> list[str]:
    sources = (path for path in tree.search.unreadable if path.endswith(SOURCE_ENDINGS))
    return [path for path in sources if path in tree.paths()]


def unsearched_folders(tree: DiskTree) -> dict[str, str]:
    """The folders that were not opened, with what each is."""
    listing = tree.listing
    folders = {
        **dict.fromkeys(listing.package_folders, "installed packages"),
        **dict.fromkeys(listing.environments, "virtual environment"),
        **{
            path: "link out of the project"
            for path, target in tree.links_out.items()
            if os.path.isdir(target)
        },
        **listing.unreadable,
    }
    return dict(sorted(folders.items()))


def _sources(tree: DiskTree) -> list[str]:
    links = [path for path, target in tree.links_out.items() if os.path.isfile(target)]
    return [path for path in (*tree.listing.files, *links) if path.endswith(SOURCE_ENDINGS)]
