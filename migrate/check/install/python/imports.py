"""The modules that an app imports from outside its project, and which of them are missing."""

from collections.abc import Iterable
from pathlib import Path

from codemods.knowledge.packages.pypi import is_family
from equivalence.discovery.distributions import provided_module
from equivalence.discovery.python_imports import outside_imports
from migrate.check.trees import side_at


def imported_names(folder: Path, files: Iterable[str] | None) -> set[str]:
    """Find the dotted names that these files need, with the files that they import.

    None stands for all files.
    """
    names = set()
    for module, name, is_optional in outside_imports(side_at(folder), files):
        if is_family(module) or not is_optional:
            names.add(f"{module}.{name}".rstrip("."))
    # Django imports its settings and its apps by name.
    if files is not None and "django" in map(provided_module, names):
        return imported_names(folder, None)
    return names


def missing_from(site_packages: Path, modules: Iterable[str]) -> list[str]:
    """List the modules for which the environment has neither a folder nor a file."""
    missing = []
    for module in sorted(modules):
        path = site_packages.joinpath(*module.split("."))
        if not path.is_dir() and not any(path.parent.glob(f"{path.name}.*")):
            missing.append(module)
    return missing
