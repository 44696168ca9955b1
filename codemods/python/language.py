"""The Python side of the pipeline in `codemods.plan`."""

import ast
from collections.abc import Collection, Mapping
from functools import cached_property, partial

from codemods.knowledge.codes import sites as codes
from codemods.knowledge.markers import leftover_markers, marker_text, readers_to_mark
from codemods.model.agents import AgentAnalysis
from codemods.model.facts import Team
from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Location
from codemods.model.options import Options
from codemods.model.pruning import pruning_scope
from codemods.model.sites import Neighbour, Site
from codemods.model.tree import UnreadableFile
from codemods.model.workspace import Workspace
from codemods.python.calls import SupervisorCall, describe_call
from codemods.python.editor import Editors
from codemods.python.emit.written import has_our_header
from codemods.python.program import PythonProgram
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import CannotEdit, Module
from codemods.python.supervisor import by_name
from codemods.python.supervisor.compiling import find_compiles
from codemods.python.supervisor.describe import SiteDescriber
from codemods.python.supervisor.graph_removal import own_nodes
from codemods.python.supervisor.helper_uses import HelperUses
from codemods.python.supervisor.lowered import (
    lowered_call,
    lowered_tools,
    lowered_worker_middleware,
)
from codemods.python.supervisor.migration import Supervisor, SupervisorMigration
from codemods.python.supervisor.old_python import loses_async_callbacks
from codemods.python.supervisor.on_graph import find_graphs
from codemods.python.supervisor.step_down import ToolSites
from codemods.python.supervisor.uses import Use, find_uses
from codemods.python.upgrade import Upgrade
from codemods.python.validation import validated


