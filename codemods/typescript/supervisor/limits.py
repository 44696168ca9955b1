"""What createAgent cannot hold, or holds differently, of a supervisor's tools, hooks and state."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from codemods.knowledge.codes.typescript import NOT_IN_CREATE_AGENT, STATE_NEEDS_GRAPH
from codemods.model.sites import Coupling
from codemods.typescript.calls import Call
from codemods.typescript.emit.placement import is_helper_module
from codemods.typescript.library import FUNCTION
from codemods.typescript.project import Expr
from codemods.typescript.syntax import (
    FUNCTIONS,
    arguments,
    brief,
    callee,
    enclosing,
    entry_name,
    entry_value,
    member_name,
    string_value,
    text,
    walk,
)
from codemods.typescript.values import Values

STANDARD_REDUCERS = {"messagesStateReducer", "addMessages"}
CONCATENATION = re.compile(r"\.concat\(|\[\s*\.\.\.")
SELECTION = re.compile(r"\.(slice|filter|splice|map)\(|trim")
VARYING = re.compile(r"\bDate\b|random|uuid|nanoid|\bv[47]\(|performance\.now", re.I)
# Jumps inside these stay among their own agents.
TEAMS = {FUNCTION, "createSwarm"}


def beyond_create_agent(values: Values, call: Call) -> Iterator[Coupling]:
    faults = [(NOT_IN_CREATE_AGENT, *found) for found in _not_in_create_agent(values, call)]
    for found in nodes_behind(values, call.value("stateSchema")):
        if found.node.type == "pair" and (why := _state_fault(values, found)):
            faults.append((STATE_NEEDS_GRAPH, found, why))
    for code, found, why in faults:
        yield Coupling(code, found.location, f"`{brief(found.node)}` {why}")


def _not_in_create_agent(values: Values, call: Call) -> Iterator[tuple[Expr, str]]:
    model = call.value("llm")
    if model and any(found.node.type in FUNCTIONS for found in values.candidates(model)):
        yield model, "is a function, which `createAgent` does not take as its model"
    for hook in ("preModelHook", "postModelHook"):
        for found in nodes_behind(values, call.value(hook)):
            is_new = found.node.type == "new_expression"
            is_command = is_new and values.project.called(found) == "Command"
            given = map(found.at, arguments(found.node) if is_command else [])
            if any(values.option(options, "goto") for options in given):
                yield found, f"jumps out of `{hook}`, which middleware cannot do"
    if name := extraction_tool(values, call.value("tools")):
        yield name, "names a tool that `createAgent` would never run"


def extraction_tool(values: Values, tools: Expr | None) -> Expr | None:
    """The name of a tool that createAgent would take for its own structured output."""
    names = (found for found in nodes_behind(values, tools) if entry_name(found.node) == "name")
    return next(
        (n for n in names if (string_value(entry_value(n.node)) or "").startswith("extract-")), None
    )


def nodes_behind(
    values: Values, root: Expr | None, *, stop_at_teams: bool = False
) -> Iterator[Expr]:
    def is_opaque(expr: Expr) -> bool:
        is_call = stop_at_teams and expr.node.type == "call_expression"
        is_team = is_call and values.project.called(expr) in TEAMS
        return is_team or expr.source.derived(is_helper_module)

    return values.nodes_behind([root] if root else [], is_opaque)


def _state_fault(values: Values, pair: Expr) -> str | None:
    name, value = entry_name(pair.node) or "", pair.at(entry_value(pair.node))
    if name.startswith("_") and _key_of(pair.node) in (None, "stateSchema"):
        return "is a state key that `createAgent` would keep private"
    if name == "default" and VARYING.search(text(values.project.definition(value).node)):
        return "differs from run to run, and `createAgent` would compute it once"
    if name in ("reducer", "value", "fn") and _key_of(pair.node) == "messages":
        origin = values.project.origin(value)
        code = text(values.project.definition(value).node)
        appends = CONCATENATION.search(code) or any(name in code for name in STANDARD_REDUCERS)
        if not origin and (SELECTION.search(code) or not appends):
            return "reduces `messages` in its own way, and `createAgent` would not use it"
    return None


def _key_of(setting: Node) -> str | None:
    """The state key that a setting such as `reducer` belongs to."""
    while owner := enclosing(setting, frozenset({"pair"})):
        if entry_name(owner) != "reducer":
            return entry_name(owner)
        setting = owner
    return None


def appending_keys(values: Values, schema: Expr | None) -> Iterator[tuple[str, Expr]]:
    """The state keys whose reducer appends without looking at what is there."""
    for found in nodes_behind(values, schema):
        if found.node.type == "pair" and entry_name(found.node) in ("reducer", "value", "fn"):
            reducer = values.project.definition(found.at(entry_value(found.node))).node
            looks = any(
                callee(n) and member_name(callee(n) or n) != "concat" for n in walk(reducer)
            )
            if CONCATENATION.search(text(reducer)) and not looks and (key := _key_of(found.node)):
                yield key, found
