"""Finds the databases that need `setup()` when one version of a project replaces another."""

from collections.abc import Iterator

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from codemods.model.findings import Finding
from codemods.model.tree import SourceTree

_NAMES = (b"PostgresSaver", b"PostgresStore")


def setup_steps(old: SourceTree, new: SourceTree) -> Iterator[Finding]:
    """Yield a finding for each saver or store that `new` raises past a change of its tables.

    There is none where the app calls `setup()` itself.
    """
    # A front end is imported only for a tree that may need it.
    if new.containing(_NAMES, PYTHON_ENDINGS):
        from codemods.python.upgrade import storage as python

        yield from python.setup_steps(old, new)
    if new.containing(_NAMES, SCRIPT_ENDINGS):
        from codemods.typescript.upgrade import storage as typescript

        yield from typescript.setup_steps(old, new)
