"""What a file takes from other modules and gives to them, in every module syntax."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from codemods.typescript.scopes import pattern_names
from codemods.typescript.syntax import (
    FUNCTIONS,
    Source,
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
    """One `name` taken from a module: an export, the `WHOLE` module, or `NOTHING` but effects.

    `node` is the specifier of an import or export, an entry of a pattern, the declarator that
    holds the whole module, or else the expression that loads it.
    """

    source: Source
    specifier: Node
    name: str
    node: Node
    local: Node | None = None
    exported_as: str | None = None

    @property
    def module(self) -> str:
        return string_value(self.specifier) or ""


def links(source: Source) -> list[Link]:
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
    """`x` for `require("x")` and `import("x")`."""
    is_load = node.type == "call_expression" and text(field(node, "function")) in (
        "require",
        "import",
    )
    return string_value(arguments(node)[0]) if is_load and arguments(node) else None


def _imported(source: Source, statement: Node) -> Iterator[Link]:
    clause = parts(statement)[0]
    specifier = field(statement, "source") or field(clause, "source")
    if specifier is None:
        return
    if clause.type == "import_require_clause":
        yield Link(source, specifier, WHOLE, clause, parts(clause)[0])
    elif clause.type != "import_clause":
        yield Link(source, specifier, NOTHING, statement)
    for part in parts(clause) if clause.type == "import_clause" else []:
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


def _reexported(source: Source, statement: Node, specifier: Node) -> Iterator[Link]:
    clause = parts(statement)[0]
    if clause.type == "export_clause":
        for entry in parts(clause):
            public = key_name(field(entry, "alias") or field(entry, "name"))
            yield Link(source, specifier, entry_name(entry) or "", entry, exported_as=public)
    else:
        public = text(parts(clause)[0]) if clause.type == "namespace_export" else WHOLE
        yield Link(source, specifier, WHOLE, statement, exported_as=public)


def _loaded(source: Source, call: Node) -> Iterator[Link]:
    specifier, value = arguments(call)[0], outermost(call)
    if value.parent and value.parent.type == "await_expression":
        value = outermost(value.parent)
    holder, target = value.parent, None
    then = method_call(value, "then")
    if then and arguments(then) and arguments(then)[0].type in FUNCTIONS:
        holder = call
        target = next(iter(parameters(arguments(then)[0])), None)
    elif holder and holder.type == "variable_declarator":
        target = field(holder, "name")
    elif holder and holder.type == "expression_statement":
        yield Link(source, specifier, NOTHING, holder)
        return
    if target and holder and target.type == "identifier":
        yield Link(source, specifier, WHOLE, holder, target)
    elif target and (entries := plain_entries(target)):
        for entry in entries:
            yield Link(source, specifier, entry_name(entry) or "", entry, entry_value(entry))
    else:
        yield Link(source, specifier, WHOLE, value)


def plain_entries(pattern: Node) -> list[Node]:
    """The entries of `{ a, b: c }`; none if it is any other kind of pattern."""
    entries = parts(pattern) if pattern.type == "object_pattern" else []
    simple = ("identifier", "shorthand_property_identifier_pattern")
    plain = all(entry_name(entry) and entry_value(entry).type in simple for entry in entries)
    return entries if plain else []


def exports(source: Source) -> dict[str, Node]:
    """The node behind each of the file's own exports. `module.exports = x` is `default`."""
    found: dict[str, Node] = {}
    for statement in parts(source.root):
        if statement.type == "export_statement" and not field(statement, "source"):
            found.update(_exported(statement))
    for word in source.words("exports"):
        whole = word.parent if text(word.parent) == "module.exports" else word
        target = whole and (member_of(whole) or whole)
        value = field(target.parent, "right") if target else None
        if not (target and value and field(target.parent, "left") == target):
            continue
        found[(target != whole and member_name(target)) or "default"] = value
        if target == whole and unwrap(value).type == "object":
            found.update({entry_name(e) or "": entry_value(e) for e in parts(unwrap(value))})
    return found


def _exported(statement: Node) -> Iterator[tuple[str, Node]]:
    inner = [part for part in parts(statement) if part.type != "decorator"]
    if inner and inner[0].type == "ambient_declaration":
        inner = parts(inner[0])
    if not inner:
        return
    declared = inner[0]
    if has_token(statement, "default") or has_token(statement, "="):
        is_named = declared.type.endswith("_declaration") and field(declared, "name")
        yield "default", is_named or declared
    elif declared.type == "export_clause":
        for entry in parts(declared):
            if local := field(entry, "name"):
                yield key_name(field(entry, "alias") or local) or "", local
    else:
        has_declarators = declared.type in ("lexical_declaration", "variable_declaration")
        for declarator in parts(declared) if has_declarators else [declared]:
            yield from ((text(name), name) for name in pattern_names(field(declarator, "name")))
