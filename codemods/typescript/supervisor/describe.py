"""The shared description of a site, from a call of createSupervisor."""

from collections.abc import Iterator
from dataclasses import replace

from codemods.knowledge.codes import sites as codes
from codemods.knowledge.codes import typescript as script_codes
from codemods.model.facts import Team
from codemods.model.findings import Finding
from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.model.sites import Coupling, Site
from codemods.typescript.calls import Call, worker_makers
from codemods.typescript.library import OPTIONS
from codemods.typescript.project import Expr
from codemods.typescript.supervisor.files import app_mentions
from codemods.typescript.supervisor.limits import appending_keys, beyond_create_agent, nodes_behind
from codemods.typescript.supervisor.state import is_default_state, state_keys
from codemods.typescript.supervisor.workers import makes_local_graph
from codemods.typescript.syntax import (
    arguments,
    brief,
    entry_name,
    entry_value,
    parts,
    string_value,
)
from codemods.typescript.values import Values

NO_TOOL_FORM = (script_codes.STATE_NEEDS_GRAPH, script_codes.NOT_IN_CREATE_AGENT)
# Only a supervisor on createReactAgent keeps these.
NEED_REACT = {code.id for code in (*NO_TOOL_FORM, script_codes.VERSIONS_KEPT)}


STORED_REMEDY = (
    "Let paused threads finish on the old app before you deploy, or use `--target graph`. "
    "`migrate threads` covers only the Python savers."
)


def describe_site(values: Values, call: Call, team: Team, options: Options) -> Site:
    named = call.value("supervisorName")
    site = Site(
        call.builder.location,
        "typescript",
        supervisor_name=values.string(named) if named else "supervisor",
        workers=call.workers,
        options={
            name: brief(option.value.node)
            for name, option in call.options.items()
            if name != "agents"
        },
        couplings=list(beyond_create_agent(values, call)),
        current=Form.GRAPH if call.on_graph else Form.LIBRARY,
    )
    if options.target == "tools":
        # As tools, these would fail at start-up or change without a word.
        found = (c.code.at(c.location, c.evidence) for c in site.couplings)
        site.blockers = [replace(finding, severity="blocker") for finding in found]
    site.tool_notes = [*_steps(values, call), *_state(values, call), *_threads(site, team)]
    if call.on_graph:
        site.couplings += [
            Coupling(codes.GRAPH_CHANGED, call.expr.at(node).location, f"`{brief(node)}` {why}")
            for node, why in call.on_graph.obstacles
        ]
    else:
        site.blockers += _rejected(call)
        site.notes = [*_ignored(call), *_newer_behaviour(values, call), *_assumed(values, call)]
    return site


def _threads(site: Site, team: Team) -> Iterator[Finding]:
    lasting = [saver for saver, lasts in team.savers.items() if lasts]
    if lasting or team.is_served:
        yield codes.STORED_THREADS.at(min(lasting, default=site.location), remedy=STORED_REMEDY)
    if team.savers:
        yield codes.HISTORY_SHRINKS.at(site.location)


def needs_react(site: Site) -> bool:
    """Whether the graph's supervisor must run on createReactAgent."""
    return site.reads_inner_nodes or any(
        coupling.code.id in NEED_REACT for coupling in site.couplings
    )


def _rejected(call: Call) -> Iterator[Finding]:
    where = call.expr.location
    missing = [name for name in ("agents", "llm") if name not in call.options]
    if call.argument is None or (call.is_static and missing):
        yield codes.UNSUPPORTED_CALL.at(where, f"This call has no `{missing[0]}`.")
    elif call.argument.type == "spread_element" or len(arguments(call.expr.node)) > 1:
        message = "This call's arguments are not one object of options."
        yield codes.INDIRECT_USE.at(where, message, remedy="Pass the options as one object.")
    mode = call.value("outputMode")
    if mode and string_value(mode.node) not in (None, "last_message", "full_history"):
        yield codes.UNSUPPORTED_CALL.at(mode.location, f"{brief(mode.node)} is no output mode.")


def _ignored(call: Call) -> Iterator[Finding]:
    release = ".".join(map(str, call.version or ()))
    for option in call.ignored:
        who = f"Release {release} of the library" if option.name in OPTIONS else "The library"
        yield codes.IGNORED_OPTION.at(
            option.value.location,
            f"{who} ignores `{option.name}`, so it stays only as a comment.",
            remedy="If it was meant to take effect, add it to the new code as a change of its own.",
        )


def _assumed(values: Values, call: Call) -> Iterator[Finding]:
    project = values.project
    makers = (maker for worker in call.agents for maker in worker_makers(values, worker))
    is_in_sight = all(makes_local_graph(project, maker) for maker in makers)
    if call.is_static and not is_in_sight and not app_mentions(project, "RemoteGraph"):
        yield codes.WORKERS_ASSUMED_LOCAL.at(call.expr.location)


def _newer_behaviour(values: Values, call: Call) -> Iterator[Finding]:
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


def _steps(values: Values, call: Call) -> Iterator[Finding]:
    is_limited = values.project.mentioning("recursionLimit")
    remedy = "Raise `recursionLimit`, which is 25 by default, if long runs come near it."
    counted = {
        "tools": "Each call of the supervisor's own tools now takes two steps",
        "postModelHook": "Each run of `postModelHook` now takes a step",
        "responseFormat": "The structured response now takes a step" if is_limited else "",
    }
    for option, what in counted.items():
        if what and (value := call.value(option)) and (option != "tools" or _has_own_tools(call)):
            message = f"{what} of the recursion limit."
            yield codes.STEP_COUNT.at(value.location, message, remedy=remedy)


def _has_own_tools(call: Call) -> bool:
    """On a graph, the list of tools holds the handoffs too."""
    tools = call.options["tools"].value.node
    handoffs = call.on_graph.handoffs if call.on_graph else {}
    return not handoffs or (tools.type == "array" and len(parts(tools)) > len(handoffs))


def _state(values: Values, call: Call) -> Iterator[Finding]:
    schema, agents = call.value("stateSchema"), call.value("agents")
    for found in nodes_behind(values, call.value("tools") if schema else None, stop_at_teams=True):
        if found.node.type == "new_expression" and values.project.called(found) == "Command":
            yield script_codes.WRITE_NOW_KEPT.at(found.location)
    for key, reducer in appending_keys(values, schema):
        message = f"The library added the entries of `{key}` again at each handoff. That ends."
        yield codes.REDUCER_DUPLICATES.at(reducer.location, message)
    ours = (
        list(state_keys(values, schema)) if schema and not is_default_state(values, schema) else []
    )
    if None in ours or agents is None:
        return
    known = {entry_name(key.node) for key in ours if key} | {"messages", "structuredResponse"}
    for theirs in _worker_schemas(values, agents):
        for entry in state_keys(values, theirs):
            if entry and (name := entry_name(entry.node)) not in known:
                message = (
                    f"A worker's key `{name}` is not in the supervisor's schema, so it vanishes at "
                    "that boundary, as it did before."
                )
                yield codes.KEY_VANISHES.at(entry.location, message)


def _worker_schemas(values: Values, agents: Expr) -> Iterator[Expr]:
    for found in nodes_behind(values, agents, stop_at_teams=True):
        if found.node.type == "pair" and entry_name(found.node) == "stateSchema":
            yield found.at(entry_value(found.node))
        elif found.node.type == "new_expression" and values.project.called(found) == "StateGraph":
            yield from map(found.at, arguments(found.node)[:1])
