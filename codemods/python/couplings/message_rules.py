"""What the code does with the history and its messages."""

import ast
from collections.abc import Iterable

from codemods.codes import couplings as codes
from codemods.python.couplings import usage
from codemods.python.couplings.node_rules import name_as_data
from codemods.python.couplings.shapes import INSIDE, Kind, Value, View
from codemods.python.couplings.trail import Needs, Reading, Readings, Rule, block_of
from codemods.python.project import Ref
from codemods.python.scopes import COMPREHENSIONS, FUNCTIONS, LOOPS

# One delegation leaves this many messages, so a window that small picks particular ones.
_DELEGATION = 5
_TOOL_ROLES = {"tool", "ToolMessage", "tool_call_id", "artifact"}
_AI_ROLES = {"ai", "assistant", "AIMessage", "AIMessageChunk"}
_PARSING = {"loads", "literal_eval", "artifact", "model_validate_json"}


def _history(ref: Ref, value: Value) -> Readings:
    parent = usage.parent_of(ref).node
    if (found := usage.access(ref)) and found.key:
        where = Ref(ref.module, found.result)
        if isinstance(found.key, ast.Slice):
            fixed = _is_window(found.key, value) and not usage.is_only_shown(where)
        else:
            fixed = any(_is_offset(key, value) for key in _assigned(Ref(ref.module, found.key)))
        if fixed:
            yield Reading(codes.MESSAGE_OFFSET, where, "reads at a fixed offset", value)
    elif isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple):
        if len(parent.targets[0].elts) > 2:
            yield Reading(codes.MESSAGE_OFFSET, ref, "is unpacked by position", value)
    elif usage.passed_to(ref) == "len":
        yield from _counts(usage.parent_of(ref), value)
    elif value.partial and (isinstance(parent, ast.Return) or usage.is_stored(ref)):
        yield Reading(codes.STREAM_BY_NODE, ref, "takes an update for the whole history", value)
    elif _lists_all(ref) and not value.running and value.view is View.TEAM:
        yield Reading(codes.OUTPUT_CHANGES, ref, "goes through the whole history", value)


def _assigned(key: Ref) -> list[ast.AST]:
    if not isinstance(key.node, ast.Name):
        return [key.node]
    return [binding.value for binding in key.module.scopes.reaching(key.node) if binding.value]


def _is_window(key: ast.Slice, value: Value) -> bool:
    if value.partial and key.lower and usage.literal_key(key.lower) is None:
        return True  # Skipping what was seen before needs the whole history.
    bounds = [usage.literal_key(bound) for bound in (key.lower, key.upper) if bound]
    small = any(isinstance(bound, int) and -_DELEGATION <= bound < -1 for bound in bounds)
    return small and value.view not in INSIDE


def _is_offset(key: ast.AST, value: Value) -> bool:
    offset = usage.literal_key(key)
    if isinstance(key, ast.BinOp) and isinstance(size := usage.literal_key(key.right), int):
        if not (isinstance(key.left, ast.Call) and usage.last_name(key.left.func) == "len"):
            # The neighbour of another message. Inside, that is how calls are paired with results.
            return value.view not in INSIDE
        offset = -size
    # A worker is still shown the call to it and the receipt, as the last two.
    same = (0, -1, -2) if value.view is View.WORKER else (-1,) if value.partial else (0, -1)
    return isinstance(offset, int) and offset not in same


def _counts(length: Ref, value: Value) -> Readings:
    asserted = isinstance(length.module.statement(length.node), ast.Assert)
    for test in usage.comparisons(length):
        count = usage.literal_key(test.other.node)
        operator = getattr(test.whole.node, "ops", [ast.Eq()])[0]
        exact = asserted or isinstance(operator, ast.Eq | ast.NotEq)
        if exact and isinstance(count, int) and count > 2:
            yield Reading(codes.MESSAGE_OFFSET, test.whole, "counts messages", value)


def _lists_all(history: Ref) -> bool:
    """Whether this goes through every message, rather than searching for the last of a kind."""
    loop = usage.parent_of(history)
    if isinstance(history.node, ast.Call) and usage.last_name(history.node.func) == "reversed":
        return False
    if isinstance(loop.node, ast.comprehension):
        return not isinstance(getattr(usage.parent_of(loop).node, "elt", None), ast.Name)
    return isinstance(loop.node, ast.For)


def _message(ref: Ref, value: Value) -> Readings:
    call = usage.receiving_call(ref)
    if call and usage.passed_to(ref) in ("isinstance", "hasattr") and len(call.args) == 2:
        yield from _selection(Ref(ref.module, call), call.args[1], False, value)


def _role(ref: Ref, value: Value) -> Readings:
    for test in usage.comparisons(ref):
        yield from _selection(test.whole, test.other.node, test.negated, value)


