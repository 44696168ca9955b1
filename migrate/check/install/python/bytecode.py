"""Compiles the modules that an app imports, since the contained app cannot write bytecode itself.

An app imports a small part of its packages, and compiling them all would take minutes. The part
is found by reading their import statements, so no package's code runs. A module that this misses
still works: Python compiles it on each run.
"""

import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from migrate.check.install.programs import run_program

# With -S, no package's start-up hook runs.
COMPILE_LISTED = ("-I", "-S", "-m", "compileall", "-qq", "-i")
# These import most of their modules on first use, and the scenarios use much of them.
COMPILED_WHOLE = (
    "langchain_core",
    "langgraph",
    "langchain/agents",
    "pydantic",
    "openai/resources/chat",
)
# Only the imports that always run: at the margin, or first in a `try` there.
_IMPORT = re.compile(
    rb"^(?:try:\s+)?(?:import ([\w., ]+)|from (\.*)([\w.]*) import (\([^)]*|.*))", re.MULTILINE
)
_NAME = re.compile(rb"\w+(?:\.\w+)*")


def compile_imported(python: Path, site: Path, environment: Path, modules: Iterable[str]) -> None:
    """Compile what these modules import. `environment` is the folder in the cache."""
    files = imported_files(site, modules)
    _borrow_from_neighbours(files, site, environment)
    jobs = os.cpu_count() or 1

    def compile_share(job: int) -> None:
        listing = environment / f"to-compile-{job}.txt"
        listing.write_text("\n".join(files[job::jobs]), "utf-8")
        run_program([python, *COMPILE_LISTED, listing], site)
        listing.unlink()

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(compile_share, range(jobs)))


def imported_files(site: Path, modules: Iterable[str]) -> list[str]:
    """List the files of site-packages that importing the modules runs."""
    waiting = [module.replace(".", "/") for module in modules]
    for package in COMPILED_WHOLE:
        for path in (site / package).rglob("*.py"):
            waiting.append(path.relative_to(site).with_suffix("").as_posix())
    seen, files = {""}, set()
    while waiting:
        module = waiting.pop()
        if module in seen:
            continue
        seen.add(module)
        waiting.append(module.rpartition("/")[0])
        for file in (f"{module}/__init__.py", f"{module}.py"):
            with suppress(OSError), open(f"{site}/{file}", "rb") as source:
                waiting += _imports_in(source.read(), file)
                files.add(file)
    return sorted(files)


def _imports_in(source: bytes, file: str) -> Iterator[str]:
    """Yield, as paths, the modules that a file may import. `from a import b` may mean a/b."""
    for plain, dots, module, names in _IMPORT.findall(source):
        start = file.split("/")[: -len(dots)] if dots else []
        start += filter(None, module.decode().split("."))
        yield "/".join(start)
        for name in _NAME.findall(plain or names):
            yield "/".join([*start, *name.decode().split(".")])


def _borrow_from_neighbours(files: Iterable[str], site: Path, environment: Path) -> None:
    """Link the bytecode that other environments have for the same source files.

    uv links the files of a release from its cache, so the two sides share most of theirs. Python
    checks each file against its source, and compiles again one that does not fit.
    """
    place = site.relative_to(environment)
    neighbours = [one / place for one in environment.parent.iterdir() if one != environment]
    own = {record.name for record in site.glob("*.dist-info")}

    def releases_in_common(neighbour: Path) -> int:
        return len(own.intersection(record.name for record in neighbour.glob("*.dist-info")))

    donor = max(neighbours, key=releases_in_common, default=None)
    if not donor:
        return
    for folder in {os.path.dirname(file) for file in files}:
        source, destination = donor / folder / "__pycache__", site / folder / "__pycache__"
        with suppress(OSError):
            names = os.listdir(source)
            destination.mkdir()
            for name in names:
                os.link(source / name, destination / name)
