"""Finds async apps that may run on Python 3.10, where `create_agent` loses the run's config."""

import posixpath
import re
from functools import lru_cache

from codemods.model.files import PYTHON_ENDINGS, bytes_of
from codemods.model.served import served_graphs
from codemods.model.tree import folders_above
from codemods.python.project import PythonCodebase
from codemods.python.vocabulary import Vocabulary

_DEPLOYING_PYTHON = (".python-version", "Dockerfile", "runtime.txt")
_ADMITTING_PYTHON = ("Pipfile", "environment.yml", "pyproject.toml", "setup.cfg", "setup.py")
# The first version in a line is the lowest, as in `requires-python = ">=3.10,<3.13"`.
_MINOR_VERSION = re.compile(rb"(?im)^(?:[^#\n]*?python[^\n]{0,20}?)?(?<![\d.])3\.(\d+)\b")
_ASYNC_RUNS = ("ainvoke", "astream", "abatch", "add_routes", "copilotkit", "ag_ui_langgraph")


def loses_async_callbacks(project: PythonCodebase, path: str) -> bool:
    """Tell whether an agent in this file may be run asynchronously on Python 3.10."""
    deployed = _minor_versions(project, path, _DEPLOYING_PYTHON)
    if any(minor <= 10 for minor in deployed):
        return True  # The loss is certain here for any async caller, also one out of sight.
    named = deployed + _minor_versions(project, path, _ADMITTING_PYTHON)
    # With no version named, any is possible, except that LangGraph's server needs 3.11.
    may_run_on_310 = min(named) <= 10 if named else not served_graphs(project.tree)
    return may_run_on_310 and _has_async_runs(project)


def _minor_versions(project: PythonCodebase, path: str, names: tuple[str, ...]) -> list[int]:
    """List the versions of Python 3 in the files of these names, in the folders above a file."""
    minors: list[int] = []
    for folder in folders_above(path):
        for name in names:
            if project.tree.exists(other := posixpath.join(folder, name)):
                minors += map(int, _MINOR_VERSION.findall(bytes_of(project.tree, other)))
    return minors


@lru_cache(maxsize=1)
def _has_async_runs(project: PythonCodebase) -> bool:
    vocabulary = Vocabulary(project)
    paths = project.tree.containing([word.encode() for word in _ASYNC_RUNS], PYTHON_ENDINGS)
    return any(vocabulary.has_at(path, *_ASYNC_RUNS) for path in paths)
