"""Which files would fail to import if some modules were gone."""

import posixpath
from collections.abc import Collection

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from codemods.model.tree import SourceTree


def importers(tree: SourceTree, module: str, other_than: Collection[str]) -> list[str]:
    is_python = module.endswith(PYTHON_ENDINGS)
    name = posixpath.splitext(posixpath.basename(module))[0]
    endings = PYTHON_ENDINGS if is_python else SCRIPT_ENDINGS
    suspects = set(tree.containing([name.encode()], endings)).difference(other_than)
    if not suspects:
        return []
    # A front end takes longer to import than the rest of an undo takes to run.
    if is_python:
        from codemods.python.project import Project

        found = [importer.path for importer in Project(tree).importers(module)]
    else:
        from codemods.typescript.project import Project as ScriptProject

        found = ScriptProject(tree).importers(module)
    return sorted(suspects.intersection(found))
