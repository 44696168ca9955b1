"""Takes the chosen supervisors, and the library's other names, off the library."""

import ast
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from codemods.knowledge.codes import sites as codes
from codemods.knowledge.react_supervisors import keeps_versions, needs_react_agent
from codemods.model.findings import Finding
from codemods.model.options import Options
from codemods.model.sites import Site, Wrap
from codemods.python.calls import SupervisorCall
from codemods.python.editor import Editors, ModuleEditor
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.supervisor import by_name, other_names
from codemods.python.supervisor.compiling import absorbable_compile, has_own_limit
from codemods.python.supervisor.dead_names import remove_dead_names
from codemods.python.supervisor.graph_removal import nearest_import, own_nodes
from codemods.python.supervisor.rewrite_call import CallRewriter, with_limit
from codemods.python.supervisor.traits import TraitReader
from codemods.python.supervisor.uses import LibraryUses, Use
from codemods.python.upgrade import Upgrade

# The helpers that need more than the exported API, and the option that each one keeps.
_USES_INTERNALS = {
    "agent_state": "`state_schema=`",
    "PreModelHook": "`pre_model_hook=`",
    "ToolNodeErrors": "a ToolNode's error handling",
    "react_supervisor": "a ToolNode's error handling",
    "AnswerAtStepLimit": "the answer at the step limit",
    "supervisor_arguments": "options that are known only at run time",
    "supervisor_graph_from": "options that are known only at run time",
}


@dataclass(frozen=True)
class Supervisor:
    # None for one that is a graph already.
    use: Use | None
    call: SupervisorCall
    site: Site
    compiles: list[Ref]


