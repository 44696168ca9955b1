"""A factory that returns one graph or another, by a flag that its caller writes out."""

import ast
from itertools import pairwise

from codemods.python.couplings.links import passed_parameters
from codemods.python.couplings.usage import call_of
from codemods.python.project import Ref
from codemods.python.values import keyword


def cannot_return(result: Ref, function: Ref, use: Ref) -> bool:
    """Whether this use of the function is a call whose flags lead away from `result`."""
    call = call_of(use.module, use.node)
    if not call or any(isinstance(argument, ast.Starred) for argument in call.args):
        return False
    by_position = {p.arg: a for p, a in zip(passed_parameters(function), call.args, strict=False)}
    for flag, needed in _flags(result, function).items():
        given = by_position.get(flag) or keyword(call, flag)
        if isinstance(given, ast.Constant) and bool(given.value) is not needed:
            return True
    return False


def _flags(result: Ref, function: Ref) -> dict[str, bool]:
    """The parameters that must be true, or false, for the code to run."""
    module, flags = result.module, {}
    lineage = [result.node, *module.ancestors(result.node)]
    for inner, outer in pairwise(lineage[: lineage.index(function.node)]):
        if not isinstance(outer, ast.If) or inner is outer.test:
            continue
        test, needed = outer.test, inner in outer.body
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test, needed = test.operand, not needed
        bindings = module.scopes.visible(test.id, test) if isinstance(test, ast.Name) else []
        if len(bindings) == 1 and isinstance(bindings[0].node, ast.arg):
            flags[bindings[0].name] = needed
    return flags
