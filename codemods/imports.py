"""Which of a project's files import which, in either language. Nothing is run."""

from functools import cached_property
from typing import TYPE_CHECKING

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from codemods.model.tree import SourceTree

if TYPE_CHECKING:
    from codemods.python.project import PythonCodebase
    from codemods.typescript.project import ScriptCodebase


class ImportGraph:
    """The answers of the two resolvers that a migration uses. Paths are relative to the root."""

    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree

    def imports(self, path: str) -> list[str]:
        """The project's own files that this one imports directly, anywhere in its code."""
        if path.endswith(PYTHON_ENDINGS):
            return sorted(self._python.imported_files(path))
        if path.endswith(SCRIPT_ENDINGS):
            return sorted(filter(self._scripts.is_file, self._scripts.imported_by(path)))
        return []

    def importers(self, path: str) -> list[str]:
        """The files that import this one directly."""
        if path.endswith(PYTHON_ENDINGS):
            return sorted(module.path for module in self._python.importers(path))
        return sorted(self._scripts.importers(path))

    def is_own(self, path: str, module: str) -> bool:
        """Whether a module, as an import in this file spells it, is one of the project's."""
        if path.endswith(PYTHON_ENDINGS):
            return self._python.import_paths.resolve(path, module) is not None
        return self._scripts.is_file(self._scripts.module(path, module))

    # A front end takes longer to import than a small command takes to run, so each waits for a use.

    @cached_property
    def _python(self) -> "PythonCodebase":
        from codemods.python.project import PythonCodebase

        return PythonCodebase(self._tree)

    @cached_property
    def _scripts(self) -> "ScriptCodebase":
        from codemods.typescript.project import ScriptCodebase

        return ScriptCodebase(self._tree)
