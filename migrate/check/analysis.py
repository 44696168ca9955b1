"""Answers the engine's questions about the sides' source, with the codemods' own analysis."""

import threading
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from codemods.model.findings import Finding
from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.storage import setup_steps
from equivalence.analysis import Edit, FunctionStart, Reader
from equivalence.results import SideName
from migrate.check.app import App
from migrate.check.sides import written_by
from migrate.check.trees import VersionTree, imports_of
from migrate.check.versions import Version, differing_paths
from migrate.files.kinds import holds_secrets
from migrate.files.ownership import Ownership
from migrate.files.walk import Listing
from migrate.project import ProjectFolder
from migrate.settings import Settings
from migrate.writing.journal import Apply

if TYPE_CHECKING:
    from codemods.plan import Plan

Method = TypeVar("Method", bound=Callable[..., Any])
NEEDS: dict[Form, Literal["nothing", "keep", "graph"]] = {
    Form.PRIVATE: "nothing",
    Form.KEEP: "keep",
    Form.BY_AGENT: "keep",
    Form.GRAPH: "graph",
    Form.LIBRARY: "graph",
}


def _once(method: Method) -> Method:
    """Work an answer out once. The engine asks from several threads, and no parser expects that."""

    @wraps(method)
    def answer(self: "SourceAnalysis", *arguments: Any) -> Any:
        key = (method.__name__, *arguments)
        with self.lock:
            if key not in self.answers:
                self.answers[key] = method(self, *arguments)
            return self.answers[key]

    return cast(Method, answer)


