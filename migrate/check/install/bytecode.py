"""Compiles LangChain and what it needs, as the contained app cannot write bytecode itself.

An app imports a small part of its other packages, and compiling them all would take minutes.
"""

import os
import re
from contextlib import suppress
from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.utils import canonicalize_name

from codemods.knowledge.packages.pypi import is_family
from migrate.check.install.programs import run_program

# With -S, no package's start-up hook runs.
COMPILE_ALL = ("-I", "-S", "-m", "compileall", "-qq", "-j0", "-x", r"[/\\]tests[/\\]")


def compile_packages(python: Path, site_packages: Path, environment: Path) -> None:
    """`environment` is the folder in the cache. Its neighbours hold many of the same releases."""
    place = site_packages.relative_to(environment)
    neighbours = [one / place for one in environment.parent.iterdir() if one != environment]
    packages = set()
    for record in _needed_by_langchain(site_packages):
        files = PathDistribution(record).files or ()
        folders = {Path(file.parent) for file in files if file.suffix == ".py"}
        packages |= {folder.parts[0] for folder in folders if folder.parts} - {".."}
        if donor := next((one for one in neighbours if (one / record.name).exists()), None):
            for folder in folders:
                _borrow(donor / folder / "__pycache__", site_packages / folder / "__pycache__")
    if packages:
        run_program([python, *COMPILE_ALL, "--", *packages], site_packages)


def _needed_by_langchain(site_packages: Path) -> list[Path]:
    found = site_packages.glob("*.dist-info")
    records = {str(canonicalize_name(path.name.partition("-")[0])): path for path in found}
    needed = list(filter(is_family, records))
    for name in needed:
        lines = PathDistribution(records[name]).requires or ()
        names = (re.split(r"[^\w.-]", line)[0] for line in lines if "extra" not in line)
        needed += {*map(canonicalize_name, names)}.intersection(records).difference(needed)
    return [records[name] for name in needed]


def _borrow(source: Path, destination: Path) -> None:
    """Python checks each file against its source, and compiles again one that does not fit."""
    with suppress(OSError):
        names = os.listdir(source)
        destination.mkdir()
        for name in names:
            os.link(source / name, destination / name)
