"""Part of the rule `changed-defaults`: until langgraph 1.0.6, every run stopped after 25 steps."""

import ast
import re
from collections.abc import Collection

from codemods.python.editor import ModuleEditor
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.upgrade.builders import is_builder
from codemods.python.upgrade.call_edits import calls_of
from codemods.python.upgrade.react_calls import REACT_AGENT
from codemods.python.upgrade.surroundings import Surroundings

_SETTINGS_FILES = (".env", ".example", ".yml", ".yaml", ".toml", ".json", ".sh", "Dockerfile")
_VARIABLE = re.compile(rb"LANGGRAPH_DEFAULT_RECURSION_LIMIT")


def sets_default_limit(project: PythonCodebase, around: Surroundings) -> bool:
    in_settings = project.tree.containing([_VARIABLE.pattern], _SETTINGS_FILES)
    return bool(in_settings or around.find(_VARIABLE))


def may_make_graphs(data: bytes) -> bool:
    return b"create_react_agent" in data or (b".compile(" in data and b"langgraph" in data)


def unlimited_graphs(
    project: PythonCodebase, module: Module, workers: Collection[ast.AST]
) -> list[ast.Call]:
    """Find the calls that make a graph which runs by itself and is given no limit.

    A graph that is only a node or a worker has the limit of the graph around it.
    """
    compiled = [
        call
        for call in module.nodes(ast.Call)
        if isinstance(call.func, ast.Attribute) and call.func.attr == "compile"
        if is_builder(project, module, call.func.value)
    ]
    return [
        call
        for call in sorted([*compiled, *calls_of(project, module, REACT_AGENT)], key=module.start)
        if (call not in workers or any(map(_is_run, _uses(project, module, call))))
        and "recursion_limit" not in module.source(module.statement(call))
        and not all(map(_is_added_as_node, _uses(project, module, call)))
    ]


def bind_limit(editor: ModuleEditor, call: ast.Call, limit: int | str) -> None:
    editor.replace_node(call, f"{editor.text(call)}.with_config(recursion_limit={limit})")


def _uses(project: PythonCodebase, module: Module, call: ast.Call) -> list[Ref]:
    parent = module.parents[call]
    binding = (
        module.scopes.binding_at(parent.targets[0]) if isinstance(parent, ast.Assign) else None
    )
    return (project.references(module, binding) if binding else []) or [Ref(module, call)]


def _is_run(use: Ref) -> bool:
    return getattr(use.module.parents[use.node], "attr", "").endswith(("invoke", "stream", "batch"))


def _is_added_as_node(use: Ref) -> bool:
    call = use.module.parents[use.node]
    return isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "add_node"
