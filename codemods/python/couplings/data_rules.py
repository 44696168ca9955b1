"""What the code does with results, chunks and messages. Each rule looks at one expression."""

import ast
from collections.abc import Callable, Iterator

from codemods.codes import couplings as codes
from codemods.findings import Code
from codemods.python.couplings import usage
from codemods.python.couplings.shapes import Kind, Step, Value, View
from codemods.python.couplings.trail import Needs, Reading
from codemods.python.project import Ref

Readings = Iterator[Reading]

# One delegation leaves this many messages, so a window that small picks particular ones.
_DELEGATION = 5
_TOOL_ROLES = {"tool", "ToolMessage", "tool_call_id", "artifact"}
_AI_ROLES = {"ai", "assistant", "AIMessage", "AIMessageChunk"}


def readings(ref: Ref, value: Value) -> Readings:
    if value.path == (Step.ANY,) and value.kind is Kind.NODE:
        yield from _node_tests(ref, value)
    elif value.path == (Step.ANY,) and value.kind is Kind.WORDING:
        yield from _wording(ref, value)
    elif not value.path and value.kind in _RULES:
        yield from _RULES[value.kind](ref, value)


def is_the_answer(ref: Ref, value: Value) -> bool:
    """The last message of a finished run is the same on every target, so the search ends there."""
    found = usage.access(ref)
    is_last = value.is_a(Kind.MESSAGES) and found is not None and found.literal == -1
    return is_last and not value.running


def _beside(ref: Ref, node: ast.AST) -> Ref:
    return Ref(ref.module, node)


def _node_code(value: Value) -> Code:
    return codes.STREAM_BY_NODE if value.running else codes.SUBGRAPH_STATE


def _node_tests(ref: Ref, value: Value) -> Readings:
    for test in usage.comparisons(ref):
        where, other = _beside(ref, test.node), _beside(ref, test.other)
        loose = test.loose and value.kind is not Kind.UPDATE
        yield Reading(_node_code(value), where, "tests for", value, Needs.NODE_NAME, other, loose)


def _node(ref: Ref, value: Value) -> Readings:
    yield from _node_tests(ref, value)
    yield from _used_as_data(ref, value, _node_code(value), Needs.NODE_NAME)


def _used_as_data(ref: Ref, value: Value, code: Code, needs: Needs) -> Readings:
    whole = _beside(ref, ref.module.parents[ref.node])
    if table := usage.looked_up_in(ref):
        yield Reading(code, whole, "looks up", value, needs, _beside(ref, table))
    elif usage.is_kept(ref) and not usage.is_only_shown(ref) and value.kind is not Kind.RUN_NAME:
        what = "the author of a message" if value.kind is Kind.AUTHOR else "the name of a node"
        yield Reading(code, ref, f"is {what}, and is kept as data", value)


def _update(ref: Ref, value: Value) -> Readings:
    yield from _node_tests(ref, value)
    if (found := usage.access(ref)) and found.key:
        where, key = _beside(ref, found.result), _beside(ref, found.key)
        yield Reading(
            codes.STREAM_BY_NODE, where, "reads the update of", value, Needs.NODE_NAME, key
        )


def _namespace(ref: Ref, value: Value) -> Readings:
    yield from _node_tests(ref, value)
    test = ref
    if (call := usage.receiving_call(ref)) and usage.last_name(call.func) in ("len", "bool"):
        test = _beside(ref, call)
    test = next((_beside(ref, found.node) for found in usage.comparisons(test)), test)
    statement = ref.module.statement(ref.node)
    if usage.is_condition(test) and isinstance(statement, ast.If) and value.view is View.TEAM:
        branches: list[ast.AST] = [*statement.body, *statement.orelse]
        if not usage.only_shows(branches):
            yield Reading(codes.STREAM_BY_NODE, test, "tells agents apart by namespace", value)


def _state(ref: Ref, value: Value) -> Readings:
    if not value.partial:
        return
    found = usage.access(ref)
    if found or any(test.loose for test in usage.comparisons(ref)):
        phrase = "expects messages in every update, and a middleware node may have none"
        yield Reading(codes.STREAM_BY_NODE, ref, phrase, value, Needs.HOOK_NODES)
    if isinstance(ref.module.parents[ref.node], ast.Return):
        yield Reading(codes.STREAM_BY_NODE, ref, "takes an update for the whole state", value)