def _selection(test: Ref, wanted: ast.AST, negated: bool, value: Value) -> Readings:
    """Picking messages by their type. A deep stream still shows the workers' own messages."""
    code = usage.passed_by(test) if negated else usage.selected_by(test)
    if not code or value.deep or usage.only_shows(code) or usage.is_only_shown(test):
        return
    roles = _words([wanted])
    if roles & _AI_ROLES and value.view is View.WORKER:
        phrase = "looks for AI messages, which other workers' answers no longer are"
        yield Reading(codes.WORKER_MESSAGES, test, phrase, value, Needs.SEVERAL_WORKERS)
    elif roles & _AI_ROLES and not value.running and _gathers(test, code):
        phrase = "gathers AI messages, which the workers' answers no longer are"
        yield Reading(codes.WORKER_MESSAGES, test, phrase, value)
    elif roles & _TOOL_ROLES and not roles & _AI_ROLES:
        around = _words([_loop_around(test)])
        if _words(code) & _PARSING or (value.running and not around & _AI_ROLES):
            phrase = "picks the results of the workers' tools"
            yield Reading(codes.WORKER_MESSAGES, test, phrase, value, Needs.WORKER_STEPS)
        # Code that handles every type passes on what arrives, and a test of names has its own rule.
        if not value.running and not around & {*_AI_ROLES, "name"}:
            phrase = "picks tool messages, which now hold the workers' answers"
            yield Reading(codes.WORKER_MESSAGES, test, phrase, value)


def _words(code: Iterable[ast.AST]) -> set[str | int | None]:
    nodes = (node for part in code for node in ast.walk(part))
    return {usage.last_name(node) or usage.literal_key(node) for node in nodes}


def _loop_around(ref: Ref) -> ast.AST:
    holders = (*LOOPS, *COMPREHENSIONS, *FUNCTIONS)
    return next((n for n in ref.module.ancestors(ref.node) if isinstance(n, holders)), ref.node)


def _gathers(test: Ref, code: list[ast.AST]) -> bool:
    """Whether the selected messages are joined or compared, so that each of them counts."""
    collections: list[Ref] = []
    for node in (node for part in code for node in ast.walk(part)):
        if isinstance(node, ast.AugAssign):
            return True
        if isinstance(node, ast.comprehension):
            whole = usage.parent_of(Ref(test.module, node))
            targets = getattr(usage.parent_of(whole).node, "targets", [])
            collections += [whole, *(Ref(test.module, target) for target in targets)]
        elif isinstance(node, ast.Attribute) and node.attr == "append":
            collections.append(Ref(test.module, node.value))
    names = {usage.last_name(collection.node) for collection in collections} - {""}
    block = block_of(test)
    scope = block if isinstance(block, FUNCTIONS) else test.module.tree
    return any(
        argument in {collection.node for collection in collections} or _words([argument]) & names
        for call in ast.walk(scope)
        if isinstance(call, ast.Call) and usage.last_name(call.func) in ("join", "max")
        for argument in call.args
    )


def _tool_calls(ref: Ref, value: Value) -> Readings:
    parent = usage.parent_of(ref).node
    if isinstance(parent, ast.For):
        tests = any(isinstance(node, ast.Compare) for node in ast.walk(parent))
        used = not usage.only_shows([*parent.body]) and (tests or not value.running)
    else:
        iterated = isinstance(parent, ast.comprehension) and parent.iter is ref.node
        listed = iterated or usage.passed_to(ref) == "extend"
        used = listed and not value.running and not usage.is_only_shown(ref)
    if used and not value.deep:
        phrase = "goes through the workers' tool calls"
        yield Reading(codes.WORKER_MESSAGES, ref, phrase, value, Needs.WORKER_STEPS)


def _author(ref: Ref, value: Value) -> Readings:
    for test in usage.comparisons(ref):
        picks = _only_picks(test.whole) and not test.negated
        needs = Needs.OTHER_AUTHOR if picks else Needs.AUTHOR_NAME
        yield Reading(
            codes.MESSAGE_AUTHOR, test.whole, "tests for", value, needs, test.other, test.loose
        )
    yield from name_as_data(ref, value, Needs.AUTHOR_NAME)


def _only_picks(test: Ref) -> bool:
    """Whether nothing is done with the messages that fail the test."""
    holder = usage.holder_of(test).node
    if isinstance(holder, ast.If):
        return not holder.orelse and not isinstance(holder.body[-1], ast.Continue)
    return isinstance(holder, ast.comprehension | ast.Assert | ast.Expr)


def _content(ref: Ref, value: Value) -> Readings:
    for test in usage.comparisons(ref):
        yield Reading(
            codes.HANDOFF_WORDING, test.whole, "tests for", value, Needs.WORDING, test.other
        )


def wording(ref: Ref, value: Value) -> Readings:
    tests = [test.whole for test in usage.comparisons(ref)]
    if usage.looked_up_in(ref) or usage.passed_to(ref) in ("replace", "split"):
        tests.append(usage.parent_of(ref))
    for test in tests:
        yield Reading(codes.HANDOFF_WORDING, test, f"tests for `{value.label}`", value)


RULES: dict[Kind, Rule] = {
    Kind.MESSAGES: _history,
    Kind.MESSAGE: _message,
    Kind.ROLE: _role,
    Kind.TOOL_CALLS: _tool_calls,
    Kind.AUTHOR: _author,
    Kind.CONTENT: _content,
    Kind.WORDING: wording,
}
