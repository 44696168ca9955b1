"""Takes the chosen supervisors, and the library's other names, off the library."""

import ast
from dataclasses import dataclass, field

from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding
from codemods.model.options import Options
from codemods.model.sites import Site
from codemods.python.calls import SupervisorCall
from codemods.python.couplings.rewrites import Rewrite
from codemods.python.editing.dead_names import remove_dead_names
from codemods.python.editor import Editors
from codemods.python.project import Project, Ref
from codemods.python.supervisor import by_name, other_names
from codemods.python.supervisor.old_python import async_on_old_python
from codemods.python.supervisor.rewrite_call import CallRewriter
from codemods.python.supervisor.traits import TraitReader
from codemods.python.supervisor.uses import LibraryUses, Use
from codemods.python.upgrade import Upgrade


@dataclass(frozen=True)
class Supervisor:
    use: Use
    call: SupervisorCall
    site: Site
    # Edits to the code that reads its output, for when its workers become tools.
    reader_edits: list[Rewrite]

    @property
    def paths(self) -> set[str]:
        """The files that must change together."""
        edits = self.reader_edits if self.site.target == "tools" else []
        return {self.call.module.path, *(edit.module.path for edit in edits)}


@dataclass
class SupervisorMigration:
    project: Project
    options: Options
    uses: LibraryUses
    upgrade: Upgrade
    supervisors: list[Supervisor]
    # Files that could not be written, and so must stay as they are.
    frozen: set[str]
    findings: list[Finding] = field(default_factory=list)

    @property
    def migrated(self) -> list[Supervisor]:
        return [supervisor for supervisor in self.supervisors if supervisor.site.target]

    def places(self) -> list[Ref]:
        """Where new names will be read."""
        calls = [supervisor.call for supervisor in self.supervisors]
        places = [Ref(call.module, call.node) for call in calls]
        places += [maker for call in calls for worker in call.workers for maker in worker.made_by]
        for use in self.uses.replaceable:
            places.append(Ref(use.module, use.node))
            if binding := use.module.scopes.binding_at(use.node):
                places += [Ref(use.module, name) for name in use.module.scopes.uses(binding)]
        return places

    def edit(self, editors: Editors) -> None:
        """Imports go last, once it is known which of their uses are left."""
        unwanted: list[Ref] = []
        if "supervisor" in self.options.rules:
            self._rewrite_readers(editors)
            self._replace_other_names(editors)
            self._rewrite_calls(editors)
            self._finish_guards_and_tests(editors)
            paths = {supervisor.call.module.path for supervisor in self.migrated}
            self.findings += async_on_old_python(self.project, paths)
            unwanted = [ref for ref in self.uses.imports if self._may_change(ref.module.path)]
        for export in remove_dead_names(editors, unwanted, self.uses.star_uses):
            assert isinstance(export.node, ast.expr)
            self.findings.append(codes.EXPORT_DROPPED.at(export.module.location(export.node)))

    def _may_change(self, path: str) -> bool:
        """Not a file whose supervisors all stay; nor any, if no supervisor at all was accepted."""
        here = [s.site for s in self.supervisors if s.call.module.path == path]
        wanted = (
            any(site.target for site in here)
            if here
            else self.migrated or not self.options.declined
        )
        return self.options.selects(path) and path not in self.frozen and bool(wanted)

    def _rewrite_readers(self, editors: Editors) -> None:
        as_tools = (s for s in self.migrated if s.site.target == "tools")
        for edit in (edit for supervisor in as_tools for edit in supervisor.reader_edits):
            editors.of(edit.module).replace_node(edit.node, edit.text)

    def _replace_other_names(self, editors: Editors) -> None:
        for use in self.uses.replaceable:
            if self._may_change(use.module.path):
                other_names.replace_name(editors, use)
                if use.name == "create_forward_message_tool":
                    self.findings.append(codes.FORWARD_REWORDED.at(use.module.location(use.node)))

    def _rewrite_calls(self, editors: Editors) -> None:
        traits = TraitReader(self.project)
        # A supervisor inside another's call goes first, and its new text is carried along.
        for supervisor in sorted(self.migrated, key=lambda s: s.call.module.end(s.call.node)):
            call, site = supervisor.call, supervisor.site
            held = "changed-defaults" in self.options.rules and self.upgrade.held_below_v1(
                call.module.path
            )
            rewriter = CallRewriter(
                self.project,
                editors.of(call.module),
                call,
                site,
                traits.read(call, held),
                supervisor.use.near,
                as_tasks=self.options.context == "task",
                held_below_v1=held,
            )
            if not rewriter.rewrite():
                self.findings.append(codes.RUN_TIME_OPTIONS.at(site.location))

    def _finish_guards_and_tests(self, editors: Editors) -> None:
        done = {supervisor.use for supervisor in self.migrated}
        left = [use for use in self.uses.calls if use not in done]
        for use in (supervisor.use for supervisor in self.migrated):
            if not any(other.near is use.near for other in left):
                other_names.retarget_guards(editors, use, self.uses.guards)
        if done:
            self.findings += by_name.patches(self.project, {use.module for use in done})
        if done and not left and not self.uses.blockers:
            self.findings += by_name.version_queries(self.project)
            for probe in by_name.availability_probes(self.project):
                if probe.module.path not in self.frozen:
                    other_names.retarget_probe(editors, probe)
