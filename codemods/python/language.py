"""The Python side of the pipeline in `codemods.plan`."""

import ast
from functools import cached_property

from codemods.cores import on_all_cores
from codemods.knowledge.codes import sites as codes
from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Location
from codemods.model.options import Options
from codemods.model.sites import Neighbour, Site
from codemods.model.tree import UnreadableFile
from codemods.model.workspace import Workspace
from codemods.python.calls import describe_call
from codemods.python.couplings import find_readers
from codemods.python.editor import Editors, ModuleEditor
from codemods.python.emit.modules import write_helper_modules
from codemods.python.project import Project
from codemods.python.source import Module
from codemods.python.supervisor import by_name
from codemods.python.supervisor.describe import describe_site
from codemods.python.supervisor.migration import Supervisor, SupervisorMigration
from codemods.python.supervisor.uses import find_uses
from codemods.python.upgrade import Upgrade
from codemods.python.validation import validated
from codemods.targets import leftover_markers, marker_text, readers_to_mark


class PythonLanguage:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self._workspace, self._options = workspace, options
        self._project = Project(workspace.tree)
        self._uses = find_uses(self._project)
        self._uses.blockers += by_name.dynamic_imports(self._project)

    @cached_property
    def _supervisors(self) -> list[Supervisor]:
        project, uses = self._project, self._uses.calls
        nodes = [use.module.parents[use.node] for use in uses]
        calls = [
            describe_call(project, use.module, node)
            for use, node in zip(uses, nodes, strict=True)
            if isinstance(node, ast.Call)
        ]
        all_readers = find_readers(project, calls)
        teams: dict[ast.AST, Location] = {
            compile_call: call.module.location(call.node)
            for call, readers in zip(calls, all_readers, strict=True)
            for _, compile_call in readers.compiles
        }
        return [
            Supervisor(use, call, describe_site(project, call, readers, teams), readers.rewrites)
            for use, call, readers in zip(uses, calls, all_readers, strict=True)
            if self._options.selects(call.module.path)
        ]

    def find_sites(self) -> list[Site]:
        findings = [*self._uses.blockers, *leftover_markers(self._workspace.tree, PYTHON_ENDINGS)]
        self._workspace.report(*(f for f in findings if self._options.selects(f.location.path)))
        return [supervisor.site for supervisor in self._supervisors]

    def library_users(self) -> list[str]:
        paths = self._uses.paths | {blocker.location.path for blocker in self._uses.blockers}
        return [path for path in paths if self._options.selects(path)]

    def find_neighbours(self) -> list[Neighbour]:
        from codemods.python.neighbours import find_neighbours  # Only `scan` needs it.

        return [n for n in find_neighbours(self._project) if self._options.selects(n.location.path)]

    def rewrite(self, sites: list[Site]) -> None:
        frozen: set[str] = set()
        # A file that fails leaves its supervisors as they are, and with them what they import.
        while (written := self._attempt(frozen)) is None:
            for supervisor in self._supervisors:
                if supervisor.paths & frozen:
                    site = supervisor.site
                    site.target, site.reason = None, codes.REWRITE_FAILED.summary
        if written or "supervisor" not in self._options.rules:
            self._upgrade.edit_manifests([path for path in written if path in self._uses.paths])

    @cached_property
    def _upgrade(self) -> Upgrade:
        return Upgrade(self._workspace, self._project, self._options)

    def _attempt(self, frozen: set[str]) -> list[str] | None:
        """The paths written. None if a file was added to `frozen`, and nothing was written."""
        workspace, options = self._workspace, self._options
        migration = SupervisorMigration(
            self._project, options, self._uses, self._upgrade, self._supervisors, frozen
        )
        editors = Editors(self._project, migration.places())
        upgraded = migration.migrated if "supervisor" in options.rules else self._supervisors
        if upgraded or "supervisor" not in options.rules:
            self._upgrade.edit_sources(editors, [(s.call, s.site) for s in upgraded])
        migration.edit(editors)
        self._mark_readers(editors)
        files = write_helper_modules(editors)
        failures = {}
        active = [editor for editor in editors.all() if editor.module.path not in frozen]
        for editor, outcome in zip(active, on_all_cores(_finished, active), strict=True):
            if isinstance(outcome, bytes):
                files[editor.module.path] = outcome
            else:
                failures[editor.module.path] = outcome
        for path, cause in failures.items():
            message = f"This file stays as it is, since it cannot be rewritten safely: {cause}."
            workspace.report(codes.REWRITE_FAILED.at(Location(path), message))
            frozen.add(path)
        if failures:
            return None
        workspace.report(*migration.findings)
        changed = [
            p
            for p, data in files.items()
            if not workspace.tree.exists(p) or data != workspace.read(p)
        ]
        for path in changed:
            workspace.write(path, files[path])
        return changed

    def _mark_readers(self, editors: Editors) -> None:
        for supervisor in self._supervisors:
            for coupling in readers_to_mark(supervisor.site, self._options):
                module = self._project.module(coupling.location.path)
                if module and (statement := _statement_at(module, coupling.location)):
                    editors.of(module).comment_above(statement, marker_text(coupling))


def _finished(editor: ModuleEditor) -> bytes | str:
    """The new file, or why it cannot be written."""
    try:
        return validated(editor.module, editor.edited())
    except (UnreadableFile, ValueError) as error:
        return str(error)


def _statement_at(module: Module, location: Location) -> ast.stmt | None:
    placed = (
        node for node in module.parents if isinstance(node, ast.expr | ast.stmt | ast.keyword)
    )
    return next(
        (module.statement(node) for node in placed if module.location(node) == location), None
    )
