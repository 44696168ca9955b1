"""What a read of one field or item of a tainted value gives, and which fact it is."""

from collections.abc import Sequence
from typing import NamedTuple

from codemods.flow.cells import OUTSIDE
from codemods.flow.values import Method
from codemods.knowledge import shapes
from codemods.model.facts import Escape, Key, Kind, Place, Use, Value, View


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
        return Reading([value.to(Kind.FIELD)])
    if isinstance(key, int) and kind not in shapes.ITEMS:
        return Reading([])  # The read is meant for another shape of chunk in the same variable.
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
    """What the key of a state, a chunk, a list or a message may hold."""
    kind = value.kind
    if kind is Kind.MESSAGE:
        return [value.to(Kind.FIELD)]
    if kind is Kind.UPDATE:
        is_a_node = not str(key).startswith("__")
        return [value.to(Kind.STATE) if is_a_node else OUTSIDE]
    if kind is Kind.MESSAGES and key == -1:
        return [last_message(value)]
    if kind in shapes.ITEMS:
        return [OUTSIDE if isinstance(key, str) else value.to(shapes.ITEMS[kind])]
    if kind is Kind.STATE and key is None:
        return [OUTSIDE, value.to(Kind.MESSAGES)]
    known = shapes.FIELDS.get(kind, {}).get(str(key), ())
    if kind is Kind.METADATA:
        value = value._replace(origin=str(key))
    return [value.to(part) for part in known] or [OUTSIDE]


def last_message(history: Value) -> object:
    """The last message. After a run it is the answer, which is the same in every form."""
    stream, view = history.stream, history.view
    shows_steps = stream is not None and (view is View.CALLER or stream.is_deep)
    if shows_steps or view in (View.HOOK, View.MEMBER):
        return history._replace(kind=Kind.MESSAGE, newest=True)
    return OUTSIDE
