"""The rule `react-workers`: `create_react_agent` becomes `create_agent` where that is the same.

It covers every call in an upgraded project, whether or not that makes a supervisor's worker.
"""

import ast
from collections.abc import Callable, Collection, Iterator, Mapping

from codemods.knowledge.codes import upgrade as codes
from codemods.model.agents import AgentSite, AgentUse
from codemods.model.files import holds_helpers
from codemods.model.findings import Finding, Location
from codemods.model.served import is_in_served_project
from codemods.model.sites import Site
from codemods.python.calls import SupervisorCall
from codemods.python.editor import Editors
from codemods.python.project import Ref
from codemods.python.source import Module
from codemods.python.upgrade import react_calls, surroundings
from codemods.python.upgrade.app_files import files_behind
from codemods.python.upgrade.call_edits import calls_of, is_call_of
from codemods.python.upgrade.react_agent import Kept, ReactAgent
from codemods.python.upgrade.repository import Repository
from codemods.python.upgrade.subprojects import Subproject
from codemods.python.upgrade.surroundings import Surroundings
from codemods.python.vocabulary import Vocabulary

# Runs the flow analysis on these calls.
AnalyseAgents = Callable[[Mapping[Ref, AgentSite]], dict[Ref, AgentUse]]


class ReactAgents:
    """First `choose` the agents to convert. Then `convert` them, after every other edit."""

    def __init__(
        self,
        repository: Repository,
        editors: Editors,
        migrated: list[tuple[SupervisorCall, Site]],
        loses_callbacks: Callable[[str], bool],
    ) -> None:
        """`loses_callbacks` tells whether an agent in a file may be awaited on Python 3.10."""
        self._loses_callbacks = loses_callbacks
        self._repository, self._project, self._editors = repository, repository.project, editors
        self._supervisors = [call for call, _ in migrated]
        # These get helpers anyway, pasted in if no import of them works.
        self._files_with_helpers = {site.location.path for _, site in migrated if site.changes}
        self._chosen: dict[ReactAgent, Kept] = {}
        self._sources: dict[tuple[Module, bool], Surroundings] = {}

    @property
    def chosen_calls(self) -> set[ast.AST]:
        return {agent.call for agent in self._chosen}

    def choose(self, lifted: Collection[Subproject], analyse: AnalyseAgents) -> Iterator[Finding]:
        """Choose the agents to convert, and yield a finding for each that must stay."""
        candidates = {}
        for maker, supervisors in self._find(lifted).items():
            agent = ReactAgent(self._project, maker)
            sources = self._sources_of(agent)
            if reason := agent.differing_argument(sources) or self._differing_code(agent, sources):
                yield _stays(agent, reason)
            else:
                candidates[maker] = AgentSite(agent.location, supervisors)
        uses = analyse(candidates) if candidates else {}
        for maker, use in uses.items():
            agent = ReactAgent(self._project, maker)
            kept = self._kept(agent, use)
            reason = use.objection or self._inherited_limit(agent, use)
            if reason := reason or self._lack_of_helpers(agent, kept):
                yield _stays(agent, reason)
            else:
                self._chosen[agent] = kept

    def convert(self) -> Iterator[Finding]:
        """Write the chosen agents, and say so once if they no longer apologise at a limit."""
        # From the end, so that a call inside another is written first.
        for agent in sorted(self._chosen, key=lambda agent: agent.location, reverse=True):
            agent.convert(self._editors, self._chosen[agent])
        for agent, kept in self._chosen.items():
            if agent.has_tools and not kept.apology:
                yield codes.APOLOGY_DROPPED.at(agent.location)
                return

    def _find(self, lifted: Collection[Subproject]) -> dict[Ref, list[Location]]:
        """Find each call of `create_react_agent`, with the supervisors that it works for."""
        found: dict[Ref, list[Location]] = {}
        for call in self._supervisors:
            for maker in (maker for worker in call.workers for maker in worker.made_by):
                is_agent = is_call_of(
                    self._project, maker.module, maker.node, react_calls.REACT_AGENT
                )
                # In a project that is not upgraded, `create_agent` may not be installed.
                if is_agent and self._repository.subprojects.owner(maker.module.path) in lifted:
                    found.setdefault(maker, []).append(call.module.location(call.node))
        for subproject in lifted:
            for module in self._repository.modules(subproject, _may_make_agents):
                if self._repository.options.selects(module.path):
                    for node in self._own_calls(module):
                        found.setdefault(Ref(module, node), [])
        return found

    def _own_calls(self, module: Module) -> Iterator[ast.Call]:
        """Yield a file's calls of `create_react_agent`, less the one in our own helpers."""
        if holds_helpers(self._project.tree, module.path):
            return
        for call in calls_of(self._project, module, react_calls.REACT_AGENT):
            if "react_supervisor" not in getattr(module.scopes.enclosing(call), "name", ""):
                yield call

    def _sources_of(self, agent: ReactAgent) -> Surroundings:
        """Return the files in which the agent's model, prompt and tools may be made."""
        module = agent.module
        in_function = module.scopes.enclosing(agent.call) is not module.tree
        if (module, in_function) not in self._sources:
            files = files_behind(self._project, module, has_callers=in_function)
            self._sources[module, in_function] = Surroundings(
                self._project, [f.path for f in files]
            )
        return self._sources[module, in_function]

    def _differing_code(self, agent: ReactAgent, sources: Surroundings) -> str:
        """Name the code that would notice the change, other than by what the agent gives out."""
        around = self._repository.around(agent.module.path)
        if where := around.find(surroundings.patch_of_react_agent(agent.module.path)):
            return f"{where} patches that function"
        if not agent.has_tools:
            return ""
        if where := sources.find(surroundings.RETURN_DIRECT):
            return (
                f"{where} sets `return_direct`, and `create_agent` goes on if two tools are called"
            )
        return ""

    def _inherited_limit(self, agent: ReactAgent, use: AgentUse) -> str:
        """Say so if a graph may hand the agent a limit. Our helpers hand it on only to workers."""
        limit_set_at = self._files_setting_a_limit(agent.module.path)
        if use.supervisors or not agent.has_tools or not limit_set_at:
            return ""
        return f"{limit_set_at[0]} sets a recursion limit, which `create_agent` would not inherit"

    def _lack_of_helpers(self, agent: ReactAgent, kept: Kept) -> str:
        """Say so if the agent needs a helper that its file cannot import.

        Pasting helpers into the file would cost more than the deprecation does.
        """
        helpers = agent.middleware(kept)
        if not helpers:
            return ""
        if self._repository.options.context == "task":
            return f"it needs `{helpers[0]}`, and `--context task` writes no helpers for it"
        module = agent.module
        if module.path in self._files_with_helpers or self._editors.placement.home(module):
            return ""
        return f"it needs `{helpers[0]}`, and no import of the helpers works from this file"

    def _kept(self, agent: ReactAgent, use: AgentUse) -> Kept:
        """Return the old behaviour to keep. A worker has that of the projects that run it."""
        repository = self._repository
        paths = [supervisor.path for supervisor in use.supervisors] or [agent.module.path]
        limit = next(filter(None, map(repository.step_limit, paths)), None)
        from_environment = any(map(repository.sets_default_limit, paths))
        is_served = any(is_in_served_project(self._project.tree, path) for path in paths)
        keeps_defaults = "changed-defaults" in repository.options.rules
        return Kept(
            tool_errors=keeps_defaults and any(map(repository.ran_below_v1, paths)),
            step_limit=limit,
            limit_from_environment=from_environment,
            apology=bool(limit or from_environment or is_served)
            or any(map(self._files_setting_a_limit, paths)),
            async_callbacks=self._loses_callbacks(agent.module.path),
        )

    def _files_setting_a_limit(self, path: str) -> list[str]:
        subprojects = self._repository.subprojects
        naming = subprojects.containing(subprojects.owner(path), b"recursion_limit")
        vocabulary = Vocabulary(self._project)
        return [path for path in naming if vocabulary.has_at(path, "recursion_limit")]


def _may_make_agents(data: bytes) -> bool:
    return b"create_react_agent" in data


def _stays(agent: ReactAgent, reason: str) -> Finding:
    message = f"This agent stays on the deprecated `create_react_agent`: {reason}."
    return codes.REACT_WORKER_LEFT.at(agent.location, message)
