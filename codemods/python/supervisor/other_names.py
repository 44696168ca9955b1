"""Rewrites the uses of the library that are not supervisors."""

import ast

from codemods.python.editing.imports import Import
from codemods.python.editor import Editors, ModuleEditor
from codemods.python.project import Ref
from codemods.python.supervisor import library
from codemods.python.supervisor.uses import Use

_AGENT = ("langchain.agents", "create_agent")
_GRAPH = ("langgraph.graph", "StateGraph")


def replace_name(editors: Editors, use: Use) -> None:
    """The replacements also work with a supervisor that stays on the library."""
    editor, helper = editors.of(use.module), library.HELPER_FOR.get(use.name)
    if isinstance(use.node, ast.alias):
        if helper:
            editor.helpers.take_over(use.node, helper)
        else:
            editor.move_import(use.node, library.HOME_OF[use.name])
        return
    if helper:
        local = editor.helper(helper, use.near)
    else:
        local = editor.imported(library.HOME_OF[use.name], use.name, use.near)
    editor.replace_node(use.node, local)
    editor.release(use.node)


def successor_for(
    editor: ModuleEditor, call: Use | None, near: ast.alias, is_held: bool = False
) -> str:
    """Import what takes the place of `create_supervisor`, and return its local name.

    That is `create_agent`, or `StateGraph` in a project that keeps its versions. A name that a
    failed import sets to None is shared with nothing else.
    """
    module, name = _GRAPH if is_held else _AGENT
    if not (call and _fallbacks(call)):
        return editor.imported(module, name, near)
    local = editor.names.choose(("optional", near), name, "optional")
    anchor = editor.imports.statement_of(near)
    editor.imports.add(Import(module, name, local), anchor)
    return local


def retarget_guards(editors: Editors, call: Use, guards: list[Use], is_held: bool) -> None:
    """Point the None after a failed import, and the tests for it, at the successor."""
    module, editor = call.module, editors.of(call.module)
    tests = [guard.node for guard in guards if guard.module is module and guard.near is call.near]
    for name in [*_fallbacks(call), *tests]:
        if isinstance(name, ast.Name):
            editor.replace_node(name, successor_for(editor, call, call.near, is_held))
            editor.release(name)


def _fallbacks(call: Use) -> list[ast.AST]:
    name = call.node
    bindings = call.module.scopes.visible(name.id, name) if isinstance(name, ast.Name) else []
    return [binding.node for binding in bindings if isinstance(binding.value, ast.Constant)]


def retarget_probe(editors: Editors, text: Ref, is_held: bool) -> None:
    """Make code that looks for the library by name look for the package that replaces it."""
    assert isinstance(text.node, ast.Constant)
    editor = editors.of(text.module)
    package = "langgraph" if is_held else "langchain"
    editor.replace_node(text.node, editor.text(text.node).replace(library.LIBRARY, package))
