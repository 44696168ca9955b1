"""Removes entries of imports, exports and declarations, and the statements left empty."""

from tree_sitter import Node

from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.lists import cut, remove_items
from codemods.typescript.syntax import FUNCTIONS, callee, enclosing, field, parts

STATEMENTS = {
    "export_statement",
    "expression_statement",
    "import_statement",
    "lexical_declaration",
    "variable_declaration",
}


def remove_entries(editor: Editor, entries: list[Node]) -> None:
    """Remove the entries, and each list or statement that has nothing else in it."""
    gone = _with_emptied_holders(entries)
    items = []
    for node in gone:
        if _emptied_holder(node, gone):
            continue  # It goes as a part of its holder.
        if node.type in STATEMENTS:
            _remove_statement(editor, node)
        elif node.type == "call_expression":
            _remove_load(editor, node)
        else:
            items.append(node)
    remove_items(editor, sorted(items, key=lambda node: node.start_byte))


def _with_emptied_holders(entries: list[Node]) -> set[Node]:
    gone = set(entries)
    while True:
        emptied = {holder for node in gone if (holder := _emptied_holder(node, gone))}
        if emptied <= gone:
            return gone
        gone |= emptied


def _emptied_holder(node: Node, gone: set[Node]) -> Node | None:
    """Find the list or statement that is left empty when the node and all `gone` go."""
    parent = node.parent
    if parent is None or node.type == "call_expression":
        return None
    if node.type in STATEMENTS:
        return parent if parent.type == "export_statement" else None
    if parent.type in ("import_statement", "export_statement", "variable_declarator"):
        return parent
    if node.type == "object_pattern":
        # The parameter of the function in `import("x").then(...)`.
        function = enclosing(node, FUNCTIONS)
        then = function and function.parent and function.parent.parent
        return field(callee(then), "object") if then else None
    is_empty = parent.type != "object" and all(sibling in gone for sibling in parts(parent))
    return parent if is_empty else None


def _remove_statement(editor: Editor, statement: Node) -> None:
    """Remove a statement, and one of two blank lines that would then meet."""
    source = editor.source
    start, end = source.line_start(statement.start_byte), source.line_end(statement.end_byte)
    is_alone = source.data[start:end].strip() == statement.text
    previous = source.data[source.line_start(max(start - 1, 0)) : start]
    following = source.data[end : source.line_end(end)]
    if is_alone and not previous.strip() and not following.strip():
        editor.splice(start, end + len(following), "")
    else:
        cut(editor, statement.start_byte, statement.end_byte)


def _remove_load(editor: Editor, load: Node) -> None:
    """Take the module out of `import("x").then((x) => ...)`. The function still runs later."""
    then = load.parent and load.parent.parent
    function = parts(field(then, "arguments"))[0]
    editor.replace(load, "Promise.resolve()")
    editor.replace(field(function, "parameters") or field(function, "parameter") or load, "()")
