"""What the code does with node names, updates, namespaces and checkpoints."""

import ast

from codemods.knowledge.codes import couplings as codes
from codemods.model.findings import Code
from codemods.python.couplings import usage
from codemods.python.couplings.shapes import Kind, Value, View
from codemods.python.couplings.trail import Needs, Reading, Readings, Rule
from codemods.python.project import Ref


def code_for(value: Value) -> Code:
    if value.kind is Kind.AUTHOR:
        return codes.MESSAGE_AUTHOR
    return codes.STREAM_BY_NODE if value.running else codes.SUBGRAPH_STATE


def name_tests(ref: Ref, value: Value) -> Readings:
    for test in usage.comparisons(ref):
        # With a collection, `in` looks for a whole name.
        loose = test.loose and value.is_a(Kind.NODE, Kind.RUN_NAME)
        yield Reading(
            code_for(value), test.whole, "tests for", value, Needs.NODE_NAME, test.other, loose
        )


def name_as_data(ref: Ref, value: Value, needs: Needs) -> Readings:
    whole = usage.parent_of(ref)
    if table := usage.looked_up_in(ref):
        yield Reading(code_for(value), whole, "looks up", value, needs, table)
    elif usage.builds_a_key(ref):
        key = usage.parent_of(whole)
        yield Reading(code_for(value), key, "makes a key of an agent's name", value)
    elif usage.is_collected(ref) and not usage.is_only_shown(ref):
        yield name_kept(ref, value)


def name_kept(ref: Ref, value: Value) -> Reading:
    what = "the authors of messages" if value.kind is Kind.AUTHOR else "the names of nodes"
    return Reading(code_for(value), ref, f"keeps {what} as data", value)


def _node(ref: Ref, value: Value) -> Readings:
    yield from name_tests(ref, value)
    yield from name_as_data(ref, value, Needs.NODE_NAME)


def _update(ref: Ref, value: Value) -> Readings:
    yield from name_tests(ref, value)
    if (found := usage.access(ref)) and found.key and usage.passed_to(ref) != "getattr":
        where, key = Ref(ref.module, found.result), Ref(ref.module, found.key)
        yield Reading(code_for(value), where, "reads the update of", value, Needs.NODE_NAME, key)


def _updated_state(ref: Ref, value: Value) -> Readings:
    if not value.partial:
        return
    if usage.access(ref) or any(test.loose for test in usage.comparisons(ref)):
        phrase = "expects messages in every update, and a middleware node may have none"
        yield Reading(codes.STREAM_BY_NODE, ref, phrase, value, Needs.HOOK_NODES)
    if isinstance(usage.parent_of(ref).node, ast.Return):
        yield Reading(codes.STREAM_BY_NODE, ref, "takes an update for the whole state", value)


def _namespace(ref: Ref, value: Value) -> Readings:
    yield from name_tests(ref, value)
    test = usage.parent_of(ref) if usage.passed_to(ref) in ("len", "bool") else ref
    for comparison in usage.comparisons(test):
        if isinstance(usage.literal_key(comparison.other.node), str):
            return  # A name, or the stream mode where a chunk may have either form.
        test = comparison.whole
    statement = ref.module.statement(ref.node)
    if usage.is_condition(test) and isinstance(statement, ast.If) and value.view is View.TEAM:
        branches: list[ast.AST] = [*statement.body, *statement.orelse]
        if not usage.only_shows(branches):
            yield Reading(codes.STREAM_BY_NODE, test, "tells agents apart by namespace", value)


def _parents(ref: Ref, value: Value) -> Readings:
    """Only the run that has no parent is the same one as tools."""
    depth = usage.parent_of(ref)
    for test in usage.comparisons(depth) if usage.passed_to(ref) == "len" else ():
        if usage.literal_key(test.other.node) != 0:
            yield Reading(codes.STREAM_BY_NODE, test.whole, "tells agents apart by depth", value)


def _task(ref: Ref, value: Value) -> Readings:
    if (found := usage.access(ref)) and found.literal == "state":
        where = Ref(ref.module, found.result)
        if not usage.is_only_shown(where):
            yield Reading(codes.SUBGRAPH_STATE, where, "reads the state of a worker", value)


def _snapshots(ref: Ref, value: Value) -> Readings:
    found = usage.access(ref)
    if found and isinstance(found.literal, int) and found.literal not in (0, -1):
        where = Ref(ref.module, found.result)
        yield Reading(codes.SUBGRAPH_STATE, where, "picks a checkpoint by its position", value)


RULES: dict[Kind, Rule] = {
    Kind.NODE: _node,
    Kind.RUN_NAME: name_tests,
    Kind.UPDATE: _update,
    Kind.STATE: _updated_state,
    Kind.NAMESPACE: _namespace,
    Kind.PARENTS: _parents,
    Kind.TASK: _task,
    Kind.SNAPSHOTS: _snapshots,
}
