"""Finds in the source the scripts that may drive a supervisor, and the code that reads one."""

import re
from collections.abc import Collection, Sequence

from equivalence.discovery.sources import TEST_FILE
from equivalence.language import SourceFiles

MAIN_GUARD = re.compile(
    rb"__name__\s*==|==\s*__name__|require\.main\b|module\.parent\b|import\.meta\.main\b|argv\[1\]"
)
TOP_LEVEL_WORK = re.compile(
    rb"^(?!(?:async )?(?:def|function)\b|class\b|export\b)[\w(\[;].*\("
    rb"|^(?:try|while|if|for|with|async (?:for|with))\b",
    re.MULTILINE,
)
READER = re.compile(
    r"\.(a?invoke|a?stream|astream_events|streamEvents"
    r"|a?get_state(?:_history)?|getState(?:History)?)\("
)
COMMENT = re.compile(r"^[ \t]*(?:#|//|/?\*).*", re.MULTILINE)
LINES_OF_A_CALL = 2


def users_of(project: SourceFiles, supervisors: Collection[str]) -> list[str]:
    """List the supervisors' files and those that import them, without tests."""
    files = {user for file in supervisors for user in (file, *project.importers(file))}
    own = (file for file in files if file in supervisors or not TEST_FILE.search(file))
    return sorted(file for file in own if file in project.sources)


def scripts_among(users: Sequence[str], project: SourceFiles) -> list[str]:
    """Pick the files that are meant to be run. One that works on import runs with its importer."""
    if not any(READER.search(project.sources[file].decode(errors="replace")) for file in users):
        return []

    def is_script(file: str) -> bool:
        source = project.sources[file]
        stands_alone = set(project.importers(file)).isdisjoint(users)
        return bool(MAIN_GUARD.search(source) or (stands_alone and TOP_LEVEL_WORK.search(source)))

    return list(filter(is_script, users))


def calls_in(users: Sequence[str], project: SourceFiles) -> list[tuple[str, int]]:
    """List the calls that run or read anything of LangChain's, each as its file and line."""
    calls = []
    for file in users:
        source = COMMENT.sub("", project.sources[file].decode(errors="replace"))
        calls += [(file, source.count("\n", 0, call.end()) + 1) for call in READER.finditer(source)]
    return calls


def calls_not_made(calls: Sequence[tuple[str, int]], made: Collection[str]) -> tuple[str, ...]:
    """List the calls that are not among those `made`, all as `path:line`."""
    places = []
    for file, line in calls:
        if not any(f"{file}:{line - before}" in made for before in range(LINES_OF_A_CALL)):
            places.append(f"{file}:{line}")
    return tuple(dict.fromkeys(places))
