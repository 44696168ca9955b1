"""What the code does with the history and its messages."""

import ast
import re

from codemods.knowledge.codes import couplings as codes
from codemods.python.couplings import usage
from codemods.python.couplings.node_rules import name_as_data
from codemods.python.couplings.role_rules import filtered, matched, role_tests, selection
from codemods.python.couplings.shapes import INSIDE, Kind, Value, View
from codemods.python.couplings.trail import Needs, Reading, Readings, Rule
from codemods.python.project import Ref

# One delegation leaves this many messages, so a window that small picks particular ones.
_DELEGATION = 5
_PROVIDER_KEYS = re.compile(r"tool_|function_call|refusal|reasoning|think|parsed|audio|role|__")


def _history(ref: Ref, value: Value) -> Readings:
    parent = usage.parent_of(ref).node
    if (found := usage.access(ref)) and found.key:
        where = Ref(ref.module, found.result)
        if isinstance(found.key, ast.Slice):
            fixed = _is_window(found.key, value) and not _is_shown_tail(where, found.key)
            # `zip(messages, messages[1:])` pairs each message with its neighbour.
            fixed |= usage.passed_to(where) == "zip" and value.view not in INSIDE
        else:
            fixed = any(_is_offset(key, value) for key in _assigned(Ref(ref.module, found.key)))
        if fixed:
            yield Reading(codes.MESSAGE_OFFSET, where, "reads at a fixed offset", value)
    elif isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple):
        if len(parent.targets[0].elts) > 2:
            yield Reading(codes.MESSAGE_OFFSET, ref, "is unpacked by position", value)
    elif usage.passed_to(ref) == "len":
        yield from _counts(usage.parent_of(ref), value)
    elif usage.passed_to(ref) == "filter_messages":
        yield from _filters(ref, value)
    elif value.partial and (isinstance(parent, ast.Return) or usage.is_stored(ref)):
        yield Reading(codes.STREAM_BY_NODE, ref, "takes an update for the whole history", value)
    elif _lists_all(ref) and not value.running and value.view is View.TEAM:
        yield Reading(codes.OUTPUT_CHANGES, ref, "goes through the whole history", value)


def _filters(ref: Ref, value: Value) -> Readings:
    call = usage.receiving_call(ref)
    for option in call.keywords if call else ():
        given = Ref(ref.module, option.value)
        if option.arg in ("include_names", "exclude_names"):
            yield Reading(
                codes.MESSAGE_AUTHOR, ref, "is filtered by", value, Needs.AUTHOR_NAME, given
            )
        elif call and option.arg in ("include_types", "exclude_types"):
            leaves_out = option.arg == "exclude_types"
            yield from filtered(Ref(ref.module, call), given.node, leaves_out, value)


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


def _is_shown_tail(window: Ref, key: ast.Slice) -> bool:
    """Whether the latest messages are only printed, whatever they are."""
    loop = usage.parent_of(window).node
    is_tail = key.lower and usage.literal_key(key.lower) and not key.upper
    in_a_loop = isinstance(loop, ast.For) and bool(is_tail) and usage.only_shows([*loop.body])
    return in_a_loop or usage.is_only_shown(window)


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
    call, found = usage.receiving_call(ref), usage.access(ref)
    if call and usage.passed_to(ref) in ("isinstance", "hasattr") and len(call.args) == 2:
        yield from selection(Ref(ref.module, call), call.args[1], False, value)
    elif found and found.literal in ("artifact", "usage_metadata") and not value.deep:
        where = Ref(ref.module, found.result)
        if not usage.is_only_shown(where):
            phrase = "reads what only the workers' own messages carry"
            yield Reading(codes.WORKER_MESSAGES, where, phrase, value, Needs.WORKER_STEPS)
    elif found and found.literal == "additional_kwargs" and not value.deep:
        yield from _attachments(Ref(ref.module, found.result), value)
    elif isinstance(match := usage.parent_of(ref).node, ast.Match):
        yield from matched(ref, match, value)
        for name in _matched_names(match):
            against = Ref(ref.module, name)
            yield Reading(
                codes.MESSAGE_AUTHOR, ref, "is matched with", value, Needs.AUTHOR_NAME, against
            )


def _attachments(extras: Ref, value: Value) -> Readings:
    """A key that no provider sets was put there by a worker, and its tool message has none."""
    found = usage.access(extras)
    keys = [usage.literal_key(test.other.node) for test in usage.comparisons(extras)]
    for key in (*keys, found.literal if found and found.key else None):
        if isinstance(key, str) and not _PROVIDER_KEYS.match(key):
            phrase = f"reads `{key}`, which a worker's answer no longer carries"
            yield Reading(codes.WORKER_MESSAGES, extras, phrase, value)


def _matched_names(match: ast.Match) -> list[ast.expr]:
    """The values in patterns such as `AIMessage(name="math")`."""
    return [
        part.value
        for case in match.cases
        for pattern in ast.walk(case.pattern)
        if isinstance(pattern, ast.MatchClass) and "name" in pattern.kwd_attrs
        for part in ast.walk(pattern.kwd_patterns[pattern.kwd_attrs.index("name")])
        if isinstance(part, ast.MatchValue)
    ]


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
    if value.view is View.TEAM and usage.is_only_shown(ref):
        yield Reading(codes.OUTPUT_CHANGES, ref, "shows the author of a message", value)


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
    Kind.ROLE: role_tests,
    Kind.TOOL_CALLS: _tool_calls,
    Kind.AUTHOR: _author,
    Kind.CONTENT: _content,
    Kind.WORDING: wording,
}
