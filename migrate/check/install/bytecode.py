"""Compiles an environment. The contained app cannot write bytecode, and loads slowly without."""

import os
from contextlib import suppress
from importlib.metadata import PathDistribution
from pathlib import Path

from migrate.check.install.programs import run_program

# With -S, no package's start-up hook runs.
COMPILE_ALL = ("-I", "-S", "-m", "compileall", "-qq", "-j0", "-x", r"[/\\]tests[/\\]", ".")


def compile_packages(python: Path, site_packages: Path, environment: Path) -> None:
    """`environment` is the folder in the cache. Its neighbours hold many of the same releases."""
    place = site_packages.relative_to(environment)
    neighbours = [one / place for one in environment.parent.iterdir() if one != environment]
    for record in site_packages.glob("*.dist-info"):
        if donor := next((one for one in neighbours if (one / record.name).exists()), None):
            _borrow(record, donor)
    run_program([python, *COMPILE_ALL], site_packages, lambda line: None)


def _borrow(record: Path, donor: Path) -> None:
    """Python checks each file against its source, and compiles again one that does not fit."""
    files = PathDistribution(record).files or ()
    for folder in {file.parent / "__pycache__" for file in files if file.suffix == ".py"}:
        with suppress(OSError):
            compiled = os.listdir(donor / folder)
            (record.parent / folder).mkdir()
            for name in compiled:
                os.link(donor / folder / name, record.parent / folder / name)
