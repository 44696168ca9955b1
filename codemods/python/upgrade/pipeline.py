"""Runs the upgrade rules on the projects that have a migrated supervisor, and on no other."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import replace

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.codes.files import unread_notes
from codemods.model.files import holds_helpers
from codemods.model.findings import Finding, Location
from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.model.sites import Site
from codemods.model.workspace import Workspace
from codemods.python.calls import SupervisorCall
from codemods.python.editor import Editors
from codemods.python.project import PythonCodebase
from codemods.python.upgrade.app_files import contents
from codemods.python.upgrade.deprecations import MAY_BE_DEPRECATED, Deprecations
from codemods.python.upgrade.holds import THINNED, streams_every_token
from codemods.python.upgrade.manifest_rule import ManifestRule
from codemods.python.upgrade.moved_imports import MovedImports, may_import_moved
from codemods.python.upgrade.old_defaults import OldDefaults
from codemods.python.upgrade.react_workers import AnalyseAgents, ReactAgents
from codemods.python.upgrade.repository import Repository
from codemods.python.upgrade.subprojects import Subproject

Migrated = list[tuple[SupervisorCall, Site]]


class Upgrade:
    """Moves projects to LangChain 1.x: first `edit_sources`, then `edit_manifests`."""

    def __init__(self, workspace: Workspace, project: PythonCodebase, options: Options) -> None:
        self._workspace, self._project, self._options = workspace, project, options
        self._repository = Repository(workspace, project, options)
        # The projects that move to 1.x, each with the packages that its moved imports need.
        self._lifted: dict[Subproject, set[str]] = {}
        # The projects that leave the library and keep their versions.
        self._held: dict[Subproject, None] = {}

    def held_below_v1(self, path: str) -> bool:
        """Tell whether the code in this file ran on releases from before 1.0."""
        return self._repository.ran_below_v1(path)

    def step_limit(self, path: str) -> int | None:
        """Return the default recursion limit that a supervisor in this file must now bind."""
        return self._repository.step_limit(path)

    def add_streams(self, path: str, streams: list[Location]) -> list[Finding]:
        """Hold the project if an upgrade would thin these streams. If it can't, return notes."""
        repository = self._repository
        serving = repository.subprojects.serving(path)
        early = [one for one in serving if streams_every_token(one)]
        for subproject in early:
            repository.holds(subproject).thinned_streams += streams
        if not early or repository.holds_on(serving):
            return []
        remedy = "Pass `subgraphs=True`. Each chunk then comes after its namespace."
        return [codes.DEFAULT_CHANGED.at(at, f"{THINNED}.", remedy=remedy) for at in streams]

    def describe(self, site: Site) -> None:
        """Add to a site its old step limit, and what keeps its project below 1.x, if anything."""
        if site.current.is_tools:
            return
        repository, path = self._repository, site.location.path
        if site.current is Form.LIBRARY and self.step_limit(path):
            site.call.has_low_default_limit = True
        serving = repository.subprojects.serving(path)
        if holds := repository.holds_on(serving):
            site.couplings[:0] = holds
            return
        for subproject in serving:
            site.blockers += repository.holds(subproject).certain
        # Only a project that kept its versions has this helper and does not ask for 1.x.
        if site.current is Form.GRAPH and b"react_supervisor" in contents(self._project, path):
            site.was_held = repository.generation(serving[0]).may_be_on_0_3

    def edit_sources(
        self,
        editors: Editors,
        migrated: Migrated,
        analyse: AnalyseAgents,
        loses_callbacks: Callable[[str], bool],
    ) -> None:
        """Apply the rules on code. This is called again, less some sites, if a file fails."""
        self._lifted.clear()
        self._held.clear()
        self._choose_projects(call.module.path for call, _ in migrated)
        owner_of = self._repository.subprojects.owner
        migrated = [(call, s) for call, s in migrated if owner_of(call.module.path) in self._lifted]
        rules, report = self._options.rules, self._workspace.report
        if "moved-imports" in rules:
            for subproject in self._lifted:
                self._follow_imports(editors, subproject)
        agents = ReactAgents(self._repository, editors, migrated, loses_callbacks)
        if "react-workers" in rules:
            report(*agents.choose(self._lifted, analyse))
        if "deprecations" in rules:
            self._follow_deprecations(editors, migrated, agents.chosen_calls)
        if "changed-defaults" in rules:
            supervisors = [call for call, _ in migrated]
            rewritten = {call.node for call, site in migrated if site.target}
            defaults = OldDefaults(self._repository, editors, supervisors, agents.chosen_calls)
            report(*defaults.keep_those_of_0_3(self._lifted, rewritten))
            report(*defaults.keep_step_limit(self._lifted))
        # Last, because a call that is written anew takes in only the edits made so far.
        report(*agents.convert())

    def edit_manifests(self, changed_paths: Iterable[str]) -> None:
        """Edit the manifests of the projects that have these files, or that had sources edited."""
        if "manifests" in self._options.rules:
            self._choose_projects(changed_paths)
            self._edit_manifests()
        self._workspace.report(*unread_notes(self._project.unreadable, self._workspace.findings))

    def _edit_manifests(self) -> None:
        repository = self._repository
        if "supervisor" not in self._options.rules:
            # An earlier run may have left the manifests for this one.
            for subproject in repository.subprojects.declaring_library():
                if self._options.selects(subproject.root):
                    self._choose([subproject])
        if not self._lifted and not self._held:
            return
        rule = ManifestRule(self._workspace, self._project, repository.subprojects)
        for subproject, packages in self._lifted.items():
            rule.plan(subproject, packages, repository.generation(subproject))
        for subproject in self._held:
            rule.plan_without_upgrade(subproject)
        rule.write()

    def _choose_projects(self, paths: Iterable[str]) -> None:
        for path in dict.fromkeys(paths):
            self._choose(self._repository.subprojects.serving(path))

    def _choose(self, subprojects: list[Subproject]) -> None:
        """Mark these projects as moving to 1.x, or as keeping their versions."""
        if self._repository.holds_on(subprojects):
            self._held |= dict.fromkeys(subprojects)
            return
        for subproject in self._repository.moving_with(subprojects):
            self._lifted.setdefault(subproject, set())

    def _follow_imports(self, editors: Editors, subproject: Subproject) -> None:
        repository = self._repository
        generation = repository.generation(subproject)
        if not generation.may_be_below_v1:
            return
        for module in repository.modules(subproject, may_import_moved):
            rule = MovedImports(self._project, editors, module)
            rule.follow()
            self._lifted[subproject] |= rule.packages
            for finding in rule.findings:
                # Where 1.x may be installed already, this may have been broken before.
                is_ours = generation.holds_below_v1(module.path)
                self._workspace.report(finding if is_ours else replace(finding, severity="note"))
        for path in repository.subprojects.sources(subproject):
            error = self._project.unreadable.get(path)
            if error and may_import_moved(contents(self._project, path)):
                message = (
                    f"This file may import paths that 1.x removed, and cannot be read: {error}."
                )
                location = Location(path, error.line)
                self._workspace.report(codes.OLD_PATH_NOT_FOLLOWED.at(location, message))

    def _follow_deprecations(
        self, editors: Editors, migrated: Migrated, converted: set[ast.AST]
    ) -> None:
        taken = set(converted)
        for call, site in migrated:
            if site.changes:
                taken.update((call.node, *call.form))
        for subproject in self._lifted:
            for module in self._repository.modules(subproject, MAY_BE_DEPRECATED.search):
                if not holds_helpers(self._project.tree, module.path):
                    rule = Deprecations(self._project, editors, module, taken)
                    self._workspace.report(*rule.follow())
