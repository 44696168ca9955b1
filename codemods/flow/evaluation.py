"""Walks each node of a file once, and connects its points-to set to those of its parts.

Nothing is computed here. The solver fills the sets later, as values flow along the connections.
"""

from dataclasses import replace

from codemods.flow import definitions, idioms, loops, operations
from codemods.flow.cells import OUTSIDE, Cell, const
from codemods.flow.decisions import notice_tests
from codemods.flow.histories import copied, sliced
from codemods.flow.values import Container, Library, Shape
from codemods.flow.walker import Evaluators, Walker
from codemods.model import ir
from codemods.model.facts import Kind, Value

# A longer string is a prompt or a page, which nothing is compared with.
MAX_TEXT = 200


def _constant(walker: Walker, node: ir.Constant) -> Cell:
    if isinstance(node.value, str) and len(node.value) > MAX_TEXT:
        return walker.cell(const("..."))
    return walker.cell(const(node.value))


def _name(walker: Walker, node: ir.Name) -> Cell:
    scope = walker.scope.find(node.name)
    if scope is None:
        return walker.file.undeclared(node.name)
    is_elsewhere = scope.owner is not walker.scope.owner
    return scope.variable(node.name).to_read(from_elsewhere=is_elsewhere)


def _built_in(walker: Walker, node: ir.BuiltIn) -> Cell:
    return walker.cell(Library(node.module, node.name))


def _import(walker: Walker, node: ir.Import) -> Cell:
    return walker.cell(walker.file.imported(node))


def _get(walker: Walker, node: ir.Get) -> Cell:
    heap, owners, place = walker.heap, walker.value(node.owner), walker.place(node)
    if isinstance(node.key, ir.Constant) and isinstance(node.key.value, str | int):
        heap.keyed[node.at] = owners
        return heap.get(owners, node.key.value, place)
    if position := idioms.from_the_end(node, walker.file.source):
        return heap.get(owners, position, place)
    out = walker.cell()
    heap.lookup(owners, walker.value(node.key), place, out)
    return out


def _slice(walker: Walker, node: ir.Slice) -> Cell:
    heap, owners, place = walker.heap, walker.value(node.owner), walker.place(node)
    start, stop = (walker.value(bound) if bound else None for bound in node.bounds)
    out = walker.cell()
    match node.step:
        case None:
            sliced(heap, owners, start, stop, place, out)
        case ir.Constant(value=-1) if start is None and stop is None:
            copied(heap, owners, place, out, backwards=True)
        case step:
            # With any other step, the slice may end anywhere.
            ends = heap.solver.union(walker.value(step), stop or walker.cell())
            sliced(heap, owners, start, ends, place, out)
    return out


def _container(walker: Walker, node: ir.Container) -> Cell:
    heap, place = walker.heap, walker.place(node)
    match node.entries:
        case [ir.Entry(value=listed, spread="items")]:
            copy = walker.cell()
            copied(heap, walker.value(listed), place, copy)
            return copy
    made = Container(heap.solver, Shape.MAPPING if node.is_mapping else Shape.LIST)
    out = walker.cell(made)
    positions_are_known = True
    for position, entry in enumerate(node.entries):
        if isinstance(entry.value, ir.Function) and entry.value.is_method:
            values = walker.with_names({ir.THIS: out}).value(entry.value)
        else:
            values = walker.value(entry.value)
        if entry.spread == "fields":
            heap.merge(values, made, place)
        elif entry.spread == "items":
            heap.items(values, place, made.loose)
            positions_are_known = False
        elif entry.key:
            heap.store(out, walker.value(entry.key), values, place)
        elif positions_are_known:
            values.into(made.field(position))
        else:
            values.into(made.loose)
    return out


