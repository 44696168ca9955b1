"""The shared description of a site, from a call of createSupervisor."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from codemods.knowledge.codes import sites as codes
from codemods.knowledge.codes import typescript as script_codes
from codemods.model.calls import CallFacts, GivenOption
from codemods.model.findings import Finding
from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.model.sites import Coupling, Site
from codemods.typescript.calls import Call, Option, worker_makers
from codemods.typescript.library import OPTIONS
from codemods.typescript.supervisor.features import uses_in_code
from codemods.typescript.supervisor.limits import beyond_create_agent, nodes_behind
from codemods.typescript.supervisor.passed_on import spelled_out
from codemods.typescript.supervisor.schemas import is_written, state_of, worker_states
from codemods.typescript.supervisor.workers import makes_local_graph, may_have_remote_workers
from codemods.typescript.syntax import (
    arguments,
    brief,
    parts,
    string_value,
)
from codemods.typescript.values import Values


def describe_site(values: Values, call: Call, options: Options) -> Site:
    named = call.value("supervisorName")
    site = Site(
        call.builder.location,
        "typescript",
        current=Form.GRAPH if call.graph else Form.LIBRARY,
        supervisor_name=values.string(named) if named else "supervisor",
        workers=call.workers,
        call=_facts(values, spelled_out(values.project, call) or call),
        couplings=list(beyond_create_agent(values, call)),
        tool_notes=list(_writes_now_kept(values, call)),
    )
    for name, option in call.options.items():
        if name != "agents":
            site.options[name] = brief(option.value.node)
    if options.target == "tools":
        # As tools, these would fail at start-up or change without a word.
        found = (c.code.at(c.location, c.evidence) for c in site.couplings)
        site.blockers = [replace(finding, severity="blocker") for finding in found]
    if call.graph:
        for node, why in call.graph.obstacles:
            location = call.expr.at(node).location
            site.couplings.append(Coupling(codes.GRAPH_CHANGED, location, f"`{brief(node)}` {why}"))
    else:
        site.blockers += _unreadable_arguments(call)
        site.notes = list(_newer_behaviour(values, call))
    return site


def _facts(values: Values, call: Call) -> CallFacts:
    facts = CallFacts(
        ignored=list(map(_given, call.ignored)),
        release=".".join(map(str, call.version or ())),
        has_all_options=call.is_static,
        certain_workers=_certain_workers(values, call),
        assumes_local_workers=_assumes_local_workers(values, call),
        sets_step_limit=bool(uses_in_code(values.project, "recursionLimit")),
        has_low_default_limit=True,
        state=state_of(values, call),
        worker_states=worker_states(values, call),
        is_written=partial(is_written, values),
    )
    for name, option in call.options.items():
        if name in OPTIONS:
            facts.options[OPTIONS[name].name] = _given(option)
    return facts


def _given(option: Option) -> GivenOption:
    return GivenOption(option.name, option.value.location, string_value(option.value.node))


def _certain_workers(values: Values, call: Call) -> list[str]:
    """The names of the workers that one written-out list holds, whatever else it holds."""
    agents = call.value("agents")
    lists = values.candidates(agents) if agents else []
    if len(lists) != 1 or lists[0].node.type != "array":
        return []
    listed = set(map(lists[0].at, parts(lists[0].node)))
    names = []
    for agent, worker in zip(call.agents, call.workers, strict=True):
        if agent in listed and worker.name:
            names.append(worker.name)
    return names


def _assumes_local_workers(values: Values, call: Call) -> bool:
    project = values.project
    # The helper that translates options at run time looks at each worker then.
    if not call.is_static or may_have_remote_workers(values, call):
        return False
    makers = (maker for worker in call.agents for maker in worker_makers(values, worker))
    return not all(makes_local_graph(project, maker) for maker in makers)


def _unreadable_arguments(call: Call) -> Iterator[Finding]:
    given = arguments(call.expr.node)
    if len(given) > 1 or (given and given[0].type == "spread_element"):
        message = "This call's arguments are not one object of options."
        remedy = "Pass the options as one object."
        yield codes.INDIRECT_USE.at(call.expr.location, message, remedy=remedy)


def _newer_behaviour(values: Values, call: Call) -> Iterator[Finding]:
    """Notes on what an early release of the library did differently from the new code."""
    agents, release = call.value("agents"), call.version
    if not (agents and release and release < (0, 0, 19)):
        return
    for maker in (m for worker in values.elements(agents) for m in worker_makers(values, worker)):
        described = any(values.option(maker.at(g), "description") for g in arguments(maker.node))
        if described and release < (0, 0, 16):
            message = "The supervisor's model is now shown this worker's `description`."
            yield script_codes.OLD_RELEASE.at(maker.location, message)
        if values.project.called(maker) == "RemoteGraph":
            message = "This remote worker shared the supervisor's thread id, and now has its own."
            yield script_codes.OLD_RELEASE.at(maker.location, message)


def _writes_now_kept(values: Values, call: Call) -> Iterator[Finding]:
    """Notes on the supervisor's own tools that write to a state of the app's own."""
    if "stateSchema" not in call.options:
        return
    for found in nodes_behind(values, call.value("tools"), stop_at_teams=True):
        if found.node.type == "new_expression" and values.project.called(found) == "Command":
            yield script_codes.WRITE_NOW_KEPT.at(found.location)
