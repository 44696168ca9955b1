"""Calls of the app's own functions and classes."""

from collections.abc import Callable

from codemods.flow.cells import OUTSIDE, Cell, Const
from codemods.flow.heap import Heap
from codemods.flow.values import (
    Function,
    Instance,
    Invocation,
    Module,
    Object,
    Shape,
)
from codemods.model import ir


class Calls:
    """`others` takes each callee that is not the app's own."""

    def __init__(self, heap: Heap, others: Callable[[object, Invocation], None]) -> None:
        self._heap, self._solver, self._others = heap, heap.solver, others

    def call(self, callees: Cell, call: Invocation) -> None:
        callees.watch(lambda callee: self.call_one(callee, call))

    def call_one(self, callee: object, call: Invocation) -> None:
        if isinstance(callee, Const) or not call.is_first(callee):
            return
        if isinstance(callee, Function):
            self._bind(callee, call)
        elif isinstance(callee, Instance):
            self._construct(callee, call)
        elif isinstance(callee, Module):
            self.call(callee.variable(ir.DEFAULT), call)
        else:
            self._others(callee, call)

    def call_back(self, callbacks: Cell, call: Invocation, *arguments: Cell) -> Cell:
        """What the callbacks return, when `call` calls them with these arguments."""
        inner = Invocation(call.place, self._solver.cell(), call.effects, list(arguments))
        self.call(callbacks, inner)
        return inner.result

    def _construct(self, instance: Instance, call: Invocation) -> None:
        call.result.add(instance)
        if "__call__" in instance.members:
            self.call(instance.field("__call__"), call)
        # Its result is of no interest, and a library's constructor is no escape.
        inner = call.redirected(self._solver.cell())
        constructors = self._heap.get(self._solver.cell(instance), ir.CONSTRUCTOR, call.place)
        constructors.watch(lambda f: self.call_one(f, inner) if isinstance(f, Function) else None)
        if ir.CONSTRUCTOR not in instance.members:
            for name, cell in (
                *zip(instance.members, call.positional, strict=False),
                *call.keywords.items(),
            ):
                cell.into(instance.field(name))
            for cell in call.spread_fields:
                self._heap.merge(cell, instance, call.place)
            for cell in (*call.positional[len(instance.members) :], *call.spread_items):
                cell.into(instance.loose)

    def _bind(self, function: Function, call: Invocation) -> None:
        function.is_called = True
        if function.copy_for:
            function = function.copy_for(call.place.at)
        function.start()
        function.result.into(call.result)
        function.effects.into(call.effects)
        positional, keywords = list(call.positional), dict(call.keywords)
        for parameter, cell in function.parameters:
            if parameter.spread == "items":
                cell.add(self._rest(call, function, positional))
                positional = []
            elif parameter.spread == "fields":
                cell.add(self._options(call, function, keywords))
            elif positional:
                positional.pop(0).into(cell)
            elif parameter.name in keywords:
                keywords.pop(parameter.name).into(cell)
            else:
                for spread in call.spread_items:
                    spread.into(cell)
                for spread in call.spread_fields:
                    self._heap.get(spread, parameter.name, call.place, cell)
                if default := function.defaults.get(parameter.name):
                    default.into(cell)

    def _rest(self, call: Invocation, function: Function, given: list[Cell]) -> Object:
        rest = function.collected("items", lambda: Object(self._solver, Shape.LIST))
        for cell in (*given, *call.spread_items):
            cell.into(rest.loose)
        return rest

    def _options(self, call: Invocation, function: Function, given: dict[str, Cell]) -> Object:
        options = function.collected("fields", lambda: Object(self._solver, Shape.MAPPING))
        options.keys.add(OUTSIDE)
        for name, cell in given.items():
            cell.into(options.field(name))
        for cell in call.spread_fields:
            self._heap.merge(cell, options, call.place)
        return options
