"""Sends each call to the part of the analysis that knows its callee.

| callee                                        | goes to          |
|-----------------------------------------------|------------------|
| a function or a class of the app's own        | `Calls`          |
| a method of a supervisor's graph or builder   | `Graphs`         |
| a built-in or a library that has a summary    | `SummarisedCall` |
| anything else                                 | `Libraries`      |
"""

from functools import partial

from codemods.flow.calls import Calls
from codemods.flow.cells import NONE, OUTSIDE, Cell, Const, Solver
from codemods.flow.decisions import Decisions
from codemods.flow.graphs import Graphs
from codemods.flow.guesses import Guesses
from codemods.flow.heap import Heap, use_thread
from codemods.flow.libraries import Libraries
from codemods.flow.members import Members
from codemods.flow.operators import as_text
from codemods.flow.sinks import Sinks
from codemods.flow.summaries import SummarisedCall
from codemods.flow.values import (
    UNKNOWN_CODE,
    Expectation,
    Foreign,
    Function,
    Getter,
    Instance,
    Invocation,
    Library,
    Method,
    Module,
    Shape,
    ThreadBound,
    has_shape,
    is_own_object,
    literal_text,
)
from codemods.knowledge import shapes
from codemods.knowledge.summaries.table import Summaries
from codemods.knowledge.summaries.terms import (
    DATA_METHODS,
    FOREIGN_METHODS,
    MATCHERS,
    PROMISE_METHODS,
    Summary,
)
from codemods.model import ir
from codemods.model.facts import Kind, Value

# A constant stays the same constant through these, so that a comparison with it is still known.
_NORMALISING = ("lower", "toLowerCase", "casefold", "strip")


