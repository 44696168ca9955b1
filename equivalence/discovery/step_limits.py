"""Whether a supervisor's project has a recursion limit of its own, which a run could reach."""

import re
from functools import cache
from pathlib import Path

from equivalence.discovery.sources import source_files
from equivalence.probes.python.paths import PROJECT_FILES
from equivalence.settings import Side

LIMIT = re.compile(rb"recursion_?limit", re.IGNORECASE)


def files_with_a_limit(side: Side, files: set[str], suffixes: tuple[str, ...]) -> set[str]:
    """Keep the files whose project names a limit, or is served, so that a caller may set one."""
    root = side.folder

    @cache
    def project_of(folder: Path) -> Path:
        is_project = folder == root or any((folder / name).is_file() for name in PROJECT_FILES)
        return folder if is_project or root not in folder.parents else project_of(folder.parent)

    naming = [path for path in source_files(root, suffixes) if LIMIT.search(path.read_bytes())]
    serving = [root / graph.settings for graph in side.imports.served()]
    limited = {project_of(path.parent) for path in (*naming, *serving)}
    return {file for file in files if project_of((root / file).parent) in limited}
