"""The source of a Python app's files."""

from collections.abc import Iterable
from pathlib import Path

from equivalence.discovery.distributions import provided_module
from equivalence.discovery.python_imports import outside_imports
from equivalence.discovery.sources import reached_from, source_files
from equivalence.probes.python.notebook import read_source
from equivalence.settings import Side

SUFFIXES = (".py", ".ipynb")


class PythonFiles:
    """A side's modules and notebooks, by their path from its folder, with forward slashes."""

    def __init__(self, side: Side) -> None:
        self._side = side
        files = source_files(side.folder, SUFFIXES)
        self.sources = {file.relative_to(side.folder).as_posix(): _code(file) for file in files}

    def importers(self, file: str) -> list[str]:
        """List the files that import `file`, directly or not, nearest first."""
        reached = reached_from(file, self._side.imports.importers)
        return [importer for importer in reached if importer in self.sources]

    def packages(self, files: Iterable[str]) -> list[str]:
        imports = outside_imports(self._side, files)
        needed = (f"{module}.{name}" for module, name, is_optional in imports if not is_optional)
        return sorted({provided_module(name.rstrip(".*")) for name in needed})


def _code(file: Path) -> bytes:
    try:
        return read_source(str(file)).encode(errors="replace")
    except (SyntaxError, ValueError, RecursionError):
        return b""  # Python cannot run it either.
