"""Takes the graph form apart, so that the supervisor can be written again with tools."""

import ast
from dataclasses import replace

from codemods.python.calls import SupervisorCall
from codemods.python.editing import statements
from codemods.python.editing.layout import Group, Item
from codemods.python.editing.style import comments_in
from codemods.python.editor import ModuleEditor
from codemods.python.supervisor.arguments import Argument


def take_apart(editor: ModuleEditor, call: SupervisorCall) -> tuple[Group, list[Argument]]:
    """Delete the form's statements, and return the layout of its agent's call and its options.

    Each comment stays with its option. Those that belong to no option go to the end of the call.
    """
    module = editor.module
    brackets = [part for part in call.form if isinstance(part, ast.Call | ast.List)]
    groups = [editor.brackets(part) for part in brackets]
    items = {item.value.node: item for group in groups for item in group.items}

    arguments = []
    for position, (name, value) in enumerate(call.options.items()):
        item = items.pop(value.node)
        # The comments on `tools=handoff_tools(agents)` are about `agents`.
        outer = items.pop(module.parents[value.node], Item([]))
        above = [*outer.above, *item.above]
        if item.beside and outer.beside:
            above.append(outer.beside.strip())
        arguments.append(Argument(name, item.value, position, above, item.beside or outer.beside))

    comments = []
    for item in items.values():
        comments += [*item.above, item.beside]
    for group in groups[1:]:
        comments += [group.beside_opening, *group.before_closing]
    in_brackets = {comment for part in brackets for comment in comments_in(module.source(part))}
    for part in call.form:
        if isinstance(part, ast.stmt):
            comments += [c for c in statements.comments_of(module, part) if c not in in_brackets]
            editor.add(statements.deleted(module, part))

    layout = replace(groups[0], item_indent=None, closing_indent=None, has_last_comma=True)
    layout.before_closing += [comment.strip() for comment in comments if comment]
    editor.released |= own_nodes(call)
    return layout, arguments


def own_nodes(call: SupervisorCall) -> set[ast.expr]:
    """Find the expressions that are deleted with the form: all that are in no option's value."""
    in_options = {node for value in call.options.values() for node in ast.walk(value.node)}
    in_form = {node for part in call.form or [call.node.func] for node in ast.walk(part)}
    return {node for node in in_form - in_options if isinstance(node, ast.expr)}


def nearest_import(call: SupervisorCall) -> ast.alias:
    """Find an import that has run by the time of the call. New imports can go beside it."""
    module, aliases = call.module, []
    for node in own_nodes(call):
        for binding in module.scopes.reaching(node) if isinstance(node, ast.Name) else ():
            if isinstance(binding.node, ast.alias):
                aliases.append(binding.node)
    return min(aliases, key=module.start, default=module.nodes(ast.alias)[0])