class Dispatch:
    """Holds the parts of one analysis, and chooses among them for each callee."""

    def __init__(self, summaries: Summaries, budget: float) -> None:
        self.summaries = summaries
        self.solver = Solver(budget)
        self.sinks = Sinks(self.solver)
        self.heap = Heap(self.solver, self.sinks, summaries)
        self.decisions = Decisions(self.heap)
        self.calls = Calls(self.heap, self._call_other)
        self.members = Members(self.heap)
        self.graphs = Graphs(self.heap, self.members)
        self.libraries = Libraries(self.heap, self.calls, self.graphs.read_saver)
        Guesses(self.heap, self.graphs, self.libraries)

    def call(self, callees: Cell, call: Invocation) -> None:
        """Follow `callee(...)` for each callee."""
        self.calls.call(callees, call)
        self.solver.at_last(partial(self._call_unknown_if_unanswered, call))

    def call_method(self, owners: Cell, name: str, call: Invocation) -> None:
        """Follow `owner.name(...)` for each owner."""
        # A summary is applied once, to all the owners that it is true of.
        summarised = self.solver.cell()
        owners.watch(partial(self._call_method_of, name, call, summarised))
        self.solver.at_last(partial(self._call_unknown_if_unanswered, call))

    def _call_unknown_if_unanswered(self, call: Invocation) -> None:
        """A callee that nothing in sight provides comes from out of sight."""
        if not call.callees:
            self.libraries.call(UNKNOWN_CODE, call)

    def _call_other(self, callee: object, call: Invocation) -> None:
        """Follow a call of anything but the app's own functions and classes."""
        if isinstance(callee, Library):
            self._call_library(callee, call)
        elif isinstance(callee, Method) and isinstance(callee.owner, Value):
            self.graphs.call(callee.owner, callee.name, call)
        elif isinstance(callee, Method):
            self.call_method(self.solver.cell(callee.owner), callee.name, call)
        elif isinstance(callee, Getter):
            owners = self.solver.union(*call.positional[:1])
            self.heap.lookup(owners, callee.keys, call.place, call.result)
        elif isinstance(callee, ThreadBound):  # It marks a class, and so its instances.
            call.result.add(callee)
        elif isinstance(callee, Foreign):
            # What a library made may be a decorator, as `tool("name")` is.
            self.libraries.call(callee.maker, call, callee)
        else:
            self.libraries.call(UNKNOWN_CODE, call, callee)

    def _call_library(self, callee: Library, call: Invocation) -> None:
        use_thread(callee, call.place)
        find = self.summaries.find
        if summary := find(callee.package, callee.name) or find(FOREIGN_METHODS, callee.name):
            self._apply(summary, call, None)
        elif callee.package == ir.HELPERS and shapes.snake_case(callee.name) == "by_agent":
            self.graphs.pass_through_wrap(call)
        else:
            self.libraries.call(callee, call)

    def _apply(self, summary: Summary, call: Invocation, receivers: Cell | None) -> None:
        SummarisedCall(self.heap, self.calls, self.decisions, call, receivers).apply(summary)

    def _call_method_of(self, name: str, call: Invocation, summarised: Cell, owner: object) -> None:
        if owner == NONE:
            return
        if isinstance(owner, Expectation):
            self._call_matcher(owner, name, call)
            return
        is_data = _is_data(owner)
        summary = self.summaries.find(PROMISE_METHODS, name)
        if is_data and not summary:
            summary = self.summaries.find(DATA_METHODS, name)
        if summary:
            summarised.add(owner)
            if call.is_first(name):
                self._apply(summary, call, summarised)
            if has_shape(owner, Shape.MAPPING):  # It may have a function under that key.
                self.calls.call(owner.field(name), call)
        elif is_data and not has_shape(owner, Shape.MAPPING, Shape.STORE):
            self._call_unlisted_method(owner, name, call)
        elif is_own_object(owner) or isinstance(owner, Value | Module | Library):
            self._call_field(owner, name, call)
        else:
            self._call_foreign_method(owner, name, call)

    def _call_matcher(self, expectation: Expectation, name: str, call: Invocation) -> None:
        call.callees.add(expectation)
        if summary := self.summaries.find(MATCHERS, name):
            self._apply(summary, call, expectation.subject)
        else:
            self.sinks.escape(expectation.subject, call.place)
            self.libraries.call(UNKNOWN_CODE, call)

    def _call_field(self, owner: object, name: str, call: Invocation) -> None:
        """Read the method as a field, and call whatever that is."""
        methods = self.heap.get(self.solver.cell(owner), name, call.place)
        self.calls.call(methods, call)
        if isinstance(owner, Instance):
            methods.watch(partial(self._call_inherited, owner, call))

    def _call_inherited(self, instance: Instance, call: Invocation, method: object) -> None:
        """A method of a library's base class sees every field, and may return the object."""
        is_unknown = isinstance(method, Library) and not self.summaries.find(*method)
        if method == OUTSIDE or is_unknown:
            self.sinks.escape(self.solver.cell(instance), call.place)
            call.result.add(instance)

    def _call_foreign_method(self, owner: object, name: str, call: Invocation) -> None:
        if self.summaries.find(FOREIGN_METHODS, name):
            self.calls.call_one(Library(FOREIGN_METHODS, name), call)
            return
        package = owner.maker.package if isinstance(owner, Foreign) else UNKNOWN_CODE.package
        self.libraries.call(Library(package, name), call, owner)
        use_thread(owner, call.place)
        is_bound_copy = name == "bind" and isinstance(owner, Function)
        is_cursor = name == "cursor" and isinstance(owner, ThreadBound)
        if is_bound_copy or is_cursor:
            call.result.add(owner)
        elif name == "get" and owner == OUTSIDE and call.positional:
            call.positional[0].watch(partial(self._get_from_unknown, call))

    def _get_from_unknown(self, call: Invocation, key: object) -> None:
        """Read `unknown.get("messages")` as `unknown["messages"]`."""
        if literal_text(key) in shapes.TELLING_KEYS:
            self.heap.read(OUTSIDE, literal_text(key), call.place, call.result)

    def _call_unlisted_method(self, owner: object, name: str, call: Invocation) -> None:
        """Follow a method of a string, a list or a tainted value that has no summary."""
        call.callees.add(owner)
        if _is_text(owner):
            # Any method of a string gives something like the string, or like its arguments.
            call.result.add(owner)
            if name not in _NORMALISING:
                as_text(self.solver.union(*call.arguments), call.result)
        elif isinstance(owner, Value) and owner.kind in (Kind.MESSAGE, Kind.DRAWING):
            # `message.getType()` tells what a field would.
            self.heap.read(owner, name, call.place, call.result)
        else:
            self.sinks.escape(self.solver.cell(owner), call.place)
            self.libraries.call(UNKNOWN_CODE, call, owner)


def _is_data(value: object) -> bool:
    """Whether the language's own methods of lists, mappings and strings apply to the value."""
    if isinstance(value, Value):
        return not value.is_runnable
    return isinstance(value, Const) or has_shape(value, Shape.LIST, Shape.MAPPING, Shape.STORE)


def _is_text(value: object) -> bool:
    if isinstance(value, Value):
        return value.as_text or value.kind in shapes.PLAIN
    return isinstance(value, Const)