def _call(walker: Walker, node: ir.Call) -> Cell:
    dispatch, callee = walker.file.dispatch, node.callee
    first = node.arguments[0].value if node.arguments else None
    if isinstance(callee, ir.Get) and isinstance(callee.key, ir.Constant):
        owners = walker.value(callee.owner)
        call = walker.invocation(node, node.arguments)
        call.receiver = walker.place(callee.owner)
        call.name, call.receiver_name = ir.last_name(callee), ir.last_name(callee.owner)
        call.has_temporary_subject = idioms.is_temporary(callee.owner)
        if isinstance(first, ir.Constant):
            walker.heap.keyed[node.at] = owners
        dispatch.call_method(owners, str(callee.key.value), call)
    else:
        callees = walker.value(callee)
        call = walker.invocation(node, node.arguments)
        call.name = ir.last_name(callee)
        call.has_temporary_subject = first is not None and idioms.is_temporary(first)
        dispatch.call(callees, call)
    return call.result


def _supervisor(walker: Walker, node: ir.Supervisor) -> Cell:
    """Make the source of all the taint of one site."""
    dispatch, call = walker.file.dispatch, walker.invocation(node, node.arguments)
    walker.file.sites.setdefault(node.site, []).append(call)
    dispatch.members.add_team(node.site, call)
    if not node.is_compiled:
        return walker.cell(Value(node.site, Kind.BUILDER))
    graph = Value(node.site, Kind.GRAPH)
    # Its first argument is no checkpointer, as that of `compile` is.
    by_name = replace(call, positional=[], spread_fields=[*call.positional, *call.spread_fields])
    dispatch.graphs.read_options(graph, "compile", by_name)
    return walker.cell(graph)


def _block(walker: Walker, node: ir.Block) -> Cell:
    return walker.in_block(node).run(node.body)


def _if(walker: Walker, node: ir.If) -> Cell:
    if node.repeats:
        walker = replace(walker, frame=walker.frame.loop())
    tests = walker.value(node.test)
    acts_on = []
    for outcome, nodes in ((True, node.then), (False, node.otherwise)):
        if not idioms.only_passes_over(nodes):
            acts_on.append(outcome)
        # `if is_notice: return True` makes the function's result a test for notices too.
        returned = idioms.returned_truth(nodes)
        if returned is not None:
            notice_tests(tests, walker.result, flip=returned != outcome)
    walker.file.dispatch.decisions.test(tests, walker.place(node.test), acts_on=tuple(acts_on))
    then = walker.branch(node.then, idioms.tested_texts(node.test), repeats=node.repeats)
    return walker.heap.solver.union(then, walker.branch(node.otherwise, repeats=False))


def _exit(walker: Walker, node: ir.Exit) -> Cell:
    values = walker.value(node.value) if node.value else walker.cell()
    if node.how != "yield":
        values.into(walker.result)
        return walker.cell()
    # A generator is a list of what it yields.
    walker.result.add(walker.yielded)
    values.into(walker.yielded.loose)
    return walker.cell(OUTSIDE)


def _assign(walker: Walker, node: ir.Assign) -> Cell:
    target, value = node.target, node.value
    module = value.owner if isinstance(value, ir.Get) else value
    is_import = isinstance(module, ir.Import)
    if is_import and isinstance(target, ir.Name) and (scope := walker.scope.find(target.name)):
        # Few imports have to do with a supervisor, so one is followed only when it is used.
        variable = scope.variable(target.name)
        written = variable.to_write(from_elsewhere=True)
        variable.on_first_read.append(lambda: walker.value(value).into(written))
        return walker.cell()
    values = walker.value(value)
    walker.assign(target, values)
    return values


EVALUATORS: Evaluators = {
    ir.Assign: _assign,
    ir.Block: _block,
    ir.BuiltIn: _built_in,
    ir.Call: _call,
    ir.Class: definitions.define_class,
    ir.Constant: _constant,
    ir.Container: _container,
    ir.Exit: _exit,
    ir.Function: definitions.define_function,
    ir.Generator: loops.walk_generator,
    ir.Get: _get,
    ir.If: _if,
    ir.Import: _import,
    ir.Loop: loops.walk_loop,
    ir.Name: _name,
    ir.Operation: operations.walk_operation,
    ir.Slice: _slice,
    ir.Supervisor: _supervisor,
}
