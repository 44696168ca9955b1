"""Walks the definitions of functions and classes. A function's body waits until it is needed."""

import re
from dataclasses import replace
from functools import cache, partial

from codemods.flow.cells import Cell
from codemods.flow.dumps import function_is_a_dump
from codemods.flow.scopes import Scope
from codemods.flow.values import (
    Frame,
    Function,
    Instance,
    Invocation,
    Library,
    ThreadBound,
    is_own_object,
)
from codemods.flow.walker import Walker
from codemods.model import ir
from codemods.model.facts import Value

_MAKES_AN_AGENT = re.compile(r"create_?(react_?)?agent\(", re.IGNORECASE)


def define_function(walker: Walker, node: ir.Function) -> Cell:
    """Make a function, and give what its name stands for once its decorators have run."""
    function = _new_function(walker, node)
    if _MAKES_AN_AGENT.search(walker.file.source.quote(node.at)):
        function.copy_for = cache(lambda _call: _new_function(walker, node))
    walker.file.functions.append(function)
    if walker.file.is_root:
        function.start()
    calls, values = walker.file.dispatch.calls, walker.cell(function)
    for decorator in reversed(node.decorators):
        if ir.last_name(decorator).endswith("property"):
            # A property is a field that holds what the function returns.
            return calls.call_back(values, walker.invocation(node, ()))
        call = Invocation(walker.place(decorator), walker.cell(), walker.cell(), [values])
        calls.call(walker.value(decorator), call)
        values = call.result
    return values


def _new_function(walker: Walker, node: ir.Function) -> Function:
    def walk_body_soon(function: Function) -> None:
        walker.heap.solver.soon(lambda: _walk_body(walker, node, function))

    function = Function(node, walker.place(node), [], walker.cell(), walker.cell(), walk_body_soon)
    for parameter in node.parameters:
        function.parameters.append((parameter, walker.cell()))
        function.annotations[parameter.name] = walker.cell()
        function.defaults[parameter.name] = walker.cell()
    return function


def _walk_body(walker: Walker, node: ir.Function, function: Function) -> None:
    solver, body = walker.heap.solver, node.body()
    inside = Walker(
        walker.file,
        Scope(solver, body.names, walker.scope, function),
        Frame(function.effects, body, partial(function_is_a_dump, node, body), walker.frame),
        function.result,
        walker.heap.new_list(),
        guard=walker.guard,
    )
    # Defaults and annotations do not see the function's own names.
    in_signature = replace(inside, scope=Scope(solver, (), walker.scope, function))
    for parameter, values in function.parameters:
        for declared, cell in (
            (parameter.default, function.defaults[parameter.name]),
            (parameter.annotation, function.annotations[parameter.name]),
        ):
            if declared:
                in_signature.value(declared).into(cell)
                cell.watch(partial(_inject, values))
        inside.assign(parameter.target, values)
    inside.run(body.body)


def _inject(parameter: Cell, declared: object) -> None:
    """Give a parameter what a framework may: an object of its class, or what `Depends` made."""
    if isinstance(declared, Instance):
        declared.selves.into(parameter)
    elif isinstance(declared, Value | Function) or is_own_object(declared):
        parameter.add(declared)


def define_class(walker: Walker, node: ir.Class) -> Cell:
    solver = walker.heap.solver
    bases = solver.union(*map(walker.value, node.bases))
    made = Instance(solver, [name for name, _ in node.members], bases)
    out = walker.cell(made)

    def inherit_from(base: object) -> None:
        if isinstance(base, Instance):
            made.selves.into(base.selves)
        elif base == Library("threading", "local"):
            out.add(ThreadBound())

    bases.watch(inherit_from)
    inside = walker.with_names({ir.THIS: made.selves, ir.SUPER: bases})
    for name, value in node.members:
        if value:
            inside.value(value).into(made.field(name))
    return out
