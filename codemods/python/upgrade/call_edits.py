"""Finding calls of a library's function, and changing their arguments in the owner's layout."""

import ast
import re

from codemods.python.editor import ModuleEditor
from codemods.python.project import External, Project
from codemods.python.source import Module

_AFTER_ARGUMENTS = re.compile(r"#[^\r\n]*|([),])")


def calls_of(project: Project, module: Module, names: frozenset[str]) -> list[ast.Call]:
    """The calls that can only be of one of these dotted names."""
    if not any(name.rpartition(".")[2] in module.text for name in names):
        return []
    return [call for call in module.nodes(ast.Call) if is_call_of(project, module, call, names)]


def is_call_of(project: Project, module: Module, node: ast.AST, names: frozenset[str]) -> bool:
    return isinstance(node, ast.Call) and all(
        isinstance(origin, External) and origin.name in names
        for origin in project.origins(module, node.func)
    )


def is_open_ended(call: ast.Call) -> bool:
    starred = any(isinstance(value, ast.Starred | ast.GeneratorExp) for value in call.args)
    return starred or any(argument.arg is None for argument in call.keywords)


def root_name(expression: ast.expr) -> ast.Name | None:
    """`a`, in `a.b.c`."""
    while isinstance(expression, ast.Attribute):
        expression = expression.value
    return expression if isinstance(expression, ast.Name) else None


def import_of(module: Module, expression: ast.expr) -> ast.alias | None:
    """The import that a dotted name starts from."""
    name = root_name(expression)
    bindings = module.scopes.reaching(name) if name else []
    return next((b.node for b in bindings if isinstance(b.node, ast.alias)), None)


def rename_keyword(editor: ModuleEditor, module: Module, argument: ast.keyword, name: str) -> None:
    start = module.start(argument)
    editor.replace(start, start + len(argument.arg or ""), name)


def replace_callee(editor: ModuleEditor, module: Module, call: ast.Call, name: str) -> None:
    """Arguments that stand aligned under the first one stay aligned."""
    editor.replace_node(call.func, name)
    if old := root_name(call.func):
        editor.release(old)
    first, *others = _arguments(call)
    shift = len(name) - len(module.source(call.func))
    for argument in others if first.lineno == call.func.lineno else ():
        indent = _indent_of(module, argument)
        if indent == " " * first.col_offset:
            start = module.start(argument)
            editor.replace(start - len(indent), start, " " * (len(indent) + shift))


def append_argument(editor: ModuleEditor, module: Module, call: ast.Call, text: str) -> None:
    last, closing = _arguments(call)[-1], module.end(call) - 1
    marks = [m for m in _AFTER_ARGUMENTS.finditer(module.text, module.end(last), closing) if m[1]]
    end = marks[-1].end() if marks else module.end(last)
    has_comma = bool(marks) and marks[-1][1] == ","
    indent = _indent_of(module, last)
    line_end = re.compile(r"[\r\n]").search(module.text, end, closing)
    if indent is not None and line_end:
        # After any comment, which belongs to the old last argument.
        comma = "" if has_comma else ","
        rest = module.text[end : line_end.start()]
        editor.replace(end, line_end.start(), f"{comma}{rest}\n{indent}{text}{',' * has_comma}")
    else:
        editor.replace(end, end, f" {text}," if has_comma else f", {text}")


def _arguments(call: ast.Call) -> list[ast.expr | ast.keyword]:
    arguments: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    return sorted(arguments, key=lambda node: (node.lineno, node.col_offset))


def _indent_of(module: Module, node: ast.expr | ast.keyword) -> str | None:
    """None where the node does not start its line."""
    before = module.text[module.line_starts[node.lineno - 1] : module.start(node)]
    return None if before.strip() else before
