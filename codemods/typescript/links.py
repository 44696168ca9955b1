"""Reads what a file imports and exports, in every module syntax."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from codemods.typescript.scopes import pattern_names
from codemods.typescript.syntax import (
    FUNCTIONS,
    Script,
    arguments,
    call_of,
    entry_name,
    entry_value,
    field,
    has_token,
    key_name,
    member_name,
    member_of,
    method_call,
    outermost,
    parameters,
    parts,
    string_value,
    text,
    unwrap,
)

WHOLE = "*"
NOTHING = ""


@dataclass(frozen=True)
class Link:
    """One thing that a file takes from a module.

    `name` is an export's name, `WHOLE` for the module itself, or `NOTHING` for its effects alone.
    `node` is the specifier of an import or export, an entry of a pattern, the declarator that
    holds the whole module, or else the expression that loads it.
    """

    source: Script
    specifier: Node
    name: str
    node: Node
    local: Node | None = None
    exported_as: str | None = None

    @property
    def module(self) -> str:
        return string_value(self.specifier) or ""


def links(source: Script) -> list[Link]:
    """List all that the file takes from other modules: by `import`, `export from` or `require`."""
    found: list[Link] = []
    for statement in parts(source.root):
        if statement.type == "import_statement":
            found += _imported(source, statement)
        elif statement.type == "export_statement" and (specifier := field(statement, "source")):
            found += _reexported(source, statement, specifier)
    for word in (*source.words("require"), *source.words("import")):
        # The keyword of `import(...)` is a token inside a node of the same name.
        call = call_of(word if word.is_named else word.parent or word)
        if call and arguments(call) and string_value(arguments(call)[0]) is not None:
            found += _loaded(source, call)
    return found


def loaded_module(node: Node) -> str | None:
    """Read the specifier that an expression loads: `x` for `require("x")` and `import("x")`."""
    if node.type != "call_expression" or text(field(node, "function")) not in ("require", "import"):
        return None
    return string_value(next(iter(arguments(node)), None))


def _imported(source: Script, statement: Node) -> Iterator[Link]:
    """Yield the links of an `import` statement."""
    clause = parts(statement)[0]
    specifier = field(statement, "source") or field(clause, "source")
    if specifier is None:
        return
    if clause.type == "import_require_clause":
        yield Link(source, specifier, WHOLE, clause, parts(clause)[0])
        return
    if clause.type != "import_clause":
        yield Link(source, specifier, NOTHING, statement)
        return
    for part in parts(clause):
        if part.type == "identifier":
            yield Link(source, specifier, "default", part, part)
        elif part.type == "namespace_import":
            yield Link(source, specifier, WHOLE, part, parts(part)[0])
        elif not parts(part):
            yield Link(source, specifier, NOTHING, statement)
        else:
            for entry in parts(part):
                local = field(entry, "alias") or field(entry, "name")
                yield Link(source, specifier, entry_name(entry) or "", entry, local)


def _reexported(source: Script, statement: Node, specifier: Node) -> Iterator[Link]:
    """Yield the links of an `export ... from` statement."""
    clause = parts(statement)[0]
    if clause.type == "export_clause":
        for entry in parts(clause):
            public = key_name(field(entry, "alias") or field(entry, "name"))
            yield Link(source, specifier, entry_name(entry) or "", entry, exported_as=public)
    else:
        public = text(parts(clause)[0]) if clause.type == "namespace_export" else WHOLE
        yield Link(source, specifier, WHOLE, statement, exported_as=public)


def _loaded(source: Script, call: Node) -> Iterator[Link]:
    """Yield the links of a call of `require` or `import`."""
    specifier, value = arguments(call)[0], outermost(call)
    if value.parent and value.parent.type == "await_expression":
        value = outermost(value.parent)
    if value.parent and value.parent.type == "expression_statement":
        yield Link(source, specifier, NOTHING, value.parent)
        return

    holder, pattern = _receiver(call, value)
    if pattern and pattern.type == "identifier":
        yield Link(source, specifier, WHOLE, holder, pattern)
    elif pattern and (entries := plain_entries(pattern)):
        for entry in entries:
            yield Link(source, specifier, entry_name(entry) or "", entry, entry_value(entry))
    else:
        yield Link(source, specifier, WHOLE, value)


def _receiver(call: Node, value: Node) -> tuple[Node, Node | None]:
    """Find what holds a loaded module, and the pattern that names it or takes it apart."""
    then = method_call(value, "then")
    if then and arguments(then) and arguments(then)[0].type in FUNCTIONS:
        return call, next(iter(parameters(arguments(then)[0])), None)
    if value.parent and value.parent.type == "variable_declarator":
        return value.parent, field(value.parent, "name")
    return value, None


def plain_entries(pattern: Node) -> list[Node]:
    """List the entries of a pattern such as `{ a, b: c }`. Any other kind of pattern has none."""
    if pattern.type != "object_pattern":
        return []
    names = ("identifier", "shorthand_property_identifier_pattern")
    for entry in parts(pattern):
        if not entry_name(entry) or entry_value(entry).type not in names:
            return []
    return parts(pattern)


def exports(source: Script) -> dict[str, Node]:
    """Map each of the file's own exports to its node. `module.exports = x` is `default`."""
    found: dict[str, Node] = {}
    for statement in parts(source.root):
        if statement.type == "export_statement" and not field(statement, "source"):
            found.update(_exported(statement))
    for word in source.words("exports"):
        if word.parent and text(word.parent) == "module.exports":
            word = word.parent
        found.update(_assigned_exports(word))
    return found


def _assigned_exports(module: Node) -> Iterator[tuple[str, Node]]:
    """Yield what CommonJS code assigns to `exports`, or to one of its members."""
    member = member_of(module)
    target = member or module
    value = field(target.parent, "right")
    if value is None or field(target.parent, "left") != target:
        return
    if member:
        yield member_name(member) or "default", value
        return
    yield "default", value
    if unwrap(value).type == "object":
        for entry in parts(unwrap(value)):
            yield entry_name(entry) or "", entry_value(entry)


def _exported(statement: Node) -> Iterator[tuple[str, Node]]:
    """Yield each name that an `export` statement gives, with the node behind it."""
    inner = [part for part in parts(statement) if part.type != "decorator"]
    if inner and inner[0].type == "ambient_declaration":
        inner = parts(inner[0])
    if not inner:
        return
    declared = inner[0]
    if has_token(statement, "default") or has_token(statement, "="):
        name = field(declared, "name") if declared.type.endswith("_declaration") else None
        yield "default", name or declared
    elif declared.type == "export_clause":
        for entry in parts(declared):
            if local := field(entry, "name"):
                yield key_name(field(entry, "alias") or local) or "", local
    else:
        has_declarators = declared.type in ("lexical_declaration", "variable_declaration")
        for declarator in parts(declared) if has_declarators else [declared]:
            for name in pattern_names(field(declarator, "name")):
                yield text(name), name
