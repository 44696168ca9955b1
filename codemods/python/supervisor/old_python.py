"""A note for async apps that may run on Python 3.10, where `create_agent` loses the config."""

import posixpath
import re
from collections.abc import Iterator

from codemods.knowledge.codes import sites as codes
from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Finding, Location
from codemods.model.tree import folders_above
from codemods.python.project import Project
from codemods.python.upgrade.app_files import contents

_NAMING_PYTHON = (".python-version", "Dockerfile", "pyproject.toml", "runtime.txt", "setup.py")
_OLD_VERSION = re.compile(rb"(?:^|python[^\n]{0,20}?)(?<![\d.])3\.(?:8|9|10)\b", re.IGNORECASE)
_ASYNC_RUNS = (b".ainvoke(", b".astream")


def async_on_old_python(project: Project, paths: set[str]) -> Iterator[Finding]:
    """Looks in the folders above `paths`, which are the files of the migrated supervisors."""
    folders = {folder for path in paths for folder in folders_above(path)}
    candidates = (posixpath.join(f, name) for f in sorted(folders) for name in _NAMING_PYTHON)
    for path in filter(project.tree.exists, candidates):
        data = contents(project, path)
        found = _OLD_VERSION.search(data)
        if found and project.tree.containing(_ASYNC_RUNS, PYTHON_ENDINGS):
            line = data.count(b"\n", 0, found.start()) + 1
            yield codes.ASYNC_ON_OLD_PYTHON.at(Location(path, line))
