"""Finds the declaration that a name refers to, within one file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from codemods.typescript.syntax import (
    CLASSES,
    FUNCTIONS,
    Script,
    ancestors,
    field,
    outermost,
    parameters,
    parts,
    text,
    walk,
)

BLOCKS = frozenset({"program", "statement_block", "switch_body", "for_statement"})
SCOPES = BLOCKS | FUNCTIONS | {"catch_clause", "class", "for_in_statement"}
NAMES = frozenset(
    {
        "identifier",
        "shorthand_property_identifier",
        "shorthand_property_identifier_pattern",
        "type_identifier",
    }
)
NAMED_DECLARATIONS = CLASSES | {
    "enum_declaration",
    "function_declaration",
    "generator_function_declaration",
    "interface_declaration",
    "internal_module",
    "type_alias_declaration",
}
ASSIGNMENTS = frozenset({"assignment_expression", "augmented_assignment_expression"})
PATTERNS = frozenset({"array_pattern", "object_pattern", "pair_pattern", "rest_pattern"})


@dataclass(frozen=True)
class Binding:
    """A declared name.

    `name` is the declaring identifier, and `declaration` its declarator, function or import.
    """

    source: Script
    name: Node
    declaration: Node
    scope: Node

    @cached_property
    def references(self) -> list[Node]:
        """The uses of the name in its own file."""
        scopes = Scopes.of(self.source)
        return [
            node
            for node in self.source.words(text(self.name), self.scope)
            if node != self.name and is_reference(node) and scopes.lookup(node) is self
        ]

    @cached_property
    def assignments(self) -> list[Node]:
        """The references that give the name a new value."""
        return [node for node in self.references if is_assigned(node)]

    @property
    def is_parameter(self) -> bool:
        return self.declaration.type in FUNCTIONS and field(self.declaration, "name") != self.name

    @property
    def initial_value(self) -> Node | None:
        """The `value` in `const name = value`. A name in a pattern has none."""
        plain = self.declaration.type == "variable_declarator"
        if plain and field(self.declaration, "name") == self.name:
            return field(self.declaration, "value")
        return None


class Scopes:
    """The names that each scope of one file declares."""

    def __init__(self, source: Script) -> None:
        self._source = source
        self._declared: dict[Node, dict[str, Binding]] = {}

    @staticmethod
    def of(source: Script) -> "Scopes":
        return source.derived(Scopes)

    def lookup(self, node: Node, name: str | None = None) -> Binding | None:
        """Find the declaration that a name, by default the node's own, refers to at the node."""
        name = name or text(node)
        for scope in (node, *ancestors(node)):
            if scope.type in SCOPES and (binding := self.declared_in(scope).get(name)):
                return binding
        return None

    def declared_in(self, scope: Node) -> dict[str, Binding]:
        if scope not in self._declared:
            found: dict[str, Binding] = {}
            for name, declaration in _declarations(scope):
                # A type may share its name with a value, and the value matters more.
                earlier = found.get(text(name))
                if earlier is None or earlier.name.type == "type_identifier":
                    found[text(name)] = Binding(self._source, name, declaration, scope)
            self._declared[scope] = found
        return self._declared[scope]


def binding_of(source: Script, node: Node) -> Binding | None:
    """Find the declaration that the node refers to, if it is a name."""
    return Scopes.of(source).lookup(node) if node.type in NAMES else None


def is_reference(node: Node) -> bool:
    """Tell a name that refers to a declaration in this file from a key or another module's name."""
    parent = node.parent
    if node.type not in NAMES or parent is None:
        return False
    if parent.type == "export_specifier":
        statement = parent.parent and parent.parent.parent
        return node == field(parent, "name") and not field(statement, "source")
    if parent.type == "nested_type_identifier":
        return node == field(parent, "module")
    return parent.type not in ("import_specifier", "namespace_export")


def is_assigned(node: Node) -> bool:
    """Tell whether this use of a name gives it a new value."""
    node = outermost(node)
    while node.parent and node.parent.type in PATTERNS:
        node = node.parent
    parent = node.parent
    if parent is None:
        return False
    if parent.type in ASSIGNMENTS or parent.type == "for_in_statement":
        return field(parent, "left") == node
    return parent.type == "update_expression"


def pattern_names(pattern: Node | None) -> Iterator[Node]:
    """Yield the identifiers that a declaration's pattern binds."""
    if pattern is None:
        return
    if pattern.type in NAMES:
        yield pattern
    elif pattern.type == "pair_pattern":
        yield from pattern_names(field(pattern, "value"))
    elif pattern.type in ("assignment_pattern", "object_assignment_pattern"):
        yield from pattern_names(field(pattern, "left"))
    elif pattern.type in PATTERNS:
        for part in parts(pattern):
            yield from pattern_names(part)


def _declarations(scope: Node) -> Iterator[tuple[Node, Node]]:
    """Yield each name that a scope declares, with its declaration."""
    for pattern in _own_patterns(scope):
        for name in pattern_names(pattern):
            yield name, scope
    if scope.type not in BLOCKS:
        return
    for statement in _statements_in(scope):
        yield from _declared_by(statement)
    if scope.parent is None or scope.parent.type in FUNCTIONS:
        yield from _hoisted(scope)


def _own_patterns(scope: Node) -> Iterator[Node | None]:
    """Yield what a scope declares in its head: parameters, its own name, or a loop's variable."""
    if scope.type in FUNCTIONS:
        yield from parameters(scope)
    if scope.type in ("function_expression", "generator_function", "class"):
        yield field(scope, "name")
    elif scope.type == "catch_clause":
        yield field(scope, "parameter")
    elif scope.type == "for_in_statement" and field(scope, "kind"):
        yield field(scope, "left")


def _statements_in(block: Node) -> Iterator[Node]:
    if block.type != "switch_body":
        yield from parts(block)
        return
    for case in parts(block):
        yield from parts(case)


def _declared_by(statement: Node) -> Iterator[tuple[Node, Node]]:
    if statement.type in ("export_statement", "ambient_declaration"):
        for inner in parts(statement):
            yield from _declared_by(inner)
    elif statement.type == "lexical_declaration":
        yield from _declarators(statement)
    elif statement.type in NAMED_DECLARATIONS:
        for name in pattern_names(field(statement, "name")):
            yield name, statement
    elif statement.type == "import_statement":
        for node in walk(statement):
            # In `a as b`, only `b` is declared here.
            local = field(node.parent, "alias") or node
            if node.type == "identifier" and node == local:
                yield node, statement


def _hoisted(body: Node) -> Iterator[tuple[Node, Node]]:
    """Yield the `var` declarations anywhere in a body, since they belong to its function."""
    if b"var" in (body.text or b""):
        for node in walk(body, FUNCTIONS | {"expression_statement", "lexical_declaration"}):
            if node.type == "variable_declaration":
                yield from _declarators(node)


def _declarators(declaration: Node) -> Iterator[tuple[Node, Node]]:
    for declarator in parts(declaration):
        for name in pattern_names(field(declarator, "name")):
            yield name, declarator
