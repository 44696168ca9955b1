"""Whether an app gives its runs a recursion limit that they could reach."""

import ast

from codemods.model.files import PYTHON_ENDINGS
from codemods.python.emit.written import marked_spans
from codemods.python.kinds import is_call_of
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.values import constant

_KEY = "recursion_limit"
# A limit this high is a way of saying that there is none.
_OUT_OF_REACH = 1000


def passes_step_limit(project: PythonCodebase) -> bool:
    """Tell whether some code passes a `recursion_limit` that may bind a supervisor."""
    for path in project.tree.containing([_KEY.encode()], PYTHON_ENDINGS):
        module = project.module(path)
        if module is None:
            return True
        ours = marked_spans(module)
        for place, value in _settings_in(module):
            is_in_helpers = any(start <= module.start(place) < end for start, end in ours)
            if not is_in_helpers and _may_bind(project, module, place, value):
                return True
    return False


def _settings_in(module: Module) -> list[tuple[ast.keyword | ast.expr, ast.expr | None]]:
    """List each place that names the limit, with its value where that stands beside it."""
    settings: list[tuple[ast.keyword | ast.expr, ast.expr | None]] = []
    for argument in module.nodes(ast.keyword):
        if argument.arg == _KEY:
            settings.append((argument, argument.value))
    for key in module.nodes(ast.Constant):
        if key.value == _KEY:
            holder = module.parents[key]
            if isinstance(holder, ast.Dict) and key in holder.keys:
                settings.append((key, holder.values[holder.keys.index(key)]))
            else:
                settings.append((key, None))
    return settings


def _may_bind(
    project: PythonCodebase, module: Module, place: ast.AST, value: ast.expr | None
) -> bool:
    if value is None:
        return True
    if isinstance(value, ast.Name) and value.id == "RECURSION_LIMIT":
        origins = project.origins(module, value)
        if all(isinstance(origin, Ref) and marked_spans(origin.module) for origin in origins):
            return False  # An earlier run bound the default.
    literal = constant(project, module, value)
    if literal and isinstance(literal.value, int) and literal.value >= _OUT_OF_REACH:
        return False
    return not _is_bound_to_a_react_agent(project, module, place)


def _is_bound_to_a_react_agent(project: PythonCodebase, module: Module, place: ast.AST) -> bool:
    """Tell whether this is `create_react_agent(...).with_config(...)`, which binds only that."""
    call = next((node for node in module.ancestors(place) if isinstance(node, ast.Call)), None)
    method = call.func if call else None
    if not (isinstance(method, ast.Attribute) and method.attr == "with_config"):
        return False
    return is_call_of(project, Ref(module, method.value), "create_react_agent")
