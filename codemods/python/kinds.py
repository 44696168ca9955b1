"""Whether an expression is certain to be of some type. Annotations are not taken on trust."""

import ast

from codemods.python.project import Origin, PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.values import MAX_DEPTH, possible_values

_TEXT_METHODS = {
    *("format", "format_map", "join", "replace", "strip", "lstrip", "rstrip", "lower", "upper"),
    *("read", "read_text", "decode", "render", "substitute", "safe_substitute"),
}
_TEXT_FUNCTIONS = {"textwrap.dedent", "inspect.cleandoc", "os.getenv", "os.environ.get"}


def is_text(project: PythonCodebase, module: Module, node: ast.AST) -> bool:
    """Whether `create_agent` takes it as `system_prompt`: a string, a SystemMessage or None."""
    return all(
        _is_string(project, value, 0)
        or _is_none(value)
        or is_call_of(project, value, "SystemMessage")
        for value in possible_values(project, module, node)
    )


def is_list(project: PythonCodebase, module: Module, node: ast.AST) -> bool:
    return all(_is_list(value) for value in possible_values(project, module, node))


def is_call_of(project: PythonCodebase, value: Origin, *names: str) -> bool:
    """Whether the value is a call of something that LangChain or LangGraph names so."""
    if not (isinstance(value, Ref) and isinstance(value.node, ast.Call)):
        return False
    called = project.qualified_names(value.module, value.node.func)
    return any(name.startswith("lang") and name.rpartition(".")[2] in names for name in called)


def _is_none(value: Origin) -> bool:
    return (
        isinstance(value, Ref) and isinstance(value.node, ast.Constant) and value.node.value is None
    )


def _is_string(project: PythonCodebase, value: Origin, depth: int) -> bool:
    if not isinstance(value, Ref) or depth > MAX_DEPTH:
        return False
    module, node = value.module, value.node
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Mod):
        while isinstance(node, ast.BinOp):
            node = node.left
        lefts = possible_values(project, module, node)
        return all(_is_string(project, left, depth + 1) for left in lefts)
    if isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute) and node.func.attr in _TEXT_METHODS:
            return True
        return _is_builtin(value, "str") or bool(
            project.qualified_names(module, node.func) & _TEXT_FUNCTIONS
        )
    if isinstance(node, ast.Set):  # A string too new for `ast` is masked as a set.
        return module.source(node).lower().startswith(("f", "rf", '"', "'"))
    return isinstance(node, ast.JoinedStr) or _is_extended(value)


def _is_list(value: Origin) -> bool:
    if not isinstance(value, Ref):
        return False
    summed = isinstance(value.node, ast.BinOp) and isinstance(value.node.op, ast.Add)
    written = isinstance(value.node, ast.List | ast.ListComp | ast.Tuple)
    return written or summed or _is_builtin(value, "list") or _is_extended(value)


def _is_builtin(call: Ref, name: str) -> bool:
    function = call.node.func if isinstance(call.node, ast.Call) else None
    named = isinstance(function, ast.Name) and function.id == name
    return named and not call.module.scopes.visible(name, call.node)


def _is_extended(value: Ref) -> bool:
    """Whether it is the `x` of `x += ...`, which keeps the type that other assignments give it."""
    return isinstance(value.node, ast.Name) and isinstance(
        value.module.parents[value.node], ast.AugAssign
    )
