"""The methods of a supervisor's builder and graph. Their results are the sources of taint."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from codemods.flow.callbacks import Callbacks
from codemods.flow.cells import OUTSIDE, Cell, Const, const
from codemods.flow.heap import Heap
from codemods.flow.members import Members
from codemods.flow.streams import Streams, give_chunk
from codemods.flow.values import Foreign, GraphRead, Invocation, Method, Shape, has_shape, is_list
from codemods.knowledge import shapes
from codemods.model.facts import Escape, Kind, Option, Place, Stream, Use, Value
from codemods.model.findings import Location

_SAME_GRAPH = {"with_config", "copy", "compile"}
_RUNS = {"invoke", "batch", "stream", "stream_events", "stream_log"}
_READS = {"get_state", "get_state_history", "update_state", "get_graph", "get_subgraphs"}
_NODE_OPTIONS = {
    "interrupt_before": Option.INTERRUPT,
    "interrupt_after": Option.INTERRUPT,
    "as_node": Option.AS_NODE,
    "goto": Option.GOTO,
}


@dataclass
class Usage:
    """What is done with one supervisor's graph, besides the facts. `Team` explains the fields."""

    runs: dict[Place, None] = field(default_factory=dict)
    is_run_sync: bool = False
    has_name: bool = False
    savers: dict[Location, bool] = field(default_factory=dict)
    wraps: set[Location] = field(default_factory=set)


