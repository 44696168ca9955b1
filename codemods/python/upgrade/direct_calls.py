"""Part of the rule `changed-defaults`: before 1.0, tools and models could be called directly."""

import ast
import re
from collections.abc import Iterator

from codemods.knowledge.codes import upgrade as codes
from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Finding
from codemods.python.editor import Editors
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.upgrade.worker_values import is_chat_model
from codemods.python.values import keyword, possible_values

MAY_MAKE_CALLABLE = re.compile(rb"@tool\b|Tool\(|Chat\w+\(|init_chat_model\(")
_REMEDY = "Call its `invoke` method."


def follow_direct_calls(
    project: PythonCodebase, editors: Editors, module: Module
) -> Iterator[Finding]:
    """Turn direct calls of this file's tools and models into `invoke`, in whichever file."""
    for definition in [*_tools(project, module), *_model_variables(project, module)]:
        binding = module.scopes.binding_at(definition)
        for use in project.references(module, binding) if binding else ():
            call = use.module.parents[use.node]
            if isinstance(call, ast.Call) and call.func is use.node:
                yield from _follow(project, editors, use.module, call)
    if project.tree.containing([b"@tool"], PYTHON_ENDINGS):
        yield from _wrapped_tools(project, module)


def _follow(
    project: PythonCodebase, editors: Editors, module: Module, call: ast.Call
) -> list[Finding]:
    values = possible_values(project, module, call.func)
    is_tool = all(isinstance(v, Ref) and v.node in _tools(project, v.module) for v in values)
    if not is_tool and not is_chat_model(project, Ref(module, call.func)):
        return []
    # The old call's second parameter is not that of `invoke`.
    if len(call.args) == 1 and not call.keywords and not isinstance(call.args[0], ast.Starred):
        editors.of(module).replace_node(call.func, f"{module.source(call.func)}.invoke")
        return []
    message = f"On 1.x, a {'tool' if is_tool else 'model'} cannot be called like a function."
    return [codes.API_REMOVED.at(module.location(call), message, remedy=_REMEDY)]


def _wrapped_tools(project: PythonCodebase, module: Module) -> Iterator[Finding]:
    for call in module.nodes(ast.Call):
        function = keyword(call, "func")
        if function is None or not _is_langchains(project, module, call.func, "Tool"):
            continue
        values = possible_values(project, module, function)
        if any(
            isinstance(value, Ref) and not _is_plain_function(project, value) for value in values
        ):
            message = "On 1.x, this raises if `func` is itself a tool, which is no longer callable."
            remedy = "If it may be one, pass its `invoke` method."
            yield codes.API_REMOVED.at(module.location(function), message, remedy=remedy)


def _is_plain_function(project: PythonCodebase, value: Ref) -> bool:
    is_function = isinstance(value.node, ast.Lambda | ast.Attribute | ast.FunctionDef)
    return is_function and value.node not in _tools(project, value.module)


def _tools(project: PythonCodebase, module: Module) -> list[ast.FunctionDef]:
    return [
        function
        for function in module.nodes(ast.FunctionDef)
        for outer in function.decorator_list[:1]
        if _is_langchains(project, module, getattr(outer, "func", outer), "tool")
    ]


def _model_variables(project: PythonCodebase, module: Module) -> list[ast.expr]:
    return [
        target
        for assignment in module.nodes(ast.Assign)
        if isinstance(assignment.value, ast.Call)
        and is_chat_model(project, Ref(module, assignment.value))
        for target in assignment.targets
    ]


def _is_langchains(project: PythonCodebase, module: Module, node: ast.AST, name: str) -> bool:
    return any(
        dotted.startswith("langchain") and dotted.endswith(f".{name}")
        for dotted in project.qualified_names(module, node)
    )
