"""Reads the two versions that are compared: from both sides' files, or from a baseline and one."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from equivalence.analysis import OUTSIDE, Analysis, Edit
from equivalence.changes.edits import closest
from equivalence.changes.inputs import (
    Mentions,
    changed_variables,
    content_digest,
    dotenv_variables,
    is_data,
)
from equivalence.changes.outline import (
    SOURCE_SUFFIXES,
    altered_scopes,
    statements_of,
    stored,
    versions_of,
)
from equivalence.changes.statements import Statement
from equivalence.discovery.sources import is_test, reached_from
from equivalence.outline_record import Outline, StoredFile
from equivalence.redaction import fingerprint
from equivalence.results import SideName

MAX_IGNORED_FILES = 20


class SideFiles:
    """The source files of one side that belong with its supervisors."""

    def __init__(self, analysis: Analysis, side: SideName, starts: Collection[str]) -> None:
        """`starts` are files that are known to take part, such as those of the supervisors."""
        self._analysis, self._side = analysis, side
        self.statements: dict[str, list[Statement]] = {}
        self.unreadable: list[str] = []
        for file in self._related(starts):
            found = statements_of(file, analysis.read(side, file))
            if found is None:
                self.unreadable.append(file)
            else:
                self.statements[file] = found

    def __contains__(self, file: str) -> bool:
        return file in self.statements or file in self.unreadable

    def imports(self, file: str) -> Iterable[str]:
        return self._analysis.imports(self._side, file)

    def all_statements(self) -> list[Statement]:
        return [statement for held in self.statements.values() for statement in held]

    def _related(self, starts: Collection[str]) -> list[str]:
        """List the files that import the starts, and all that any of those import."""

        def importers(file: str) -> Iterable[str]:
            if not file:
                return starts
            return (one for one in self._analysis.importers(self._side, file) if not is_test(one))

        users = reached_from("", importers)
        files = reached_from("", lambda file: self.imports(file) if file else users)
        return sorted(file for file in files if file.endswith(SOURCE_SUFFIXES))


@dataclass
class Changed:
    """What differs between the old app, as `migrate apply` would leave it, and the new one."""

    old: dict[str, list[Statement]] = field(default_factory=dict)
    """The earlier statements of each source file that may have changed."""
    new: dict[str, list[Statement]] = field(default_factory=dict)
    data: list[str] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)
    """Source files that changed, and that the app does not import."""
    opaque: list[str] = field(default_factory=list)
    """Source files that changed, and whose statements are not known for both sides."""
    variables: list[str] = field(default_factory=list)

    @property
    def has_other_changes(self) -> bool:
        """Whether anything differs besides the statements."""
        return bool(self.data or self.programs or self.opaque or self.variables)


def changed_between(analysis: Analysis, edits: Iterable[Edit], files: SideFiles) -> Changed:
    changed = Changed(variables=changed_variables(analysis))
    for edit in edits:
        path = edit.path
        if is_data(path) and _digest(path, edit.expected) != _digest(path, edit.new):
            changed.data.append(path)
        if not path.endswith(SOURCE_SUFFIXES):
            continue
        if path in files or edit.new is None:
            versions = [statements_of(path, data) for data in (edit.expected, edit.old)]
            _add_source(changed, path, [one for one in versions if one is not None], files)
        elif _digest(path, edit.expected) != _digest(path, edit.new):
            is_installed = path.startswith(f"{OUTSIDE}/")  # The app may import it by any name.
            (changed.opaque if is_installed else changed.programs).append(path)
    return changed


def changed_since(outline: Outline, analysis: Analysis, files: SideFiles) -> Changed:
    changed = Changed()
    variables = dotenv_variables(analysis, "new")
    if variables is not None:
        shared = [name for name in outline.variables if name in variables]
        changed.variables = [
            name for name in shared if fingerprint(variables[name]) != outline.variables[name]
        ]
    for path in dict.fromkeys([*outline.sources, *files.statements, *files.unreadable]):
        is_gone = analysis.read("new", path) is None
        if path not in outline.contents and (is_gone or path in files):
            _add_source(changed, path, versions_of(outline, path), files)
    for path, recorded in outline.contents.items():
        digest, is_sealed = _digest(path, analysis.read("new", path)), recorded.startswith("<")
        # A checkout lacks the files that git ignores.
        if digest == recorded or (is_sealed and (not digest or fingerprint(digest) == recorded)):
            continue
        if is_data(path):
            changed.data.append(path)
        else:
            (changed.opaque if path in files else changed.programs).append(path)
    return changed


def outline_of(analysis: Analysis, files: SideFiles) -> Outline:
    """Reduce the old side to what a baseline keeps of it."""
    sources = {
        path: stored(statements)
        for path, statements in files.statements.items()
        if not analysis.is_ignored(path)
    }
    mentions = Mentions(files.all_statements())
    others = [path for path in (*files.statements, *files.unreadable) if path not in sources]
    for path in analysis.paths("old"):
        if is_data(path) and (mentions.naming_file(path) or mentions.leading_to_file(path)):
            others.append(path)
        if path.endswith(SOURCE_SUFFIXES) and path not in files and mentions.starting_program(path):
            others.append(path)
    contents = {}
    for path in sorted(_within_budget(others, analysis)):
        digest = _digest(path, analysis.read("old", path))
        # A file that git ignores may hold little but a password.
        contents[path] = fingerprint(digest) if analysis.is_ignored(path) else digest
    variables = {
        name: fingerprint(value)
        for name, value in sorted((dotenv_variables(analysis, "old") or {}).items())
        if mentions.naming_variable(name)
    }
    forms = [_migrated(sources, written) for written in analysis.migrations()]
    distinct = [form for at, form in enumerate(forms) if form and form not in forms[:at]]
    return Outline(sources, tuple(distinct), contents, variables)


def _within_budget(paths: Iterable[str], analysis: Analysis) -> list[str]:
    """Leave out ignored files past the first few, such as a cache's: each needs a slow hash."""
    nearest_first = sorted(paths, key=lambda path: (path.count("/"), path))
    ignored = [path for path in nearest_first if analysis.is_ignored(path)]
    left_out = set(ignored[MAX_IGNORED_FILES:])
    return [path for path in nearest_first if path not in left_out]


def _migrated(
    sources: Mapping[str, StoredFile], written: Mapping[str, bytes]
) -> dict[str, StoredFile]:
    """Outline what `apply` would alter. A module that it adds holds helpers, which are known."""
    return {
        path: altered_scopes(sources[path], stored(statements_of(path, data) or ()))
        for path, data in sorted(written.items())
        if path in sources
    }


def _add_source(
    changed: Changed, path: str, versions: list[list[Statement]], files: SideFiles
) -> None:
    if path in files.unreadable or not versions:
        changed.opaque.append(path)
    else:
        changed.new[path] = files.statements.get(path, [])
        changed.old[path] = closest(versions, changed.new[path])


def _digest(path: str, data: bytes | None) -> str:
    """Hash a file, less the comments and layout of source. Empty for one that is absent."""
    if data is None:
        return ""
    statements = statements_of(path, data) if path.endswith(SOURCE_SUFFIXES) else None
    return content_digest(ascii(stored(statements)).encode() if statements else data)
