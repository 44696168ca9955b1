"""Code that picks messages by their type. As tools, a worker's answer is a tool message."""

import ast
from collections.abc import Iterable
from dataclasses import replace

from codemods.knowledge.codes import couplings as codes
from codemods.python.couplings import usage
from codemods.python.couplings.shapes import INSIDE, Value, View
from codemods.python.couplings.trail import Needs, Reading, Readings, block_of
from codemods.python.project import Ref
from codemods.python.scopes import COMPREHENSIONS, FUNCTIONS, LOOPS

_TOOL_ROLES = {"tool", "ToolMessage", "tool_call_id", "artifact"}
_WHOLE_AI_ROLES = {"ai", "assistant", "AIMessage"}
_AI_ROLES = {*_WHOLE_AI_ROLES, "AIMessageChunk"}
_PARSING = {"loads", "literal_eval", "artifact", "model_validate_json"}
_TAKE_NO_MORE_THAN_ONE = {"next", "reversed", "len", "bool"}
_FILTERS = ("filter", "filter_messages")

Block = list[ast.AST] | None


def role_tests(ref: Ref, value: Value) -> Readings:
    for test in usage.comparisons(ref):
        yield from selection(test.whole, test.other.node, test.negated, value)


def selection(test: Ref, wanted: ast.AST, negated: bool, value: Value) -> Readings:
    holder = usage.holder_of(test)
    if isinstance(holder.node, ast.UnaryOp):
        yield from selection(holder, wanted, not negated, value)
    elif isinstance(holder.node, ast.Lambda) and usage.passed_to(holder) == "filter":
        yield from filtered(usage.parent_of(holder), wanted, negated, value)
    elif isinstance(holder.node, ast.Return) and value.calls:
        # A predicate: its caller makes the choice.
        yield from selection(
            value.calls[-1], wanted, negated, replace(value, calls=value.calls[:-1])
        )
    else:
        chosen, others = usage.selected_by(test), usage.passed_by(test)
        if negated:
            chosen, others = others, chosen
        yield from _choice(test, _words([wanted]), chosen, others, value)


def filtered(call: Ref, wanted: ast.AST, leaves_out: bool, value: Value) -> Readings:
    """For a call that gives the messages of some types, or all but those."""
    kept = [call.node]
    chosen, others = (None, kept) if leaves_out else (kept, None)
    yield from _choice(call, _words([wanted]), chosen, others, value)


def matched(subject: Ref, match: ast.Match, value: Value) -> Readings:
    if not any(isinstance(case.pattern, ast.MatchAs) for case in match.cases):
        for case in match.cases:
            yield from _choice(subject, _words([case.pattern]), [*case.body], None, value)


def _choice(test: Ref, roles: set[str], chosen: Block, others: Block, value: Value) -> Readings:
    """`chosen` runs for the messages that have one of the roles, and `others` for the rest."""
    if value.deep:
        return  # A deep stream still shows the workers' own messages.
    around = _words([_loop_around(test)])
    if not chosen:
        # Leaving tool messages out comes to the same as picking the rest.
        if others and roles & _TOOL_ROLES and not roles & _AI_ROLES:
            yield from _ai_messages(test, others, value)
    elif not roles & _AI_ROLES:
        if roles & _TOOL_ROLES and not _is_shown(test, chosen):
            yield from _tool_messages(test, chosen, around, value)
    elif value.view is View.WORKER:
        if not _is_shown(test, chosen):
            phrase = "looks for AI messages, which other workers' answers no longer are"
            yield Reading(codes.WORKER_MESSAGES, test, phrase, value, Needs.SEVERAL_WORKERS)
    elif roles & _WHOLE_AI_ROLES and not roles & _TOOL_ROLES:
        # A branch for each type passes on whatever arrives, unless the AI messages are summed up.
        takes_the_rest = bool(around & _TOOL_ROLES) or _has_else(test)
        if not takes_the_rest or (not value.running and _is_summed_up(test, chosen)):
            yield from _ai_messages(test, chosen, value)


def _ai_messages(test: Ref, code: list[ast.AST], value: Value) -> Readings:
    if value.view in INSIDE:
        return
    if _is_shown(test, code):
        if not any(isinstance(node, ast.Break) for node in _nodes(code)):
            phrase = "shows only AI messages, which the workers' answers no longer are"
            yield Reading(codes.OUTPUT_CHANGES, test, phrase, value)
    elif _keeps_each(test, code):
        phrase = "gathers AI messages, which the workers' answers no longer are"
        # A worker's step ended with its answer only if no hand-back followed.
        needs = Needs.NO_HAND_BACK if value.newest else Needs.NOTHING
        yield Reading(codes.WORKER_MESSAGES, test, phrase, value, needs)
    elif not value.running and _passes_the_answer_by(test, code, value):
        phrase = "searches the AI messages, which the workers' answers no longer are"
        yield Reading(codes.WORKER_MESSAGES, test, phrase, value)
    elif _skips_empty_answers(test):
        phrase = "falls back on a worker's answer when the supervisor's is empty"
        yield Reading(codes.WORKER_MESSAGES, test, phrase, value, Needs.NO_HAND_BACK)


def _tool_messages(test: Ref, code: list[ast.AST], around: set[str], value: Value) -> Readings:
    if value.view is View.WORKER:
        # A worker with tools that takes the latest result takes its own.
        if _keeps_each(test, code) or "ToolNode" not in test.module.text:
            phrase = "picks the results of other workers' tools"
            yield Reading(codes.WORKER_MESSAGES, test, phrase, value, Needs.WORKER_STEPS)
        return
    if _words(code) & _PARSING or (value.running and not around & _AI_ROLES):
        phrase = "picks the results of the workers' tools"
        yield Reading(codes.WORKER_MESSAGES, test, phrase, value, Needs.WORKER_STEPS)
    # Code that handles every type passes on what arrives, and a test of names has its own rule.
    if not value.running and not around & {*_AI_ROLES, "name"}:
        phrase = "picks tool messages, which now hold the workers' answers"
        yield Reading(codes.WORKER_MESSAGES, test, phrase, value)