def _messages(ref: Ref, value: Value) -> Readings:
    parent = ref.module.parents[ref.node]
    if (found := usage.access(ref)) and found.key:
        where = _beside(ref, found.result)
        if _is_fixed_offset(found.key, value, shown=usage.is_only_shown(where)):
            yield Reading(codes.MESSAGE_OFFSET, where, "reads at a fixed offset", value)
    elif isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple):
        names = parent.targets[0].elts
        if len(names) > 2:
            yield Reading(codes.MESSAGE_OFFSET, ref, "is unpacked by position", value)
    elif (call := usage.receiving_call(ref)) and usage.last_name(call.func) == "len":
        for test in usage.comparisons(_beside(ref, call)):
            count = usage.literal_key(test.other)
            operators = getattr(test.node, "ops", [ast.Eq()])
            exact = isinstance(operators[0], ast.Eq | ast.NotEq) or isinstance(
                ref.module.statement(ref.node), ast.Assert
            )
            if exact and isinstance(count, int) and count > 2:
                yield Reading(
                    codes.MESSAGE_OFFSET, _beside(ref, test.node), "counts messages", value
                )
    elif value.partial and (
        isinstance(parent, ast.Return) or (isinstance(parent, ast.Assign) and usage.is_kept(ref))
    ):
        yield Reading(codes.STREAM_BY_NODE, ref, "takes an update for the whole history", value)
    elif isinstance(parent, ast.For) and not value.running and value.view is View.TEAM:
        yield Reading(codes.OUTPUT_CHANGES, ref, "goes through the whole history", value)


def _is_fixed_offset(key: ast.expr, value: Value, shown: bool) -> bool:
    if isinstance(key, ast.Slice):
        if value.partial and key.lower and usage.literal_key(key.lower) is None:
            return True  # Skipping what was seen before needs the whole history.
        bounds = [usage.literal_key(bound) for bound in (key.lower, key.upper) if bound]
        window = any(isinstance(n, int) and -_DELEGATION <= n < -1 for n in bounds)
        return window and not shown and value.view not in (View.HOOK, View.WORKER)
    offset = usage.literal_key(key)
    if isinstance(key, ast.BinOp) and isinstance(key.op, ast.Sub):
        from_length = isinstance(key.left, ast.Call) and usage.last_name(key.left.func) == "len"
        size = usage.literal_key(key.right)
        offset = -size if from_length and isinstance(size, int) else None
    # A worker is still shown the call to it and the receipt, as the last two.
    same = (0, -1, -2) if value.view is View.WORKER else (-1,) if value.partial else (0, -1)
    return isinstance(offset, int) and offset not in same


def _message(ref: Ref, value: Value) -> Readings:
    call = usage.receiving_call(ref)
    if call and usage.last_name(call.func) in ("isinstance", "hasattr") and len(call.args) == 2:
        yield from _selection(_beside(ref, call), call.args[1], False, value)


def _role(ref: Ref, value: Value) -> Readings:
    for test in usage.comparisons(ref):
        yield from _selection(_beside(ref, test.node), test.other, test.negated, value)


def _selection(test: Ref, wanted: ast.expr, negated: bool, value: Value) -> Readings:
    roles = {usage.last_name(node) or usage.literal_key(node) for node in ast.walk(wanted)}
    code = usage.passed_by(test) if negated else usage.selected_by(test)
    if not code or usage.only_shows(code) or usage.is_only_shown(test):
        return
    if roles & _TOOL_ROLES and not roles & _AI_ROLES:
        phrase = "picks the results of the workers' tools"
        yield Reading(codes.WORKER_MESSAGES, test, phrase, value, Needs.WORKER_STEPS)
    elif roles & _AI_ROLES and not value.deep and _gathers(test, code):
        phrase = "gathers AI messages, which the workers' answers no longer are"
        yield Reading(codes.WORKER_MESSAGES, test, phrase, value)


