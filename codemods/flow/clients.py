"""Clients of a served graph: the LangGraph SDK, `useStream` and `RemoteGraph`, in either language.

A client names its graph by an id from langgraph.json. What it passes is an option of that graph,
and what it gets back is tainted as the graph's own output is. A client often reaches its users
through a framework, so a call is recognised by its names, such as `runs.stream`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from codemods.flow.cells import NONE, OUTSIDE, Cell, const
from codemods.flow.dispatch import Dispatch
from codemods.flow.fields import last_chunk
from codemods.flow.streams import give_chunk
from codemods.flow.values import (
    Invocation,
    Library,
    Object,
    Shape,
    UnknownRead,
    is_list,
    literal_text,
)
from codemods.knowledge import shapes
from codemods.model.facts import Kind, Option, Stream, Value

# Text that a file with a client has.
MARKS = (b"langgraph_sdk", b"langgraph-sdk", b"useStream", b"RemoteGraph")
_ASSISTANT_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}", re.IGNORECASE)
# The callbacks of `useStream` that are given the chunks of a mode.
_LISTENERS = {
    "on_update_event": "updates",
    "on_lang_chain_event": "events",
    "on_debug_event": "debug",
    "on_task_event": "tasks",
    "on_checkpoint_event": "debug",
}

Follow = Callable[[Invocation, Value], None]


class Clients:
    """Follows each call of a client. `graphs` has the supervisors that each id leads to."""

    def __init__(self, dispatch: Dispatch, graphs: Mapping[str, Sequence[Value]]) -> None:
        self._dispatch, self._heap, self._solver = dispatch, dispatch.heap, dispatch.solver
        self._graphs = graphs
        dispatch.libraries.observers.append(self._recognise)

    def _recognise(self, callee: Library, call: Invocation, receiver: object) -> None:
        follow = self._follower(callee, call)
        if follow and call.is_first(self):
            self._graphs_named_by(callee, call).watch(partial(follow, call))

    def _follower(self, callee: Library, call: Invocation) -> Follow | None:
        if callee.name == "use_stream":
            return self._use_stream
        if callee.name == "remote_graph":
            return lambda call, graph: call.result.add(graph)
        if call.receiver_name in ("runs", "crons") or call.name == "submit":
            return self._run
        if call.receiver_name in ("threads", "assistants"):
            return self._read
        return None

    def _graphs_named_by(self, callee: Library, call: Invocation) -> Cell:
        """The graphs that a call may be about. Where it names none that is known, all are."""
        ids = self._solver.union(
            *(self._heap.option(call, n) for n in ("assistant_id", "graph_id"))
        )
        if callee.name == "remote_graph":
            self._solver.union(*call.positional[:1]).watch(partial(_add_unless_options, ids))
        elif call.receiver_name == "runs" and not call.name.startswith("join"):
            self._solver.union(*call.positional[1:2]).into(ids)
        graphs = self._solver.cell()

        def add_graphs(graph_id: object) -> None:
            name = literal_text(graph_id)
            is_any = name is None or _ASSISTANT_ID.fullmatch(name)
            for served_id, served in self._graphs.items():
                if is_any or served_id == name:
                    for graph in served:
                        graphs.add(graph._replace(kind=Kind.GRAPH, is_covered=True, is_remote=True))

        def add_all_if_unnamed() -> None:
            if not ids.values:
                add_graphs(OUTSIDE)

        ids.watch(add_graphs)
        self._solver.when_idle(add_all_if_unnamed)
        return graphs

    def _read_options(self, call: Invocation, graph: Value, method: str) -> None:
        graphs, heap = self._dispatch.graphs, self._heap
        graphs.read_options(graph, method, call)
        goto = heap.peek(heap.option(call, "command"), "goto")
        graphs.record_if_set(graph, call.place, Option.GOTO, goto)
        checkpoint = self._solver.union(heap.option(call, "checkpoint"), *call.positional)
        namespace = heap.peek(checkpoint, "checkpoint_ns")
        graphs.record_if_set(graph, call.place, Option.NAMESPACE, namespace)

    def _read(self, call: Invocation, graph: Value) -> None:
        """Follow a method of `threads` or `assistants`."""
        method = shapes.snake_case(call.name)
        self._read_options(call, graph, method)
        if method == "get_graph":
            call.result.add(graph.to(Kind.DRAWING))
        elif method == "get_subgraphs":
            call.result.add(graph.to(Kind.INTERNALS))
        elif call.receiver_name == "assistants":
            return
        elif method in ("get", "get_state"):
            call.result.add(graph.to(Kind.SNAPSHOT))
        elif method == "search":
            give_chunk(self._heap, call, graph.to(Kind.SNAPSHOT))
        elif method == "get_history":
            give_chunk(self._heap, call, _checkpoint_of(graph, call))

    def _run(self, call: Invocation, graph: Value) -> None:
        """Follow a method of `runs` or `crons`, or the `submit` of `useStream`."""
        method = shapes.snake_case(call.name)
        self._read_options(call, graph, "invoke")
        if method in ("wait", "join"):
            call.result.add(graph.to(Kind.STATE))
        elif method.endswith("stream"):
            modes = self._heap.option(call, "stream_mode")

            def add_default_mode() -> None:
                # `join_stream` has the modes that its run was started with.
                if modes.is_always(None):
                    modes.add(const("values") if method == "stream" else OUTSIDE)

            modes.watch(partial(self._stream, call, graph, modes))
            self._solver.when_idle(add_default_mode)

    def _stream(self, call: Invocation, graph: Value, modes: Cell, mode: object) -> None:
        """Give the call the parts of one mode: each has an `event` and its `data`."""
        if is_list(mode):
            mode.contents.into(modes)
        if is_list(mode) or mode == NONE:
            return
        part = call.makes("part", lambda: Object(self._solver, Shape.MAPPING))
        last = call.makes("last part", lambda: Object(self._solver, Shape.MAPPING))
        give_chunk(self._heap, call, part).last = last
        part.loose.add(OUTSIDE)
        last.loose.add(OUTSIDE)
        subgraphs = self._heap.option(call, "stream_subgraphs")
        name = literal_text(mode)

        def add_payloads() -> None:
            is_deep = not subgraphs.is_always(False, None)
            for each in [name] if name else ["values", "updates", "messages-tuple"]:
                payload = self._payload(call, graph, each, is_deep)
                for key in ("data", 1):
                    part.field(key).add(payload)
                    last.field(key).add(last_chunk(payload))

        self._solver.when_idle(add_payloads)

    def _payload(self, call: Invocation, graph: Value, mode: str, is_deep: bool) -> object:
        """What the server sends in one mode. Its `messages-tuple` is the graph's `messages`."""
        own_mode = mode.removesuffix("-tuple")
        source = graph._replace(stream=Stream(own_mode, is_deep or mode == "events", call.place))
        if mode == "events":
            return source.to(Kind.EVENT)
        if mode == "messages":
            return self._heap.new_list(self._solver.cell(source.to(Kind.MESSAGE)))
        return self._dispatch.graphs.streams.payload(source, own_mode, call)

    def _use_stream(self, call: Invocation, graph: Value) -> None:
        """Follow the hook of a page, which gives the thread's state and takes listeners."""
        cell, calls = self._solver.cell, self._dispatch.calls
        thread = call.makes("thread", lambda: Object(self._solver, Shape.MAPPING))
        call.result.add(thread)
        thread.loose.add(OUTSIDE)
        thread.field("messages").add(graph.to(Kind.MESSAGES))
        thread.field("values").add(graph.to(Kind.STATE))
        thread.field("history").add(self._heap.new_list(cell(_checkpoint_of(graph, call))))
        calls.call_back(self._heap.option(call, "on_finish"), call, cell(graph.to(Kind.SNAPSHOT)))
        for option, mode in _LISTENERS.items():
            chunks = cell(self._payload(call, graph, mode, is_deep=False))
            calls.call_back(self._heap.option(call, option), call, chunks)
        # `getMessagesMetadata(message).streamMetadata` says which node a message came from.
        source = graph._replace(stream=Stream("messages", is_deep=False, call=call.place))
        self._heap.unknown_reads.watch(partial(_taint_stream_metadata, source))


def _taint_stream_metadata(source: Value, read: UnknownRead) -> None:
    if read.key == "streamMetadata":
        read.out.add(source.to(Kind.METADATA))


def _checkpoint_of(graph: Value, call: Invocation) -> Value:
    stream = Stream("checkpoints", is_deep=False, call=call.place)
    return graph._replace(kind=Kind.SNAPSHOT, stream=stream)


def _add_unless_options(ids: Cell, argument: object) -> None:
    if not isinstance(argument, Object):
        ids.add(argument)
