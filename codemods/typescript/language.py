"""The TypeScript and JavaScript side of the pipeline."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, partial

from codemods.knowledge.codes.typescript import MOCK_MOVED
from codemods.knowledge.markers import leftover_markers
from codemods.knowledge.react_supervisors import needs_react_agent
from codemods.model.agents import AgentAnalysis
from codemods.model.facts import Team
from codemods.model.files import SCRIPT_ENDINGS
from codemods.model.findings import Location
from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.model.pruning import pruning_scope
from codemods.model.sites import Neighbour, Site
from codemods.model.workspace import Workspace
from codemods.typescript.calls import Call, describe_call
from codemods.typescript.library import LIBRARY
from codemods.typescript.neighbours import find_neighbours
from codemods.typescript.program import TypeScriptProgram
from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.supervisor.dead_imports import remove_dead_imports
from codemods.typescript.supervisor.describe import describe_site
from codemods.typescript.supervisor.exports import replace_export
from codemods.typescript.supervisor.files import Files
from codemods.typescript.supervisor.graph_to_tools import GraphToTools
from codemods.typescript.supervisor.helper_uses import HelperUses
from codemods.typescript.supervisor.lowered import (
    lowered_call,
    lowered_tools,
    lowered_worker_middleware,
)
from codemods.typescript.supervisor.mocks import move_mock
from codemods.typescript.supervisor.on_graph import find_graphs
from codemods.typescript.supervisor.pruning import prune_helpers
from codemods.typescript.supervisor.reader_edits import edit_readers
from codemods.typescript.supervisor.rewrite import CallRewrite
from codemods.typescript.supervisor.step_down import ToolSites
from codemods.typescript.supervisor.worker_tools import Shape
from codemods.typescript.syntax import walk
from codemods.typescript.upgrade.obstacles import Obstacles
from codemods.typescript.upgrade.projects import Upgrade
from codemods.typescript.upgrade.react_workers import convert_agents
from codemods.typescript.upgrade.versions import declaring, library_release
from codemods.typescript.uses import Uses, find_uses
from codemods.typescript.values import Values


class TypeScriptLanguage:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self._workspace = workspace
        self._options = options
        self._project = ScriptCodebase(workspace.tree)
        self._values = Values(self._project)
        self._obstacles = Obstacles(self._project, options)
        self._helpers = HelperUses(self._project)
        self._as_tools = ToolSites(self._values, self._helpers)

    @cached_property
    def _uses(self) -> Uses:
        return find_uses(self._project)

    @cached_property
    def _calls(self) -> dict[Location, Call]:
        packages = self._project.packages
        calls = [
            describe_call(self._values, expr, library_release(packages, expr.source.path))
            for expr in self._uses.calls
        ]
        calls += find_graphs(self._values, self._helpers)
        return {call.builder.location: call for call in calls}

    def program(self, agents: Collection[Expr] = ()) -> TypeScriptProgram:
        special = lowered_worker_middleware(self._helpers)
        for location, call in self._calls.items():
            special[location.path] |= lowered_call(call)
        for location, tools_call in self._as_tools.calls.items():
            special[location.path] |= lowered_tools(self._helpers, tools_call)
        sites = [*self._calls, *self._as_tools.calls]
        return TypeScriptProgram(self._project, sites, special, agents)

    def describe_sites(self, teams: Mapping[Location, Team]) -> list[Site]:
        selected = [at for at in self._calls if self._options.selects(at.path)]
        sites = [self._site(self._calls[at], teams[at]) for at in selected]
        # One supervisor's stream can hold the others of its package too.
        for site in sites:
            self._obstacles.describe(site)
        for location in self._as_tools.calls:
            if self._options.selects(location.path):
                sites.append(self._as_tools.site(location, teams[location]))
        return sites

    def _site(self, call: Call, team: Team) -> Site:
        path = call.expr.source.path
        site = describe_site(self._values, call, self._options)
        site.notes += self._obstacles.add_streams(path, team.token_streams)
        site.blockers += self._helpers.edits_behind(_graph_code(call))
        if path in self._project.unreadable:
            site.blockers = [b for b in self._uses.blockers if b.location.path == path]
        return site

    def library_users(self) -> list[str]:
        return sorted(filter(self._options.selects, self._uses.files))

    def find_neighbours(self) -> list[Neighbour]:
        paths = list(filter(self._options.selects, self._project.mentioning("langgraph")))
        return list(find_neighbours(self._values, paths))

    def rewrite(self, sites: list[Site], analyse_agents: AgentAnalysis) -> None:
        """Edit the sites and what goes with them, clear up, and then upgrade their packages."""
        workspace, options = self._workspace, self._options
        blockers = [*self._uses.blockers, *leftover_markers(workspace.tree, SCRIPT_ENDINGS)]
        workspace.report(*(found for found in blockers if options.selects(found.location.path)))

        stepping_down = [site for site in sites if site.current.is_tools and site.changes]
        migrating = [site for site in sites if _is_to_migrate(site)]
        files = Files(self._project, workspace, self._obstacles.hold, _helper_users(migrating))
        self._as_tools.step_down(files, stepping_down)
        edit_readers(files, [*migrating, *stepping_down], options)
        freed = self._freed_files(migrating)
        for name, use in self._uses.others:
            if use.source.path in freed:
                replace_export(self._project, files.of(use.source), name, use)
        if "react-workers" in options.rules:
            teams = self._with_calls(migrating)
            analyse = partial(analyse_agents, self.program)
            workspace.report(*convert_agents(self._values, files, teams, options, analyse))
        self._rewrite_calls(files, [site for site in migrating if site.changes])
        moved_mocks = self._move_mocks(files, migrating, freed)

        written, failed = files.write()
        for site in sites:
            if site.changes and site.location.path in failed:
                site.leave("its file could not be rewritten")
        self._report_mocks({m for m in moved_mocks if m.path not in failed}, migrating, freed)
        remove_dead_imports(self._project, workspace, {*written, *freed, *self._passing_on(freed)})
        if is_in_scope := pruning_scope(sites, options):
            prune_helpers(workspace, self._helpers.homes_for(is_in_scope))

        self._upgrade_packages(files, sites, written, freed)

    def _upgrade_packages(
        self, files: Files, sites: list[Site], written: Collection[str], freed: set[str]
    ) -> None:
        """Bring the manifests in line with the new code, and with what still uses the library."""
        left = self._uses
        if written or freed:
            left = find_uses(self._project.reread(self._workspace.read))
        new_code = [path for path in written if files.has_new_code(path)]
        held = list(filter(self._obstacles.hold, new_code))
        released = [s.location.path for s in sites if s.was_held and s.wanted is not None]
        Upgrade(self._values, self._workspace, self._options).run(new_code, held, released, left)

    def _report_mocks(self, moved: set[Location], sites: list[Site], freed: set[str]) -> None:
        """Note each mock of the library that was moved, and block on each that no longer works."""
        migrated = {self._package(site.location.path) for site in sites if site.changes}
        for mock in self._uses.mocks:
            if mock.location in moved:
                self._workspace.report(MOCK_MOVED.at(mock.location))
            elif mock.location.path in freed or self._package(mock.location.path) in migrated:
                self._workspace.report(mock)

    def _move_mocks(self, files: Files, sites: list[Site], freed: set[str]) -> set[Location]:
        """Point the library's mocks at the helpers, and return where that could be done."""
        moved = set()
        for mock in self._uses.module_mocks:
            if mock.source.path not in freed:
                continue
            package = self._package(mock.source.path)
            theirs = [site for site in sites if self._package(site.location.path) == package]
            if move_mock(files, mock, self._with_calls(theirs)):
                moved.add(mock.location)
        return moved

    def _with_calls(self, sites: list[Site]) -> list[tuple[Site, Call]]:
        return [(site, self._calls[site.location]) for site in sites]

    def _rewrite_calls(self, files: Files, sites: list[Site]) -> None:
        mocked = {self._package(mock.source.path) for mock in self._uses.module_mocks}
        # A call inside another goes first, so that the outer one takes its new form along.
        for site in sorted(sites, key=lambda site: self._calls[site.location].expr.node.end_byte):
            call = self._calls[site.location]
            file, form = files.of(call.expr.source), self._shape(site)
            comment = site.keep_reason if form == "kept" else ""
            is_mocked = self._package(site.location.path) in mocked
            if call.graph and not call.graph.has_run_time_options:
                GraphToTools(self._values, file, call, call.graph, form).run(comment)
            else:
                rewrite = CallRewrite(self._values, file, call, form, comment)
                self._workspace.report(*rewrite.run(is_mocked=is_mocked))

    def _shape(self, site: Site) -> Shape:
        """Name the variant of the wanted form that the writers are to write."""
        if site.wanted is Form.GRAPH:
            return "react" if needs_react_agent(site) else "graph"
        if self._options.context == "task":
            return "task"
        return "kept" if site.keep else "tools"

    def _package(self, path: str) -> str | None:
        """Find the package that declares the library for this file."""
        return declaring(self._project.packages, path, LIBRARY)

    def _freed_files(self, sites: list[Site]) -> set[str]:
        """Find the users of the library in packages where no supervisor stays on it."""
        if "supervisor" not in self._options.rules:
            return set()
        moving = {site.location for site in sites if site.target}
        held = {self._package(c.source.path) for c in self._uses.calls if c.location not in moving}
        users = filter(self._options.selects, self._uses.files - self._project.unreadable.keys())
        return {path for path in users if self._package(path) not in held}

    def _passing_on(self, paths: set[str]) -> set[str]:
        """Find the files through which these may have imported the library."""
        if not paths:
            return set()
        found: set[str] = set()
        waiting = [link.source.path for link in self._project.links_to(LIBRARY)]
        while waiting:
            path = waiting.pop()
            if path in found or not self._options.selects(path):
                continue
            if self._project.passes_on(path, LIBRARY):
                found.add(path)
                waiting += self._project.importers(path)
        return found


def _is_to_migrate(site: Site) -> bool:
    """Whether it is on the library, even if it stays there, or is a graph that goes on to tools."""
    return site.current is Form.LIBRARY or (site.current is Form.GRAPH and site.changes)


def _helper_users(sites: list[Site]) -> list[str]:
    """List the files that are going to import helpers."""
    paths = set()
    for site in sites:
        if site.changes:
            paths.add(site.location.path)
        paths.update(wrap.location.path for wrap in site.wraps)
    return sorted(paths)


def _graph_code(call: Call) -> Iterator[Expr]:
    """Yield every expression of a site's graph form. A site on the library has none."""
    if call.graph:
        for part in filter(None, (call.expr.node, call.graph.builder, call.graph.loop)):
            yield from map(call.expr.at, walk(part))
