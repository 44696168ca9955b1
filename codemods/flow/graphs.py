"""What the methods of a supervisor's builder and graph give."""

from collections import defaultdict
from functools import partial

from codemods.flow.cells import OUTSIDE, Cell, Const, const
from codemods.flow.heap import GIVEN_AWAY, Heap
from codemods.flow.members import Members
from codemods.flow.values import Foreign, Invocation, Object, Shape
from codemods.knowledge import shapes
from codemods.model.facts import Kind, Stream, Use, Value, View
from codemods.model.findings import Location

_SAME_GRAPH = {"with_config", "copy", "compile"}
_RUNS = {"invoke", "batch", "stream", "stream_events", "stream_log"}
_READS = {"get_state", "get_state_history", "update_state", "get_graph", "get_subgraphs"}
_USUAL_MODES = ("updates", "values", "messages")


class Graphs:
    def __init__(self, heap: Heap, members: Members) -> None:
        self._heap, self._solver, self._members = heap, heap.solver, members
        self.run: set[Location] = set()
        self.savers: dict[Location, dict[Location, bool]] = defaultdict(dict)
        self.token_streams: dict[Location, dict[Location, None]] = defaultdict(dict)

    def call(self, graph: Value, name: str, call: Invocation) -> None:
        name = shapes.snake_case(name).removesuffix("_async")
        if name.startswith("a") and name[1:] in _RUNS | _READS:
            name = name[1:]
        if graph.kind is Kind.BUILDER and name != "compile":
            if name.startswith(("add_", "set_")):
                self._heap.record(graph, Use.CALL, call.place, name)
                call.result.add(graph)
            return
        if name not in _SAME_GRAPH | _RUNS | _READS:
            self._heap.record(graph, Use.ESCAPE, call.place, GIVEN_AWAY)
            call.result.add(graph._replace(is_covered=True))
            return
        self._options(graph, name, call)
        if name in _SAME_GRAPH:
            call.result.add(graph.to(Kind.GRAPH))
        elif name in _READS:
            self._read(graph, name, call)
        else:
            self._run(graph, name, call)

    def _options(self, graph: Value, method: str, call: Invocation) -> None:
        option, place = partial(self._heap.option, call), call.place

        def if_set(name: str, values: Cell) -> None:
            def given(value: object) -> None:
                if isinstance(value, Object) and value.shape is Shape.LIST:
                    value.contents.watch(
                        lambda _: self._heap.record(graph, Use.OPTION, place, name)
                    )
                elif not isinstance(value, Const) or value.value:
                    self._heap.record(graph, Use.OPTION, place, name)

            values.watch(given)

        for name in ("interrupt_before", "interrupt_after", "as_node"):
            if_set(name, option(name))
        if_set("goto", option("goto"))
        config = self._solver.union(*call.positional, option("config"))
        if_set(
            "checkpoint_ns",
            self._heap.peek(self._heap.peek(config, "configurable"), "checkpoint_ns"),
        )
        callbacks = self._solver.union(option("callbacks"), self._heap.peek(config, "callbacks"))
        self._members.add_callbacks(graph, callbacks, place)
        if method == "get_state":
            if_set("subgraphs", option("subgraphs"))
        elif method == "update_state":
            if_set("as_node", self._solver.union(*call.positional[2:3]))
        elif method == "compile":
            option("name").watch(lambda _: self._heap.named.add(graph.site))
            savers = self._solver.union(option("checkpointer"), *call.positional[:1])
            savers.watch(partial(self._saved_by, graph.to(Kind.GRAPH), call))

    def _saved_by(self, graph: Value, call: Invocation, saver: object) -> None:
        if isinstance(saver, Foreign) and saver.maker.name in shapes.MEMORY_SAVERS:
            saver.teams.add(graph)
            self.savers[graph.site].setdefault(call.place.location, False)
        elif saver == const(True):
            self._heap.record(graph, Use.OPTION, call.place, "own_checkpoints")
        elif not isinstance(saver, Const) and getattr(saver, "shape", None) is not Shape.MAPPING:
            self.savers[graph.site][call.place.location] = True
            self._heap.record(graph, Use.ESCAPE, call.place, "stores its threads for any reader")

    def _read(self, graph: Value, method: str, call: Invocation) -> None:
        if method == "get_state":
            call.result.add(graph.to(Kind.SNAPSHOT))
        elif method == "get_state_history":
            stream = Stream("checkpoints", is_deep=False, call=call.place)
            self._give_list(call, graph._replace(kind=Kind.SNAPSHOT, stream=stream))
        elif method == "get_graph":
            call.result.add(graph.to(Kind.DRAWING))
        else:
            call.result.add(graph.to(Kind.INTERNALS) if method == "get_subgraphs" else OUTSIDE)

    def _run(self, graph: Value, method: str, call: Invocation) -> None:
        self.run.add(graph.site)
        call.effects.add(graph)
        if call.is_first("input"):
            inputs = self._solver.union(*call.positional[:1], self._heap.option(call, "input"))
            self._heap.deep(inputs).watch(partial(self._given_as_input, call))
        if method in ("stream_events", "stream_log"):
            kind = Kind.EVENT if method == "stream_events" else Kind.INTERNALS
            self._give_list(
                call, graph._replace(kind=kind, stream=Stream("events", True, call.place))
            )
        elif method == "batch":
            self._give_list(call, graph.to(Kind.STATE))
        else:
            if method == "invoke":
                call.result.add(graph.to(Kind.STATE))
            options = [
                self._heap.option(call, name) for name in ("stream_mode", "subgraphs", "version")
            ]
            options.append(
                self._solver.union(
                    *(self._heap.option(call, name) for name in ("output_keys", "encoding"))
                )
            )
            stream = partial(self._stream, graph, method, call, *options)
            # An option's absence shows only when nothing else is left to do.
            self._solver.when_idle(stream)
            self._heap.deep(self._solver.union(*options)).watch(
                lambda _: self._solver.when_idle(stream)
            )

    def _given_as_input(self, call: Invocation, value: object) -> None:
        """A history may go back into its own graph. Another graph's models would be shown it."""
        if isinstance(value, Value):

            def unless_its_own() -> None:
                graphs = (callee[0] for callee in call.callees if isinstance(callee, tuple))
                if not any(isinstance(g, Value) and g.site == value.site for g in graphs):
                    self._heap.record(value, Use.ESCAPE, call.place, "gives it to another graph")

            self._solver.when_idle(unless_its_own)

    def _stream(
        self,
        graph: Value,
        method: str,
        call: Invocation,
        modes: Cell,
        deep: Cell,
        version: Cell,
        keys: Cell,
    ) -> None:
        if method == "invoke" and modes.is_always("values"):
            return
        depths = {bool(v.value) if isinstance(v, Const) else None for v in deep.values} or {False}
        is_plain = method == "stream" and not graph.is_covered and not keys.values
        # One wrap serves every run of the call, so all of them must be of a kind that it keeps.
        is_plain &= depths == {False} and modes.is_always("updates", "values", None)
        wrappable = call.receiver if is_plain and graph.view is View.CALLER else None
        for is_deep in (False, True) if None in depths else map(bool, depths):
            for mode, is_labelled in _modes(modes):
                stream = Stream(mode, is_deep, call.place, wrappable)
                if mode == "messages" and not is_deep:
                    self.token_streams[graph.site][call.place.location] = None
                if not version.is_always("v1"):
                    stream = stream._replace(mode="another format", graph=None)
                self._give_list(call, self._chunk(graph._replace(stream=stream), is_labelled, call))

    def _chunk(self, source: Value, is_labelled: bool, call: Invocation) -> object:
        assert source.stream
        mode, cell = source.stream.mode, self._solver.cell
        kinds = {"updates": Kind.UPDATE, "values": Kind.STATE}
        payload: object = (
            OUTSIDE if mode == "custom" else source.to(kinds.get(mode, Kind.INTERNALS))
        )
        if mode == "messages":
            parts = cell(source.to(Kind.MESSAGE)), cell(source.to(Kind.METADATA))
            payload = call.makes((source, "payload"), lambda: self._heap.row(*parts))
        before = [cell(source.to(Kind.NODE))] if source.stream.is_deep else []
        before += [cell(const(mode))] if is_labelled else []
        if not before or mode == "another format":
            return payload
        return call.makes((source, is_labelled), lambda: self._heap.row(*before, cell(payload)))

    def _give_list(self, call: Invocation, item: object) -> None:
        chunks = call.makes(Shape.LIST, lambda: self._heap.sequence())
        chunks.loose.add(item)
        call.result.add(chunks)


def _modes(given: Cell) -> list[tuple[str, bool]]:
    """Each mode that the stream may have, and whether its chunks then say which they are of."""
    found: list[tuple[str, bool]] = []
    for value in given.values or [const(None)]:
        is_list = isinstance(value, Object) and value.shape is Shape.LIST
        for mode in value.contents.values if isinstance(value, Object) else [value]:
            known = [str(mode.value or "updates")] if isinstance(mode, Const) else _USUAL_MODES
            found += [(name, is_list) for name in known]
    return found
