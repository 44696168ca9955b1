"""Keeps each argument evaluated when, and as often as, it was before."""

import ast
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from itertools import combinations

from codemods.python.editing.layout import Part, evaluations
from codemods.python.source import Module


class Purity(IntEnum):
    FIXED = 0  # The same whenever, and however often, it is evaluated.
    READS = 1  # Something else in the call could change it, or it could be a property.
    ACTS = 2


_ACTING = (ast.Call, ast.Await, ast.NamedExpr, ast.Yield, ast.YieldFrom)
_FIXED = (ast.Constant, ast.List, ast.Tuple, ast.Load)


def purity(module: Module, node: ast.AST) -> Purity:
    if isinstance(node, ast.Lambda):
        return max(
            (purity(module, default) for default in node.args.defaults), default=Purity.FIXED
        )
    if isinstance(node, ast.Name):
        return Purity.READS if _may_be_rebound(module, node) else Purity.FIXED
    own = Purity.ACTS if isinstance(node, _ACTING) else Purity.READS
    own = Purity.FIXED if isinstance(node, _FIXED) else own
    return max([own, *(purity(module, child) for child in ast.iter_child_nodes(node))])


def _may_be_rebound(module: Module, name: ast.Name) -> bool:
    """Whether a name may get another value while the call is evaluated.

    By a function that the call calls, or by `:=`. A comprehension cannot see a class's names.
    """
    scopes = module.scopes
    return any(
        scopes.enclosing(binding.node) is not binding.scope
        or isinstance(binding.scope, ast.ClassDef)
        or isinstance(module.parents[binding.node], ast.NamedExpr)
        for binding in (scopes.visible(name.id, name) if name in module.parents else ())
    )


def is_faithful(module: Module, new_call: Sequence[Part], old_values: Sequence[ast.AST]) -> bool:
    """Whether the new call evaluates the old values in an order that cannot be told apart."""
    steps = [
        (node, repeated, level)
        for node, repeated in evaluations(new_call)
        if (level := purity(module, node))
    ]
    nodes = [node for node, _, _ in steps]
    covered = {inner for node in nodes for inner in ast.walk(node)}
    if any(repeated for _, repeated, _ in steps) or _overlap(nodes):
        return False
    if any(_acts_in(value) - covered for value in old_values):
        return False
    return not any(
        _position(first) > _position(second) and Purity.ACTS in (one, other)
        for (first, _, one), (second, _, other) in combinations(steps, 2)
    )


def repeated_unknown_names(module: Module, new_call: Sequence[Part]) -> set[ast.AST]:
    """Find the names that the new call repeats, and that the file never binds.

    Such a name may come from `%run` or `import *`, and each mention is one more lint error.
    """
    counts = Counter(node for node, _ in evaluations(new_call) if node in module.parents)
    return {
        node
        for node, count in counts.items()
        if count > 1 and isinstance(node, ast.Name) and not module.scopes.visible(node.id, node)
    }


def _overlap(nodes: list[ast.AST]) -> bool:
    """Whether an expression stands twice, on its own or as an element of a list."""
    inner = [part for node in nodes for part in ast.walk(node) if isinstance(part, ast.expr)]
    return len(set(inner)) < len(inner)


def _acts_in(value: ast.AST) -> set[ast.AST]:
    if isinstance(value, _ACTING):
        return {value}
    children = () if isinstance(value, ast.Lambda) else ast.iter_child_nodes(value)
    return {node for child in children for node in _acts_in(child)}


def _position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def can_hoist_from(module: Module, call: ast.Call) -> bool:
    """Whether the call is the first thing that its statement does, and is always done."""
    node: ast.AST = call
    while not isinstance(parent := module.parents[node], ast.stmt):
        first = getattr(parent, "func", None) or getattr(parent, "value", None)
        if not isinstance(parent, ast.Attribute | ast.Call | ast.Await) or first is not node:
            return False
        node = parent
    simple = isinstance(parent, ast.Assign | ast.AnnAssign | ast.Return | ast.Expr)
    in_class = isinstance(module.scopes.enclosing(parent), ast.ClassDef)
    return (
        simple
        and getattr(parent, "value", None) is node
        and module.starts_line(parent)
        and not in_class
    )
