"""The shared description of a site, from a call of createSupervisor."""

import re
from collections.abc import Iterator

from codemods.codes import couplings
from codemods.codes import sites as codes
from codemods.codes import typescript as script_codes
from codemods.findings import Finding
from codemods.options import Options
from codemods.sites import Site
from codemods.typescript.calls import Call, worker_makers
from codemods.typescript.couplings.evidence import Evidence
from codemods.typescript.couplings.makers import appending_keys, nodes_behind
from codemods.typescript.couplings.search import find_couplings
from codemods.typescript.library import OPTIONS
from codemods.typescript.project import Expr
from codemods.typescript.supervisor.state import is_default_state, state_keys
from codemods.typescript.syntax import (
    FUNCTIONS,
    arguments,
    brief,
    entry_name,
    entry_value,
    string_value,
    text,
)
from codemods.typescript.values import Values

MIDDLEWARE_OPTIONS = ("preModelHook", "postModelHook", "responseFormat")
PERSISTENT_SAVER = re.compile(rb"@langchain/langgraph-checkpoint-\w|extends BaseCheckpointSaver")
STORED_REMEDY = (
    "Let paused threads finish on the old app before you deploy, or use `--target graph`. "
    "`migrate threads` covers only the Python savers."
)


def describe_site(values: Values, call: Call, options: Options) -> tuple[Site, Evidence]:
    named = call.value("supervisorName")
    site = Site(
        call.expr.location,
        "typescript",
        supervisor_name=values.string(named) if named else "supervisor",
        workers=call.workers,
        options={
            name: brief(option.value.node)
            for name, option in call.options.items()
            if name != "agents"
        },
    )
    evidence = Evidence(values, call, site.supervisor_name)
    find_couplings(evidence)
    site.couplings = evidence.couplings
    site.blockers = [*_rejected(call), *_not_in_create_agent(values, call), *evidence.blockers]
    if options.target == "tools":
        # As tools, such a state would fail at start-up or change without a word.
        state = [c for c in site.couplings if c.code == script_codes.STATE_NEEDS_GRAPH]
        site.blockers += [
            script_codes.NOT_IN_CREATE_AGENT.at(c.location, c.evidence, remedy=c.code.remedy)
            for c in state
        ]
    site.notes = [*_ignored(call), *_newer_behaviour(values, call), *_as_middleware(call)]
    site.tool_notes = [*_output(evidence), *_history(evidence), *_state(values, call)]
    return site, evidence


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


def _not_in_create_agent(values: Values, call: Call) -> Iterator[Finding]:
    def blocker(at: Expr, message: str, remedy: str) -> Finding:
        again = f"{remedy}, then run `migrate apply` again."
        return script_codes.NOT_IN_CREATE_AGENT.at(at.location, message, remedy=again)

    model = call.value("llm")
    if model and any(found.node.type in FUNCTIONS for found in values.candidates(model)):
        yield blocker(model, "`createAgent` takes no function as its model.", "Pass one model")
    for hook in ("preModelHook", "postModelHook"):
        for found in nodes_behind(values, call.value(hook)):
            if found.node.type == "new_expression" and values.project.called(found) == "Command":
                if any(values.option(found.at(given), "goto") for given in arguments(found.node)):
                    message = f"`{hook}` jumps with `goto`, which middleware cannot do."
                    yield blocker(found, message, "Have the hook return only an update")
    if name := extraction_tool(values, call.value("tools")):
        message = '`createAgent` never runs a tool whose name starts with "extract-".'
        yield blocker(name, message, "Rename the tool")


def extraction_tool(values: Values, tools: Expr | None) -> Expr | None:
    """The name of a tool that createAgent would take for its own structured output."""
    names = (found for found in nodes_behind(values, tools) if entry_name(found.node) == "name")
    return next(
        (n for n in names if (string_value(entry_value(n.node)) or "").startswith("extract-")), None
    )


def _ignored(call: Call) -> Iterator[Finding]:
    release = ".".join(map(str, call.version or ()))
    for option in call.ignored:
        who = f"Release {release} of the library" if option.name in OPTIONS else "The library"
        yield codes.IGNORED_OPTION.at(
            option.value.location,
            f"{who} ignores `{option.name}`, so it is dropped.",
            remedy="If it was meant to take effect, add it to the new code as a change of its own.",
        )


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


def _as_middleware(call: Call) -> Iterator[Finding]:
    for name in MIDDLEWARE_OPTIONS:
        if value := call.value(name):
            message = script_codes.RUNS_AS_MIDDLEWARE.summary.replace("This", f"`{name}`", 1)
            yield script_codes.RUNS_AS_MIDDLEWARE.at(value.location, message)


def _output(evidence: Evidence) -> Iterator[Finding]:
    message = (
        "This stream keeps working, and what arrives changes: the nodes are `model_request` and "
        "`tools`, and a worker's answer is a tool message."
    )
    for stream in evidence.streams:
        yield couplings.OUTPUT_CHANGES.at(stream.location, message)
    if evidence.is_served:
        yield couplings.OUTSIDE_READERS.at(evidence.call.expr.location)


def _history(evidence: Evidence) -> Iterator[Finding]:
    call, project = evidence.call, evidence.values.project
    where = call.expr.location
    savers = [found for saver in evidence.savers for found in evidence.values.candidates(saver)]
    lasting = [s for s in savers if project.called(s) != "MemorySaver" and text(s.node) != "false"]
    program = project.sources(p for p in project.mentioning("heckpoint") if p in evidence.program)
    if lasting or evidence.is_served or any(PERSISTENT_SAVER.search(s.data) for s in program):
        at = evidence.savers[0].location if lasting else where
        yield codes.STORED_THREADS.at(at, remedy=STORED_REMEDY)
    if savers:
        yield codes.HISTORY_SHRINKS.at(where)
    if call.value("tools") and evidence.program.intersection(project.mentioning("recursionLimit")):
        remedy = "If you set a tight `recursionLimit`, allow two steps for each of those calls."
        yield codes.STEP_COUNT.at(where, remedy=remedy)


def _state(values: Values, call: Call) -> Iterator[Finding]:
    schema, agents = call.value("stateSchema"), call.value("agents")
    for key, reducer in appending_keys(values, schema):
        message = f"The library added the entries of `{key}` again at each handoff, and this no longer happens."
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
                message = f"A worker's key `{name}` is not in the supervisor's schema, so it vanishes at that boundary, as it did before."
                yield codes.KEY_VANISHES.at(entry.location, message)


def _worker_schemas(values: Values, agents: Expr) -> Iterator[Expr]:
    for found in nodes_behind(values, agents, stop_at_teams=True):
        if found.node.type == "pair" and entry_name(found.node) == "stateSchema":
            yield found.at(entry_value(found.node))
        elif found.node.type == "new_expression" and values.project.called(found) == "StateGraph":
            yield from map(found.at, arguments(found.node)[:1])
