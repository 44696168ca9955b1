"""The files of a Python project, and which of them import which."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from equivalence.discovery.distributions import provided_module
from equivalence.discovery.python_imports import outside_imports
from equivalence.discovery.sources import reached_from, source_files
from equivalence.probes.python.notebook import read_source

SUFFIXES = (".py", ".ipynb")
# Text and not syntax: it is quick, and the app's Python may be newer than ours.
IMPORT = re.compile(
    r"^[ \t]*(?:from +([\w.]+) +)?import[ \t]+(\([^)]*\)|(?:[^#;\n\\]|\\\n)*)"
    r"""|import_module\(\s*["']([\w.]+)""",
    re.MULTILINE,
)
IMPORTED_NAME = re.compile(r"(?:^|[,(])\s*(?:#.*\s*)*([\w.*]+)")


class PythonProject:
    """Files are named by their path from the folder, with forward slashes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        files = source_files(folder, SUFFIXES)
        self.sources = {file.relative_to(folder).as_posix(): _code(file) for file in files}

    def importers(self, file: str) -> list[str]:
        """The files that import `file`, directly or not, nearest first."""
        return reached_from(file, lambda name: self._imported_by[name])

    def packages(self, files: Iterable[str]) -> list[str]:
        imports = outside_imports(self._folder, files)
        needed = (f"{module}.{name}" for module, name, is_optional in imports if not is_optional)
        return sorted({provided_module(name.rstrip(".*")) for name in needed})

    @cached_property
    def _imported_by(self) -> dict[str, list[str]]:
        files_by_ending = defaultdict(list)
        for file in (name for name in self.sources if name.endswith(".py")):
            parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
            for start in range(len(parts)):
                files_by_ending["/".join(parts[start:])].append(file)
        importers = defaultdict(list)
        for importer, source in self.sources.items():
            for module in dict.fromkeys(_modules(source.decode(), importer)):
                for file in _nearest(files_by_ending.get(module, []), importer):
                    importers[file].append(importer)
        return importers


def _code(file: Path) -> bytes:
    try:
        return read_source(str(file)).encode(errors="replace")
    except (SyntaxError, ValueError, RecursionError):
        return b""  # Python cannot run it either.


def _modules(source: str, importer: str) -> Iterator[str]:
    """As paths without an ending. A name that is imported from a package may be a module."""
    for package, listed, named in IMPORT.findall(source):
        dots = len(package) - len(package.lstrip("."))
        start = posixpath.join(importer, *[".."] * dots) if dots else ""
        for name in ["", *IMPORTED_NAME.findall(listed.replace("\\\n", " ")), named]:
            yield posixpath.normpath(posixpath.join(start, *f"{package}.{name}".split(".")))


def _nearest(files: list[str], importer: str) -> list[str]:
    """Several projects in one repository often each have an `agent` or a `utils`."""
    shared = {file: len(posixpath.commonpath([file, importer])) for file in files}
    shared.pop(importer, None)
    return [file for file in shared if shared[file] == max(shared.values())]
