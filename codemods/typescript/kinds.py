"""Proves facts about an expression without running it. Edits rely on these answers."""

import re

from tree_sitter import Node

from codemods.typescript.project import Expr, ScriptCodebase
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
    """Tell whether evaluating an expression may run code. `f.bind(this)` runs none."""
    if node.type in FUNCTIONS:
        return False
    return any(inner.type in EFFECTS and not _binds_this(inner) for inner in walk(node, FUNCTIONS))


def _binds_this(node: Node) -> bool:
    function = callee(node)
    is_bind = function is not None and member_name(function) == "bind"
    return is_bind and [text(given) for given in arguments(node)] == ["this"]


def may_change(values: Values, effect: Expr, read: Expr) -> bool:
    """Tell whether running `effect` may assign to, or fill, something that `read` names."""
    kinds = NAMES | {"property_identifier", "private_property_identifier"}
    names = {text(node) for node in walk(read.node, FUNCTIONS) if node.type in kinds}
    if read.node.type in FUNCTIONS or not names:
        return False
    for part in values.nodes_behind([effect]):
        target = _changed_by(part.node)
        if target and (member_name(target) or text(target)) in names:
            return True
    return False


def _changed_by(node: Node) -> Node | None:
    """Find what an assignment, an increment or a call such as `push` changes."""
    if node.type in ASSIGNMENTS or node.type == "update_expression":
        return field(node, "left") or field(node, "argument")
    function = callee(node)
    if node.type == "call_expression" and function and member_name(function) in MUTATORS:
        return field(function, "object")
    return None


def is_text(project: ScriptCodebase, expr: Expr, depth: int = 0) -> bool:
    """Tell whether an expression is certain to be a string or a SystemMessage."""
    expr = project.definition(expr)
    node = expr.node
    if depth > MAX_DEPTH:
        return False
    if node.type in ("string", "template_string"):
        return True
    if node.type == "binary_expression":
        operator = text(field(node, "operator"))
        if operator in ("??", "||"):
            return _are_text(project, expr, parts(node), depth)
        return operator == "+"
    if node.type in ("ternary_expression", "await_expression"):
        return _are_text(project, expr, parts(node)[-2:], depth)
    if node.type == "new_expression":
        return project.called(expr) == "SystemMessage"
    if node.type == "call_expression":
        return _returns_text(project, expr, depth)
    return _holds_text(project, expr, depth)


def _are_text(project: ScriptCodebase, beside: Expr, nodes: list[Node], depth: int) -> bool:
    """Tell whether there are nodes, in the file of `beside`, and all of them are text."""
    return bool(nodes) and all(is_text(project, beside.at(node), depth + 1) for node in nodes)


def _returns_text(project: ScriptCodebase, call: Expr, depth: int) -> bool:
    name = callee(call.node)
    if name is None:
        return False
    function = project.definition(call.at(name))
    if function.node.type not in FUNCTIONS:
        return member_name(name) in TEXT_METHODS or text(name) in ("String", "String.raw")
    is_awaited = call.node.parent is not None and call.node.parent.type == "await_expression"
    if has_token(function.node, "async") and not is_awaited:
        return False
    if TEXT_TYPE.fullmatch(text(field(function.node, "return_type"))):
        return True
    return _are_text(project, function, returned(function.node), depth)


def _holds_text(project: ScriptCodebase, variable: Expr, depth: int) -> bool:
    binding = binding_of(*variable)
    if binding is None:
        return False
    if TEXT_TYPE.fullmatch(text(field(binding.name.parent, "type"))):
        return True
    if binding.initial_value is None:
        return False
    assigned = [field(outermost(use).parent, "right") or use for use in binding.assignments]
    return _are_text(project, variable, [binding.initial_value, *assigned], depth)


def is_list(project: ScriptCodebase, expr: Expr, depth: int = 0) -> bool:
    """Tell whether an expression is certain to be an array."""
    expr = project.definition(expr)
    name = callee(expr.node)
    if expr.node.type != "call_expression" or name is None or depth > MAX_DEPTH:
        return expr.node.type == "array"
    function = project.definition(expr.at(name))
    if function.node.type not in FUNCTIONS:
        return member_name(name) in ("map", "filter")
    results = returned(function.node)
    if not results or has_token(function.node, "async") or not _ends_in_return(function.node):
        return False
    return all(is_list(project, function.at(result), depth + 1) for result in results)


def _ends_in_return(function: Node) -> bool:
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return True
    statements = parts(body)
    return bool(statements) and statements[-1].type == "return_statement"


def ends_after_spread(array: Node, follows_spread: bool = False) -> bool:
    """Tell whether a list has the shape `[...some, last]`, which createAgent's types reject."""
    items = parts(array)
    if array.type != "array" or not items or items[-1].type == "spread_element":
        return False
    return follows_spread or any(item.type == "spread_element" for item in items)


def fixed_object(project: ScriptCodebase, expr: Expr) -> Expr | None:
    """Find the object literal behind a constant, if nothing can have changed it since."""
    literal = project.definition(expr)
    if expr.node.type != "identifier" or literal.node.type != "object":
        return None
    name = field(outermost(literal.node).parent, "name")
    binding = binding_of(literal.source, name) if name else None
    if binding and all(_only_reads(project, use) for use in project.references(binding)):
        return literal
    return None


def _only_reads(project: ScriptCodebase, use: Expr) -> bool:
    """Tell whether a use of an object is certain to leave it as it is."""
    if member := member_of(use.node):
        action = member.parent.type if member.parent else ""
        return action not in EFFECTS | {"unary_expression"} and not call_of(member)
    holder = outermost(use.node).parent
    if holder and holder.type == "arguments" and holder.parent:
        return project.called(use.at(holder.parent)) == "createSupervisor"
    return holder is not None and holder.type in ("spread_element", "export_specifier")
