"""Finds the data files and the variables in .env that an app's code names."""

import hashlib
import io
import posixpath
import re
from collections.abc import Iterable, Sequence

from equivalence.analysis import Analysis
from equivalence.changes.outline import SOURCE_SUFFIXES
from equivalence.changes.statements import Statement
from equivalence.discovery.sources import TEST_FILE
from equivalence.probes.python.environment import ADDRESS, SECRET
from equivalence.results import SideName

DOTENV = re.compile(r"(^|/)(\.env[^/]*|[^/]*\.env|secrets\.toml)$")
DOTENV_TEMPLATE = re.compile(r"\.(example|sample|template|dist)$")
# Manifests are judged by installing, and an app writes its own databases, logs and drawings.
NOT_INPUT = re.compile(
    r"(^|/)(\.(?!outside/)[^/]|(package(-lock)?|[tj]sconfig[^/]*|migrate-baseline|langgraph)\.json$"
    r"|(pyproject|migrate)\.toml$|requirements[^/]*$|pnpm-[^/]*$|Pipfile|README[^/]*$)"
    r"|\.(lockb?|db|sqlite3?|log|png|pyc)(-\w+)?$"
)
LOADERS = {
    *("import_module", ".import_module", "__import__", ".spec_from_file_location", ".run_path"),
    *("require", "readdirSync", ".readdirSync"),
}
LONGEST_PATH = 200


def is_data(path: str) -> bool:
    """Whether a file may be something that the app reads, and is neither code nor a secret."""
    if path.endswith(SOURCE_SUFFIXES) or DOTENV.search(path):
        return False
    return not (NOT_INPUT.search(path) or TEST_FILE.search(path))


def content_digest(data: bytes) -> str:
    """Hash a file, whichever line ends and byte order mark it was saved with."""
    text = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return hashlib.sha256(text.rstrip(b"\n")).hexdigest()[:16]


class Mentions:
    """The words in an app's string literals, with the statements that hold each."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self._by_word: dict[str, list[Statement]] = {}
        self._by_name: dict[str, list[Statement]] = {}
        for statement in statements:
            for word in _words_of_paths(statement):
                self._by_word.setdefault(word, []).append(statement)
            # A settings class reads DRY_RUN into its field `dry_run`.
            for name in (*statement.texts, *statement.names, *statement.binds):
                self._by_name.setdefault(name.lstrip(".").upper(), []).append(statement)

    def naming_file(self, path: str) -> list[Statement]:
        return self._by_word.get(posixpath.basename(path), [])

    def leading_to_file(self, path: str) -> list[Statement]:
        """List the statements that could put the path together, from its folder or its stem."""
        folders, name = path.split("/")[:-1], posixpath.basename(path)
        stem, suffix = posixpath.splitext(name)
        words = [*folders, stem, f"*{suffix}"]
        return [statement for word in words for statement in self._by_word.get(word, ())]

    def starting_program(self, path: str) -> list[Statement]:
        """List the statements that may run a source file by its path, or load it by a made name."""
        module = posixpath.splitext(path)[0].replace("/", ".")
        as_module = [one for one in self._by_word.get(module, ()) if "-m" in one.texts]
        loaders = [one for one in self.leading_to_file(path) if not LOADERS.isdisjoint(one.names)]
        named = [one for one in self.naming_file(path) if one.kind != "import"]
        return [*named, *as_module, *loaders]

    def naming_variable(self, name: str) -> list[Statement]:
        return self._by_name.get(name.upper(), [])


def _words_of_paths(statement: Statement) -> set[str]:
    words: set[str] = set()
    for text in statement.texts:
        is_prose = len(text) > LONGEST_PATH or text.count(" ") > 2
        is_module = statement.kind == "import" and not posixpath.splitext(text)[1]
        if not (is_prose or is_module):
            words.update(re.split(r"[/\\]", text.rstrip(".")))
    return words


def changed_variables(analysis: Analysis) -> list[str]:
    """Name the variables that differ, where both sides have a .env file."""
    old, new = dotenv_variables(analysis, "old"), dotenv_variables(analysis, "new")
    if old is None or new is None:
        return []
    return sorted(name for name in {*old, *new} if old.get(name) != new.get(name))


def dotenv_variables(analysis: Analysis, side: SideName) -> dict[str, str] | None:
    """Read the variables that may switch behaviour. None for a side without a .env file."""
    from dotenv import dotenv_values  # Only an app with such a file needs it.

    paths = dotenv_files(analysis.paths(side))
    variables: dict[str, str] = {}
    for path in paths:
        text = (analysis.read(side, path) or b"").decode("utf-8-sig", "replace")
        for name, value in dotenv_values(stream=io.StringIO(text), interpolate=False).items():
            # Keys and addresses differ from one machine to the next.
            if not (SECRET.search(name) or ADDRESS.search(name)):
                variables[name] = value or ""
    return variables if paths else None


def dotenv_files(paths: Sequence[str]) -> list[str]:
    private = (path for path in paths if DOTENV.search(path) and not DOTENV_TEMPLATE.search(path))
    return sorted(path for path in private if not path.endswith((".toml", *SOURCE_SUFFIXES)))