class PythonLanguage:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self._workspace, self._options = workspace, options
        self._project = PythonCodebase(workspace.tree)
        self._uses = find_uses(self._project)
        self._uses.blockers += by_name.dynamic_imports(self._project)
        self._helpers = HelperUses(self._project)
        self._as_tools = ToolSites(self._helpers)
        # The selected sites that have tools already.
        self._tool_sites: list[Site] = []

    @cached_property
    def _calls(self) -> dict[SupervisorCall, Use | None]:
        """The supervisors on the library, each with its use of it, and those that are graphs."""
        calls: dict[SupervisorCall, Use | None] = {
            describe_call(self._project, use.module, node): use
            for use in self._uses.calls
            if isinstance(node := use.module.parents[use.node], ast.Call)
        }
        return calls | dict.fromkeys(find_graphs(self._helpers))

    def program(self, agents: Collection[Ref] = ()) -> PythonProgram:
        special = lowered_worker_middleware(self._helpers)
        for call in self._calls:
            special |= lowered_call(call)
        for tools_call in self._as_tools.calls.values():
            special |= lowered_tools(self._helpers, tools_call)
        sites = [call.module.location(call.node) for call in self._calls]
        return PythonProgram(self._project, [*sites, *self._as_tools.calls], special, agents)

    @cached_property
    def _supervisors(self) -> list[Supervisor]:
        project, calls = self._project, self._calls
        compiles = find_compiles(project, list(calls))
        teams = {
            compiled.node: call.module.location(call.node)
            for call in calls
            for compiled in compiles[call.node]
        }
        describer, supervisors = SiteDescriber(project, teams), []
        for call, use in calls.items():
            if self._options.selects(call.module.path):
                site = describer.site(call)
                if use is None:
                    form = (Ref(call.module, node) for node in own_nodes(call))
                    site.blockers += self._helpers.edits_behind(form)
                supervisors.append(Supervisor(use, call, site, compiles[call.node]))
        return supervisors

    def describe_sites(self, teams: Mapping[Location, Team]) -> list[Site]:
        findings = [*self._uses.blockers, *leftover_markers(self._workspace.tree, PYTHON_ENDINGS)]
        self._workspace.report(*(f for f in findings if self._options.selects(f.location.path)))
        sites = [supervisor.site for supervisor in self._supervisors]
        for site in sites:
            streams = teams[site.location].token_streams
            site.notes += self._upgrade.add_streams(site.location.path, streams)
        # One supervisor's stream can hold the others of its project too.
        for site in sites:
            self._upgrade.describe(site)
        self._tool_sites = [
            self._as_tools.site(location, teams[location])
            for location in self._as_tools.calls
            if self._options.selects(location.path)
        ]
        return self._sites

    @property
    def _sites(self) -> list[Site]:
        return [*(supervisor.site for supervisor in self._supervisors), *self._tool_sites]

    def library_users(self) -> list[str]:
        paths = self._uses.paths | {blocker.location.path for blocker in self._uses.blockers}
        return [path for path in paths if self._options.selects(path)]

    def find_neighbours(self) -> list[Neighbour]:
        from codemods.python.neighbours import find_neighbours  # Only `scan` needs it.

        return [n for n in find_neighbours(self._project) if self._options.selects(n.location.path)]

    def rewrite(self, sites: list[Site], analyse_agents: AgentAnalysis) -> None:
        frozen: set[str] = set()
        # A file that fails leaves its supervisors as they are, and with them what they import.
        while True:
            try:
                written = self._attempt(frozen, analyse_agents)
                break
            except CannotEdit as error:
                if error.path in frozen:  # Even what follows from other files' sites fails.
                    for site in sites:
                        _leave(site)
                    return
                self._freeze(error, frozen)
        self._prune_helpers(sites)
        self._edit_manifests(written)

    def _prune_helpers(self, sites: list[Site]) -> None:
        if is_in_scope := pruning_scope(sites, self._options):
            from codemods.python.supervisor.pruning import prune_helpers  # Few runs need it.

            prune_helpers(self._workspace, self._helpers.homes_for(is_in_scope))

    def _edit_manifests(self, written: list[str]) -> None:
        """Upgrade the manifests. A step down among the forms with tools needs none of that."""
        released = [supervisor.call.module.path for supervisor in self._released()]
        is_migration = self._uses.paths or any(s.site.changes for s in self._supervisors)
        if (written and is_migration) or released or "supervisor" not in self._options.rules:
            users = [path for path in written if path in self._uses.paths]
            self._upgrade.edit_manifests([*users, *released])

    def _released(self) -> list[Supervisor]:
        """Return the supervisors whose project kept its versions, and is now to be upgraded."""
        return [s for s in self._supervisors if s.site.was_held and s.site.wanted is not None]

    def _freeze(self, error: CannotEdit, frozen: set[str]) -> None:
        """Keep a file that cannot be edited as it is, with each site that needs it changed."""
        frozen.add(error.path)
        module = self._project.module(error.path)
        if module and has_our_header(module):
            return  # The helpers go into another module.
        message = f"This file stays as it is, since it cannot be rewritten safely: {error}."
        self._workspace.report(codes.REWRITE_FAILED.at(Location(error.path), message))
        for site in self._sites:
            if error.path in site.paths:
                _leave(site)

    @cached_property
    def _upgrade(self) -> Upgrade:
        return Upgrade(self._workspace, self._project, self._options)

    def _attempt(self, frozen: set[str], analyse_agents: AgentAnalysis) -> list[str]:
        """Write all the edits, and return the paths. After `CannotEdit`, nothing was written."""
        workspace, options = self._workspace, self._options
        migration = SupervisorMigration(
            self._project, options, self._uses, self._upgrade, self._supervisors, frozen
        )
        editors = Editors(self._project, migration.places(), frozen)
        self._as_tools.step_down(editors, self._tool_sites)
        self._rename_in_readers(editors)
        chosen = migration.migrated if "supervisor" in options.rules else self._supervisors
        upgraded = [supervisor for supervisor in chosen if supervisor.use] + self._released()
        if upgraded or "supervisor" not in options.rules:
            analyse = partial(analyse_agents, self.program)
            loses_callbacks = partial(loses_async_callbacks, self._project)
            teams = [(supervisor.call, supervisor.site) for supervisor in upgraded]
            self._upgrade.edit_sources(editors, teams, analyse, loses_callbacks)
        migration.edit(editors)
        self._mark_readers(editors)
        written = self._write(editors, frozen)
        workspace.report(*migration.findings, *editors.findings())
        return written

    def _write(self, editors: Editors, frozen: set[str]) -> list[str]:
        """Check every edited file, and only then write those that changed."""
        workspace = self._workspace
        files = editors.helper_modules()
        for editor in editors.all():
            if (path := editor.module.path) not in frozen:
                try:
                    files[path] = validated(editor.module, editor.edited())
                except (UnreadableFile, ValueError) as error:
                    raise CannotEdit(path, str(error)) from error
        changed = []
        for path, data in files.items():
            is_new = not workspace.tree.exists(path)
            if is_new or data != workspace.read(path):
                workspace.write(path, data)
                changed.append(path)
            if is_new:
                editors.placement.shipping.keep_buildable(workspace, path)
        return changed

    def _rename_in_readers(self, editors: Editors) -> None:
        for rename in dict.fromkeys(r for site in self._sites for r in site.renames):
            if module := self._project.module(rename.location.path):
                editors.of(module).replace(rename.start, rename.end, rename.text)

    def _mark_readers(self, editors: Editors) -> None:
        for supervisor in self._supervisors:
            for coupling in readers_to_mark(supervisor.site, self._options):
                module = self._project.module(coupling.location.path)
                if module and (statement := _statement_at(module, coupling.location)):
                    editors.of(module).comment_above(statement, marker_text(coupling))


def _leave(site: Site) -> None:
    if site.changes:
        site.leave(codes.REWRITE_FAILED.summary)


def _statement_at(module: Module, location: Location) -> ast.stmt | None:
    for node in module.parents:
        if (
            isinstance(node, ast.expr | ast.stmt | ast.keyword)
            and module.location(node) == location
        ):
            return module.statement(node)
    return None
