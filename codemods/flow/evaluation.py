"""Walks a file's code once, and connects each expression's cell to those of its parts."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from codemods.flow import idioms
from codemods.flow.cells import OUTSIDE, Cell, const
from codemods.flow.decisions import notice_tests
from codemods.flow.dispatch import Dispatch
from codemods.flow.operators import as_text, sliced, summed
from codemods.flow.scopes import Scope, Variable
from codemods.flow.values import Container, Function, Instance, Invocation, Library, Object, Shape
from codemods.model import ir
from codemods.model.facts import Kind, Place, Use, Value
from codemods.model.findings import Location

MAX_TEXT = 200
_AGENT_MAKER = re.compile(r"create_?(react_?)?agent\(", re.IGNORECASE)


@dataclass(eq=False)
class Surroundings:
    """What the code of one file shares. The bodies of `eager` files' functions are all walked."""

    dispatch: Dispatch
    source: ir.Source
    imported: Callable[[ir.Import], object]
    undeclared: Callable[[str], Cell]
    functions: list[Function]
    sites: dict[Location, list[Invocation]]
    eager: bool


@dataclass(frozen=True)
class Walker:
    """Where the walk stands."""

    file: Surroundings
    scope: Scope
    result: Cell
    effects: Cell
    yielded: Object
    # The variables that the current branch has assigned, with what they were before it.
    assigned: dict[Variable, Cell] | None = None
    guard: frozenset[str] = frozenset()

    def cell(self, *values: object) -> Cell:
        return self.file.dispatch.solver.cell(*values)

    def place(self, node: ir.Node) -> Place:
        return Place(self.file.source, node.at, self.guard)

    def run(self, nodes: Sequence[ir.Node]) -> Cell:
        values = [self.value(node) for node in nodes]
        return values[-1] if values else self.cell()

    def branch(self, nodes: Sequence[ir.Node], guard: Iterable[str] = ()) -> Cell:
        """Run code that may run any number of times."""
        assigned: dict[Variable, Cell] = {}
        out = replace(self, assigned=assigned, guard=self.guard.union(guard)).run(nodes)
        for variable, before in assigned.items():
            variable.now = before
        return out

    def value(self, node: ir.Node) -> Cell:
        out: Cell | None = getattr(self, f"_{type(node).__name__.lower()}")(node)
        return self.cell() if out is None else out

    def _constant(self, node: ir.Constant) -> Cell:
        is_long = isinstance(node.value, str) and len(node.value) > MAX_TEXT
        return self.cell(const("...") if is_long else const(node.value))

    def _name(self, node: ir.Name) -> Cell:
        if scope := self.scope.find(node.name):
            elsewhere = scope.owner is not self.scope.owner
            return scope.variable(node.name).to_read(from_elsewhere=elsewhere)
        return self.file.undeclared(node.name)

    def _builtin(self, node: ir.BuiltIn) -> Cell:
        return self.cell(Library("", node.name))

    def _import(self, node: ir.Import) -> Cell:
        return self.cell(self.file.imported(node))

    def _get(self, node: ir.Get) -> Cell:
        heap, owners, out = self.file.dispatch.heap, self.value(node.owner), self.cell()
        if isinstance(node.key, ir.Constant) and isinstance(node.key.value, str | int):
            return heap.get(owners, node.key.value, self.place(node), out)
        if position := idioms.from_the_end(node, self.file.source):
            return heap.get(owners, position, self.place(node), out)
        heap.lookup(owners, self.value(node.key), self.place(node), out)
        return out

    def _slice(self, node: ir.Slice) -> Cell:
        heap, owners, out = self.file.dispatch.heap, self.value(node.owner), self.cell()
        bounds = [self.value(bound) for bound in node.bounds if bound]
        sliced(heap, owners, bounds, self.place(node), out)
        return (
            self.cell(heap.sequence(heap.items(out, self.place(node)))) if node.is_reversed else out
        )

    def _container(self, node: ir.Container) -> Cell:
        heap, place = self.file.dispatch.heap, self.place(node)
        made = Container(heap.solver, Shape.MAPPING if node.is_mapping else Shape.LIST)
        out, is_in_order = self.cell(made), True
        for position, entry in enumerate(node.entries):
            has_own_this = isinstance(entry.value, ir.Function) and entry.value.is_method
            values = (self._with({ir.THIS: out}) if has_own_this else self).value(entry.value)
            if entry.spread == "fields":
                heap.merge(values, made, place)
            elif entry.spread == "items":
                heap.items(values, place, made.loose)
                is_in_order = False
            elif entry.key:
                heap.store(out, self.value(entry.key), values, place)
            else:
                values.into(made.field(position) if is_in_order else made.loose)
        return out

    def _operation(self, node: ir.Operation) -> Cell:
        dispatch, place, out = self.file.dispatch, self.place(node), self.cell()
        heap, decisions, operator = dispatch.heap, dispatch.decisions, node.operator
        walker = (
            replace(self, guard=self.guard.union(idioms.tested_texts(node)))
            if operator == "and"
            else self
        )
        operands = [walker.value(operand) for operand in node.operands]
        last = node.operands[-1] if node.operands else None
        literal = last.value if isinstance(last, ir.Constant) else OUTSIDE
        if operator in ("and", "or"):
            for cell in operands:
                if cell is not operands[-1]:
                    decisions.test(cell, place)
                cell.watch(partial(_pass_on, out, operator, cell is operands[-1]))
        elif operator == "not" or (
            operator == "==" and literal in (None, False, True) and type(literal) is not int
        ):
            decisions.test(operands[0], place)
            notice_tests(operands[0], out, flip=operator == "not" or not literal)
            out.add(OUTSIDE)
        elif operator in ("==", "in", "<"):
            decisions.compare(operands[0], operands[1], operator, place, out)
            out.add(OUTSIDE)
        elif operator in ("+", "-"):
            shift = literal * (1 if operator == "+" else -1) if type(literal) is int else None
            summed(heap, operands, shift, place, out)
        elif operator == "text":
            as_text(heap.solver.union(*operands), out)
        else:
            heap.solver.union(*operands, self.cell(OUTSIDE)).watch(
                partial(self._joined, place, out)
            )
        return out

    def _joined(self, place: Place, out: Cell, value: object) -> None:
        if isinstance(value, Value) and value.kind is Kind.GRAPH:
            self.file.dispatch.heap.record(value, Use.ESCAPE, place, "joins it to other code")
            value = value._replace(is_covered=True)
        out.add(value)

    def _invocation(self, node: ir.Node, arguments: Sequence[ir.Entry]) -> Invocation:
        call = Invocation(self.place(node), self.cell(), self.effects)
        for entry in arguments:
            values = self.value(entry.value)
            if entry.spread == "items":
                call.spread_items.append(self.file.dispatch.heap.items(values, call.place))
            elif entry.spread == "fields":
                call.spread_fields.append(values)
            elif isinstance(entry.key, ir.Constant):
                call.keywords[str(entry.key.value)] = values
            else:
                call.positional.append(values)
        return call

    def _call(self, node: ir.Call) -> Cell:
        dispatch, callee = self.file.dispatch, node.callee
        if isinstance(callee, ir.Get) and isinstance(callee.key, ir.Constant):
            owners, call = self.value(callee.owner), self._invocation(node, node.arguments)
            call.receiver = self.place(callee.owner)
            dispatch.call_method(owners, str(callee.key.value), call)
        else:
            callees, call = self.value(callee), self._invocation(node, node.arguments)
            dispatch.call(callees, call)
        return call.result

    def _supervisor(self, node: ir.Supervisor) -> Cell:
        call = self._invocation(node, node.arguments)
        self.file.sites.setdefault(node.site, []).append(call)
        self.file.dispatch.members.add_team(node.site, call)
        return self.cell(Value(node.site, Kind.BUILDER))

    def _block(self, node: ir.Block) -> Cell:
        scope = Scope(self.file.dispatch.solver, node.names, self.scope, self.scope.owner)
        return replace(self, scope=scope).run(node.body)

    def _generator(self, node: ir.Generator) -> Cell:
        items = self.file.dispatch.heap.sequence()
        replace(self, result=self.cell(), yielded=items).branch([node.body])
        return self.cell(items)

    def _if(self, node: ir.If) -> Cell:
        dispatch, tests = self.file.dispatch, self.value(node.test)
        branches = ((True, node.then), (False, node.otherwise))
        acts_on = tuple(
            outcome for outcome, nodes in branches if not idioms.only_passes_over(nodes)
        )
        dispatch.decisions.test(tests, self.place(node.test), acts_on=acts_on)
        for outcome, nodes in branches:
            if (truth := idioms.returned_truth(nodes)) is not None:
                notice_tests(tests, self.result, flip=truth != outcome)
        then = self.branch(node.then, idioms.tested_texts(node.test))
        return dispatch.solver.union(then, self.branch(node.otherwise))

    def _loop(self, node: ir.Loop) -> None:
        if only_item := idioms.final_answer_search(node):
            items = self.value(only_item)
        else:
            items = self.file.dispatch.heap.items(self.value(node.items), self.place(node.items))
        self.assign(node.target, items)
        self.branch(node.body)

    def _exit(self, node: ir.Exit) -> Cell:
        values = self.value(node.value) if node.value else self.cell()
        if node.how == "yield":
            self.result.add(self.yielded)
        values.into(self.yielded.loose if node.how == "yield" else self.result)
        return self.cell(OUTSIDE) if node.how == "yield" else self.cell()

    def _assign(self, node: ir.Assign) -> Cell | None:
        target, value = node.target, node.value
        is_import = isinstance(value.owner if isinstance(value, ir.Get) else value, ir.Import)
        if is_import and isinstance(target, ir.Name) and (scope := self.scope.find(target.name)):
            variable = scope.variable(target.name)
            written = variable.to_write(from_elsewhere=True)
            variable.on_first_read.append(lambda: self.value(value).into(written))
            return None
        values = self.value(value)
        self.assign(target, values)
        return values

    def assign(self, target: ir.Node, values: Cell) -> None:
        heap, place = self.file.dispatch.heap, self.place(target)
        if isinstance(target, ir.Name) and (scope := self.scope.find(target.name)):
            variable, elsewhere = scope.variable(target.name), scope.owner is not self.scope.owner
            if not elsewhere:
                variable.renew(self.assigned)
            values.into(variable.to_write(from_elsewhere=elsewhere))
        elif isinstance(target, ir.Get):
            heap.store(self.value(target.owner), self.value(target.key), values, place)
        elif isinstance(target, ir.Assign):  # A target with a default.
            self.assign(target.target, heap.solver.union(values, self.value(target.value)))
        elif isinstance(target, ir.Container):
            is_in_order = True
            for position, entry in enumerate(target.entries):
                part = self.cell()
                if entry.spread:
                    values.into(part)
                    is_in_order = False
                elif entry.key:
                    heap.lookup(values, self.value(entry.key), place, part)
                else:
                    index = position if is_in_order else position - len(target.entries)
                    heap.get(values, index, place, part)
                self.assign(entry.value, part)
        else:
            heap.release(values, Use.ESCAPE, place, "stores it where other code can find it")

    def _with(self, bound: dict[str, Cell]) -> "Walker":
        scope = Scope(self.file.dispatch.solver, bound, self.scope, self.scope.owner)
        for name, values in bound.items():
            values.into(scope.variable(name).to_write(from_elsewhere=True))
        return replace(self, scope=scope)

    def _new_function(self, node: ir.Function) -> Function:
        dispatch = self.file.dispatch
        function = Function(
            self.place(node),
            [(parameter, self.cell()) for parameter in node.parameters],
            self.cell(),
            self.cell(),
            lambda made: dispatch.solver.soon(lambda: self._enter(node, made)),
        )
        for parameter in node.parameters:
            function.annotations[parameter.name] = self.cell()
            function.defaults[parameter.name] = self.cell()
        return function

    def _function(self, node: ir.Function) -> Cell:
        dispatch, function = self.file.dispatch, self._new_function(node)
        if _AGENT_MAKER.search(self.file.source.quote(node.at)):
            function.copy_for = cache(lambda _: self._new_function(node))
        if self.file.eager:
            self.file.functions.append(function)
            function.start()
        values = self.cell(function)
        for decorator in reversed(node.decorators):
            if (getattr(decorator, "name", "")).endswith("property"):
                return dispatch.calls.call_back(values, self._invocation(node, ()))
            call = Invocation(self.place(decorator), self.cell(), self.cell(), [values])
            dispatch.calls.call(self.value(decorator), call)
            values = call.result
        return values

    def _enter(self, node: ir.Function, function: Function) -> None:
        heap, body = self.file.dispatch.heap, node.body()
        scope = Scope(heap.solver, body.names, self.scope, function)
        inside = Walker(
            self.file, scope, function.result, function.effects, heap.sequence(), guard=self.guard
        )
        outside = replace(inside, scope=Scope(heap.solver, (), self.scope, function))
        for parameter, values in function.parameters:
            if parameter.default:
                outside.value(parameter.default).into(function.defaults[parameter.name])
                function.defaults[parameter.name].watch(partial(_injected, values))
            if parameter.annotation:
                outside.value(parameter.annotation).into(function.annotations[parameter.name])
                function.annotations[parameter.name].watch(partial(_injected, values))
            inside.assign(parameter.target, values)
        inside.run(body.body)

    def _class(self, node: ir.Class) -> Cell:
        solver = self.file.dispatch.solver
        bases = solver.union(*map(self.value, node.bases))
        made = Instance(solver, [name for name, _ in node.members], bases)
        bases.watch(
            lambda base: made.selves.into(base.selves) if isinstance(base, Instance) else None
        )
        inside = self._with({ir.THIS: made.selves, ir.SUPER: bases})
        for name, value in node.members:
            if value:
                inside.value(value).into(made.field(name))
        return self.cell(made)


def _pass_on(out: Cell, operator: str, is_last: bool, value: object) -> None:
    if isinstance(value, Value) and value.kind is Kind.NOTICE_TEST:
        # Where "it is no notice" is one condition of several, notices get no branch of their own.
        if operator == "or" or not value.negated:
            out.add(value)
    elif operator == "or" or is_last:
        out.add(value)


def _injected(parameter: Cell, declared: object) -> None:
    """A framework gives a parameter an object of its declared class, or what `Depends` made."""
    if isinstance(declared, Instance):
        declared.selves.into(parameter)
    elif isinstance(declared, Value):
        parameter.add(declared)
