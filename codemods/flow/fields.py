"""What a read of one field or item of a tainted value gives, and which fact it is."""

from collections.abc import Sequence
from typing import NamedTuple

from codemods.flow.cells import OUTSIDE
from codemods.flow.values import Method
from codemods.knowledge import shapes
from codemods.model.facts import Escape, Extent, Key, Kind, Place, Use, Value, View


class Reading(NamedTuple):
    """The outcome of a read. Without a `use` it is no fact, and only its results matter."""

    results: Sequence[object]
    use: Use | None = None
    how: Escape | None = None


def read_field(value: Value, key: Key | None, place: Place) -> Reading:
    """Read one key of a tainted value. A key of None stands for any."""
    kind = value.kind
    if kind is Kind.FIELD and isinstance(key, str) and shapes.names_a_notice(key):
        return Reading([value.to(Kind.NOTICE_TEST)])
    if value.as_text or kind in shapes.PLAIN:
        return Reading([value])
    if value.is_runnable:
        return _read_graph(value, key)
    if kind is Kind.EVENT and key == "name" and shapes.rules_out_nodes(place.guard):
        return Reading([value._replace(kind=Kind.FIELD, origin="other")])
    if isinstance(key, int) and kind not in shapes.ITEMS:
        return Reading([])  # The read is meant for another shape of chunk in the same variable.
    if kind is Kind.MESSAGE:
        return Reading([value._replace(kind=Kind.FIELD, origin=origin_of(key))])
    if kind is Kind.MESSAGES and value.extent is Extent.SHORTENED and key in (0, -1):
        return Reading(_parts(value, key), Use.NEIGHBOUR if _is_latest(value, key) else Use.READ)
    if key is None and kind in shapes.FIELDS and kind is not Kind.STATE:
        return Reading([OUTSIDE], Use.ESCAPE, Escape.ALL_FIELDS)
    return Reading(_parts(value, key), Use.READ)


def _read_graph(graph: Value, key: Key | None) -> Reading:
    if key in shapes.GRAPH_INTERNALS and graph.view is View.CALLER:
        return Reading([graph.to(Kind.INTERNALS)])
    if key == "name":
        return Reading([OUTSIDE], Use.READ)
    if not isinstance(key, str) or key == "checkpointer":
        return Reading([OUTSIDE], Use.ESCAPE, Escape.INSPECTED)
    if key == "graph":
        return Reading([graph])
    return Reading([Method(graph, key)])


def _parts(value: Value, key: Key | None) -> list[object]:
    """What the key of a state, a chunk or a list may hold."""
    kind = value.kind
    if kind is Kind.UPDATE:
        is_a_node = not str(key).startswith("__")
        return [value.to(Kind.STATE) if is_a_node else OUTSIDE]
    if kind in shapes.ITEMS and isinstance(key, str):
        return [OUTSIDE]
    if kind is Kind.MESSAGES:
        return [_message_at(value, key)]
    if kind in shapes.ITEMS:
        return [item_of(value)]
    if kind is Kind.STATE and key is None:
        return [OUTSIDE, value.to(Kind.MESSAGES)]
    if kind is Kind.RUN and key not in shapes.RESULTS_OF_A_RUN:
        return [value.to(Kind.INTERNALS)]
    known = shapes.FIELDS.get(kind, {}).get(str(key), ())
    if kind is Kind.METADATA:
        value = value._replace(origin=str(key))
    return [value.to(part) for part in known] or [OUTSIDE]


def origin_of(field: Key | None) -> str:
    """The `Value.origin` of a message's field."""
    return shapes.FIELD_ORIGINS.get(str(field), "other")


def item_of(value: Value) -> object:
    """What a loop over a tainted value gives."""
    if value.kind is Kind.UPDATE:
        return value.to(Kind.NODE)
    if value.as_text or value.kind in shapes.PLAIN:
        return value
    if value.kind is Kind.MESSAGES:
        return _message_of(value)
    if value.kind in shapes.ITEMS:
        return value.to(shapes.ITEMS[value.kind])
    return OUTSIDE


def _message_of(history: Value) -> Value:
    """Any item of a history, which is a field if the history was mapped to one."""
    kind = Kind.FIELD if history.origin else Kind.MESSAGE
    return history._replace(kind=kind, is_backwards=False)


def _is_latest(history: Value, key: Key | None) -> bool:
    return key == (0 if history.is_backwards else -1)


def _message_at(history: Value, key: Key | None) -> object:
    if _is_latest(history, key):
        return last_message(history)
    if key in (0, -1) and history.extent is Extent.WHOLE and not history.is_in_an_update:
        return OUTSIDE  # The first question is the same in every form.
    return _message_of(history)._replace(extent=max(history.extent, Extent.PICKED))


def last_message(history: Value) -> object:
    """The latest message. After a run it is the answer, which is the same in every form."""
    if history.ends_with_the_answer:
        return OUTSIDE
    return _message_of(history)._replace(newest=history.extent <= Extent.PICKED)


def last_chunk(chunk: object) -> object:
    """What a stream's chunk is known to be, if it is the last: the result, or the final update."""
    if not isinstance(chunk, Value) or chunk.stream is None or chunk.stream.is_deep:
        return chunk
    if chunk.kind is Kind.STATE:
        return chunk._replace(stream=None)
    if chunk.kind is Kind.UPDATE and chunk.view is View.CALLER:
        return chunk._replace(stream=chunk.stream._replace(is_last=True))
    return chunk
