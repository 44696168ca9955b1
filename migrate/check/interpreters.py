"""Which Python runs the app."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from migrate.errors import UserError
from migrate.project import enclosing_folders

EXECUTABLES = ("bin/python", "Scripts/python.exe", "python.exe")
USUAL_NAMES = (".venv", "venv", "env")
SITE_PACKAGES = ("lib/*/site-packages", "Lib/site-packages")


def named_interpreter(name: str, base: Path, origin: str) -> Path:
    """Find the Python that a user named: by its path, its environment's folder, or a command.

    Links are not followed: a virtual environment's Python is a link to one without its packages.
    """
    path = Path(os.path.abspath(base / os.path.expanduser(name)))
    if found := (python_in(path) if path.is_dir() else shutil.which(path)):
        return Path(found)
    if os.path.basename(name) == name and (found := shutil.which(name)):
        return Path(os.path.abspath(found))
    raise UserError(f"{origin}: {name} is neither an interpreter nor a virtual environment")


def default_interpreter(root: Path) -> Path:
    """Choose the first Python with LangGraph: the project's, the active one, or this one."""
    # Above the project, an environment with an unusual name is as likely another project's.
    above = [Path(f, name) for f in enclosing_folders(str(root)) for name in USUAL_NAMES]
    active = map(Path, filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX"))))
    return own_interpreter(root) or _first_with_langgraph([*above, *active]) or Path(sys.executable)


def own_interpreter(folder: Path) -> Path | None:
    """Find the Python of an environment directly in `folder`, under any name, `.venv` first."""
    environments = [marker.parent for marker in folder.glob("*/pyvenv.cfg")]
    return _first_with_langgraph(sorted(environments, key=lambda e: (e.name != ".venv", e.name)))


def langchain_before_v1(python: Path) -> str | None:
    """Give the version of langchain-core in the interpreter's environment, if that is 0.x."""
    folder = python.parent
    environment = folder.parent if folder.name in ("bin", "Scripts") else folder
    for place in SITE_PACKAGES:
        for record in environment.glob(f"{place}/langchain_core-0.*.dist-info"):
            return record.stem.partition("-")[2]
    return None


def _first_with_langgraph(environments: Iterable[Path]) -> Path | None:
    for environment in environments:
        has_it = any(any(environment.glob(f"{place}/langgraph")) for place in SITE_PACKAGES)
        if has_it and (python := python_in(environment)):
            return python
    return None


def python_in(environment: Path) -> Path | None:
    return next(filter(Path.is_file, (environment / name for name in EXECUTABLES)), None)
