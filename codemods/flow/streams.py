"""The chunks that a graph's stream gives, which depend on the options of its call."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from codemods.flow.cells import NONE, OUTSIDE, Cell, Const, const
from codemods.flow.heap import Heap
from codemods.flow.values import Chunks, Invocation, Object, Shape, is_list
from codemods.model.facts import Kind, Stream, Value, View
from codemods.model.findings import Location

# What a mode that only a run would tell is taken to be.
_USUAL_MODES = ("updates", "values", "messages")
# Stands for every mode in the second version of the output, whose chunks are not followed.
_OTHER_FORMAT = "another format"
_PAYLOADS = {"updates": Kind.UPDATE, "values": Kind.STATE}


class _Options(NamedTuple):
    """The points-to sets of the options that shape a stream."""

    modes: Cell
    subgraphs: Cell
    version: Cell
    # `output_keys` and `encoding`, which change every chunk.
    reshaping: Cell


class Streams:
    """Gives each call of `stream` a list of the tainted chunks that it may yield."""

    def __init__(self, heap: Heap) -> None:
        self._heap, self._solver = heap, heap.solver
        # For each supervisor, its streams of messages that do not ask for those of subgraphs.
        self.token_streams: dict[Location, dict[Location, None]] = defaultdict(dict)

    def start(self, graph: Value, method: str, call: Invocation) -> None:
        """Follow a call that may stream. `invoke` does so when it is given a mode."""
        if method in ("stream_events", "stream_log"):
            self._start_events(graph, method, call)
            return
        option = self._heap.option
        options = _Options(
            option(call, "stream_mode"),
            option(call, "subgraphs"),
            option(call, "version"),
            self._solver.union(option(call, "output_keys"), option(call, "encoding")),
        )

        def give_chunks_when_idle(_: object = None) -> None:
            # An option's absence shows only when nothing else is left to do.
            self._solver.when_idle(lambda: self._give_chunks(graph, method, call, options))

        give_chunks_when_idle()
        with_listed_modes(self._solver.union(*options)).watch(give_chunks_when_idle)

    def _start_events(self, graph: Value, method: str, call: Invocation) -> None:
        source = graph._replace(stream=Stream("events", is_deep=True, call=call.place))
        kind = Kind.EVENT if method == "stream_events" else Kind.INTERNALS
        give_chunk(self._heap, call, source.to(kind))

        def give_run(version: object) -> None:
            if version == const("v3"):
                call.result.add(source.to(Kind.RUN))

        self._heap.option(call, "version").watch(give_run)

    def _give_chunks(self, graph: Value, method: str, call: Invocation, options: _Options) -> None:
        if method == "invoke" and options.modes.is_always("values"):
            return
        wrapped = call.receiver if method == "stream" and _can_wrap(graph, options) else None
        for is_deep in _depths(options.subgraphs):
            for mode, is_labelled in _modes(options.modes):
                if mode == "messages" and not is_deep:
                    self.token_streams[graph.site][call.place.location] = None
                if options.version.is_always("v1"):
                    stream = Stream(mode, is_deep, call.place, wrapped)
                else:
                    stream = Stream(_OTHER_FORMAT, is_deep, call.place)
                give_chunk(self._heap, call, self._chunk(graph, stream, is_labelled, call))

    def _chunk(self, graph: Value, stream: Stream, is_labelled: bool, call: Invocation) -> object:
        """A chunk: the payload, after its namespace and its mode if the call asks for those."""
        source, cell = graph._replace(stream=stream), self._solver.cell
        payload = self.payload(source, stream.mode, call)
        labels = []
        if stream.is_deep:
            labels.append(cell(source._replace(kind=Kind.NODE, origin="checkpoint_ns")))
        if is_labelled:
            labels.append(cell(const(stream.mode)))
        if not labels or stream.mode == _OTHER_FORMAT:
            return payload
        return call.makes(
            (source, is_labelled), lambda: self._heap.new_tuple(*labels, cell(payload))
        )

    def payload(self, source: Value, mode: str, call: Invocation) -> object:
        """What a chunk of this mode carries."""
        if mode == "custom":
            return OUTSIDE
        if mode != "messages":
            return source.to(_PAYLOADS.get(mode, Kind.INTERNALS))
        message = self._solver.cell(source.to(Kind.MESSAGE))
        metadata = self._solver.cell(source.to(Kind.METADATA))
        return call.makes((source, "payload"), lambda: self._heap.new_tuple(message, metadata))


def give_chunk(heap: Heap, call: Invocation, chunk: object) -> Chunks:
    """Let the call return a list that has this among its items, and give that list."""
    chunks = call.makes(Shape.LIST, lambda: Chunks(heap.solver, Shape.LIST))
    chunks.loose.add(chunk)
    call.result.add(chunks)
    return chunks


def with_listed_modes(options: Cell) -> Cell:
    """Add the items of each list among the options, so that a listener hears of a new mode."""

    def add_items(value: object) -> None:
        if is_list(value):
            value.contents.into(options)

    options.watch(add_items)
    return options


def _can_wrap(graph: Value, options: _Options) -> bool:
    """Whether `by_agent` keeps the stream, in every run of the call."""
    return (
        graph.view is View.CALLER
        and not graph.is_covered
        and options.modes.is_always("updates", "values", None)
        and _depths(options.subgraphs) == [False]
        and not options.reshaping.values
    )


def _depths(subgraphs: Cell) -> list[bool]:
    """Each truth value that the option `subgraphs` may have."""
    depths = set()
    for value in subgraphs.values or [NONE]:
        if not isinstance(value, Const):
            return [False, True]
        depths.add(bool(value.value))
    return sorted(depths)


def _modes(given: Cell) -> Iterator[tuple[str, bool]]:
    """Each mode that the stream may have, and whether its chunks then say which they are of."""
    for value in given.values or [NONE]:
        modes = list(value.contents.values) if isinstance(value, Object) else [value]
        for mode in modes:
            names = [str(mode.value or "updates")] if isinstance(mode, Const) else _USUAL_MODES
            for name in names:
                yield name, is_list(value)