@dataclass
class SupervisorMigration:
    project: PythonCodebase
    options: Options
    uses: LibraryUses
    upgrade: Upgrade
    supervisors: list[Supervisor]
    # Files that could not be written, and so must stay as they are.
    frozen: set[str]
    findings: list[Finding] = field(default_factory=list)

    @property
    def migrated(self) -> list[Supervisor]:
        return [supervisor for supervisor in self.supervisors if supervisor.site.changes]

    def places(self) -> list[Ref]:
        """List the places where the new code will read new names."""
        calls = [supervisor.call for supervisor in self.supervisors]
        places = [Ref(call.module, call.node) for call in calls]
        for call in calls:
            for worker in call.workers:
                places += worker.made_by
        for wrap, module in self._wrapped():
            methods = module.nodes(ast.Attribute)
            places += [Ref(module, m) for m in methods if module.end(m.value) == wrap.end]
        for use in self.uses.replaceable:
            places.append(Ref(use.module, use.node))
            if binding := use.module.scopes.binding_at(use.node):
                places += [Ref(use.module, name) for name in use.module.scopes.uses(binding)]
        return places

    def edit(self, editors: Editors) -> None:
        """Make all the edits. Imports go last, once it is known which of their uses are left."""
        unwanted: list[Ref] = []
        if "supervisor" in self.options.rules:
            self._rewrite_readers(editors)
            self._replace_other_names(editors)
            self._free_helper_names(editors)
            self._rewrite_calls(editors)
            self._finish_guards_and_tests(editors)
            unwanted = [ref for ref in self.uses.imports if self._may_change(ref.module.path)]
        for export in remove_dead_names(editors, unwanted, self.uses.star_uses):
            assert isinstance(export.node, ast.expr)
            self.findings.append(codes.EXPORT_DROPPED.at(export.module.location(export.node)))

    def _may_change(self, path: str) -> bool:
        """Whether the library's other names may be replaced in a file.

        They stay in a file whose supervisors all stay, and everywhere if every one was declined.
        """
        here = [s.site for s in self.supervisors if s.use and s.call.module.path == path]
        if here:
            is_wanted = any(site.target for site in here)
        else:
            is_wanted = bool(self.migrated) or not self.options.declined
        return self.options.selects(path) and path not in self.frozen and is_wanted

    def _wrapped(self) -> Iterator[tuple[Wrap, Module]]:
        """Yield each stream that gets `by_agent`, with its file. Sites may share one."""
        wraps: list[Wrap] = []
        for supervisor in self.migrated:
            wraps += supervisor.site.wraps
        for wrap in dict.fromkeys(wraps):
            if module := self.project.module(wrap.location.path):
                yield wrap, module

    def _rewrite_readers(self, editors: Editors) -> None:
        for wrap, module in self._wrapped():
            editor, name = editors.of(module), wrap.supervisor_name
            given = [] if name == "supervisor" else [json.dumps(name, ensure_ascii=False)]
            given += [f"{flag}=True" for flag in wrap.flags]
            editor.replace(wrap.start, wrap.start, f"{editor.helper('by_agent')}(")
            editor.replace(wrap.end, wrap.end, "".join(f", {word}" for word in given) + ")")

    def _replace_other_names(self, editors: Editors) -> None:
        for use in self.uses.replaceable:
            if self._may_change(use.module.path):
                other_names.replace_name(editors, use)
                if use.name == "create_forward_message_tool":
                    self.findings.append(codes.FORWARD_REWORDED.at(use.module.location(use.node)))

    def _free_helper_names(self, editors: Editors) -> None:
        """Let new helpers take the names of those that only a graph used.

        The old names may have been imported from an older module of helpers.
        """
        calls = [supervisor.call for supervisor in self.migrated if supervisor.use is None]
        going: set[ast.AST] = set()
        for call in calls:
            going.update(own_nodes(call))
        for module in {call.module for call in calls}:
            for alias in module.nodes(ast.alias):
                if self._is_used_only_by(going, module, alias):
                    editors.of(module).helpers.replace_import(alias)

    def _is_used_only_by(self, nodes: set[ast.AST], module: Module, alias: ast.alias) -> bool:
        """Tell whether this imports from the project itself, for these nodes and no others."""
        binding = module.scopes.binding_at(alias)
        uses = self.project.mentions(module, binding) if binding else []
        is_local = all(isinstance(origin, Ref) for origin in self.project.origins(module, alias))
        return is_local and bool(uses) and all(use.node in nodes for use in uses)

    def _rewrite_calls(self, editors: Editors) -> None:
        reader, rewriters = TraitReader(self.project), []
        for supervisor in self.migrated:
            rewriter = self._rewriter(editors.of(supervisor.call.module), supervisor, reader)
            rewriters.append(rewriter)
        self._bind_limits(editors, rewriters)
        # A supervisor inside another's call goes first, and its new text is carried along.
        for rewriter in sorted(rewriters, key=lambda r: r.call.module.end(r.call.node)):
            location = rewriter.site.location
            if not rewriter.rewrite():
                self.findings.append(codes.RUN_TIME_OPTIONS.at(location))
            if "CallbacksOnPython310" in rewriter.helpers_used:
                self.findings.append(codes.ASYNC_ON_OLD_PYTHON.at(location))
            for helper in sorted(rewriter.helpers_used & _USES_INTERNALS.keys()):
                message = f"To keep {_USES_INTERNALS[helper]}, `{helper}` uses unexported API."
                self.findings.append(codes.USES_INTERNALS.at(location, message))

    def _rewriter(
        self, editor: ModuleEditor, supervisor: Supervisor, reader: TraitReader
    ) -> CallRewriter:
        call, site, use, path = supervisor.call, supervisor.site, supervisor.use, editor.module.path
        held = "changed-defaults" in self.options.rules and self.upgrade.held_below_v1(path)
        near = use.near if use else nearest_import(call)
        step_limit = self.upgrade.step_limit(path) if use else None
        traits = reader.read(call, held, step_limit)
        absorbed = absorbable_compile(self.project, call) if site.target == "tools" else None
        return CallRewriter(
            self.project,
            editor,
            call,
            site,
            traits,
            near,
            partial(other_names.successor_for, editor, use, near),
            as_tasks=self.options.context == "task",
            keeps_react_agent=needs_react_agent(site),
            compile=absorbed,
        )

    def _bind_limits(self, editors: Editors, rewriters: list[CallRewriter]) -> None:
        """Bind the old step limit to each compiled graph, since a builder cannot hold one."""
        limits: dict[Ref, int] = {}
        for supervisor, rewriter in zip(self.migrated, rewriters, strict=True):
            limit = rewriter.traits.step_limit
            if not limit:
                continue
            if supervisor.compiles:
                limits |= dict.fromkeys(supervisor.compiles, limit)
            else:
                self.findings.append(codes.STEP_LIMIT_NOT_BOUND.at(supervisor.site.location))
        for compiled, limit in limits.items():
            assert isinstance(compiled.node, ast.Call)
            module = compiled.module
            if module.path in self.frozen or has_own_limit(module, compiled.node):
                continue
            end = module.end(compiled.node)
            editors.of(module).replace(end, end, with_limit(limit))

    def _finish_guards_and_tests(self, editors: Editors) -> None:
        """Retarget, or report, the code that guards, patches or looks for the library by name."""
        done = {supervisor.use: supervisor.site for supervisor in self.migrated if supervisor.use}
        if not done:
            return
        imports_left = {use.near for use in self.uses.calls if use not in done}
        for use, site in done.items():
            if use.near not in imports_left:
                other_names.retarget_guards(editors, use, self.uses.guards, keeps_versions(site))
        self.findings += by_name.patches(self.project, {use.module for use in done})
        library_stays = imports_left or self.uses.blockers
        if library_stays:
            return
        self.findings += by_name.version_queries(self.project)
        is_held = any(map(keeps_versions, done.values()))
        for probe in by_name.availability_probes(self.project):
            if probe.module.path not in self.frozen:
                other_names.retarget_probe(editors, probe, is_held)
