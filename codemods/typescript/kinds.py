"""What can be proved about an expression without running it. Edits rely on these answers."""

import re

from tree_sitter import Node

from codemods.typescript.project import Expr, Project
from codemods.typescript.scopes import ASSIGNMENTS, NAMES, binding_of
from codemods.typescript.syntax import (
    FUNCTIONS,
    arguments,
    call_of,
    callee,
    field,
    has_token,
    member_name,
    member_of,
    outermost,
    parts,
    returned,
    text,
    walk,
)
from codemods.typescript.values import Values

EFFECTS = ASSIGNMENTS | {
    "await_expression",
    "call_expression",
    "new_expression",
    "update_expression",
    "yield_expression",
}
TEXT_TYPE = re.compile(r":\s*(Promise<)?(string|SystemMessage)>?(\s*\|\s*undefined)?")
TEXT_METHODS = {"join", "replace", "replaceAll", "toString", "trim", "trimEnd", "trimStart"}
MUTATORS = {"pop", "push", "reverse", "shift", "sort", "splice", "unshift"}
MAX_DEPTH = 8


def has_effects(node: Node) -> bool:
    """Whether evaluating it may run code. `f.bind(this)` runs none."""
    if node.type in FUNCTIONS:
        return False
    found = (inner for inner in walk(node, FUNCTIONS) if inner.type in EFFECTS)
    return any(not _binds_this(inner) for inner in found)


def _binds_this(node: Node) -> bool:
    function = callee(node)
    is_bind = function is not None and member_name(function) == "bind"
    return is_bind and [text(given) for given in arguments(node)] == ["this"]


def may_change(values: Values, effect: Expr, read: Expr) -> bool:
    """Whether running `effect` may assign to, or fill, something that `read` names."""
    kinds = NAMES | {"property_identifier", "private_property_identifier"}
    names = {text(node) for node in walk(read.node, FUNCTIONS) if node.type in kinds}
    if read.node.type in FUNCTIONS or not names:
        return False
    for _, node in values.nodes_behind([effect]):
        function = callee(node) if node.type == "call_expression" else None
        if function and member_name(function) in MUTATORS:
            target = field(function, "object")
        else:
            target = field(node, "left") or field(node, "argument")
            target = target if node.type in ASSIGNMENTS | {"update_expression"} else None
        if target and (member_name(target) or text(target)) in names:
            return True
    return False


def is_text(project: Project, expr: Expr, depth: int = 0) -> bool:
    """Whether it is certainly a string or a SystemMessage."""
    expr = project.definition(expr)
    node = expr.node

    def all_text(nodes: list[Node], at: Expr = expr) -> bool:
        return bool(nodes) and all(is_text(project, at.at(n), depth + 1) for n in nodes)

    if depth > MAX_DEPTH:
        return False
    if node.type in ("string", "template_string"):
        return True
    if node.type == "binary_expression":
        operator = text(field(node, "operator"))
        return operator == "+" or (operator in ("??", "||") and all_text(parts(node)))
    if node.type in ("ternary_expression", "await_expression"):
        return all_text(parts(node)[-2:])
    if node.type == "new_expression":
        return project.called(expr) == "SystemMessage"
    if node.type == "call_expression" and (function := callee(node)):
        made = project.definition(expr.at(function))
        if made.node.type not in FUNCTIONS:
            return member_name(function) in TEXT_METHODS or text(function) in (
                "String",
                "String.raw",
            )
        awaited = node.parent is not None and node.parent.type == "await_expression"
        if has_token(made.node, "async") and not awaited:
            return False
        declared = TEXT_TYPE.fullmatch(text(field(made.node, "return_type")))
        return bool(declared) or all_text(returned(made.node), made)
    if binding := binding_of(*expr):
        if TEXT_TYPE.fullmatch(text(field(binding.name.parent, "type"))):
            return True
        assigned = [field(outermost(use).parent, "right") or use for use in binding.assignments]
        return binding.initial_value is not None and all_text([binding.initial_value, *assigned])
    return False


def is_list(project: Project, expr: Expr, depth: int = 0) -> bool:
    """Whether it is certainly an array."""
    expr = project.definition(expr)
    function = callee(expr.node) if expr.node.type == "call_expression" else None
    if function is None or depth > MAX_DEPTH:
        return expr.node.type == "array"
    made = project.definition(expr.at(function))
    if made.node.type not in FUNCTIONS:
        return member_name(function) in ("map", "filter")
    body = field(made.node, "body")
    statements = parts(body) if body and body.type == "statement_block" else None
    always_returns = statements is None or [s.type for s in statements[-1:]] == ["return_statement"]
    results = [is_list(project, made.at(node), depth + 1) for node in returned(made.node)]
    return always_returns and not has_token(made.node, "async") and bool(results) and all(results)


def ends_after_spread(array: Node, follows_spread: bool = False) -> bool:
    """The types of createAgent reject a list of tools like `[...some, last]`."""
    spreads = [item.type == "spread_element" for item in parts(array)]
    return array.type == "array" and spreads[-1:] == [False] and (follows_spread or any(spreads))


def fixed_object(project: Project, expr: Expr) -> Expr | None:
    """The object literal behind a constant that nothing can have changed since it was made."""
    found = project.definition(expr)
    name = field(outermost(found.node).parent, "name")
    binding = binding_of(found.source, name) if name and found.node.type == "object" else None
    if binding is None or expr.node.type != "identifier":
        return None
    for use in project.references(binding):
        holder, member = outermost(use.node).parent, member_of(use.node)
        if member:
            above = member.parent.type if member.parent else ""
            safe = above not in EFFECTS | {"unary_expression"} and not call_of(member)
        else:
            is_argument = holder and holder.type == "arguments" and holder.parent
            safe = bool(holder and holder.type in ("spread_element", "export_specifier")) or bool(
                is_argument and project.called(use.at(is_argument)) == "createSupervisor"
            )
        if not safe:
            return None
    return found
