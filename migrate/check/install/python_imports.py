"""The packages that a Python app imports, read from its source."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from codemods.python.upgrade.floors import is_family
from codemods.python.upgrade.import_table import move_of
from equivalence.discovery.distributions import provided_module
from equivalence.discovery.python_imports import outside_imports


@dataclass
class Imports:
    """`modules` are those from outside the project, as `provided_module` names them."""

    modules: set[str] = field(default_factory=set)
    # An import that LangChain 1.x no longer has, if there is one.
    before_v1: str = ""


def imports_of(folder: Path, files: Iterable[str] | None) -> Imports:
    """Of these files and of the project's files that they import. None stands for all files."""
    found = Imports()
    for module, name, is_optional in outside_imports(folder, files):
        if is_family(module) or not is_optional:
            found.modules.add(provided_module(f"{module}.{name}".rstrip(".")))
        if is_family(module) and not is_optional and not found.before_v1 and move_of(module, name):
            found.before_v1 = f"{module}.{name}".rstrip(".")
    return found
