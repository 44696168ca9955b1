"""What a worker's model and prompt are seen to be."""

import ast
import re

from codemods.python.kinds import is_text
from codemods.python.project import External, Origin, PythonCodebase, Ref
from codemods.python.scopes import FUNCTIONS
from codemods.python.upgrade.call_edits import is_open_ended
from codemods.python.values import MAX_DEPTH, keyword, possible_values

_MODEL_CLASS = re.compile(r"\w*Chat(?!\w*(?:Prompt|Message))\w*")
_WRAPPING_METHODS = ("bind", "with_", "configurable_", "partial")


def is_chat_model(project: PythonCodebase, model: Ref) -> bool:
    """Tell whether this is always a provider's model, with nothing bound to it or piped into it."""
    values = _values(project, model)
    return bool(values) and all(_constructs_model(project, value) for value in values)


def other_than_model(project: PythonCodebase, model: Ref) -> list[Origin]:
    """Return the possible values that are not known to be a plain model or a model's name."""
    values = _values(project, model)
    return [v for v in values if not (_constructs_model(project, v) or _is_text(project, v))]


def other_than_text(project: PythonCodebase, prompt: Ref) -> list[Origin]:
    """Return the possible values that are not known to be a string, a system message or None."""
    return [value for value in _values(project, prompt) if not _is_text(project, value)]


def described(project: PythonCodebase, value: Origin) -> str:
    """Say where a value comes from. Say nothing if its trail ends in the project's own data."""
    if not isinstance(value, Ref):
        return f"comes from `{value.name}`" if isinstance(value, External) else ""
    module, node = value.module, value.node
    if isinstance(node, FUNCTIONS):
        return f"is the function at {module.location(node)}"
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return f"is the chain at {module.location(node)}"
    if isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute) and node.func.attr.startswith(_WRAPPING_METHODS):
            return f"comes from `{node.func.attr}` at {module.location(node)}"
        if names := sorted(project.qualified_names(module, node.func)):
            return f"comes from `{names[0]}` at {module.location(node)}"
    return ""


def _is_text(project: PythonCodebase, value: Origin) -> bool:
    return isinstance(value, Ref) and is_text(project, value.module, value.node)


def _constructs_model(project: PythonCodebase, value: Origin) -> bool:
    if not isinstance(value, Ref) or not isinstance(value.node, ast.Call):
        return False
    call, names = value.node, project.qualified_names(value.module, value.node.func)
    if len(names) != len(project.origins(value.module, call.func)):
        return False
    if all(name.endswith(".init_chat_model") and name.startswith("langchain.") for name in names):
        is_named = bool(call.args or keyword(call, "model"))
        return is_named and all(k.arg not in (None, "configurable_fields") for k in call.keywords)
    return all(
        n.startswith("langchain_") and _MODEL_CLASS.fullmatch(n.rpartition(".")[2]) for n in names
    )


def _values(project: PythonCodebase, ref: Ref, depth: int = 0) -> list[Origin]:
    """Return an expression's possible values but None, following a parameter to its callers."""
    found: list[Origin] = []
    for value in possible_values(project, ref.module, ref.node):
        if isinstance(value, Ref) and isinstance(value.node, ast.Constant):
            found += [value] if value.node.value is not None else []
        elif isinstance(value, Ref) and depth < MAX_DEPTH and (passed := _passed(project, value)):
            found += [
                inner for argument in passed for inner in _values(project, argument, depth + 1)
            ]
        else:
            found.append(value)
    return found


def _passed(project: PythonCodebase, parameter: Ref) -> list[Ref]:
    """Return all that a plain function's parameter is given, or nothing if callers are unseen."""
    module, node = parameter.module, parameter.node
    signature = module.parents.get(node)
    if not isinstance(node, ast.arg) or not isinstance(signature, ast.arguments):
        return []
    function = module.parents[signature]
    binding = module.scopes.binding_at(function)
    if not binding or isinstance(binding.scope, ast.ClassDef):
        return []
    if getattr(function, "decorator_list", None) or node in (signature.vararg, signature.kwarg):
        return []
    positional = [*signature.posonlyargs, *signature.args]
    defaults = dict(zip(reversed(positional), reversed(signature.defaults), strict=False))
    default = defaults.get(node) or dict(
        zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    ).get(node)
    passed = []
    for use in project.references(module, binding):
        call = use.module.parents[use.node]
        if not isinstance(call, ast.Call) or call.func is not use.node or is_open_ended(call):
            return []
        given = dict(zip(positional, call.args, strict=False)).get(node) or keyword(call, node.arg)
        if given:
            passed.append(Ref(use.module, given))
        elif default:
            passed.append(Ref(module, default))
    return passed
