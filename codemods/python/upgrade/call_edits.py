"""Finding calls of a library's function, and changing their arguments in the owner's layout."""

import ast
from dataclasses import replace

from codemods.python.editing import layout
from codemods.python.editing.layout import Item
from codemods.python.editor import ModuleEditor
from codemods.python.project import External, PythonCodebase
from codemods.python.source import Module


def calls_of(project: PythonCodebase, module: Module, names: frozenset[str]) -> list[ast.Call]:
    """Find the calls that can only be of one of these dotted names."""
    if not any(name.rpartition(".")[2] in module.text for name in names):
        return []
    return [call for call in module.nodes(ast.Call) if is_call_of(project, module, call, names)]


def is_call_of(
    project: PythonCodebase, module: Module, node: ast.AST, names: frozenset[str]
) -> bool:
    return isinstance(node, ast.Call) and all(
        isinstance(origin, External) and origin.name in names
        for origin in project.origins(module, node.func)
    )


def is_open_ended(call: ast.Call) -> bool:
    starred = any(isinstance(value, ast.Starred | ast.GeneratorExp) for value in call.args)
    return starred or any(argument.arg is None for argument in call.keywords)


def root_name(expression: ast.expr) -> ast.Name | None:
    """Return the name that a dotted expression starts with: `a`, of `a.b.c`."""
    while isinstance(expression, ast.Attribute):
        expression = expression.value
    return expression if isinstance(expression, ast.Name) else None


def import_of(module: Module, expression: ast.expr) -> ast.alias | None:
    """Return the import that a dotted name starts from."""
    name = root_name(expression)
    bindings = module.scopes.reaching(name) if name else []
    return next((b.node for b in bindings if isinstance(b.node, ast.alias)), None)


def rename_keyword(editor: ModuleEditor, module: Module, argument: ast.keyword, name: str) -> None:
    start = module.start(argument)
    editor.replace(start, start + len(argument.arg or ""), name)


def holds_library_name(project: PythonCodebase, module: Module, call: ast.Call) -> bool:
    """Tell whether a call uses a name from the supervisor library.

    The supervisor rule edits such a name later, so the call cannot be written anew.
    """
    return any(
        name.startswith("langgraph_supervisor")
        for node in ast.walk(call)
        if isinstance(node, ast.Name)
        for name in project.qualified_names(module, node)
    )


class CallRewrite:
    """Writes a call anew with its comments, and breaks its line only if that gets too long.

    Edits inside the call are carried along if they were made before.
    """

    def __init__(self, editor: ModuleEditor, call: ast.Call) -> None:
        self._editor, self._call = editor, call
        self._group = editor.brackets(call)
        self._written = {item.value.node: item for item in self._group.items}

    def set_function(self, name: str) -> None:
        self._group.opening = f"{name}("
        self._editor.release(self._call.func)

    def append(self, argument: str) -> None:
        self._group.items.append(Item([argument]))

    def remove(self, argument: ast.keyword) -> None:
        """Remove an argument, with its comments."""
        self._group.items.remove(self._written[argument.value])

    def wrap(self, value: ast.expr, function: str, argument: str) -> None:
        """Turn the argument `value` into `function(value, argument)`."""
        item = self._written[value]
        item.parts[-1] = layout.call(function, item.value, argument)

    def write(self) -> None:
        editor, module = self._editor, self._editor.module
        start = module.start(self._call)
        column = start - module.line_start(start)
        style, old_width = editor.style, module.line_end(start) - module.line_start(start)
        # An owner who left the line too long would not break it now.
        style = replace(style, width=2 * old_width) if old_width > style.width else style
        code = layout.printed([self._group], style, module.indent_at(start), column)
        editor.replace_node(self._call, code)
