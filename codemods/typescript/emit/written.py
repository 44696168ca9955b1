"""Recognises the helpers that this or an earlier release wrote in TypeScript or JavaScript."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from codemods.knowledge.helpers import (
    SIGNATURE,
    Fingerprint,
    TopLevelDefinition,
    WrittenHelpers,
    recognise,
    recorded_names,
)
from codemods.typescript.syntax import Script, field, parts, text, walk

_VARIABLES = ("lexical_declaration", "variable_declaration")
_REQUIRE = re.compile(r"(const|let|var)\s[^=]*=\s*require\(")
_EXPORT_OR_DIRECTIVE = re.compile(r"""export\s*(type\s*)?\{|module\.exports\b|["']use \w+["']|;$""")
_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
# Formatters add and remove these. What they group is kept by `_GROUPING` below.
_PUNCTUATION = frozenset({"(", ")", ",", ";", "comment", "empty_statement"})
_GROUPING = ("_expression", "_statement", "_declaration", "_function", "arguments")


def helpers_in(source: Script) -> WrittenHelpers:
    """Find our helpers in a file, with the releases that wrote them and the owner's edits."""
    ours, header = recorded_names("typescript"), _our_header(source)
    statements = parts(source.root)
    if not any(_defined_name(statement) in ours for statement in statements):
        return WrittenHelpers(is_helper_module=header is not None)

    others = [
        statement
        for statement in statements
        if not _defined_name(statement) and not _is_import_or_export(statement)
    ]
    return recognise(
        "typescript",
        definitions_in(source),
        header=header,
        has_other_statements=bool(others),
        changed_elsewhere={name for statement in others for name in _names_changed_by(statement)},
    )


def definitions_in(source: Script) -> list[TopLevelDefinition]:
    """Describe each top-level definition of the file, whoever wrote it."""
    has_header = _our_header(source) is not None
    definitions = []
    for statement in parts(source.root):
        name = _defined_name(statement)
        if name is None:
            continue
        above = _comments_above(statement)
        inside = list(walk(statement))
        comments = [text(node) for node in (*above, *inside) if node.type == "comment"]
        declaration = field(statement, "declaration") or statement
        definition = TopLevelDefinition(
            name=name,
            local_name=name,
            start=(above[0] if above else statement).start_byte,
            end=statement.end_byte,
            line=statement.start_point[0] + 1,
            fingerprint=Fingerprint.of(_tokens(declaration), comments),
            mentions=frozenset(text(node) for node in inside if node.type in _NAMES),
            is_marked_as_ours=has_header,
        )
        definitions.append(definition)
    return definitions


def _our_header(source: Script) -> str | None:
    comments = (text(node) for node in source.root.children if node.type == "comment")
    return next((comment for comment in comments if SIGNATURE in comment), None)


def _is_import_or_export(statement: Node) -> bool:
    code = text(statement)
    is_import = statement.type == "import_statement" or _REQUIRE.match(code)
    return bool(is_import or _EXPORT_OR_DIRECTIVE.match(code))


def _defined_name(statement: Node) -> str | None:
    """Return the name of a function, a class, a type, or a variable that is declared alone."""
    if _is_import_or_export(statement):
        return None
    declaration = field(statement, "declaration") or statement
    if declaration.type in _VARIABLES and len(parts(declaration)) == 1:
        declaration = parts(declaration)[0]
    name = field(declaration, "name")
    return text(name) if name and name.type in _NAMES else None


def _comments_above(statement: Node) -> list[Node]:
    """Return the comments that stand right above a statement, less our header."""
    comments: list[Node] = []
    below = statement
    while (above := below.prev_sibling) and above.type == "comment":
        is_adjacent = above.end_point[0] + 1 >= below.start_point[0]
        before = above.prev_sibling
        ends_another_line = before is not None and before.end_point[0] == above.start_point[0]
        if not is_adjacent or ends_another_line or SIGNATURE in text(above):
            break
        comments.insert(0, above)
        below = above
    return comments


def _tokens(declaration: Node) -> Iterator[str]:
    """Spell out a declaration, less all that a formatter may change."""
    pending: list[Node | str] = [declaration]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif node.type == "string":
            yield _string_token(node)
        elif node.child_count == 0:
            yield text(node)
        elif node.type.endswith(_GROUPING) and node.type != "parenthesized_expression":
            pending += [")", *reversed(_significant_children(node)), "("]
        else:
            pending += reversed(_significant_children(node))


def _significant_children(node: Node) -> list[Node]:
    children = [child for child in node.children if child.type not in _PUNCTUATION]
    if node.type == "statement_block":
        return [child for child in children if child.is_named]
    if node.type in ("union_type", "intersection_type") and not children[0].is_named:
        return children[1:]  # A long union is written with a leading `|`.
    return children


def _string_token(string: Node) -> str:
    """Spell a string the same in either kind of quotes, and a key the same with or without any."""
    content = re.sub(r"""\\(["'])""", r"\1", text(string)[1:-1])
    is_key = string in (field(string.parent, "key"), field(string.parent, "name"))
    return content if is_key else f'"{content}"'


def _names_changed_by(statement: Node) -> Iterator[str]:
    """Yield each name that the statement assigns to, or whose properties it sets."""
    for node in walk(statement):
        if node.type in ("assignment_expression", "augmented_assignment_expression"):
            yield text(field(node, "left")).partition(".")[0]
