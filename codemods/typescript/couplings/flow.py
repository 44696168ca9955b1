"""Follows a value forwards through variables, calls, objects, classes and modules.

It errs towards following too much: that can only choose the safer target.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from tree_sitter import Node

from codemods.typescript.links import exports
from codemods.typescript.project import Export, Expr
from codemods.typescript.scopes import NAMES, binding_of
from codemods.typescript.syntax import (
    CLASSES,
    FUNCTIONS,
    WRAPPERS,
    arguments,
    call_of,
    callee,
    enclosing,
    entry_name,
    entry_value,
    field,
    has_token,
    key_name,
    member_name,
    parameters,
    parts,
    text,
    unwrap,
)
from codemods.typescript.values import Values, members

CALL, ITEM = "()", "[]"
MAX_PATH = 6
PRINTER = re.compile(r"(^|\.)(console|_?log(ger)?|stdout|stderr)\b[\w.?]*$|^print\w*$", re.I)
SAME_LIST = {"filter", "slice", "concat", "reverse", "toReversed", "sort", "toSorted", "values"}
ONE_ITEM = {"at", "find", "findLast", "get", "pop", "shift"}
VISITORS = ONE_ITEM | {"every", "filter", "findIndex", "findLastIndex", "forEach", "some"}
MAPPERS = {"map", "flatMap"}
COLLECTORS = {"add", "push", "set", "unshift"}
TRANSPARENT = {"Array.from", "Object.freeze", "Promise.all", "Promise.resolve", "structuredClone"}


class Value(NamedTuple):
    """Taking each step of `path` (a property, `CALL` or `ITEM`) leads to a thing of this kind."""

    kind: str
    path: tuple[str, ...] = ()

    def inside(self, *steps: str) -> "Value":
        return Value(self.kind, (*steps, *self.path))


class Meaning(Protocol):
    """What the things that are followed do. Each method is asked only for the thing itself."""

    def read(self, kind: str, step: str, at: Expr) -> Iterable[Value]:
        """What a step from the thing gives."""

    def passed(self, kind: str, call: Expr) -> Iterable[Value]:
        """What a call gives when the thing is its argument."""

    def seen(self, value: Value, at: Expr) -> None: ...


class Flow:
    def __init__(self, values: Values, files: frozenset[str], meaning: Meaning) -> None:
        self._values = values
        self._project = values.project
        self._files = files
        self._meaning = meaning
        self._seen: set[tuple[Expr, Value]] = set()
        self._waiting: list[tuple[Expr, Value]] = []

    def follow(self, expr: Expr, value: Value) -> None:
        self._holds(expr, value)
        if binding_of(*expr):
            self._bind(expr, value)
        self._drain()

    def call(self, function: Expr, argument: Value) -> None:
        """Take it that a package calls the function with this as its first argument."""
        self._enter(function, 0, argument)
        self._drain()

    def _drain(self) -> None:
        while self._waiting:
            expr, value = self._waiting.pop()
            self._meaning.seen(value, expr)
            self._spread(expr, value)

    def _holds(self, expr: Expr, value: Value) -> None:
        if len(value.path) <= MAX_PATH and (expr, value) not in self._seen:
            self._seen.add((expr, value))
            self._waiting.append((expr, value))

    def _step(self, value: Value, step: str, at: Expr) -> Iterable[Value]:
        if not value.path:
            return self._meaning.read(value.kind, step, at)
        first = value.path[0]
        any_item = ITEM in (first, step) and CALL not in (first, step)
        indexed = (step == ITEM and first.isdigit()) or (first == ITEM and is_index(step))
        keyed = any_item and at.node.type == "subscript_expression"
        return [Value(value.kind, value.path[1:])] if first == step or indexed or keyed else []

    def _spread(self, expr: Expr, value: Value) -> None:
        node, parent = expr.node, expr.node.parent
        if parent is None:
            return
        kind, above = parent.type, expr.at(parent)
        if node.type == "method_definition":
            got = Value(value.kind, value.path[1:]) if has_token(node, "get") else value
            self._store(expr, entry_name(node), got)
        elif node.type.endswith("function_declaration") and (name := field(node, "name")):
            self._bind(expr.at(name), value)
        elif call := call_of(node):
            for result in self._step(value, CALL, expr.at(call)):
                self._holds(expr.at(call), result)
        elif (
            kind in WRAPPERS
            or kind in ("await_expression", "sequence_expression")
            or _is_choice(node)
        ):
            self._holds(above, value)
        elif node == field(parent, "object"):
            self._access(above, value)
        elif kind == "arguments" and parent.parent:
            self._pass(expr.at(parent.parent), parts(parent).index(node), value)
        elif kind == "spread_element":
            self._spread_out(above, value)
        elif kind == "array":
            self._holds(above, value.inside(ITEM))
        elif kind == "object" or (kind == "pair" and parent.parent):
            entry = node if kind == "object" else parent
            self._holds(expr.at(entry.parent or entry), value.inside(entry_name(entry) or ITEM))
        elif kind in ("return_statement", "yield_expression") or node == field(parent, "body"):
            self._give_back(above, value)
        elif kind == "for_in_statement" and (target := field(parent, "left")):
            step = ITEM if has_token(parent, "of") else "keys"
            for item in self._step(value, step, above):
                self._bind(expr.at(target), item)
        else:
            self._assign(expr, value)

    def _assign(self, expr: Expr, value: Value) -> None:
        source, node = expr
        parent = node.parent
        for name, exported in source.derived(exports).items():
            if exported == node:
                for use in self._project.uses(Export(source.path, name)):
                    self._holds(use, value)
        if parent is None or node not in (field(parent, "value"), field(parent, "right")):
            return
        if parent.type.endswith("field_definition"):
            self._store(expr, key_name(field(parent, "name") or field(parent, "property")), value)
        elif parent.type != "binary_expression":
            target = field(parent, "name") or field(parent, "left") or field(parent, "pattern")
            if target:
                self._bind(expr.at(target), value)
            if parent.type.endswith("assignment_expression"):
                self._holds(expr.at(parent), value)

    def _give_back(self, statement: Expr, value: Value) -> None:
        node = statement.node
        function = node if node.type in FUNCTIONS else enclosing(node, FUNCTIONS)
        if function:
            yields = node.type == "yield_expression" and not has_token(node, "*")
            self._holds(statement.at(function), value.inside(CALL, *[ITEM] * yields))

    def _spread_out(self, spread: Expr, value: Value) -> None:
        holder = spread.node.parent
        if holder and holder.type == "arguments" and holder.parent:
            for item in self._step(value, ITEM, spread):
                self._pass(spread.at(holder.parent), parts(holder).index(spread.node), item)
        elif holder:
            self._holds(spread.at(holder), value)

    def _access(self, member: Expr, value: Value) -> None:
        index = field(member.node, "index")
        name = member_name(member.node) or (index and self._values.string(member.at(index)))
        step = name or (text(index) if index and index.type == "number" else ITEM)
        for result in self._step(value, step, member):
            self._holds(member, result)
        if not (call := call_of(member.node)):
            return
        result_of, given = member.at(call), [member.at(node) for node in arguments(call)]
        if name in SAME_LIST | {"catch", "finally", "bind"}:
            self._holds(result_of, value)
        if name == "then" and given:
            self._enter(given[0], 0, value)
        if name in VISITORS | MAPPERS | {"reduce", "next", "entries"}:
            for item in self._step(value, ITEM, result_of):
                if name in ONE_ITEM:
                    self._holds(result_of, item)
                elif name in ("next", "entries"):
                    steps = ("value",) if name == "next" else (ITEM, "1")
                    self._holds(result_of, item.inside(*steps))
                if given:
                    self._enter(given[0], int(name == "reduce"), item)

    def _pass(self, call: Expr, position: int, value: Value) -> None:
        function = callee(call.node)
        if function is None or is_printing(call.node):
            return
        if not value.path:
            for result in self._meaning.passed(value.kind, call):
                self._holds(call, result)
        name, owner = member_name(function), field(function, "object")
        if text(function) in TRANSPARENT or text(function) in ("Set", "String"):
            self._holds(call, value)
        elif text(function) in ("Object.values", "Object.entries") and value.path:
            steps = (ITEM,) if name == "values" else (ITEM, "1")
            self._holds(call, Value(value.kind, value.path[1:]).inside(*steps))
        elif name in COLLECTORS and owner:
            self._bind(call.at(unwrap(owner)), value.inside(ITEM))
        elif name in MAPPERS | {"then"} and value.path[:1] == (CALL,):
            self._holds(call, Value(value.kind, value.path[1:]).inside(*[ITEM] * (name == "map")))
        self._enter(call.at(function), position, value)

    def _enter(self, function: Expr, position: int, value: Value) -> None:
        for found in self._functions(function):
            for pattern in parameters(found.node)[position : position + 1]:
                self._bind(found.at(pattern), value)
                if pattern.parent and parts(pattern.parent)[0].type == "accessibility_modifier":
                    self._store(found, text(pattern), value)

    def _functions(self, function: Expr) -> Iterator[Expr]:
        bound = callee(function.node) if function.node.type == "call_expression" else None
        if bound and member_name(bound) == "bind":
            function = function.at(field(bound, "object") or bound)
        for found in self._values.candidates(function):
            if found.node.type in FUNCTIONS:
                yield found
            elif found.node.type in CLASSES:
                yield from map(found.at, members(found.node, "constructor"))
            elif (name := member_name(found.node)) and not self._is_foreign(found):
                # The owner is unknown, so it may be any method of that name.
                named = (word.at(word.node.parent or word.node) for word in self._words(name))
                yield from (method for method in named if method.node.type == "method_definition")

    def _bind(self, target: Expr, value: Value) -> None:
        node = target.node
        if node.type in NAMES:
            binding = binding_of(*target)
            for use in self._project.references(binding) if binding else []:
                if not (binding and use.node in binding.assignments):
                    self._holds(use, value)
        elif node.type in ("assignment_pattern", "object_assignment_pattern"):
            self._bind(target.at(parts(node)[0]), value)
        elif node.type in ("object_pattern", "array_pattern"):
            for step, entry in _pattern_steps(node):
                if entry.type == "rest_pattern":
                    self._bind(target.at(parts(entry)[0]), value)
                for part in self._step(value, step, target.at(entry)):
                    self._bind(target.at(entry_value(entry)), part)
        elif owner := field(node, "object"):
            self._bind(target.at(unwrap(owner)), value.inside(member_name(node) or ITEM))
            if not binding_of(target.source, unwrap(owner)):
                self._store(target, member_name(node), value)

    def _store(self, where: Expr, name: str | None, value: Value) -> None:
        """A member of a class, or of an unknown object, is followed by its name alone."""
        home = enclosing(where.node, CLASSES)
        for word in self._words(name) if name else []:
            holder = word.node.parent
            if holder and holder.type == "member_expression" and word.node != parts(holder)[0]:
                theirs = enclosing(holder, CLASSES) if text(parts(holder)[0]) == "this" else None
                unrelated = (
                    theirs and theirs != home and not _extends(theirs) and not _extends(home)
                )
                if not unrelated and not self._is_foreign(word.at(holder)):
                    self._holds(word.at(holder), value)
            elif word.node.type == "shorthand_property_identifier_pattern":
                self._bind(word, value)

    def _words(self, name: str) -> Iterator[Expr]:
        paths = (path for path in self._project.mentioning(name) if path in self._files)
        for source in self._project.sources(paths):
            yield from (Expr(source, node) for node in source.words(name))

    def _is_foreign(self, member: Expr) -> bool:
        """Whether the member's owner is a literal, a global, or made by an installed package."""
        for owner in self._values.candidates(member.at(parts(member.node)[0])):
            maker = callee(owner.node) if owner.node.type.endswith("_expression") else None
            if maker and member_name(maker) == "compile":
                continue
            is_global = owner.node.type == "identifier" and not binding_of(*owner)
            is_literal = owner.node.type in ("array", "string")
            if not (is_global or is_literal or self._project.origin(owner.at(maker or owner.node))):
                return False
        return not text(member.node).startswith(("globalThis.", "global.", "window."))


def is_index(step: str) -> bool:
    return step == ITEM or step.isdigit()


def is_printing(call: Node) -> bool:
    return bool(PRINTER.search(text(callee(call))))


def _is_choice(node: Node) -> bool:
    parent = node.parent
    if parent and parent.type == "ternary_expression":
        return node != field(parent, "condition")
    operator = text(field(parent, "operator"))
    is_binary = parent is not None and parent.type == "binary_expression"
    return is_binary and (
        operator in ("??", "||") or (operator == "&&" and node == field(parent, "right"))
    )


def _extends(node: Node | None) -> bool:
    heritage = [part for part in parts(node) if part.type == "class_heritage"]
    return bool(heritage) and text(heritage[0]).startswith("extends")


def _pattern_steps(pattern: Node) -> Iterator[tuple[str, Node]]:
    position = 0
    for child in pattern.children:
        position += child.type == ","
        if child.is_named and child.type != "comment":
            is_list = pattern.type == "array_pattern"
            yield (str(position) if is_list else entry_name(child) or ITEM), child
