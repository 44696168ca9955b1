"""Code that goes through the history. As tools, a worker's answer is one tool message in it."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from codemods.knowledge.codes import couplings as codes
from codemods.typescript.couplings.evidence import Evidence
from codemods.typescript.couplings.flow import ITEM, Flow, Value, is_printing
from codemods.typescript.project import Expr
from codemods.typescript.scopes import binding_of
from codemods.typescript.supervisor.limits import nodes_behind
from codemods.typescript.syntax import (
    FUNCTIONS,
    ancestors,
    arguments,
    call_of,
    callee,
    enclosing,
    entry_name,
    entry_value,
    field,
    member_name,
    member_of,
    outermost,
    parts,
    string_value,
    text,
    walk,
)

FROM_END = re.compile(r".*\.length\s*-\s*(\d+)|-\s*(\d+)", re.S)
LOOPS = frozenset({"for_in_statement", "for_statement", "while_statement"})
AI_ROLES = {"ai", "assistant", "AIMessage", "isAIMessage"}
TOOL_ROLES = {"tool", "ToolMessage", "isToolMessage", "tool_call_id"}
PASSES = {"filter", "flatMap", "forEach", "map", "reduce"}
SEARCHES = {"every", "find", "findIndex", "findLast", "findLastIndex", "some"}
KEEPERS = {"add", "emit", "enqueue", "push", "send", "set", "unshift", "write"}
TAKES_ONE = re.compile(r"\.(at\(-1\)|pop\(\)|slice\(-1\)|reverse\(\)\[0\])|\[.*length\s*-\s*1\]")
STATE_READERS = {"prompt", "stateModifier", "preModelHook", "postModelHook"}


def check_offset(evidence: Evidence, step: str, at: Expr, same: int = 1) -> None:
    """The last `same` messages are what they were."""
    call = call_of(at.node)
    index = arguments(call)[:1] if call and step in ("at", "slice") else []
    written = text(index[0] if index else field(at.node, "index"))
    if back := FROM_END.fullmatch(written):
        offset = int(back[1] or back[2])
        # A longer slice is a window on the history, not a place in it.
        fixed = offset > same and (step != "slice" or offset <= 4)
    else:
        fixed = step != "slice" and (written or step).isdigit() and int(written or step) > 0
    if fixed:
        evidence.add(codes.MESSAGE_OFFSET, at.at(call or at.node), "reads by position")


def check_pass(evidence: Evidence, at: Expr, *, in_worker: bool = False) -> None:
    """`at` takes the items of the history: a loop, a method's call, or an index."""
    method = member_name(callee(at.node) or at.node) if at.node.type == "call_expression" else None
    code = _code_for_each(evidence, at, method)
    if not code:
        return
    words = {word for part in code for word in _tested_words(part.node)}
    picks_ai, picks_tools = bool(words & AI_ROLES), bool(words & TOOL_ROLES)
    takes_one = method in SEARCHES or _takes_one(at, code, method)
    why = ""
    if picks_tools and not picks_ai and not (in_worker and takes_one):
        why = "picks or drops tool messages, which now hold the workers' answers"
    elif picks_ai and not picks_tools and not takes_one:
        why = "gathers AI messages, which the workers' answers no longer are"
    elif "usage_metadata" in words and not takes_one and not in_worker:
        why = "adds up token counts, which only the workers' own messages carry"
    elif words & {"additional_kwargs", "artifact"} and not (takes_one or in_worker):
        why = "reads what only the workers' own messages carry"
    elif "tool_calls" in words and evidence.keeps_history and not (takes_one or in_worker):
        why = "goes through the workers' tool calls"
    if why and not _only_prints(at, code, method):
        evidence.add(codes.WORKER_MESSAGES, at, why, quote=False)
    elif not (takes_one or in_worker) and (why or method != "filter"):
        evidence.displays.append(at)


def check_tokens(evidence: Evidence, token: Expr) -> None:
    """Without `subgraphs`, a stream of messages has a worker's answer only as a tool message."""
    loop = enclosing(token.node, LOOPS)
    at = token.at(loop or token.node)
    code = _code_for_each(evidence, at, None) if loop else []
    words = {word.removesuffix("Chunk") for part in code for word in _tested_words(part.node)}
    if bool(words & AI_ROLES) != bool(words & TOOL_ROLES) and not _only_prints(at, code, None):
        why = "picks streamed messages by type, and the workers' answers are now tool messages"
        evidence.add(codes.WORKER_MESSAGES, at, why, quote=False)


