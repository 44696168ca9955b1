"""Tells code that decides by a value from code that only shows it or hands it on."""

import re
from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from codemods.typescript.couplings.flow import is_printing
from codemods.typescript.project import Expr
from codemods.typescript.scopes import is_assigned
from codemods.typescript.syntax import (
    ancestors,
    arguments,
    callee,
    entry_name,
    field,
    member_name,
    member_of,
    method_call,
    outermost,
    parts,
    text,
)
from codemods.typescript.values import Values

COMPARISONS = {"==", "===", "!=", "!==", "in", "<", ">", "<=", ">="}
TESTS = {"endsWith", "exec", "has", "includes", "indexOf", "match", "startsWith", "test"}
ASSERTIONS = {"expect", "assert", "equal", "strictEqual", "deepEqual", "deepStrictEqual"}
SENDERS = {"emit", "enqueue", "send", "write", "writeSSE"}
EMPTY = {"null", "undefined"}

Decision = tuple[Expr, set[str]]


def compared_with(values: Values, value: Expr, *, keys: bool = False) -> Iterator[Decision]:
    """Each decision made on the value, with the texts it is held against, as far as known.

    With `keys`, the decisions on an object's keys instead.
    """
    node = outermost(value.node)
    parent = node.parent
    if parent is None:
        return

    def decision(at: Node, others: list[Node]) -> Decision:
        return value.at(at), {found for other in others for found in texts(values, value.at(other))}

    operator = text(field(parent, "operator")) if parent.type == "binary_expression" else ""
    others = [part for part in parts(parent) if part != node]
    if keys:
        if operator == "in":
            yield decision(parent, others)
        elif call := method_call(node, "hasOwnProperty"):
            yield decision(call, arguments(call))
    elif operator in COMPARISONS:
        if text(others[0]) not in EMPTY:
            yield decision(parent, others)
    elif parent.type == "switch_statement":
        cases = (field(case, "value") for case in parts(field(parent, "body")))
        yield decision(node, [case for case in cases if case])
    elif node == field(parent, "index"):
        # A table with entries decides; an empty one only collects what arrives.
        if (found := decision(parent, others))[1]:
            yield found
    elif (member := member_of(node)) and (name := member_name(member)) in TESTS:
        if call := method_call(node, name or ""):
            yield decision(call, arguments(call)[:1])
    elif parent.type == "arguments" and (call := parent.parent) and (function := callee(call)):
        name = member_name(function) or text(function)
        if name in ASSERTIONS:
            yield decision(call, others)
        elif name in TESTS | {"get"} and (found := decision(call, parts(function)[:1]))[1]:
            yield found


def is_sent_on(value: Node) -> bool:
    """Whether it goes into an object or out to a client, whose reader may be anywhere."""
    node = outermost(value)
    holder = node.parent
    around = list(takewhile(lambda above: not above.type.endswith("_statement"), ancestors(node)))
    calls = [above for above in around if above.type == "call_expression"]
    if holder is None or any(map(is_printing, calls)):
        return False
    if holder.type in ("arguments", "template_substitution", "yield_expression"):
        is_sent = any(member_name(callee(call) or call) in SENDERS for call in calls)
        return is_sent or any(above.type == "yield_expression" for above in around)
    if node == field(holder, "index"):
        return is_assigned(holder)
    return holder.type in ("computed_property_name", "object", "pair")


def texts(values: Values, expr: Expr, depth: int = 0) -> set[str]:
    """The strings in a value: itself, a list's items, a table's keys or a pattern's words."""
    found = values.strings(expr)
    for value in values.candidates(expr) if depth < 3 else []:
        node = value.node
        if node.type == "regex":
            found |= set(re.findall(r"\w[\w -]+", text(field(node, "pattern"))))
        elif node.type == "object":
            found |= {name for entry in parts(node) if (name := entry_name(entry))}
        elif node.type in ("array", "new_expression"):
            for item in arguments(node) or parts(node):
                found |= texts(values, value.at(item), depth + 1)
    return found
