"""Whether a supervisor's project has a recursion limit of its own, which a run could reach."""

import re
from functools import cache
from pathlib import Path

from equivalence.discovery.sources import is_test, reached_from, source_files
from equivalence.probes.python.paths import PROJECT_FILES
from equivalence.settings import Side

LIMIT = re.compile(rb"recursion_?limit", re.IGNORECASE)
# A number in a run's config. One that `with_config` binds works without the check's help.
PASSED_LIMIT = re.compile(
    rb"""^(?![ \t]*(?:#|//)|.*with_?config).*recursion_?limit["']?\]?\s*[:=]\s*([1-9]\d*)\b""",
    re.IGNORECASE | re.MULTILINE,
)


def callers_limit(side: Side, file: str) -> int | None:
    """Find the lowest limit that a supervisor's file, or one that imports it, gives to a run."""
    users = [file, *reached_from(file, side.imports.importers)]
    paths = (side.folder / user for user in users if not is_test(user))
    sources = (path.read_bytes() for path in paths if path.is_file())
    limits = (int(found) for source in sources for found in PASSED_LIMIT.findall(source))
    return min(limits, default=None)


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
