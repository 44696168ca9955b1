"""What an expression may be, read backwards from it. For evidence and reports, not for edits."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from codemods.typescript.project import Expr, Project
from codemods.typescript.scopes import NAMES, Binding, binding_of
from codemods.typescript.syntax import (
    CLASSES,
    FUNCTIONS,
    arguments,
    call_of,
    callee,
    enclosing,
    entry_name,
    entry_value,
    field,
    key_name,
    member_name,
    method_call,
    outermost,
    parameters,
    parts,
    returned,
    string_value,
    text,
    unwrap,
    walk,
)

MAX_DEPTH = 12
MAX_CANDIDATES = 32
TYPES = frozenset({"type_annotation", "type_arguments", "type_alias_declaration"})


class Values:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._candidates: dict[Expr, list[Expr]] = {}

    def candidates(self, expr: Expr, depth: int = 0) -> list[Expr]:
        """The literals, functions and calls of packages that may give the expression its value."""
        if expr not in self._candidates:
            self._candidates[expr] = []
            found = self.project.definition(expr)
            earlier = list(self._earlier(found, depth + 1)) if depth < MAX_DEPTH else []
            values = [value for step in earlier for value in self.candidates(step, depth + 1)]
            self._candidates[expr] = list(dict.fromkeys(values))[:MAX_CANDIDATES] or [found]
        return self._candidates[expr]

    def _earlier(self, expr: Expr, depth: int) -> Iterator[Expr]:
        node = expr.node
        if node.type == "await_expression":
            yield expr.at(parts(node)[0])
        elif node.type == "ternary_expression":
            yield from map(expr.at, parts(node)[1:])
        elif node.type == "binary_expression" and text(field(node, "operator")) in ("??", "||"):
            yield from map(expr.at, parts(node))
        elif binding := binding_of(*expr):
            yield from self.given_to(binding)
        elif (name := member_name(node)) and (owner := field(node, "object")):
            yield from self._members(expr.at(owner), name, depth)
        elif node.type == "call_expression" and (function := callee(node)):
            for found in self.candidates(expr.at(function), depth):
                if found.node.type in FUNCTIONS:
                    yield from map(found.at, returned(found.node))

    def given_to(self, binding: Binding) -> Iterator[Expr]:
        """A variable's values, or the arguments that are passed for a parameter."""
        assigned = (field(outermost(node).parent, "right") for node in binding.assignments)
        for value in (binding.initial_value, *assigned):
            if value and text(value) not in ("null", "undefined"):
                yield Expr(binding.source, value)
        if binding.is_parameter and binding.name in (names := parameters(binding.declaration)):
            position = names.index(binding.name)
            for call in self.calls_of(Expr(binding.source, binding.declaration)):
                yield from map(call.at, arguments(call.node)[position : position + 1])

    def calls_of(self, function: Expr) -> Iterator[Expr]:
        source, node = function
        if node.type == "method_definition":
            uses = [
                function.at(word.parent or word) for word in source.words(entry_name(node) or "")
            ]
        else:
            name = field(node, "name") or field(outermost(node).parent, "name")
            binding = binding_of(source, name) if name else None
            uses = list(self.project.references(binding)) if binding else []
        yield from (use.at(call) for use in uses if (call := call_of(use.node)))

    def _members(self, owner: Expr, name: str, depth: int) -> Iterator[Expr]:
        if unwrap(owner.node).type == "this":
            holders = [owner.at(found)] if (found := enclosing(owner.node, CLASSES)) else []
        else:
            holders = self.candidates(owner, depth)
        for holder in holders:
            if holder.node.type == "new_expression" and (made := callee(holder.node)):
                holder = self.project.definition(holder.at(made))
            if holder.node.type in CLASSES | {"object", "enum_declaration"}:
                yield from map(holder.at, members(holder.node, name))

    def strings(self, expr: Expr) -> set[str]:
        values = (string_value(found.node) for found in self.candidates(expr))
        return {value for value in values if value is not None}

    def string(self, expr: Expr | None) -> str | None:
        """The expression's text, if it can be only one."""
        found = self.candidates(expr) if expr else []
        return string_value(found[0].node) if len(found) == 1 else None

    def option(self, options: Expr, name: str, depth: int = 0) -> list[Expr]:
        """What an object may hold under the name, through spreads too."""
        found = []
        for value in self.candidates(options) if depth < MAX_DEPTH else []:
            for entry in parts(value.node) if value.node.type == "object" else []:
                if entry.type == "spread_element":
                    found += self.option(value.at(parts(entry)[0]), name, depth + 1)
                elif entry_name(entry) == name:
                    found.append(value.at(entry_value(entry)))
        return found

    def elements(self, expr: Expr, depth: int = 0) -> list[Expr]:
        """The items of a list. A part that only a run would tell stands for its items."""
        found = self.candidates(expr)
        if depth > MAX_DEPTH or any(value.node.type != "array" for value in found):
            return [expr]
        items = []
        for array in found:
            for item in parts(array.node):
                spread = item.type == "spread_element"
                items += (
                    self.elements(array.at(parts(item)[0]), depth + 1)
                    if spread
                    else [array.at(item)]
                )
        binding = binding_of(expr.source, unwrap(expr.node))
        for use in binding.references if binding else []:
            if push := method_call(use, "push"):
                items += map(expr.at, arguments(push))
        return items

    def nodes_behind(
        self, roots: list[Expr], stop: Callable[[Expr], bool] = lambda _: False
    ) -> Iterator[Expr]:
        """Every node of the project's code that may take part in making the expressions."""
        seen: set[Expr] = set()
        waiting = list(roots)
        while waiting:
            expr = waiting.pop()
            if expr not in seen and expr.node.type not in TYPES and not stop(expr):
                seen.add(expr)
                yield expr
                waiting += [*self._needed_by(expr), *map(expr.at, parts(expr.node))]

    def _needed_by(self, expr: Expr) -> Iterator[Expr]:
        if expr.node.type == "member_expression":
            yield from (found for found in self.candidates(expr) if found != expr)
        elif expr.node.type in NAMES and (binding := binding_of(*expr)):
            if self.project.link_of(binding):
                yield self.project.definition(expr)
                return
            yield from self.given_to(binding)
            if not binding.is_parameter:
                declaration = binding.declaration
                is_loop = declaration.type == "for_in_statement"
                yield expr.at(
                    field(declaration, "right") or declaration if is_loop else declaration
                )
            # `tools.push(x)` and `builder.addNode(x)` are part of the making.
            for use in binding.references:
                for method in ("push", "addNode", "set"):
                    if call := method_call(use, method):
                        yield expr.at(_chain_end(call))


def members(holder: Node, name: str) -> Iterator[Node]:
    """The values of a class's, an enum's or an object's member."""
    for entry in parts(field(holder, "body") or holder):
        is_named = (key_name(field(entry, "property")) or entry_name(entry)) == name
        if is_named and (entry_value(entry) != entry or "field" not in entry.type):
            yield entry_value(entry)
    if holder.type in CLASSES and f".{name}".encode() in (holder.text or b""):
        for node in walk(holder):
            left, right = field(node, "left"), field(node, "right")
            is_set = node.type == "assignment_expression" and left and member_name(left) == name
            if is_set and right and text(right) not in ("null", "undefined"):
                yield right


def _chain_end(call: Node) -> Node:
    while call.parent and call.parent.type in ("member_expression", "call_expression"):
        call = call.parent
    return call
