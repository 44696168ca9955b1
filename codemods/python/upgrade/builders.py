"""Recognises the expressions that hold a `StateGraph`."""

import ast

from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.upgrade.call_edits import is_call_of
from codemods.python.values import possible_values

_STATE_GRAPH = frozenset({"langgraph.graph.StateGraph", "langgraph.graph.state.StateGraph"})


def is_builder(project: PythonCodebase, module: Module, node: ast.expr) -> bool:
    """Tell whether this is always a `StateGraph`, perhaps after methods that return it."""
    for value in possible_values(project, module, node):
        if not isinstance(value, Ref):
            return False
        if not is_call_of(project, value.module, _start_of_chain(value.node), _STATE_GRAPH):
            return False
    return True


def _start_of_chain(node: ast.AST) -> ast.AST:
    """Return `a`, of `a.add_node(...).set_entry_point(...)`."""
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        if not node.func.attr.startswith(("add_", "set_")):
            break
        node = node.func.value
    return node
