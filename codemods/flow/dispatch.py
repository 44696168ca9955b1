"""Sends each call to the part of the analysis that knows its callee."""

from functools import partial

from codemods.flow.builtins import FUNCTIONS, LOGGING, METHODS, Builtins
from codemods.flow.calls import Calls
from codemods.flow.cells import OUTSIDE, Cell, Const, Solver, const
from codemods.flow.decisions import Decisions
from codemods.flow.graphs import Graphs
from codemods.flow.heap import GIVEN_AWAY, Heap
from codemods.flow.libraries import Libraries
from codemods.flow.members import Members
from codemods.flow.values import (
    Foreign,
    Function,
    Instance,
    Invocation,
    Library,
    Method,
    Module,
    Object,
    Shape,
)
from codemods.knowledge import shapes
from codemods.model.facts import Kind, Use, Value

# Only these have the functions that `Builtins` knows. "" stands for the language itself.
STANDARD = {"", "asyncio", "collections", "contextlib", "copy", "functools", "json", "pprint", "re"}
STANDARD |= {"contextvars", "queue", "typing", "typing_extensions", "IPython", "rich", "util"}
_CONVERSIONS = {"convert_to_messages", "dumpd", "messages_to_dict"}
_UNKNOWN = Library("?", "?")


class Dispatch:
    def __init__(self) -> None:
        self.solver = Solver()
        self.heap = Heap(self.solver)
        self.decisions = Decisions(self.heap)
        self.calls = Calls(self.heap, self._call_other)
        self.members = Members(self.heap)
        self.graphs = Graphs(self.heap, self.members)
        self.libraries = Libraries(self.heap, self.calls)
        self._builtins = Builtins(self.heap, self.calls, self.decisions)

    def call(self, callees: Cell, call: Invocation) -> None:
        self.calls.call(callees, call)
        self._unless_answered(call)

    def _unless_answered(self, call: Invocation) -> None:
        """A callee that nothing in sight provides comes from out of sight."""
        self.solver.at_last(lambda: None if call.callees else self.libraries.call(_UNKNOWN, call))

    def _call_other(self, callee: object, call: Invocation) -> None:
        if isinstance(callee, Method) and isinstance(callee.owner, Value):
            self.graphs.call(callee.owner, callee.name, call)
        elif isinstance(callee, Method):
            self.call_method(self.solver.cell(callee.owner), callee.name, call)
        elif not isinstance(callee, Library):
            # What a library made may be a decorator, as `tool("name")` is.
            maker = callee.maker if isinstance(callee, Foreign) else _UNKNOWN
            self.libraries.call(maker, call, callee)
        elif callee.package in STANDARD and callee.name in FUNCTIONS:
            first = self.solver.union(*call.positional[:1], *call.spread_items)
            FUNCTIONS[callee.name](self._builtins, first, call.positional[1:], call)
        elif callee.name in LOGGING:
            self._builtins.show(self.solver.cell(), [], call)
        elif callee.name in _CONVERSIONS:
            self.solver.union(*call.positional[:1]).into(call.result)
        else:
            self.libraries.call(callee, call)

    def call_method(self, owners: Cell, name: str, call: Invocation) -> None:
        # All the values that the language's own method of this name applies to share one run.
        plain = self.solver.cell()

        def use_builtin(owner: object) -> None:
            plain.add(owner)
            if call.is_first(name):
                METHODS[name](self._builtins, plain, call.positional, call)

        def on(owner: object) -> None:
            if owner == const(None):
                return
            is_data = _is_data(owner)
            if name in METHODS and (is_data or name in ("then", "catch", "finally")):
                use_builtin(owner)
                if isinstance(owner, Object) and owner.shape is Shape.MAPPING:
                    self.calls.call(owner.field(name), call)
            elif is_data and getattr(owner, "shape", None) not in (Shape.MAPPING, Shape.STORE):
                self._unknown_method(owner, name, call)
            elif isinstance(owner, Value | Object | Module | Library) and not isinstance(
                owner, Foreign
            ):
                methods = self.heap.get(self.solver.cell(owner), name, call.place)
                self.calls.call(methods, call)
                if isinstance(owner, Instance):
                    methods.watch(partial(self._inherited, owner, call))
            elif name in LOGGING:
                self.calls.call_one(Library("", name), call)
            else:
                package = owner.maker.package if isinstance(owner, Foreign) else _UNKNOWN.package
                self.libraries.call(Library(package, name), call, owner)
                if name == "bind" and isinstance(owner, Function):
                    call.result.add(owner)

        owners.watch(on)
        self._unless_answered(call)

    def _inherited(self, instance: Instance, call: Invocation, method: object) -> None:
        """A library's base class sees every field, and may hand the object back in some form."""
        if method == OUTSIDE or isinstance(method, Library):
            self.heap.release(self.solver.cell(instance), Use.ESCAPE, call.place, GIVEN_AWAY)
            call.result.add(instance)

    def _unknown_method(self, owner: object, name: str, call: Invocation) -> None:
        call.callees.add(owner)
        if isinstance(owner, Const) or (
            isinstance(owner, Value) and (owner.as_text or owner.kind in shapes.PLAIN)
        ):
            self._builtins.of_text(owner, name, call)
        elif isinstance(owner, Value) and owner.kind in (Kind.MESSAGE, Kind.DRAWING):
            self.heap.read(owner, name, call.place, call.result)
        else:
            self.heap.release(self.solver.cell(owner), Use.ESCAPE, call.place, GIVEN_AWAY)
            call.result.add(OUTSIDE)
            self.libraries.call(_UNKNOWN, call)


def _is_data(value: object) -> bool:
    if isinstance(value, Value):
        return value.kind not in (Kind.GRAPH, Kind.BUILDER)
    return isinstance(value, Const) or getattr(value, "shape", None) in (
        Shape.LIST,
        Shape.MAPPING,
        Shape.STORE,
    )