def _gathers(test: Ref, code: list[ast.AST]) -> bool:
    """Whether the code works on every selected message, and not only on the last."""
    for node in (node for part in code for node in ast.walk(part)):
        if isinstance(node, ast.comprehension):
            whole = _beside(test, test.module.parents[node])
            call = usage.receiving_call(whole)
            if call and usage.last_name(call.func) in ("join", "max"):
                return True
        elif isinstance(node, ast.AugAssign) or usage.last_name(node) == "append":
            return True
    return False


def _tool_calls(ref: Ref, value: Value) -> Readings:
    parent = ref.module.parents[ref.node]
    if isinstance(parent, ast.For):
        used = not usage.only_shows([*parent.body])
    else:
        extends = (call := usage.receiving_call(ref)) and usage.last_name(call.func) == "extend"
        iterated = isinstance(parent, ast.comprehension) and parent.iter is ref.node
        used = bool(extends or iterated) and not usage.is_only_shown(ref)
    if used:
        phrase = "goes through the workers' tool calls"
        yield Reading(codes.WORKER_MESSAGES, ref, phrase, value, Needs.WORKER_STEPS)


def _author(ref: Ref, value: Value) -> Readings:
    for test in usage.comparisons(ref):
        where, other = _beside(ref, test.node), _beside(ref, test.other)
        needs = Needs.OTHER_AUTHOR if _only_picks(where) and not test.negated else Needs.AUTHOR_NAME
        yield Reading(codes.MESSAGE_AUTHOR, where, "tests for", value, needs, other, test.loose)
    yield from _used_as_data(ref, value, codes.MESSAGE_AUTHOR, Needs.AUTHOR_NAME)


def _only_picks(test: Ref) -> bool:
    """Whether nothing is done with the messages that fail the test."""
    holder = next(n for n in test.module.ancestors(test.node) if not isinstance(n, ast.BoolOp))
    if isinstance(holder, ast.If):
        return not holder.orelse and not isinstance(holder.body[-1], ast.Continue)
    return isinstance(holder, ast.comprehension | ast.Assert | ast.Expr)


def _content(ref: Ref, value: Value) -> Readings:
    for test in usage.comparisons(ref):
        where, other = _beside(ref, test.node), _beside(ref, test.other)
        yield Reading(codes.HANDOFF_WORDING, where, "tests for", value, Needs.WORDING, other)


def _wording(ref: Ref, value: Value) -> Readings:
    tests = [_beside(ref, test.node) for test in usage.comparisons(ref)]
    call = usage.receiving_call(ref)
    if usage.looked_up_in(ref) or (call and usage.last_name(call.func) in ("replace", "split")):
        tests.append(_beside(ref, ref.module.parents[ref.node]))
    for test in tests:
        yield Reading(codes.HANDOFF_WORDING, test, f"tests for `{value.label}`", value)


def _task(ref: Ref, value: Value) -> Readings:
    if (found := usage.access(ref)) and found.literal == "state":
        where = _beside(ref, found.result)
        if not usage.is_only_shown(where):
            yield Reading(codes.SUBGRAPH_STATE, where, "reads the state of a worker", value)


def _snapshots(ref: Ref, value: Value) -> Readings:
    found = usage.access(ref)
    if found and isinstance(found.literal, int) and found.literal not in (0, -1):
        where = _beside(ref, found.result)
        yield Reading(codes.SUBGRAPH_STATE, where, "picks a checkpoint by its position", value)


_RULES: dict[Kind, Callable[[Ref, Value], Readings]] = {
    Kind.NODE: _node,
    Kind.RUN_NAME: _node,
    Kind.UPDATE: _update,
    Kind.NAMESPACE: _namespace,
    Kind.STATE: _state,
    Kind.MESSAGES: _messages,
    Kind.MESSAGE: _message,
    Kind.ROLE: _role,
    Kind.TOOL_CALLS: _tool_calls,
    Kind.AUTHOR: _author,
    Kind.CONTENT: _content,
    Kind.WORDING: _wording,
    Kind.TASK: _task,
    Kind.SNAPSHOTS: _snapshots,
}
