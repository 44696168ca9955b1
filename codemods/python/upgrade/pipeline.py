"""Runs the upgrade rules on the projects that have a migrated supervisor, and on no other."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.codes.files import unread_notes
from codemods.knowledge.packages.pypi import OLD_STEP_LIMIT
from codemods.model.files import holds_helpers
from codemods.model.findings import Location
from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.model.sites import Coupling, Site
from codemods.model.workspace import Workspace
from codemods.python.calls import SupervisorCall
from codemods.python.editor import Editors
from codemods.python.project import Project, Ref
from codemods.python.source import Module
from codemods.python.upgrade.app_files import (
    contents,
    imported_files,
    importing_files,
    server_settings,
)
from codemods.python.upgrade.changed_defaults import MAY_BE_AFFECTED, follow_changes
from codemods.python.upgrade.deprecations import MAY_BE_DEPRECATED, Deprecations
from codemods.python.upgrade.direct_calls import MAY_MAKE_CALLABLE, follow_direct_calls
from codemods.python.upgrade.generation import Generation
from codemods.python.upgrade.holds import Holds
from codemods.python.upgrade.manifest_rule import ManifestRule
from codemods.python.upgrade.moved_imports import MovedImports, may_import_moved
from codemods.python.upgrade.react_workers import Kept, ReactWorker, react_workers
from codemods.python.upgrade.step_limit import (
    bind_limit,
    may_make_graphs,
    sets_default_limit,
    unlimited_graphs,
)
from codemods.python.upgrade.subprojects import Subproject, Subprojects
from codemods.python.upgrade.surroundings import OWN_RETRIEVER, TOOL_NODE, Surroundings
from codemods.python.upgrade.tool_errors import ToolErrors, left_supervisors

Migrated = list[tuple[SupervisorCall, Site]]


class Upgrade:
    def __init__(self, workspace: Workspace, project: Project, options: Options) -> None:
        self._workspace, self._project, self._options = workspace, project, options
        self._generations: dict[Subproject, Generation] = {}
        self._surroundings: dict[Subproject, Surroundings] = {}
        self._teams: dict[Subproject, Migrated] = {}
        self._holds: dict[Subproject, Holds] = {}
        # The projects that leave the library and keep their versions.
        self._held: dict[Subproject, None] = {}
        # The projects that move to 1.x, each with the packages that its moved imports need.
        self._lifted: dict[Subproject, set[str]] = {}

    def held_below_v1(self, path: str) -> bool:
        """Whether the code in this file ran on releases from before 1.0."""
        return any(
            self._generation(p).holds_below_v1(path) for p in self._subprojects.serving(path)
        )

    def step_limit(self, path: str) -> int | None:
        """The default recursion limit that a supervisor in this file had, and must now bind."""
        held = any(
            self._generation(p).has_step_limit(path) for p in self._subprojects.serving(path)
        )
        return OLD_STEP_LIMIT if held and "changed-defaults" in self._options.rules else None

    def describe(self, site: Site) -> None:
        """Add to a site what keeps its project below 1.x, or that nothing does any more."""
        if site.current.is_tools:
            return
        path = site.location.path
        site.couplings[:0] = holds = self._holds_on(path)
        if holds:
            return
        for subproject in self._subprojects.serving(path):
            site.blockers += self._holds_of(subproject).certain
        # Only a project that kept its versions has this helper and does not ask for 1.x.
        on_react = site.current is Form.GRAPH and b"react_supervisor" in contents(
            self._project, path
        )
        site.was_held = on_react and self._generation(self._subprojects.owner(path)).may_be_below_v1

    def edit_sources(self, editors: Editors, migrated: Migrated) -> None:
        # After a file fails to be rewritten, this is called again without its sites.
        self._lifted.clear()
        self._held.clear()
        self._lift(call.module.path for call, _ in migrated)
        migrated = [(call, site) for call, site in migrated if not self._holds_on(call.module.path)]
        self._teams = self._by_owner(migrated)
        rules = self._options.rules
        if "moved-imports" in rules:
            for subproject in self._lifted:
                self._follow_imports(editors, subproject)
        workers = self._convertible(editors, migrated) if "react-workers" in rules else {}
        if "deprecations" in rules:
            taken = {maker.node for maker in workers}
            taken.update(
                node for call, site in migrated if site.changes for node in (call.node, *call.form)
            )
            self._follow_deprecations(editors, taken)
        if "changed-defaults" in rules:
            converted = {maker.node for maker in workers}
            self._keep_defaults(editors, migrated, converted)
            self._keep_step_limit(editors, migrated, converted)
        # Last, because a call that is written anew takes in only the edits made so far.
        for worker in workers.values():
            worker.convert()
        for maker in [maker for maker, worker in workers.items() if worker.loses_apology][:1]:
            assert isinstance(maker.node, ast.Call)
            self._workspace.report(codes.APOLOGY_DROPPED.at(maker.module.location(maker.node)))

    def edit_manifests(self, changed_paths: Iterable[str]) -> None:
        if "manifests" in self._options.rules:
            self._edit_manifests(changed_paths)
        self._workspace.report(*unread_notes(self._project.unreadable, self._workspace.findings))

    def _edit_manifests(self, changed_paths: Iterable[str]) -> None:
        self._lift(changed_paths)
        if "supervisor" not in self._options.rules:
            # An earlier run may have left the manifests for this one.
            for subproject in self._subprojects.declaring_library():
                if not self._options.selects(subproject.root):
                    continue
                if self._options.target != "tools" and self._holds_of(subproject).reasons:
                    self._held[subproject] = None
                else:
                    self._lifted.setdefault(subproject, set())
        if self._lifted or self._held:
            rule = ManifestRule(self._workspace, self._project, self._subprojects)
            for subproject, packages in self._lifted.items():
                rule.plan(subproject, packages, self._generation(subproject))
            for subproject in self._held:
                rule.plan_without_upgrade(subproject)
            rule.write()

    @cached_property
    def _subprojects(self) -> Subprojects:
        return Subprojects(self._workspace)

    def _sets_default_limit(self, path: str) -> bool:
        return sets_default_limit(self._project, self._around(path))

    def _generation(self, subproject: Subproject) -> Generation:
        if subproject not in self._generations:
            self._generations[subproject] = Generation(subproject, self._subprojects, self._project)
        return self._generations[subproject]

    def _holds_of(self, subproject: Subproject) -> Holds:
        if subproject not in self._holds:
            generation = self._generation(subproject)
            self._holds[subproject] = Holds(
                subproject, self._subprojects, self._project, generation
            )
        return self._holds[subproject]

    def _holds_on(self, path: str) -> list[Coupling]:
        """Return what holds a file's projects, or another that installs from their manifests."""
        if self._options.target == "tools":
            return []
        projects = self._subprojects.serving(path)
        for subproject in list(projects):
            if self._generation(subproject).is_pinned_below_v1:
                projects += self._subprojects.sharing(subproject)
        return [hold for p in dict.fromkeys(projects) for hold in self._holds_of(p).reasons]

    def _around(self, path: str) -> Surroundings:
        """The files of its project that have to do with agents, and what their callers import."""
        owner = self._subprojects.owner(path)
        if owner not in self._surroundings:
            teams = self._teams.get(owner, [])
            callers = importing_files(self._project, (call.module for call, _ in teams))
            paths = {module.path for module in imported_files(self._project, callers)}
            paths.update(self._subprojects.containing(owner, b"lang", b"agent"))
            self._surroundings[owner] = Surroundings(self._project, sorted(paths))
        return self._surroundings[owner]

    def _lift(self, paths: Iterable[str]) -> None:
        """Mark the projects of these files as moving to 1.x, or as keeping their versions."""
        moving: list[Subproject] = []
        for path in paths:
            if self._holds_on(path):
                self._held |= dict.fromkeys(self._subprojects.serving(path))
            else:
                moving += self._subprojects.serving(path)
        for subproject in dict.fromkeys(moving):
            self._lifted.setdefault(subproject, set())
            # Lifting a pin in a shared file lifts it for all who include that file.
            if self._generation(subproject).is_pinned_below_v1:
                for other in self._subprojects.sharing(subproject):
                    self._lifted.setdefault(other, set())

    def _modules(
        self, subproject: Subproject, matters: Callable[[bytes], object]
    ) -> Iterator[Module]:
        for path in self._subprojects.sources(subproject):
            if matters(contents(self._project, path)) and (module := self._project.module(path)):
                yield module

    def _follow_imports(self, editors: Editors, subproject: Subproject) -> None:
        generation = self._generation(subproject)
        if not generation.may_be_below_v1:
            return
        for module in self._modules(subproject, may_import_moved):
            rule = MovedImports(self._project, editors, module)
            rule.follow()
            self._lifted[subproject] |= rule.packages
            for finding in rule.findings:
                # Where 1.x may be installed already, this may have been broken before.
                is_ours = generation.holds_below_v1(module.path)
                self._workspace.report(finding if is_ours else replace(finding, severity="note"))
        for path in self._subprojects.sources(subproject):
            error = self._project.unreadable.get(path)
            if error and may_import_moved(contents(self._project, path)):
                message = (
                    f"This file may import paths that 1.x removed, and cannot be read: {error}."
                )
                location = Location(path, error.line)
                self._workspace.report(codes.OLD_PATH_NOT_FOLLOWED.at(location, message))

    def _follow_deprecations(self, editors: Editors, taken: set[ast.AST]) -> None:
        for subproject in self._lifted:
            for module in self._modules(subproject, MAY_BE_DEPRECATED.search):
                if not holds_helpers(self._project.tree, module.path):
                    rule = Deprecations(self._project, editors, module, taken)
                    self._workspace.report(*rule.follow())

    def _convertible(self, editors: Editors, migrated: Migrated) -> dict[Ref, ReactWorker]:
        convertible = {}
        apps = {
            subproject: Surroundings(self._project, [module.path for module in self._app(teams)])
            for subproject, teams in self._teams.items()
        }
        for maker, sites in react_workers(self._project, migrated).items():
            # In another project, `create_agent` may not be installed.
            if self._subprojects.owner(maker.module.path) not in self._lifted:
                continue
            worker = ReactWorker(
                self._project,
                editors,
                maker,
                self._kept(sites),
                as_tasks=self._options.context == "task",
            )
            app = apps[self._subprojects.owner(sites[0].location.path)]
            if objection := worker.objection(sites, self._around(maker.module.path), app):
                self._workspace.report(objection)
            else:
                convertible[maker] = worker
        return convertible

    def _kept(self, sites: list[Site]) -> Kept:
        paths = [site.location.path for site in sites]
        limit = next(filter(None, map(self.step_limit, paths)), None)
        from_environment = any(map(self._sets_default_limit, paths))
        return Kept(
            tool_errors="changed-defaults" in self._options.rules
            and any(map(self.held_below_v1, paths)),
            step_limit=limit,
            limit_from_environment=from_environment,
            apology=bool(limit or from_environment)
            or any(
                server_settings(self._project, p)
                or self._subprojects.containing(self._subprojects.owner(p), b"recursion_limit")
                for p in paths
            ),
        )

    def _by_owner(self, migrated: Migrated) -> dict[Subproject, Migrated]:
        owned = defaultdict(list)
        for call, site in migrated:
            owned[self._subprojects.owner(call.module.path)].append((call, site))
        return owned

    def _app(self, teams: Migrated) -> list[Module]:
        """The files that these supervisors are built from."""
        starts = [call.module for call, _ in teams]
        starts += [maker.module for call, _ in teams for w in call.workers for maker in w.made_by]
        # What a function is given is made by whoever imports its file.
        for call, _ in teams:
            in_function = call.module.scopes.enclosing(call.node) is not call.module.tree
            if in_function or not (call.workers and all(w.made_by for w in call.workers)):
                starts += self._project.importers(call.module.path)
        return imported_files(self._project, starts)

    def _keep_step_limit(
        self, editors: Editors, migrated: Migrated, converted: set[ast.AST]
    ) -> None:
        """For the graphs around a supervisor. Those that are apart from it are only reported."""
        held = [(call, site) for call, site in migrated if self.step_limit(call.module.path)]
        if any(self._sets_default_limit(call.module.path) for call, _ in held):
            return  # LangGraph still reads that variable.
        workers = {maker.node for call, _ in migrated for w in call.workers for maker in w.made_by}
        around = set(importing_files(self._project, (call.module for call, _ in held)))
        for subproject in self._lifted:
            generation = self._generation(subproject)
            if not (generation.is_pinned_to_step_limit or generation.imports_removed_paths):
                continue
            for module in self._modules(subproject, may_make_graphs):
                found = unlimited_graphs(self._project, module, workers)
                graphs = [call for call in found if call not in converted]
                if module in around:
                    for call in reversed(graphs):
                        bind_limit(editors.of(module), call, OLD_STEP_LIMIT)
                elif graphs and self.step_limit(module.path):
                    self._workspace.report(codes.RECURSION_LIMIT.at(module.location(graphs[0])))

    def _keep_defaults(self, editors: Editors, migrated: Migrated, converted: set[ast.AST]) -> None:
        held = [(call, site) for call, site in migrated if self.held_below_v1(call.module.path)]
        app, owners = set(self._app(held)), self._by_owner(held)
        rewritten = {call.node for call, site in migrated if site.target}
        for subproject in self._lifted:
            if subproject not in owners and not self._generation(subproject).is_pinned_below_v1:
                continue
            for module in self._modules(subproject, MAY_BE_AFFECTED.search):
                own = bool(self._around(module.path).find(OWN_RETRIEVER))
                self._workspace.report(
                    *follow_changes(self._project, editors, module, has_own_retriever=own)
                )
            for module in self._modules(subproject, MAY_MAKE_CALLABLE.search):
                self._workspace.report(*follow_direct_calls(self._project, editors, module))
            for module in self._modules(subproject, lambda data: b"create_supervisor" in data):
                self._workspace.report(*left_supervisors(self._project, module, rewritten))
            for module in self._modules(subproject, _may_run_tools):
                has_nodes = bool(self._around(module.path).find(TOOL_NODE))
                errors = ToolErrors(self._project, editors, converted, has_tool_nodes=has_nodes)
                self._workspace.report(*(errors.keep if module in app else errors.report)(module))


def _may_run_tools(data: bytes) -> bool:
    return b"create_react_agent" in data or b"ToolNode" in data
