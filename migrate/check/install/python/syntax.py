"""Finds, before anything is installed, an app that cannot load whatever its packages are."""

import ast
import platform
import warnings
from collections.abc import Sequence
from pathlib import Path

from packaging.specifiers import SpecifierSet

from equivalence import LoadFailure
from equivalence.discovery.advice import explain
from equivalence.language import Entry
from equivalence.probes.python.notebook import read_source
from equivalence.results import Verdict


def failure_to_parse(
    folder: Path, files: Sequence[str], python: SpecifierSet
) -> LoadFailure | None:
    """Give the first syntax error, if none of the supervisors' files parses.

    One that parses may still show a difference, and so is worth the install.
    """
    if platform.python_version() not in python:
        return None  # The app gets another Python, which may know newer syntax.
    first, *others = files
    error = _syntax_error(folder / first)
    if error is None or not all(_syntax_error(folder / file) for file in others):
        return None
    failure = {"why": f"SyntaxError: {error.msg}", "where": f"{first}:{error.lineno or 1}"}
    return explain("old", Entry(first), failure, Verdict.UNCHECKED)


def _syntax_error(file: Path) -> SyntaxError | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(read_source(str(file)))
    except SyntaxError as error:
        return error
    except (OSError, ValueError, RecursionError):
        pass  # Loading the app names the cause.
    return None