class Graphs:
    """Follows the calls that compile, run and read each supervisor's graph."""

    def __init__(self, heap: Heap, members: Members) -> None:
        self._heap, self._solver, self._sinks = heap, heap.solver, heap.sinks
        self._callbacks = Callbacks(heap, members)
        self.streams = Streams(heap)
        self.usage: dict[Location, Usage] = defaultdict(Usage)
        # The graphs that have a checkpointer.
        self.saved = heap.solver.cell()
        heap.graph_writes.watch(lambda write: self._set_attribute(*write))

    def call(self, graph: Value, name: str, call: Invocation) -> None:
        """Follow `graph.name(...)`."""
        method = _plain_name(name)
        if graph.kind is Kind.BUILDER and method != "compile":
            if method.startswith(("add_", "set_")):
                self._sinks.record(graph, Use.EXTEND, call.place)
                call.result.add(graph)
            return
        if method not in _SAME_GRAPH | _RUNS | _READS:
            self._sinks.record(graph, Use.ESCAPE, call.place, Escape.LIBRARY)
            call.result.add(graph._replace(is_covered=True))
            return
        self.read_options(graph, method, call)
        if method in _SAME_GRAPH:
            call.result.add(graph.to(Kind.GRAPH))
        elif method in _READS:
            self._read(graph, method, call)
        else:
            self.usage[graph.site].is_run_sync |= not name.startswith("a")
            self._run(graph, method, call)

    def pass_through_wrap(self, call: Invocation) -> None:
        """Follow a call of `by_agent` that an earlier run wrote. It gives the graph as it is."""

        def pass_on(value: object) -> None:
            call.result.add(value)
            if isinstance(value, Value):
                self.usage[value.site].wraps.add(call.place.location)

        self._solver.union(*call.positional[:1]).watch(pass_on)

    # Options

    def read_options(self, graph: Value, method: str, call: Invocation) -> None:
        """Record the options of a call that depend on nodes, and follow its callbacks."""
        heap, place = self._heap, call.place
        record_if_set = partial(self.record_if_set, graph, place)
        for name, option in _NODE_OPTIONS.items():
            record_if_set(option, heap.option(call, name))
        config = self._solver.union(*call.positional, heap.option(call, "config"))
        configurable = heap.peek(config, "configurable")
        record_if_set(Option.NAMESPACE, heap.peek(configurable, "checkpoint_ns"))
        self._callbacks.attach(graph, heap.option(call, "callbacks"), place)
        self._callbacks.attach(graph, heap.peek(config, "callbacks"), place)
        if method == "get_state":
            record_if_set(Option.SUBGRAPHS, heap.option(call, "subgraphs"))
        elif method == "update_state":
            record_if_set(Option.AS_NODE, self._solver.union(*call.positional[2:3]))
        elif method == "compile":
            heap.option(call, "name").watch(lambda _: self._give_name(graph))
            self.read_saver(call, graph)

    def read_saver(self, call: Invocation, graph: Value) -> None:
        """Record the checkpointer that `compile` gives the graph, or a graph around it."""
        savers = self._solver.union(self._heap.option(call, "checkpointer"), *call.positional[:1])
        savers.watch(partial(self._save_with, graph.to(Kind.GRAPH), call.place))

    def record_if_set(self, graph: Value, place: Place, option: Option, values: Cell) -> None:
        """Record an option unless it is always false, or an empty list."""

        def record(_: object) -> None:
            self._sinks.record(graph, Use.OPTION, place, option)

        def check(value: object) -> None:
            if is_list(value):
                value.contents.watch(record)
            elif not isinstance(value, Const) or value.value:
                record(value)

        values.watch(check)

    def _give_name(self, graph: Value) -> None:
        self.usage[graph.site].has_name = True

    def _save_with(self, graph: Value, place: Place, saver: object) -> None:
        """Record a value that the graph may be given as its checkpointer."""
        savers = self.usage[graph.site].savers
        is_the_options_object = has_shape(saver, Shape.MAPPING)
        if saver == const(True):
            self._sinks.record(graph, Use.OPTION, place, Option.OWN_CHECKPOINTS)
        elif isinstance(saver, Foreign) and saver.maker.name in shapes.MEMORY_SAVERS:
            savers.setdefault(place.location, False)
            self.saved.add(graph)
        elif not isinstance(saver, Const) and not is_the_options_object:
            savers[place.location] = True
            self.saved.add(graph)
            self._sinks.record(graph, Use.SAVE, place)

    def _set_attribute(self, graph: Value, name: str, values: Cell, place: Place) -> None:
        if name == "name":
            self._give_name(graph)
        elif name == "checkpointer":
            values.watch(partial(self._save_with, graph, place))
        elif name.startswith("interrupt_"):
            self._sinks.record(graph, Use.OPTION, place, Option.INTERRUPT)
        else:
            self._sinks.record(graph, Use.ESCAPE, place, Escape.ATTRIBUTE, name)

    # Results

    def _read(self, graph: Value, method: str, call: Invocation) -> None:
        call.effects.add(GraphRead(graph))
        if method == "get_state":
            call.result.add(graph.to(Kind.SNAPSHOT))
        elif method == "get_state_history":
            stream = Stream("checkpoints", is_deep=False, call=call.place)
            give_chunk(self._heap, call, graph._replace(kind=Kind.SNAPSHOT, stream=stream))
        elif method == "get_graph":
            call.result.add(graph.to(Kind.DRAWING))
        elif method == "get_subgraphs":
            call.result.add(graph.to(Kind.INTERNALS))
        else:
            call.result.add(OUTSIDE)

    def _run(self, graph: Value, method: str, call: Invocation) -> None:
        self.usage[graph.site].runs[call.place] = None
        call.effects.add(graph)
        if call.is_first("input"):
            inputs = self._solver.union(*call.positional[:1], self._heap.option(call, "input"))
            self._heap.taint_in(inputs).watch(partial(self._take_as_input, call))
        if method == "batch":
            give_chunk(self._heap, call, graph.to(Kind.STATE))
            return
        if method == "invoke":
            call.result.add(graph.to(Kind.STATE))
        self.streams.start(graph, method, call)

    def _take_as_input(self, call: Invocation, value: object) -> None:
        """A history may go back into its own graph. Another graph's models would be shown it."""
        if not isinstance(value, Value):
            return

        def escape_unless_its_own() -> None:
            owners = [callee.owner for callee in call.callees if isinstance(callee, Method)]
            if not any(isinstance(graph, Value) and graph.site == value.site for graph in owners):
                self._sinks.record(value, Use.ESCAPE, call.place, Escape.OTHER_GRAPH)

        self._solver.when_idle(escape_unless_its_own)


def _plain_name(method: str) -> str:
    """The name of the synchronous Python method: `get_state` for `aget_state` and `getState`."""
    name = shapes.snake_case(method).removesuffix("_async")
    is_async = name.startswith("a") and name[1:] in _RUNS | _READS
    return name[1:] if is_async else name
