"""Keeps each option evaluated when and as often as it was."""

from itertools import combinations

from tree_sitter import Node

from codemods.typescript.calls import Call, Option
from codemods.typescript.kinds import has_effects, may_change
from codemods.typescript.syntax import WRAPPERS, callee, field, parts, statement_of
from codemods.typescript.values import Values

BLOCKS = ("program", "statement_block")
LEADING = WRAPPERS | {
    "await_expression",
    "export_statement",
    "expression_statement",
    "return_statement",
}


def options_to_hoist(
    values: Values, call: Call, written: list[str], also: tuple[str, ...]
) -> list[Option]:
    """Those `also` named, and any that need it if a call reads them in the order `written`."""
    options = sorted([*call.options.values(), *call.ignored], key=lambda o: o.entry.start_byte)
    effects = [o for o in options if not o.through and has_effects(o.value.node)]
    changed = {
        other.name: effect
        for effect in effects
        for other in options
        if other is not effect
        and other not in effects
        and may_change(values, effect.value, other.value)
    }
    early = [effect for effect in effects if written.count(effect.name) != 1]
    in_place = [effect for effect in effects if effect not in early]
    early += [
        a for a, b in combinations(in_place, 2) if written.index(a.name) > written.index(b.name)
    ]
    early += [*changed.values(), *(call.options[name] for name in also)]
    last = max((options.index(option) for option in early), default=-1)
    return [o for o in options[: last + 1] if o in effects or o.name in (*changed, *also)]


def leads_statement(node: Node) -> Node | None:
    """The statement, if nothing in it is evaluated before the node and others can precede it."""
    statement = statement_of(node)
    while node != statement:
        parent = node.parent
        if parent is None or not _comes_first(node, parent):
            return None
        node = parent
    return statement if statement.parent and statement.parent.type in BLOCKS else None


def _comes_first(node: Node, parent: Node) -> bool:
    if parent.type in ("lexical_declaration", "variable_declaration", "member_expression"):
        return parts(parent)[0] == node
    if parent.type == "call_expression":
        return field(parent, "function") == node or callee(parent) == node
    if parent.type == "assignment_expression":
        return not has_effects(parts(parent)[0])
    return parent.type in LEADING or parent.type == "variable_declarator"
