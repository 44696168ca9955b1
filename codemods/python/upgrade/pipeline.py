"""Runs the upgrade rules on the projects that have a migrated supervisor, and on no other."""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.codes.files import unread_notes
from codemods.model.findings import Location
from codemods.model.options import Options
from codemods.model.sites import Site
from codemods.model.workspace import Workspace
from codemods.python.calls import SupervisorCall
from codemods.python.editor import Editors
from codemods.python.project import Project, Ref
from codemods.python.source import Module
from codemods.python.upgrade.app_files import contents, imported_files
from codemods.python.upgrade.changed_defaults import MAY_BE_AFFECTED, follow_changes
from codemods.python.upgrade.direct_calls import MAY_MAKE_CALLABLE, follow_direct_calls
from codemods.python.upgrade.generation import OLD_STEP_LIMIT, Generation
from codemods.python.upgrade.manifest_rule import ManifestRule
from codemods.python.upgrade.moved_imports import MovedImports, may_import_moved
from codemods.python.upgrade.react_workers import ReactWorker, react_workers
from codemods.python.upgrade.subprojects import Subproject, Subprojects
from codemods.python.upgrade.surroundings import Surroundings, files_to_search
from codemods.python.upgrade.tool_errors import ToolErrors, left_supervisors

Migrated = list[tuple[SupervisorCall, Site]]


class Upgrade:
    def __init__(self, workspace: Workspace, project: Project, options: Options) -> None:
        self._workspace, self._project, self._options = workspace, project, options
        self._generations: dict[Subproject, Generation] = {}
        self._surroundings: dict[Subproject, Surroundings] = {}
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

    def edit_sources(self, editors: Editors, migrated: Migrated) -> None:
        # After a file fails to be rewritten, this is called again without its sites.
        self._lifted.clear()
        self._lift(call.module.path for call, _ in migrated)
        rules = self._options.rules
        if "moved-imports" in rules:
            for subproject in self._lifted:
                self._follow_imports(editors, subproject)
        workers = self._convertible(editors, migrated) if "react-workers" in rules else {}
        if "changed-defaults" in rules:
            self._keep_defaults(editors, migrated, {maker.node for maker in workers})
        # Last, because a call that is written anew takes in only the edits made so far.
        for maker, sites in workers.items():
            is_held = any(self.held_below_v1(site.location.path) for site in sites)
            keep = is_held and "changed-defaults" in rules
            ReactWorker(self._project, editors, maker).convert(keep_tool_errors=keep)

    def edit_manifests(self, changed_paths: Iterable[str]) -> None:
        if "manifests" in self._options.rules:
            self._edit_manifests(changed_paths)
        self._workspace.report(*unread_notes(self._project.unreadable, self._workspace.findings))

    def _edit_manifests(self, changed_paths: Iterable[str]) -> None:
        self._lift(changed_paths)
        if "supervisor" not in self._options.rules:
            # An earlier run may have left the manifests for this one.
            for subproject in self._subprojects.declaring_library():
                if self._options.selects(subproject.root):
                    self._lifted.setdefault(subproject, set())
        if self._lifted:
            rule = ManifestRule(self._workspace, self._project, self._subprojects)
            for subproject, packages in self._lifted.items():
                rule.plan(
                    subproject, packages, is_held=self._generation(subproject).may_be_below_v1
                )
            rule.write()

    @cached_property
    def _subprojects(self) -> Subprojects:
        return Subprojects(self._workspace)

    @cached_property
    def _files_to_search(self) -> dict[Subproject, list[str]]:
        return self._subprojects.by_owner(files_to_search(self._project))

    def _generation(self, subproject: Subproject) -> Generation:
        if subproject not in self._generations:
            self._generations[subproject] = Generation(subproject, self._subprojects, self._project)
        return self._generations[subproject]

    def _around(self, path: str) -> Surroundings:
        owner = self._subprojects.owner(path)
        if owner not in self._surroundings:
            paths = self._files_to_search.get(owner, [])
            self._surroundings[owner] = Surroundings(self._project, paths)
        return self._surroundings[owner]

    def _lift(self, paths: Iterable[str]) -> None:
        for subproject in dict.fromkeys(
            p for path in paths for p in self._subprojects.serving(path)
        ):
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

    def _convertible(self, editors: Editors, migrated: Migrated) -> dict[Ref, list[Site]]:
        convertible = {}
        for maker, sites in react_workers(self._project, migrated).items():
            # In another project, `create_agent` may not be installed.
            if self._subprojects.owner(maker.module.path) not in self._lifted:
                continue
            worker = ReactWorker(self._project, editors, maker)
            if objection := worker.objection(sites, self._around(maker.module.path)):
                self._workspace.report(objection)
            else:
                convertible[maker] = sites
        return convertible

    def _keep_defaults(self, editors: Editors, migrated: Migrated, converted: set[ast.AST]) -> None:
        held = [(call, site) for call, site in migrated if self.held_below_v1(call.module.path)]
        starts = [call.module for call, _ in held]
        starts += [maker.module for call, _ in held for w in call.workers for maker in w.made_by]
        # Workers that are passed in are made by whoever imports the supervisor's file.
        for call, _ in held:
            if not (call.workers and all(worker.made_by for worker in call.workers)):
                starts += self._project.importers(call.module.path)
        app = set(imported_files(self._project, starts))
        rewritten = {call.node for call, site in migrated if site.target}
        first_sites: dict[Subproject, Location] = {}
        for call, site in held:
            first_sites.setdefault(self._subprojects.owner(call.module.path), site.location)
        self._workspace.report(*map(codes.RECURSION_LIMIT.at, first_sites.values()))
        for subproject in self._lifted:
            if (
                subproject not in first_sites
                and not self._generation(subproject).is_pinned_below_v1
            ):
                continue
            for module in self._modules(subproject, MAY_BE_AFFECTED.search):
                own = self._around(module.path).has_own_retriever
                self._workspace.report(
                    *follow_changes(self._project, editors, module, has_own_retriever=own)
                )
            for module in self._modules(subproject, MAY_MAKE_CALLABLE.search):
                self._workspace.report(*follow_direct_calls(self._project, editors, module))
            for module in self._modules(subproject, lambda data: b"create_supervisor" in data):
                self._workspace.report(*left_supervisors(self._project, module, rewritten))
            for module in self._modules(subproject, _may_run_tools):
                has_nodes = self._around(module.path).has_tool_nodes
                errors = ToolErrors(self._project, editors, converted, has_tool_nodes=has_nodes)
                self._workspace.report(*(errors.keep if module in app else errors.report)(module))


def _may_run_tools(data: bytes) -> bool:
    return b"create_react_agent" in data or b"ToolNode" in data
