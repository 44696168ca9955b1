"""Whether a supervisor's `.compile()` can go, with its arguments moved into createAgent."""

from dataclasses import dataclass

from tree_sitter import Node

from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.scopes import NAMES, Binding, Scopes, binding_of
from codemods.typescript.supervisor.evaluation import leads_statement
from codemods.typescript.syntax import (
    arguments,
    entry_name,
    entry_value,
    field,
    method_call,
    parts,
    statement_of,
    string_value,
)

MOVABLE = {"checkpointer", "description", "store"}


@dataclass(frozen=True)
class Compile:
    """A `.compile()` that can move: `call` becomes `.graph`, and `entries` go into createAgent."""

    call: Node
    argument: Node | None
    entries: list[Node]


def movable_compile(project: ScriptCodebase, supervisor: Expr, name: str | None) -> Compile | None:
    """Find the supervisor's `.compile()`, if its arguments can move into createAgent.

    `name` is the supervisor's own, which createAgent gives its graph too.
    """
    chained = supervisor.node.parent and supervisor.node.parent.type == "member_expression"
    builder = supervisor.node if chained else _only_use(project, supervisor)
    call = method_call(builder, "compile") if builder else None
    if call is None or field(call, "type_arguments") or len(arguments(call)) > 1:
        return None
    argument = next(iter(arguments(call)), None)
    if argument and argument.type != "object":
        return None
    if any(node.type == "comment" for node in _own_nodes(call)):
        return None
    entries = [
        entry
        for entry in parts(argument)
        if entry_name(entry) != "name" or name is None or string_value(entry_value(entry)) != name
    ]
    if any(entry_name(entry) not in MOVABLE for entry in entries):
        return None
    in_order = chained or _follows_directly(supervisor, call) or _are_settled(supervisor, entries)
    return Compile(call, argument, entries) if in_order else None


def _own_nodes(call: Node) -> list[Node]:
    """The nodes from the dot of `.compile` to the end of its arguments, one level deep."""
    holders = (call, field(call, "function"), field(call, "arguments"))
    return [child for holder in holders if holder for child in holder.named_children]


def _only_use(project: ScriptCodebase, supervisor: Expr) -> Node | None:
    """The one use of the constant that holds the builder, if it runs once, in the same block."""
    declarator = supervisor.node.parent
    name = field(declarator, "name") if declarator and "declarator" in declarator.type else None
    binding = binding_of(supervisor.source, name) if name else None
    statement = statement_of(supervisor.node)
    if binding is None or field(declarator, "type") or statement.type == "export_statement":
        return None
    uses = list(project.references(binding))
    if len(uses) != 1 or binding.assignments:
        return None
    theirs = leads_statement(uses[0].node)
    return uses[0].node if theirs and theirs.parent == statement.parent else None


def _follows_directly(supervisor: Expr, call: Node) -> bool:
    first, second = statement_of(supervisor.node), statement_of(call)
    statements = parts(first.parent)
    return statements.index(second) == statements.index(first) + 1 and len(parts(first)) == 1


def _are_settled(supervisor: Expr, entries: list[Node]) -> bool:
    """Whether each value is a constant that is already set when the supervisor is made."""

    def is_settled(binding: Binding | None) -> bool:
        return bool(
            binding
            and not binding.assignments
            and binding.declaration.end_byte <= supervisor.node.start_byte
        )

    scopes = Scopes.of(supervisor.source)
    values = [entry_value(entry) for entry in entries]
    return all(value.type in NAMES and is_settled(scopes.lookup(value)) for value in values)
