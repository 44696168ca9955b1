"""Calls of the app's own functions and classes: arguments flow in, and results flow out."""

from collections.abc import Callable

from codemods.flow.cells import OUTSIDE, Cell, Const
from codemods.flow.heap import Heap
from codemods.flow.values import Function, Instance, Invocation, Module, Object, Shape
from codemods.model import ir


class Calls:
    """Follows a call into the app's code. `call_other` takes each callee that is not the app's."""

    def __init__(self, heap: Heap, call_other: Callable[[object, Invocation], None]) -> None:
        self._heap, self._solver, self._call_other = heap, heap.solver, call_other

    def call(self, callees: Cell, call: Invocation) -> None:
        callees.watch(lambda callee: self.call_one(callee, call))

    def call_one(self, callee: object, call: Invocation) -> None:
        if isinstance(callee, Const) or not call.is_first(callee):
            return
        if isinstance(callee, Function):
            self._enter(callee, call)
        elif isinstance(callee, Instance):
            self._construct(callee, call)
        elif isinstance(callee, Module):
            self.call(callee.variable(ir.DEFAULT), call)
        else:
            self._call_other(callee, call)

    def call_back(self, callbacks: Cell, call: Invocation, *arguments: Cell) -> Cell:
        """What the callbacks return, when `call` calls them with these arguments."""
        inner = Invocation(call.place, self._solver.cell(), call.effects, list(arguments))
        self.call(callbacks, inner)
        return inner.result

    def _construct(self, instance: Instance, call: Invocation) -> None:
        """Call a class. One object stands for its instances too, so this may call one of them."""
        call.result.add(instance)
        if "__call__" in instance.members:
            self.call(instance.field("__call__"), call)
        without_result = call.redirected(self._solver.cell())

        def run_own(constructor: object) -> None:
            if isinstance(constructor, Function):
                self.call_one(constructor, without_result)

        self._heap.get(self._solver.cell(instance), ir.CONSTRUCTOR, call.place).watch(run_own)
        if ir.CONSTRUCTOR not in instance.members:
            self._fill_fields(instance, call)

    def _fill_fields(self, instance: Instance, call: Invocation) -> None:
        """A class without a constructor takes its arguments as fields, as a dataclass does."""
        by_position = zip(instance.members, call.positional, strict=False)
        for name, cell in (*by_position, *call.keywords.items()):
            cell.into(instance.field(name))
        for cell in call.spread_fields:
            self._heap.merge(cell, instance, call.place)
        for cell in (*call.positional[len(instance.members) :], *call.spread_items):
            cell.into(instance.loose)

    def _enter(self, function: Function, call: Invocation) -> None:
        function.is_called = True
        if function.copy_for:
            function = function.copy_for(call.place.at)
        function.start()
        function.result.into(call.result)
        function.effects.into(call.effects)
        positional, keywords = list(call.positional), dict(call.keywords)
        for parameter, cell in function.parameters:
            if parameter.spread == "items":
                cell.add(self._extra_items(function, call, positional))
                positional = []
            elif parameter.spread == "fields":
                cell.add(self._extra_fields(function, call, keywords))
            elif positional:
                positional.pop(0).into(cell)
            elif parameter.name in keywords:
                keywords.pop(parameter.name).into(cell)
            else:
                self._bind_unnamed(function, call, parameter.name, cell)

    def _bind_unnamed(self, function: Function, call: Invocation, name: str, cell: Cell) -> None:
        """A parameter that the call does not spell out has a spread argument, or its default."""
        for spread in call.spread_items:
            spread.into(cell)
        for spread in call.spread_fields:
            self._heap.get(spread, name, call.place, cell)
        function.defaults[name].into(cell)

    def _extra_items(self, function: Function, call: Invocation, given: list[Cell]) -> Object:
        rest = self._extras(function, Shape.LIST)
        for cell in (*given, *call.spread_items):
            cell.into(rest.loose)
        return rest

    def _extra_fields(self, function: Function, call: Invocation, given: dict[str, Cell]) -> Object:
        options = self._extras(function, Shape.MAPPING)
        options.keys.add(OUTSIDE)
        for name, cell in given.items():
            cell.into(options.field(name))
        for cell in call.spread_fields:
            self._heap.merge(cell, options, call.place)
        return options

    def _extras(self, function: Function, shape: Shape) -> Object:
        if shape not in function.extras:
            function.extras[shape] = Object(self._solver, shape)
        return function.extras[shape]
