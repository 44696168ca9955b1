"""Finds async apps that may run on Python 3.10, where `create_agent` loses the run's config."""

import posixpath
import re
from functools import lru_cache

from codemods.model.files import PYTHON_ENDINGS, bytes_of
from codemods.model.served import served_graphs
from codemods.model.tree import folders_above
from codemods.python.project import PythonCodebase
from codemods.python.vocabulary import Vocabulary

_NAMING_PYTHON = (
    *(".python-version", "Dockerfile", "Pipfile", "environment.yml", "pyproject.toml"),
    *("runtime.txt", "setup.cfg", "setup.py"),
)
# The first version in a line is the lowest, as in `requires-python = ">=3.10,<3.13"`.
_MINOR_VERSION = re.compile(rb"(?im)^(?:[^#\n]*?python[^\n]{0,20}?)?(?<![\d.])3\.(\d+)\b")
_ASYNC_RUNS = ("ainvoke", "astream", "abatch", "add_routes", "copilotkit", "ag_ui_langgraph")


def loses_async_callbacks(project: PythonCodebase, path: str) -> bool:
    """Tell whether an agent in this file may be run asynchronously on Python 3.10."""
    return _may_run_on_310(project, path) and _has_async_runs(project)


def _may_run_on_310(project: PythonCodebase, path: str) -> bool:
    """Go by the versions that the folders above the file name. With none, any is possible."""
    tree = project.tree
    minors: list[int] = []
    for folder in folders_above(path):
        for name in _NAMING_PYTHON:
            if tree.exists(other := posixpath.join(folder, name)):
                minors += map(int, _MINOR_VERSION.findall(bytes_of(tree, other)))
    if minors:
        return min(minors) <= 10
    return not served_graphs(tree)  # LangGraph's server needs 3.11.


@lru_cache(maxsize=1)
def _has_async_runs(project: PythonCodebase) -> bool:
    vocabulary = Vocabulary(project)
    paths = project.tree.containing([word.encode() for word in _ASYNC_RUNS], PYTHON_ENDINGS)
    return any(vocabulary.has_at(path, *_ASYNC_RUNS) for path in paths)
