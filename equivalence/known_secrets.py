"""Collects the values that the app could read and its repository does not hold."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from equivalence.analysis import Analysis
from equivalence.changes.inputs import DOTENV
from equivalence.changes.outline import SOURCE_SUFFIXES
from equivalence.redaction import SECRET_NAME
from equivalence.results import SideName
from equivalence.settings import Settings

SETTINGS_SUFFIXES = ("", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".txt", ".key")
PRIVATE_NAME = re.compile(r"secret|credential|password", re.IGNORECASE)
# A value in quotes, after `:` or `=`, or alone on its line.
VALUE = re.compile(
    r""""([^"\s]+)"(?!\s*:)|'([^'\s]+)'(?!\s*:)|(?:^|[:=] *)([^\s"'(){}\[\],]+)[ \t\r]*$""",
    re.MULTILINE,
)
SHORTEST_SECRET = 6
MAX_FILES = 30
MAX_FILE_BYTES = 64 * 1024


def known_secrets(
    analysis: Analysis | None, sides: Iterable[SideName], settings: Settings
) -> set[str]:
    """List what must not be shown, even inside a prompt or an error."""
    secrets = {value for name, value in settings.env.items() if SECRET_NAME.search(name)}
    if analysis:
        secrets.update(value for side in sides for value in _in_private_files(analysis, side))
    return {secret for secret in secrets if len(secret) >= SHORTEST_SECRET}


def _in_private_files(analysis: Analysis, side: SideName) -> Iterator[str]:
    """Yield the values in the ignored files that the code names, less those that it spells out."""
    paths = analysis.paths(side)
    private = [path for path in paths if _may_hold_settings(path) and _is_private(analysis, path)]
    if not private:
        return
    public = (path for path in paths if path.endswith(SOURCE_SUFFIXES) and path not in private)
    code = b"\n".join(analysis.read(side, path) or b"" for path in public).decode(errors="replace")
    named = [path for path in private if posixpath.splitext(posixpath.basename(path))[0] in code]
    for path in sorted(named, key=lambda path: (path.count("/"), path))[:MAX_FILES]:
        data = analysis.read(side, path) or b""
        text = data.decode("utf-8-sig", "replace") if len(data) <= MAX_FILE_BYTES else ""
        values = {"".join(groups) for groups in VALUE.findall(text)}
        yield from (value for value in values if value not in code)


def _may_hold_settings(path: str) -> bool:
    """The app gets no .env file, so what those hold cannot come out of it."""
    suffix = posixpath.splitext(path)[1]
    return suffix in (*SETTINGS_SUFFIXES, *SOURCE_SUFFIXES) and not DOTENV.search(path)


def _is_private(analysis: Analysis, path: str) -> bool:
    is_data = not path.endswith(SOURCE_SUFFIXES)
    says_so = is_data and bool(PRIVATE_NAME.search(posixpath.basename(path)))
    return says_so or analysis.is_ignored(path)
