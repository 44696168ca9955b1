"""Keeps code that passed a type checker passing.

The library's graph took any input, and any runnable as its model. `create_agent` and `StateGraph`
are stricter about both, though they run the same values.
"""

import ast
import posixpath
import re
from functools import lru_cache

from codemods.model.files import bytes_of
from codemods.model.tree import folders_above
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.values import possible_values

_MAY_NAME_A_CHECKER = (
    *("pyproject.toml", "setup.cfg", "tox.ini", ".pre-commit-config.yaml", "Makefile"),
    *("requirements.txt", "requirements-dev.txt"),
)
_CHECKER_SETTINGS = ("mypy.ini", ".mypy.ini", "pyrightconfig.json", "ty.toml", "pyrefly.toml")
_CHECKER = re.compile(rb"mypy|pyright|pyrefly|\[tool\.ty\b")
_WIDER_THAN_CHAT_MODEL = re.compile(r"Runnable|LanguageModelLike|BaseLanguageModel")
_WRAP_A_MODEL = {"bind", "bind_tools", "with_config", "with_fallbacks", "with_retry"}


@lru_cache(maxsize=64)
def is_type_checked(project: PythonCodebase, module: Module) -> bool:
    """Tell whether the project names a type checker, or the file annotates all its functions."""
    if module.is_notebook:
        return False
    functions = [*module.nodes(ast.FunctionDef), *module.nodes(ast.AsyncFunctionDef)]
    if functions and all(getattr(function, "returns", None) for function in functions):
        return True
    tree = project.tree
    for folder in folders_above(module.path):
        if any(tree.exists(posixpath.join(folder, name)) for name in _CHECKER_SETTINGS):
            return True
        paths = filter(tree.exists, (posixpath.join(folder, n) for n in _MAY_NAME_A_CHECKER))
        if any(_CHECKER.search(bytes_of(tree, path)) for path in paths):
            return True
    return False


def is_typed_as_runnable(project: PythonCodebase, model: Ref) -> bool:
    """Tell whether a checker takes the model for something wider than a chat model."""
    for value in possible_values(project, model.module, model.node):
        if not isinstance(value, Ref):
            continue
        parent = value.module.parents[value.node]
        declared = value.node if isinstance(value.node, ast.arg) else parent
        annotation = getattr(declared, "annotation", None)
        if annotation and _WIDER_THAN_CHAT_MODEL.search(ast.unparse(annotation)):
            return True
        method = value.node.func if isinstance(value.node, ast.Call) else None
        if isinstance(method, ast.Attribute) and method.attr in _WRAP_A_MODEL:
            return True
    return False


def end_of_chain(module: Module, call: ast.Call) -> tuple[ast.Call, bool]:
    """Follow `.compile()` and `.with_config()` from a call, and say whether it ends up compiled."""
    is_compiled = getattr(call.func, "attr", "") == "compile"
    while isinstance(method := module.parents[call], ast.Attribute):
        outer = module.parents[method]
        if method.attr not in ("compile", "with_config") or not isinstance(outer, ast.Call):
            break
        call, is_compiled = outer, True
    return call, is_compiled


def undeclared_target(module: Module, statement: ast.stmt, value: ast.AST) -> ast.expr | None:
    """Return `x` for `x = value`, if this statement alone gives `x` its type."""
    if not (isinstance(statement, ast.Assign) and statement.value is value):
        return None
    target, *others = statement.targets
    if others:
        return None
    if isinstance(target, ast.Name):
        binding = module.scopes.binding_at(target)
        is_here = binding is not None and binding.scope is module.scopes.enclosing(target)
        return target if is_here and len(module.scopes.visible(target.id, target)) == 1 else None
    if isinstance(target, ast.Attribute) and ast.unparse(target.value) == "self":
        stores = [
            attribute
            for attribute in module.nodes(ast.Attribute)
            if attribute.attr == target.attr and isinstance(attribute.ctx, ast.Store)
        ]
        is_declared = bool(module.scopes.everywhere(target.attr))
        return target if stores == [target] and not is_declared else None
    return None