def _code_for_each(evidence: Evidence, at: Expr, method: str | None) -> list[Expr]:
    """What runs for each message, and then the project's functions that this calls."""
    node, values = at.node, evidence.values
    if method in PASSES | SEARCHES:
        code = [found for given in arguments(node)[:1] for found in values.candidates(at.at(given))]
    else:
        is_counted = (index := field(node, "index")) is not None and index.type == "identifier"
        loop = enclosing(node, LOOPS) if is_counted else node if node.type in LOOPS else None
        code = [at.at(body)] if (body := field(loop, "body")) else []
    called = [
        found
        for part in code
        for inner in walk(part.node)
        if inner.type == "call_expression" and (function := callee(inner))
        for found in values.candidates(part.at(function))
        if found.node.type in FUNCTIONS
    ]
    return [*code, *called]


def _tested_words(code: Node) -> Iterator[str]:
    """The names in the code, and the strings that it compares with, not those that it writes."""
    for node in walk(code, frozenset({"type_annotation"})):
        above = node.parent.type if node.parent else ""
        if node.type == "string" and above in ("binary_expression", "switch_case", "array"):
            yield string_value(node) or ""
        elif node.type.endswith(("identifier", "pattern")) and node.type != "type_identifier":
            is_role_name = text(node) in ("ai", "assistant", "tool")
            if above not in ("new_expression", "pair") and not is_role_name:
                yield text(node)


def _takes_one(at: Expr, code: list[Expr], method: str | None) -> bool:
    """Whether only the last message that is picked counts."""
    if method == "filter":
        uses = _uses_of(at)
        tests = [use for use in uses if member_name(member_of(use) or use) != "length"]
        return bool(tests) and all(_is_last_of(use) for use in tests)
    if method not in (None, "forEach"):
        return False
    kinds = {node.type for node in walk(code[0].node, FUNCTIONS)}
    if method is None and kinds & {"break_statement", "return_statement"}:
        return "switch_statement" not in kinds and not _keeps(code[:1])
    return "assignment_expression" in kinds and not _keeps(code)


def _uses_of(value: Expr) -> list[Node]:
    holder = outermost(value.node).parent
    name = field(holder, "name") if holder and holder.type == "variable_declarator" else None
    binding = binding_of(value.source, name) if name else None
    return binding.references if binding else [value.node]


def _is_last_of(use: Node) -> bool:
    chain = use
    while chain.parent and (member_of(chain) or call_of(chain)):
        chain = chain.parent
    return bool(TAKES_ONE.match("".join(text(chain).removeprefix(text(use)).split()).lstrip("?")))


def _keeps(code: list[Expr]) -> bool:
    """Whether the code stores or sends something for each message."""
    for node in (node for part in code for node in walk(part.node)):
        function = callee(node) if node.type == "call_expression" else None
        is_kept = function and member_name(function) in KEEPERS and not is_printing(node)
        is_filled = node.type == "assignment_expression" and field(parts(node)[0], "index")
        if (
            is_kept
            or is_filled
            or node.type in ("augmented_assignment_expression", "yield_expression")
        ):
            return True
    return False


def _only_prints(at: Expr, code: list[Expr], method: str | None) -> bool:
    def prints(nodes: Iterable[Node]) -> bool:
        return any(node.type == "call_expression" and is_printing(node) for node in nodes)

    if method not in (None, "forEach"):
        return all(prints(ancestors(use)) for use in _uses_of(at) or [at.node])
    nodes = [node for part in code for node in walk(part.node)]
    acts = any(node.type in ("assignment_expression", "await_expression") for node in nodes)
    return prints(nodes) and not acts and not _keeps(code)


class _WorkerView:
    """The `Meaning` of a worker's state. It is still shown the call to it and the receipt, last."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def read(self, kind: str, step: str, at: Expr) -> Iterable[Value]:
        if kind == "messages":
            check_offset(self._evidence, step, at, same=2)
            if step == ITEM:
                check_pass(self._evidence, at, in_worker=True)
        return [Value("messages")] if (kind, step) == ("state", "messages") else []

    def passed(self, kind: str, call: Expr) -> Iterable[Value]:
        return []

    def seen(self, value: Value, at: Expr) -> None:
        pass


def find_in_workers(evidence: Evidence) -> None:
    """A worker's own nodes, prompts and hooks may look for the answers of the others."""
    flow = Flow(evidence.values, evidence.program, _WorkerView(evidence))
    for found in nodes_behind(evidence.values, evidence.call.value("agents"), stop_at_teams=True):
        node = found.node
        function = callee(node) if node.type == "call_expression" else None
        if function and member_name(function) == "addNode":
            readers = arguments(node)[1:2]
        else:
            is_entry = node.parent is not None and node.parent.type == "object"
            readers = [entry_value(node)] if is_entry and entry_name(node) in STATE_READERS else []
        for reader in readers:
            flow.call(found.at(reader), Value("state"))
