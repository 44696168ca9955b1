"""Names the parts of the old app that could not be had, where the app uses them."""

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from equivalence import NotChecked, Settings
from equivalence.analysis import OUTSIDE, Analysis
from equivalence.discovery.sources import reached_from
from migrate.check.versions import Version
from migrate.files.kinds import PROMPT_ENDINGS, SETTINGS_ENDINGS, SOURCE_ENDINGS

NOT_HAD = (
    "Files that the app uses, whose old content is not in git or the journal, and that may have "
    "changed. The old side ran on today's."
)
ADVICE = "Give a whole copy of the old project to --against, or a baseline."


def doubts(
    old: Version, new: Version, analysis: Analysis, supervisors: Collection[str], settings: Settings
) -> list[NotChecked]:
    """Make one gap for each top folder with files that stood in for old ones, and that matter."""
    endings = (*SOURCE_ENDINGS, *PROMPT_ENDINGS, *SETTINGS_ENDINGS)
    doubtful = [path for path in (*old.doubtful, *_shared(old, new)) if path.endswith(endings)]
    if not doubtful:
        return []
    code = _code_around(analysis, supervisors)
    text = b"\n".join(old.read(path) or b"" for path in code).decode(errors="replace")
    words = set(_words_in_strings(text))
    by_place: dict[str, list[str]] = {}
    for path in sorted(doubtful):
        if path.startswith(f"{OUTSIDE}/"):
            place = next(place for place in old.outside if f"{path}/".startswith(f"{place}/"))
            source = old.outside[place]
            by_place.setdefault(source, []).append(source + path.removeprefix(place))
        elif path in code or _is_named(path, words):
            by_place.setdefault(path.partition("/")[0], []).append(path)
    return [missing_part(place, paths, settings) for place, paths in by_place.items()]


def missing_part(place: str, paths: list[str], settings: Settings) -> NotChecked:
    gap = f"{place}:old-files"
    return NotChecked("files", NOT_HAD, tuple(paths), gap, not settings.accepts(gap), ADVICE)


def _shared(old: Version, new: Version) -> list[str]:
    """List the files that an old folder takes, by a link, from where the new app takes them."""
    if old.folder == new.folder:
        return []
    on_disk = (path for path, content in old.files.items() if isinstance(content, Path))
    return [path for path in on_disk if old.files[path] == new.files.get(path)]


def _code_around(analysis: Analysis, supervisors: Collection[str]) -> set[str]:
    """Find the supervisors' files, those that import them, and all that any of these import."""
    callers = set(supervisors)
    for file in supervisors:
        callers.update(reached_from(file, lambda one: analysis.importers("old", one)))
    code = set(callers)
    for file in callers:
        code.update(reached_from(file, lambda one: analysis.imports("old", one)))
    return code


def _words_in_strings(code: str) -> Iterator[str]:
    """Yield the parts of each string that may be a path, or the name of a module."""
    for string in re.findall(r"""(?<=["'`])[^\s"'`]{1,300}(?=["'`])""", code):
        yield from string.split("/")
        yield from string.split(".")


def _is_named(path: str, words: Collection[str]) -> bool:
    """Whether the code names the file, or its folder, from which it may load files by any name."""
    folder, name = posixpath.split(path)
    return name in words or (bool(folder) and posixpath.basename(folder) in words)