class SourceAnalysis:
    """An `equivalence.analysis.Analysis`. It reads the versions, and not the apps' own copies."""

    def __init__(
        self,
        app: App,
        old: Version | None,
        new: Version,
        applies: Sequence[Apply] = (),
        context: str | None = None,
    ) -> None:
        """`old` is None against a baseline. `context` is the flag of that name."""
        self._app, self._old, self._new = app, old, new
        self._applies, self._context = applies, context
        self.lock = threading.RLock()
        self.answers: dict[tuple[Any, ...], Any] = {}

    def work_ahead(self) -> None:
        def prepare() -> None:
            with suppress(Exception):  # It is raised again for whoever asks.
                self.readers()
                self.edits()

        threading.Thread(target=prepare, daemon=True).start()

    def version(self, side: SideName) -> Version:
        version = self._old if side == "old" else self._new
        assert version, "a baseline holds no files"
        return version

    def paths(self, side: SideName) -> Sequence[str]:
        return sorted(self.version(side).files)

    def read(self, side: SideName, path: str) -> bytes | None:
        return self.version(side).read(path)

    def is_ignored(self, path: str) -> bool:
        return path in self._skipped(self._new, False)

    def imports(self, side: SideName, file: str) -> Sequence[str]:
        return imports_of(self.version(side)).imports(file)

    def importers(self, side: SideName, file: str) -> Sequence[str]:
        return imports_of(self.version(side)).importers(file)

    @_once
    def helpers(self, path: str) -> Mapping[str, bool]:
        from codemods.helpers import helpers_in  # Slow to import.

        found = helpers_in(path, self._new.read(path) or b"")
        return {helper.local_name: helper.is_edited for helper in found.helpers}

    @_once
    def readers(self) -> Sequence[Reader]:
        readers = []
        for site in self.plan().sites if self._old else ():
            for reader in site.readers:
                # What the old form did not offer cannot be lost.
                place, needs = reader.location, NEEDS[min(reader.needs, site.current)]
                made = site.location
                readers.append(
                    Reader(place.path, place.line, made.path, needs, reader.evidence, made.line)
                )
        return readers

    @_once
    def graph_users(self) -> Sequence[FunctionStart]:
        sites = self.plan().sites if self._old else ()
        return [FunctionStart(user.path, user.line) for site in sites for user in site.users]

    @_once
    def differing(self) -> list[str]:
        """List the files that differ between the sides, for whatever reason."""
        return differing_paths(self.version("old"), self._new)

    @_once
    def edits(self) -> Sequence[Edit] | None:
        if self._old is None:
            return None
        old, on_disk = self._old, self._new
        if self._new.replaced:
            on_disk = replace(self._new, replaced={})
        paths = [
            path
            for path in self.differing()
            if not holds_secrets(path) and not written_by(self._applies, path, old, on_disk)
        ]
        if not paths:
            return []
        best: list[Edit] | None = None
        for options in self._forms_that_apply_may_have_written():
            edits = self._edits_beyond(self._plan_with(options), paths)
            if best is None or _size(edits) < _size(best):
                best = edits
            if self._supervisors_files().isdisjoint(edit.path for edit in best):
                break
        return best

    def migrations(self) -> Sequence[Mapping[str, bytes]]:
        plans = map(self._plan_with, _with_other_forms(self._options()))
        return [{change.path: change.after for change in p.changes} for p in plans if p.changes]

    def steps_before_deploying(self) -> list[Finding]:
        """Find what the new side's packages need done to a database, which no run can show."""
        with self.lock:
            return list(setup_steps(self._own_files("old"), self._own_files("new")))

    def plan(self) -> "Plan":
        """Plan the migration of the old side, as `migrate diff` would there."""
        return self._plan_with(self._options())

    def _forms_that_apply_may_have_written(self) -> list[Options]:
        """List the likely choices of `apply`, for just the supervisors whose files changed."""
        options = self._options()
        changed = self._supervisors_files().intersection(self.differing())
        if changed and changed != self._supervisors_files():
            options = replace(options, selected=tuple(sorted(changed)))
        return _with_other_forms(options)

    def _supervisors_files(self) -> set[str]:
        return {site.location.path for site in self.plan().sites}

    def _edits_beyond(self, plan: "Plan", paths: Sequence[str]) -> list[Edit]:
        written = {one.path: None if one.is_removed else one.after for one in plan.changes}
        edits = []
        for path in paths:
            old, new = self.read("old", path), self.read("new", path)
            expected = written.get(path, old)
            if new != expected:
                edits.append(Edit(path, old, expected, new))
        return edits

    @_once
    def _options(self) -> Options:
        from migrate.planning import chosen_options  # Slow to import.

        project = ProjectFolder(str(self._app.root), self._app.paths, self._app.project.settings)
        options = chosen_options(project, Namespace(context=self._context))
        return replace(options, lists_migrated=True, lists_plain=True)

    @_once
    def _plan_with(self, options: Options) -> "Plan":
        from codemods.plan import plan_migration  # Slow to import.

        return plan_migration(self._own_files("old"), options)

    @_once
    def _own_files(self, side: SideName) -> VersionTree:
        """Give a side's files that `apply` would read."""
        version = self.version(side)
        return VersionTree(version, version.files.keys() - self._skipped(version, True))

    @_once
    def _skipped(self, version: Version, with_excluded: bool) -> set[str]:
        """List the files of a version's folder that git ignores today, or the settings exclude."""
        folder, project = str(version.folder), self._app.project
        has_settings = with_excluded and str(self._app.root) == project.root
        settings = project.settings if has_settings else Settings()
        listing = Listing(folder)
        ownership = Ownership(ProjectFolder(folder, self._app.paths, settings), listing)
        return {path for path in listing.files if ownership.why_skipped(path)}


def _with_other_forms(options: Options) -> list[Options]:
    """List these options, and then those of the flags that force another form."""
    forms = [
        options,
        replace(options, target="graph"),
        replace(options, target="tools"),
        replace(options, target="tools", keep="on"),
        replace(options, target="tools", keep="off", drops_keep=True),
        replace(options, simplify=True),
    ]
    return list(dict.fromkeys(forms))


def _size(edits: Sequence[Edit]) -> int:
    """Count the lines that are in only one of what was expected and what is there."""
    size = 0
    for edit in edits:
        expected, new = (set((data or b"").splitlines()) for data in (edit.expected, edit.new))
        size += 1 + len(expected ^ new)
    return size
