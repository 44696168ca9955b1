"""Whether a supervisor's project has a recursion limit of its own, which a run could reach."""

import re
from functools import cache
from pathlib import Path

from equivalence.discovery.sources import source_files
from equivalence.probes.python.paths import PROJECT_FILES

LIMIT = re.compile(rb"recursion_?limit", re.IGNORECASE)
SERVED = "langgraph.json"


def files_with_a_limit(root: Path, files: set[str], suffixes: tuple[str, ...]) -> set[str]:
    """Those files whose project names a limit, or is served, so that a caller may set one."""

    @cache
    def project_of(folder: Path) -> Path:
        is_project = folder == root or any((folder / name).is_file() for name in PROJECT_FILES)
        return folder if is_project or root not in folder.parents else project_of(folder.parent)

    limited = {
        project_of(path.parent)
        for path in source_files(root, (*suffixes, SERVED))
        if path.name == SERVED or LIMIT.search(path.read_bytes())
    }
    return {file for file in files if project_of((root / file).parent) in limited}
