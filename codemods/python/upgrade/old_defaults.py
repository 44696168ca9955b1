"""The rule `changed-defaults`: keeps the defaults that a project had, or reports that they go."""

import ast
from collections.abc import Collection, Iterator

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.packages.pypi import OLD_STEP_LIMIT
from codemods.model.findings import Finding
from codemods.python.calls import SupervisorCall
from codemods.python.editor import Editors
from codemods.python.upgrade.app_files import files_of_teams, importing_files
from codemods.python.upgrade.changed_defaults import MAY_BE_AFFECTED, follow_changes
from codemods.python.upgrade.direct_calls import MAY_MAKE_CALLABLE, follow_direct_calls
from codemods.python.upgrade.repository import Repository
from codemods.python.upgrade.step_limit import bind_limit, may_make_graphs, unlimited_graphs
from codemods.python.upgrade.subprojects import Subproject
from codemods.python.upgrade.surroundings import OWN_RETRIEVER, TOOL_NODE
from codemods.python.upgrade.tool_errors import ToolErrors, left_supervisors


class OldDefaults:
    """Edits the files that the `supervisors` are built from or run by, and reports on others.

    The `converted` agents become `create_agent`, and keep their own defaults as they do.
    """

    def __init__(
        self,
        repository: Repository,
        editors: Editors,
        supervisors: list[SupervisorCall],
        converted: set[ast.AST],
    ) -> None:
        self._repository, self._project, self._editors = repository, repository.project, editors
        self._supervisors, self._converted = supervisors, converted

    def keep_those_of_0_3(
        self, lifted: Collection[Subproject], rewritten: set[ast.Call]
    ) -> Iterator[Finding]:
        """Keep tool errors going to the model and models' settings, and follow removed methods."""
        repository, project, editors = self._repository, self._project, self._editors
        old = [call for call in self._supervisors if repository.ran_below_v1(call.module.path)]
        app = set(files_of_teams(project, old))
        owners = {repository.subprojects.owner(call.module.path) for call in old}
        for subproject in lifted:
            if (
                subproject not in owners
                and not repository.generation(subproject).is_pinned_below_v1
            ):
                continue
            for module in repository.modules(subproject, MAY_BE_AFFECTED.search):
                has_own = bool(repository.around(module.path).find(OWN_RETRIEVER))
                yield from follow_changes(project, editors, module, has_own_retriever=has_own)
            for module in repository.modules(subproject, MAY_MAKE_CALLABLE.search):
                yield from follow_direct_calls(project, editors, module)
            for module in repository.modules(subproject, lambda data: b"create_supervisor" in data):
                yield from left_supervisors(project, module, rewritten)
            for module in repository.modules(subproject, _may_run_tools):
                has_nodes = bool(repository.around(module.path).find(TOOL_NODE))
                errors = ToolErrors(project, editors, self._converted, has_tool_nodes=has_nodes)
                yield from errors.keep(module) if module in app else errors.report(module)

    def keep_step_limit(self, lifted: Collection[Subproject]) -> Iterator[Finding]:
        """Bind the old limit to the graphs around a supervisor, and report those apart from it."""
        repository = self._repository
        limited = [c.module for c in self._supervisors if repository.step_limit(c.module.path)]
        if any(repository.sets_default_limit(module.path) for module in limited):
            return  # LangGraph still reads that variable.
        around = set(importing_files(self._project, limited))
        workers: set[ast.AST] = set()
        for call in self._supervisors:
            workers.update(maker.node for worker in call.workers for maker in worker.made_by)
        for subproject in lifted:
            generation = repository.generation(subproject)
            if not (generation.is_pinned_to_step_limit or generation.imports_removed_paths):
                continue
            for module in repository.modules(subproject, may_make_graphs):
                found = unlimited_graphs(self._project, module, workers)
                graphs = [graph for graph in found if graph not in self._converted]
                if module in around:
                    for graph in reversed(graphs):
                        bind_limit(self._editors.of(module), graph, OLD_STEP_LIMIT)
                elif graphs and repository.step_limit(module.path):
                    yield codes.RECURSION_LIMIT.at(module.location(graphs[0]))


def _may_run_tools(data: bytes) -> bool:
    return b"create_react_agent" in data or b"ToolNode" in data
