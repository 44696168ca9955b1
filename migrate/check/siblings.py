"""Finds the packages beside an app that its environment links to, and that it imports.

An editable install and a workspace's link lead to today's files. Where those have changed, each
side must get its own copy.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from equivalence.analysis import OUTSIDE
from migrate.check.versions import Version, differing_paths
from migrate.files.walk import PACKAGE_FOLDERS
from migrate.project import relative

# Besides .pth files, setuptools and hatch write modules that map each package to its folder.
EDITABLE_FINDERS = ("__editable__*.py", "_editable_impl_*.py")
MAPPED_PACKAGE = re.compile(r"""["'](\w+)["'][:,] ["']([^"']+)["']""")
PLAIN_IMPORT = re.compile(r"from ([\w.]+) import |import ([\w., ]+)")
QUOTED_IMPORT = re.compile(r"""(?:from|import\w*|require)[ (]*["']((?:@[\w.-]+/)?[\w-]+)""")


def linked_packages(root: Path, python: Path | None) -> list[tuple[str, Path]]:
    """List what is linked in from outside the app's folder, each by the name that imports it."""
    found = [*(_editable_packages(python) if python else ()), *_workspace_packages(root)]
    return [(name, path) for name, path in dict.fromkeys(found) if _is_beside(root, path)]


def imported_packages(new: Version, linked: list[tuple[str, Path]]) -> dict[str, str]:
    """Pick those that the app imports, directly or through another, as `Version.outside`."""
    chosen: dict[str, str] = {}
    waiting = [(name, path) for name, path in linked if not _has_module(new, name)]
    searched = new
    while waiting:
        names = _imported_names(searched)
        imported = [(name, path) for name, path in waiting if name in names]
        if not imported:
            break
        for name, path in imported:
            place = f"{OUTSIDE}/{path.name if path.suffix == '.py' else name}"
            chosen[place] = relative(str(path), str(new.folder))
        waiting = [package for package in waiting if package not in imported]
        searched = replace(new, outside=dict(chosen))
    return chosen


def with_packages(old: Version, new: Version, outside: dict[str, str]) -> tuple[Version, Version]:
    """Add the packages to both versions, if any may differ. Otherwise the links do no harm."""
    if not outside:
        return old, new
    wider = replace(old, outside=outside), replace(new, outside=outside)
    if any(path.startswith(f"{OUTSIDE}/") for path in differing_paths(*wider) + wider[0].doubtful):
        return wider
    return old, new


def node_packages(node_modules: Path) -> Iterator[Path]:
    for entry in node_modules.glob("*"):
        if entry.name.startswith("@"):
            yield from entry.glob("*")
        else:
            yield entry


def _editable_packages(python: Path) -> Iterator[tuple[str, Path]]:
    environment = python.parent.parent
    for folder in (*environment.glob("lib/*/site-packages"), environment / "Lib/site-packages"):
        for listing in folder.glob("*.pth"):
            for line in listing.read_text("utf-8", "replace").splitlines():
                if line.strip() and not line.startswith(("#", "import ", "import\t")):
                    yield from _modules_in(folder / line.rstrip())
        for finder in (file for pattern in EDITABLE_FINDERS for file in folder.glob(pattern)):
            for name, target in MAPPED_PACKAGE.findall(finder.read_text("utf-8", "replace")):
                if os.path.isabs(target):
                    yield name, _module_at(Path(target.removesuffix("__init__.py")).resolve())


def _modules_in(folder: Path) -> Iterator[tuple[str, Path]]:
    if not os.path.isdir(folder):
        return
    for entry in folder.resolve().glob("*"):
        name = entry.name.removesuffix(".py")
        if name.isidentifier() and (entry.suffix == ".py" or entry.is_dir()):
            yield name, entry


def _module_at(stem: Path) -> Path:
    return stem if stem.exists() else stem.with_suffix(".py")


def _workspace_packages(root: Path) -> Iterator[tuple[str, Path]]:
    for node_modules in (folder / "node_modules" for folder in (root, *root.parents)):
        for package in node_packages(node_modules):
            if package.is_symlink():
                yield package.relative_to(node_modules).as_posix(), package.resolve()


def _is_beside(root: Path, package: Path) -> bool:
    overlaps = package.is_relative_to(root) or root.is_relative_to(package)
    return not overlaps and PACKAGE_FOLDERS.isdisjoint(package.parts) and package.exists()


def _has_module(version: Version, name: str) -> bool:
    """Whether the app has a Python module of this name, which hides an installed one."""
    endings = (f"/{name}.py", f"/{name}/__init__.py")
    return any(f"/{path}".endswith(endings) for path in version.files)


def _imported_names(version: Version) -> set[str]:
    """Collect the first part of all that looks imported. One too many only costs a copy."""
    names = set()
    for path in version.files:
        if path.endswith((*PYTHON_ENDINGS, *SCRIPT_ENDINGS)):
            code = (version.read(path) or b"").decode(errors="replace")
            names.update(QUOTED_IMPORT.findall(code))
            for package, listed in PLAIN_IMPORT.findall(code):
                names.update(name.partition(".")[0] for name in re.split("[, ]", package or listed))
    return names
