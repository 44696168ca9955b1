"""Traces an expression back to the values that it may have.

The answers are possibilities, so they serve as evidence and for reports. See `kinds` for proofs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

from tree_sitter import Node

from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.scopes import Binding, binding_of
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
# `tools.push(x)` and `builder.addNode(x)` take part in making `tools` and `builder`.
FILLING_METHODS = ("push", "addNode", "set")


class Values:
    """Traces values through the project's variables, parameters, members and calls."""

    def __init__(self, project: ScriptCodebase) -> None:
        self.project = project
        self._candidates: dict[Expr, list[Expr]] = {}
        self._members_of: dict[Expr, dict[str | None, list[Node]]] = {}

    def candidates(self, expr: Expr, depth: int = 0) -> list[Expr]:
        """List the literals, functions and calls of packages that may give the value."""
        if expr in self._candidates:
            return self._candidates[expr]
        # A value that depends on itself finds this empty list, which ends the search.
        self._candidates[expr] = []
        definition = self.project.definition(expr)
        found: list[Expr] = []
        if depth < MAX_DEPTH:
            for step in list(self._earlier(definition, depth + 1)):
                found += self.candidates(step, depth + 1)
        self._candidates[expr] = list(dict.fromkeys(found))[:MAX_CANDIDATES] or [definition]
        return self._candidates[expr]

    def _earlier(self, expr: Expr, depth: int) -> Iterator[Expr]:
        """Yield the expressions, one step back, from which this one may take its value."""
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
        """Yield a variable's values, or the arguments that are passed for a parameter."""
        assigned = (field(outermost(node).parent, "right") for node in binding.assignments)
        for value in (binding.initial_value, *assigned):
            if value and not _is_nothing(value):
                yield Expr(binding.source, value)
        if not binding.is_parameter or binding.name not in parameters(binding.declaration):
            return
        position = parameters(binding.declaration).index(binding.name)
        for call in self.calls_of(Expr(binding.source, binding.declaration)):
            given = arguments(call.node)
            if position < len(given):
                yield call.at(given[position])

    def calls_of(self, function: Expr) -> Iterator[Expr]:
        """Yield the calls of a function. A method's are found by name, in its own file."""
        for use in self._uses_of(function):
            if call := call_of(use.node):
                yield use.at(call)

    def _uses_of(self, function: Expr) -> Iterator[Expr]:
        source, node = function
        if node.type == "method_definition":
            for word in source.words(entry_name(node) or ""):
                yield function.at(word.parent or word)
            return
        name = field(node, "name") or field(outermost(node).parent, "name")
        if name and (binding := binding_of(source, name)):
            yield from self.project.references(binding)

    def _members(self, owner: Expr, name: str, depth: int) -> Iterator[Expr]:
        """Yield the values of `owner.name`, where the owner is an object, a class or an enum."""
        if unwrap(owner.node).type == "this":
            holders = [owner.at(found)] if (found := enclosing(owner.node, CLASSES)) else []
        else:
            holders = self.candidates(owner, depth)
        for holder in holders:
            if holder.node.type == "new_expression" and (made := callee(holder.node)):
                holder = self.project.definition(holder.at(made))
            if holder.node.type in CLASSES | {"object", "enum_declaration"}:
                if holder not in self._members_of:
                    self._members_of[holder] = members(holder.node)
                yield from map(holder.at, self._members_of[holder].get(name, ()))

    def strings(self, expr: Expr) -> set[str]:
        """Collect the texts that the expression may have."""
        values = (string_value(found.node) for found in self.candidates(expr))
        return {value for value in values if value is not None}

    def string(self, expr: Expr | None) -> str | None:
        """Read the expression's text, if it can have only one."""
        found = self.candidates(expr) if expr else []
        return string_value(found[0].node) if len(found) == 1 else None

    def option(self, options: Expr, name: str, depth: int = 0) -> list[Expr]:
        """List what an object may hold under the name, through its spreads too."""
        if depth >= MAX_DEPTH:
            return []
        found = []
        for literal in self.candidates(options):
            if literal.node.type != "object":
                continue
            for entry in parts(literal.node):
                if entry.type == "spread_element":
                    found += self.option(literal.at(parts(entry)[0]), name, depth + 1)
                elif entry_name(entry) == name:
                    found.append(literal.at(entry_value(entry)))
        return found

    def elements(self, expr: Expr, depth: int = 0) -> list[Expr]:
        """List the items of a list. A part that only a run would tell stands for its items."""
        arrays = self.candidates(expr)
        if depth > MAX_DEPTH or any(array.node.type != "array" for array in arrays):
            return [expr]
        items = []
        for array in arrays:
            for item in parts(array.node):
                if item.type == "spread_element":
                    items += self.elements(array.at(parts(item)[0]), depth + 1)
                else:
                    items.append(array.at(item))
        if binding := binding_of(expr.source, unwrap(expr.node)):
            for use in binding.references:
                if push := method_call(use, "push"):
                    items += map(expr.at, arguments(push))
        return items

    def nodes_behind(
        self, roots: list[Expr], stop: Callable[[Expr], bool] = lambda _: False
    ) -> Iterator[Expr]:
        """Yield every node of the project's code that may take part in making the `roots`."""
        seen: set[Expr] = set()
        waiting = list(roots)
        while waiting:
            expr = waiting.pop()
            if expr not in seen and expr.node.type not in TYPES and not stop(expr):
                seen.add(expr)
                yield expr
                waiting += [*self._needed_by(expr), *map(expr.at, parts(expr.node))]

    def _needed_by(self, expr: Expr) -> Iterator[Expr]:
        """Yield the code elsewhere that a name or a member access draws on."""
        if expr.node.type == "member_expression":
            yield from (found for found in self.candidates(expr) if found != expr)
            return
        binding = binding_of(*expr)
        if binding is None:
            return
        if self.project.link_of(binding):
            yield self.project.definition(expr)
            return

        yield from self.given_to(binding)
        declaration = binding.declaration
        if declaration.type == "for_in_statement":
            yield expr.at(field(declaration, "right") or declaration)
        elif not binding.is_parameter:
            yield expr.at(declaration)
        for use in binding.references:
            for method in FILLING_METHODS:
                if call := method_call(use, method):
                    yield expr.at(_chain_end(call))


def members(holder: Node) -> dict[str | None, list[Node]]:
    """Map the name of each member of a class, an enum or an object to the values that it gets."""
    found = defaultdict(list)
    for entry in parts(field(holder, "body") or holder):
        is_bare_field = "field" in entry.type and entry_value(entry) == entry
        if not is_bare_field:
            name = key_name(field(entry, "property")) or entry_name(entry)
            found[name].append(entry_value(entry))
    if holder.type not in CLASSES:
        return found
    for node in walk(holder):
        if node.type == "assignment_expression":
            target, value = parts(node)[0], parts(node)[-1]
            if not _is_nothing(value):
                found[member_name(target)].append(value)
    return found


def _is_nothing(value: Node) -> bool:
    return text(value) in ("null", "undefined")


def _chain_end(call: Node) -> Node:
    """Find the end of a chain of calls, such as the last call in `a.b().c()`."""
    while call.parent and call.parent.type in ("member_expression", "call_expression"):
        call = call.parent
    return call
