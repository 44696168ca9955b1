"""The top-level definitions of the templates, in TypeScript or JavaScript and in a file's style."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tree_sitter import Node

from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.style import Style
from codemods.typescript.links import links
from codemods.typescript.scopes import Scopes, is_reference
from codemods.typescript.syntax import (
    Source,
    decode,
    field,
    has_token,
    parts,
    statement_of,
    text,
    walk,
)

TYPE_SYNTAX = frozenset(
    {
        "asserts_annotation",
        "type_annotation",
        "type_arguments",
        "type_parameters",
        "type_predicate_annotation",
    }
)
ASSERTIONS = ("as_expression", "satisfies_expression")
RUNTIME_INDENT = "  "


@dataclass(frozen=True)
class External:
    specifier: str
    name: str
    local: str
    is_type: bool


@dataclass(frozen=True)
class Definition:
    """`code` has no `export`. `needs` names other definitions."""

    comment: str
    code: str
    is_type: bool
    needs: tuple[str, ...]
    externals: tuple[External, ...]


@cache
def definitions(typed: bool) -> dict[str, Definition]:
    found = {}
    folder = files("codemods.templates").joinpath("typescript")
    for file in sorted(folder.iterdir(), key=lambda file: file.name):
        if file.name.endswith(".ts"):
            # A checkout on Windows may have changed the line ends.
            source = Source(file.name, file.read_bytes().replace(b"\r\n", b"\n"))
            found.update(_definitions_in(source if typed else _without_types(source)))
    return found


def closure(names: list[str], typed: bool, present: frozenset[str]) -> list[str]:
    """The definitions and all that they need, each after its needs, without those `present`."""
    ordered: list[str] = []
    seen = set(present)

    def visit(name: str) -> None:
        if name not in seen:
            seen.add(name)
            for need in definitions(typed)[name].needs:
                visit(need)
            ordered.append(name)

    for name in names:
        visit(name)
    return ordered


def _definitions_in(source: Source) -> dict[str, Definition]:
    imported = {text(link.local): link for link in source.derived(links)}
    top, scopes = source.root, Scopes.of(source)
    found = {}
    for name, binding in scopes.declared_in(top).items():
        if name in imported:
            continue
        statement = statement_of(binding.name)
        declaration = field(statement, "declaration") or statement
        used = dict.fromkeys(
            text(node)
            for node in walk(declaration)
            if is_reference(node) and (meant := scopes.lookup(node)) and meant.scope == top
        )
        external = [imported[n] for n in used if n in imported and imported[n].module[0] != "."]
        above = statement.prev_named_sibling
        found[name] = Definition(
            comment=f"{text(above)}\n" if above and above.type == "comment" else "",
            code=text(declaration),
            is_type=declaration.type in ("interface_declaration", "type_alias_declaration"),
            needs=tuple(n for n in used if n != name and imported.get(n) not in external),
            externals=tuple(
                External(link.module, link.name, text(link.local), _is_type_import(link.node))
                for link in external
            ),
        )
    return found


def _is_type_import(entry: Node) -> bool:
    return has_token(entry, "type") or has_token(statement_of(entry), "type")


def _without_types(source: Source) -> Source:
    """Declarations of types stay, and nothing needs them any more."""
    editor = Editor(source)
    for node in walk(
        source.root, TYPE_SYNTAX | {"interface_declaration", "type_alias_declaration"}
    ):
        if node.type in TYPE_SYNTAX:
            editor.splice(node.start_byte, node.end_byte, "")
        elif node.type in ASSERTIONS:
            editor.splice(parts(node)[0].end_byte, node.end_byte, "")
        elif node.type == "optional_parameter":
            mark = next(child for child in node.children if child.type == "?")
            editor.splice(mark.start_byte, mark.end_byte, "")
    return Source(source.path, editor.result())


def restyled(code: str, style: Style) -> str:
    """The code with the style's quotes, semicolons and indentation."""
    source = Source("helpers.ts", code.encode())
    editor = Editor(source)
    for node in walk(source.root):
        inner = text(node)[1:-1] if node.type == "string" else None
        if inner is not None and not re.search("[\"']", inner):
            editor.replace(node, style.quoted(inner))
    # A semicolon stays where the next line would otherwise continue the statement.
    for end in () if style.semicolon else re.finditer(rb";(?=\n(?!\s*[(\[`]))", source.data):
        token = source.root.descendant_for_byte_range(*end.span())
        if token and token.type == ";":
            editor.splice(*end.span(), "")
    return re.sub(
        rf"(?m)^({RUNTIME_INDENT})+",
        lambda margin: style.indent * (len(margin[0]) // len(RUNTIME_INDENT)),
        decode(editor.result()),
    )
