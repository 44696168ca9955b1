"""Which files would fail to import if some modules were gone."""

import posixpath
from collections.abc import Collection

from codemods.imports import ImportGraph
from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from codemods.model.tree import SourceTree


def importers(tree: SourceTree, module: str, other_than: Collection[str]) -> list[str]:
    is_python = module.endswith(PYTHON_ENDINGS)
    name = posixpath.splitext(posixpath.basename(module))[0]
    endings = PYTHON_ENDINGS if is_python else SCRIPT_ENDINGS
    suspects = set(tree.containing([name.encode()], endings)).difference(other_than)
    if not suspects:
        return []
    return sorted(suspects.intersection(ImportGraph(tree).importers(module)))
