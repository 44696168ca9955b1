"""Turns a call into the `Site` that both languages share."""

import ast
from collections.abc import Iterator
from functools import cache, partial

from codemods.knowledge.codes import sites as codes
from codemods.model.calls import CallFacts, GivenOption
from codemods.model.findings import Finding, Location
from codemods.model.forms import Form
from codemods.model.sites import Site, Worker
from codemods.python.calls import SupervisorCall, WorkerSource
from codemods.python.project import PythonCodebase, Ref
from codemods.python.supervisor import schemas
from codemods.python.supervisor.library import OPTIONS
from codemods.python.supervisor.step_limits import passes_step_limit
from codemods.python.supervisor.traits import TraitReader
from codemods.python.values import constant


class SiteDescriber:
    def __init__(self, project: PythonCodebase, teams: dict[ast.AST, Location]) -> None:
        """`teams` has the place of each supervisor, by the calls that compile it."""
        self._project, self._teams = project, teams
        self._traits = TraitReader(project)
        self._is_written = cache(partial(schemas.is_written, project))
        self._sets_step_limit = passes_step_limit(project) or self._traits.sets_default_limit()

    def site(self, call: SupervisorCall) -> Site:
        site = Site(
            call.module.location(call.node),
            "python",
            current=call.current,
            supervisor_name=call.supervisor_name,
            workers=self._workers(call),
            call=self._facts(call),
            couplings=list(schemas.unusual_state(self._project, call)),
            tool_notes=list(self._ended_faults(call)),
        )
        for name, value in call.options.items():
            if name != "agents" and name.isidentifier():
                site.options[name] = _shown(value)
        if call.obstacle:
            message = f"This graph cannot become tools: {call.obstacle}."
            site.blockers.append(codes.GRAPH_CHANGED.at(site.location, message))
        return site

    def _workers(self, call: SupervisorCall) -> list[Worker]:
        if not call.workers and "agents" in call.options:
            return [Worker(f"*{_shown(call.options['agents'])}")]
        return [Worker(_shown(w.expression), w.name, self._team_of(w)) for w in call.workers]

    def _team_of(self, worker: WorkerSource) -> Location | None:
        for maker in worker.made_by:
            if maker.node in self._teams:
                return self._teams[maker.node]
        return None

    def _facts(self, call: SupervisorCall) -> CallFacts:
        is_on_library = call.current is Form.LIBRARY
        positional = [value for value in call.node.args if not isinstance(value, ast.Starred)]
        facts = CallFacts(
            has_all_options=not call.open_ended,
            has_options_by_position=is_on_library and len(positional) > 1,
            assumes_local_workers=self._traits.assumes_local_workers(call),
            sets_step_limit=self._sets_step_limit,
            state=schemas.state_of(self._project, call),
            worker_states=schemas.worker_states(self._project, call),
            is_written=self._is_written,
        )
        if call.all_workers_known:
            facts.certain_workers = [worker.name for worker in call.workers if worker.name]
        for name, value in call.options.items():
            if name in OPTIONS:
                facts.options[name] = _given(name, value)
            elif is_on_library:
                facts.ignored.append(_given(name, value))
        return facts

    def _ended_faults(self, call: SupervisorCall) -> Iterator[Finding]:
        """Notes on the options that only Python's library got wrong."""
        location = call.module.location(call.node)
        if "response_format" in call.options and "state_schema" not in call.options:
            yield codes.RESPONSE_NOW_RETURNED.at(location)
        if parallel := call.options.get("parallel_tool_calls"):
            literal = constant(self._project, parallel.module, parallel.node)
            if literal is None or literal.value:
                yield codes.PARALLEL_HANDOFFS.at(location)


def _shown(value: Ref) -> str:
    assert isinstance(value.node, ast.expr)
    return " ".join(value.module.source(value.node).split())


def _given(name: str, value: Ref) -> GivenOption:
    assert isinstance(value.node, ast.expr)
    location = value.module.location(value.node)
    if isinstance(value.node, ast.Constant) and isinstance(value.node.value, str):
        return GivenOption(name, location, value.node.value)
    return GivenOption(name, location)