def _is_shown(test: Ref, code: list[ast.AST]) -> bool:
    return usage.only_shows(code) or usage.is_only_shown(test)


def _has_else(test: Ref) -> bool:
    """Whether some branch takes the messages that no test picks."""
    branch = usage.holder_of(test).node
    if isinstance(branch, ast.IfExp):
        return True
    rest = getattr(branch, "orelse", [])
    while len(rest) == 1 and isinstance(rest[0], ast.If):
        rest = rest[0].orelse
    return bool(rest) and not isinstance(rest[0], ast.Continue | ast.Pass)


def _keeps_each(test: Ref, code: list[ast.AST]) -> bool:
    """Whether every selected message counts, and not just the last."""
    nodes = _nodes(code)
    if any(isinstance(node, ast.Break | ast.Return) for node in nodes):
        return False
    if any(isinstance(node, ast.AugAssign | ast.Yield | ast.Await) for node in nodes):
        return True
    return not all(_wants_one(use) for use in _uses_of_collections(test, code))


def _is_summed_up(test: Ref, code: list[ast.AST]) -> bool:
    uses = _uses_of_collections(test, code)
    added = any(isinstance(node, ast.AugAssign) for node in _nodes(code))
    return added or any(usage.passed_to(use) in ("join", "max") for use in uses)


def _uses_of_collections(test: Ref, code: list[ast.AST]) -> list[Ref]:
    """Where the lists that the code fills are read."""
    module, uses = test.module, []
    for node in _nodes(code):
        whole: Ref | None = None
        names: list[ast.expr] = []
        if isinstance(node, ast.comprehension) and test.node in _nodes(node.ifs):
            whole = usage.parent_of(Ref(module, node))
        elif node is test.node and usage.last_name(getattr(node, "func", node)) in _FILTERS:
            whole = usage.parent_of(test) if usage.passed_to(test) == "list" else test
        elif isinstance(node, ast.Attribute) and node.attr == "append":
            names = [node.value]
        if whole:
            names = getattr(usage.parent_of(whole).node, "targets", [])
            uses += [] if names else [whole]
        for name in names:
            bindings = module.scopes.visible(name.id, name) if isinstance(name, ast.Name) else []
            uses += [Ref(module, use) for b in bindings for use in module.scopes.uses(b)]
            if not bindings:  # An attribute or an item, which any code may read.
                uses.append(usage.parent_of(Ref(module, name)))
    return uses


def _wants_one(use: Ref) -> bool:
    if found := usage.access(use):
        return found.literal in (-1, "append", None) and not isinstance(found.key, ast.Slice)
    return (
        usage.is_condition(use)
        or usage.is_only_shown(use)
        or usage.passed_to(use) in _TAKE_NO_MORE_THAN_ONE
    )


def _passes_the_answer_by(test: Ref, code: list[ast.AST], value: Value) -> bool:
    """Whether a search for one message may find another than the supervisor's last."""
    stops = any(isinstance(node, ast.Break | ast.Return) for node in _nodes(code))
    stops |= any(usage.passed_to(use) == "next" for use in _uses_of_collections(test, code))
    loop = _loop_around(test)
    # A loop over indexes may go either way, and most go backwards.
    in_order = isinstance(loop, (ast.For, *COMPREHENSIONS)) and "range" not in _words([loop])
    backwards = value.backwards or "reverse" in _words([block_of(test)])
    if value.without_answer or (stops and in_order and not backwards):
        return True
    holder = usage.holder_of(test).node
    conditions = [*getattr(holder, "ifs", ()), getattr(holder, "test", test.node)]
    if not any(isinstance(statement, ast.Break | ast.Return) for statement in code):
        if any(isinstance(part, ast.Try) and _words([part]) & _PARSING for part in code):
            return True
        conditions += [statement.test for statement in code if isinstance(statement, ast.If)]
    return any(_tests_the_text(node) for node in _nodes(conditions))


def _tests_the_text(node: ast.AST) -> bool:
    """For a word in the text, or for a length. That there is some text is not a choice."""
    if isinstance(node, ast.Call) and usage.last_name(node.func) in ("startswith", "search"):
        return "content" in _words([node])
    if not isinstance(node, ast.Compare):
        return False
    if isinstance(node.ops[0], ast.In | ast.NotIn):
        return "content" in _words(node.comparators)
    measured = {"len", "content"} <= _words([node.left])
    return measured and usage.literal_key(node.comparators[0]) not in (0, 1)


def _skips_empty_answers(test: Ref) -> bool:
    """Whether the search also asks for a message that has some text."""
    nodes = (Ref(test.module, node) for node in ast.walk(block_of(test)))
    return any(
        usage.last_name(getattr(ref.node, "func", ref.node)) in ("content", "text", "strip")
        and usage.is_condition(ref)
        for ref in nodes
        if isinstance(ref.node, ast.Attribute | ast.Name | ast.Call)
    )


def _nodes(code: Iterable[ast.AST]) -> list[ast.AST]:
    return [node for part in code for node in ast.walk(part)]


def _words(code: Iterable[ast.AST]) -> set[str]:
    return {usage.last_name(node) or str(usage.literal_key(node)) for node in _nodes(code)}


def _loop_around(ref: Ref) -> ast.AST:
    holders = (*LOOPS, *COMPREHENSIONS, *FUNCTIONS)
    return next((n for n in ref.module.ancestors(ref.node) if isinstance(n, holders)), ref.node)
