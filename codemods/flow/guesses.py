"""Unknown values that may be a supervisor's, to judge by what the app does with them.

A state that went into a future, a pipe or an emitter comes out somewhere as an unknown value. So
does one that a checkpointer stored. The analysis cannot follow it there, but it can tell such a
value by the keys that are read from it.
"""

import re
from functools import partial

from codemods.flow.graphs import Graphs
from codemods.flow.heap import Heap
from codemods.flow.libraries import Libraries
from codemods.flow.streams import give_chunk
from codemods.flow.values import Foreign, Invocation, Library, UnknownRead
from codemods.knowledge import shapes
from codemods.model.facts import Kind, Option, Stream, Use, Value, View

_HOLDING_MESSAGES = (
    Kind.BUILDER,
    Kind.GRAPH,
    Kind.STATE,
    Kind.MESSAGES,
    Kind.UPDATE,
    Kind.SNAPSHOT,
    Kind.CHECKPOINT,
)
_NAME_OF_A_SAVER = re.compile("saver|checkpoint", re.IGNORECASE)


class Guesses:
    """Taints what is read from unknown values under LangGraph's keys, and from checkpointers."""

    def __init__(self, heap: Heap, graphs: Graphs, libraries: Libraries) -> None:
        self._heap, self._sinks, self._saved = heap, heap.sinks, graphs.saved
        # For each supervisor whose messages are out of sight, a history that stands for them.
        self._histories_at_large = heap.solver.cell()
        heap.sinks.at_large.watch(self._note_escape)
        heap.unknown_reads.watch(self._follow_read)
        libraries.observers.append(self._follow_call)

    def _note_escape(self, value: Value) -> None:
        if value.kind in _HOLDING_MESSAGES and value.view in (View.CALLER, View.OUTER):
            history = Value(value.site, Kind.MESSAGES, is_guessed=True, is_remote=value.is_remote)
            self._histories_at_large.add(history)

    def _follow_read(self, read: UnknownRead) -> None:
        if read.key == "messages":
            self._histories_at_large.into(read.out)
        elif read.key == "channel_values":
            self._saved.watch(lambda graph: read.out.add(graph.to(Kind.STATE)))
        elif read.key in shapes.NAMESPACE_KEYS:
            # A namespace comes from a checkpointer, or from the config of code inside a team.
            self._saved.watch(partial(self._record_namespace, read))
            if read.place.frame:
                read.place.frame.effects.add(read)

    def _record_namespace(self, read: UnknownRead, graph: Value) -> None:
        self._sinks.record(graph, Use.OPTION, read.place, Option.NAMESPACE)

    def _follow_call(self, callee: Library, call: Invocation, receiver: object) -> None:
        """Follow a read of stored threads: from any checkpointer, or through another graph."""
        method = shapes.snake_case(call.name).removeprefix("a")
        is_a_saver = _NAME_OF_A_SAVER.search(call.receiver_name) or _is_a_saver(receiver)
        if method in ("get_tuple", "get_state") or (method == "get" and is_a_saver):
            self._saved.watch(lambda graph: call.result.add(graph.to(Kind.CHECKPOINT)))
        elif method == "get_state_history" or (method == "list" and is_a_saver):
            self._saved.watch(partial(self._list_checkpoints, call))

    def _list_checkpoints(self, call: Invocation, graph: Value) -> None:
        stream = Stream("checkpoints", is_deep=False, call=call.place)
        give_chunk(self._heap, call, graph._replace(kind=Kind.CHECKPOINT, stream=stream))


def _is_a_saver(value: object) -> bool:
    if not isinstance(value, Foreign):
        return False
    return value.maker.name.endswith(("saver", "from_conn_string", "from_url"))
