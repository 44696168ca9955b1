"""Turns the templates' TypeScript into JavaScript, and into the style of the owner's files."""

import re

from tree_sitter import Node

from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.style import Style
from codemods.typescript.syntax import Script, decode, parts, text, walk

# The templates are laid out as Prettier does by default.
TEMPLATE_WIDTH = 80
TEMPLATE_INDENT = "  "

_TYPE_SYNTAX = frozenset(
    {
        "asserts_annotation",
        "type_annotation",
        "type_arguments",
        "type_parameters",
        "type_predicate_annotation",
    }
)
_TYPE_DECLARATIONS = frozenset({"interface_declaration", "type_alias_declaration"})
_ASSERTIONS = ("as_expression", "satisfies_expression")


def without_types(source: Script) -> Script:
    """Strip a template's annotations and casts. Its types stay, but nothing needs them any more."""
    editor = Editor(source)
    for node in walk(source.root, _TYPE_SYNTAX | _TYPE_DECLARATIONS):
        if node.type in _TYPE_SYNTAX:
            editor.splice(node.start_byte, node.end_byte, "")
        elif node.type in _ASSERTIONS:
            editor.splice(parts(node)[0].end_byte, node.end_byte, "")
        elif node.type == "parenthesized_expression" and parts(node)[0].type in _ASSERTIONS:
            editor.splice(node.start_byte, node.start_byte + 1, "")
            editor.splice(node.end_byte - 1, node.end_byte, "")
        elif node.type == "optional_parameter":
            mark = next(child for child in node.children if child.type == "?")
            editor.splice(mark.start_byte, mark.end_byte, "")
    return Script(source.path, editor.result())


def _with_parameters_refitted(code: str) -> str:
    """Put each function's parameters on one line if they fit, or else each on its own.

    A template's line gets longer with `export`, and shorter without its types.
    """
    source = Script("helpers.ts", code.encode())
    editor = Editor(source)
    for node in walk(source.root, _TYPE_DECLARATIONS):
        is_declared = node.parent and node.parent.type.endswith("function_declaration")
        if node.type != "formal_parameters" or not is_declared:
            continue
        parameters = [text(parameter) for parameter in parts(node)]
        if "\n" in "".join(parameters):
            continue
        fitted = f"({', '.join(parameters)})"
        if _width_with(source, node, fitted) > TEMPLATE_WIDTH:
            lines = "".join(f"{TEMPLATE_INDENT}{parameter},\n" for parameter in parameters)
            fitted = f"(\n{lines})"
        editor.replace(node, fitted)
    return decode(editor.result())


def _width_with(source: Script, node: Node, code: str) -> int:
    """Measure the line that would result from putting `code` in place of the node."""
    before = source.slice(source.line_start(node.start_byte), node.start_byte)
    after = source.slice(node.end_byte, source.line_end(node.end_byte))
    return len(f"{before}{code}{after}".rstrip())


def restyled(code: str, style: Style) -> str:
    """Give template code the style's quotes, semicolons and indentation."""
    source = Script("helpers.ts", _with_parameters_refitted(code).encode())
    editor = Editor(source)
    for node in walk(source.root):
        content = text(node)[1:-1]
        if node.type == "string" and not re.search("[\"']", content):
            editor.replace(node, style.quoted(content))
    if not style.semicolon:
        _remove_semicolons(editor)

    def margin(match: re.Match[str]) -> str:
        return style.indent * (len(match[0]) // len(TEMPLATE_INDENT))

    return re.sub(rf"(?m)^({TEMPLATE_INDENT})+", margin, decode(editor.result()))


def _remove_semicolons(editor: Editor) -> None:
    """Remove each line's last semicolon, unless the next line would then continue the statement."""
    source = editor.source
    for end in re.finditer(rb";(?=\n(?!\s*[(\[`]))", source.data):
        token = source.root.descendant_for_byte_range(*end.span())
        if token and token.type == ";":
            editor.splice(*end.span(), "")
