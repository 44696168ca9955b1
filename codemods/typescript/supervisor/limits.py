"""Finds what createAgent cannot hold of a supervisor's model, tools, hooks and state."""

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

# What `Annotation` and zod's metadata call a key's reducer.
REDUCER_KEYS = ("reducer", "value", "fn")
STANDARD_REDUCERS = {"messagesStateReducer", "addMessages"}
CONCATENATION = re.compile(r"\.concat\(|\[\s*\.\.\.")
SELECTION = re.compile(r"\.(slice|filter|splice|map)\(|trim")
VARYING = re.compile(r"\bDate\b|random|uuid|nanoid|\bv[47]\(|performance\.now", re.I)
EXTRACTION_PREFIX = "extract-"
# Jumps inside these stay among their own agents.
TEAMS = {FUNCTION, "createSwarm"}


def beyond_create_agent(values: Values, call: Call) -> Iterator[Coupling]:
    """Yield the reasons why the supervisor must stay on createReactAgent, in a graph."""
    for found, why in _not_in_create_agent(values, call):
        yield Coupling(NOT_IN_CREATE_AGENT, found.location, f"`{brief(found.node)}` {why}")
    for found in nodes_behind(values, call.value("stateSchema")):
        if found.node.type == "pair" and (fault := _state_fault(values, found)):
            yield Coupling(STATE_NEEDS_GRAPH, found.location, f"`{brief(found.node)}` {fault}")


def _not_in_create_agent(values: Values, call: Call) -> Iterator[tuple[Expr, str]]:
    model = call.value("llm")
    if model and any(found.node.type in FUNCTIONS for found in values.candidates(model)):
        yield model, "is a function, which `createAgent` does not take as its model"
    for hook in ("preModelHook", "postModelHook"):
        for found in nodes_behind(values, call.value(hook)):
            if _is_jump(values, found):
                yield found, f"jumps out of `{hook}`, which middleware cannot do"
    if name := extraction_tool(values, call.value("tools")):
        yield name, "names a tool that `createAgent` would never run"


def _is_jump(values: Values, code: Expr) -> bool:
    """Tell whether the code is `new Command({ goto })`."""
    if code.node.type != "new_expression" or values.project.called(code) != "Command":
        return False
    return any(values.option(code.at(given), "goto") for given in arguments(code.node))


def extraction_tool(values: Values, tools: Expr | None) -> Expr | None:
    """Find the name of a tool that createAgent would take for its own structured output."""
    if not values.project.mentioning(EXTRACTION_PREFIX):
        return None
    for found in nodes_behind(values, tools):
        if entry_name(found.node) != "name":
            continue
        name = string_value(entry_value(found.node))
        if name and name.startswith(EXTRACTION_PREFIX):
            return found
    return None


def nodes_behind(
    values: Values, root: Expr | None, *, stop_at_teams: bool = False
) -> Iterator[Expr]:
    """Yield the app's code that takes part in making `root`, less helpers and, if asked, teams."""

    def is_opaque(expr: Expr) -> bool:
        is_call = stop_at_teams and expr.node.type == "call_expression"
        is_team = is_call and values.project.called(expr) in TEAMS
        return is_team or expr.source.derived(is_helper_module)

    return values.nodes_behind([root] if root else [], is_opaque)


def _state_fault(values: Values, pair: Expr) -> str | None:
    """Say what createAgent would change about one entry of a state schema, if anything."""
    name, value = entry_name(pair.node) or "", pair.at(entry_value(pair.node))
    if name.startswith("_") and _key_of(pair.node) in (None, "stateSchema"):
        return "is a state key that `createAgent` would keep private"
    if name == "default" and VARYING.search(text(values.project.definition(value).node)):
        return "differs from run to run, and `createAgent` would compute it once"
    if name in REDUCER_KEYS and _key_of(pair.node) == "messages":
        origin = values.project.origin(value)
        code = text(values.project.definition(value).node)
        appends = CONCATENATION.search(code) or any(name in code for name in STANDARD_REDUCERS)
        if not origin and (SELECTION.search(code) or not appends):
            return "reduces `messages` in its own way, and `createAgent` would not use it"
    return None


def _key_of(setting: Node) -> str | None:
    """Find the state key that a setting such as `reducer` belongs to."""
    while owner := enclosing(setting, frozenset({"pair"})):
        if entry_name(owner) != "reducer":
            return entry_name(owner)
        setting = owner
    return None


def appending_keys(values: Values, schema: Expr | None) -> Iterator[tuple[str, Expr]]:
    """Yield the state keys whose reducer appends without looking at what is there."""
    for found in nodes_behind(values, schema):
        if found.node.type != "pair" or entry_name(found.node) not in REDUCER_KEYS:
            continue
        reducer = values.project.definition(found.at(entry_value(found.node))).node
        if _only_appends(reducer) and (key := _key_of(found.node)):
            yield key, found


def _only_appends(reducer: Node) -> bool:
    for node in walk(reducer):
        function = callee(node)
        if function and member_name(function) != "concat":
            return False
    return bool(CONCATENATION.search(text(reducer)))
