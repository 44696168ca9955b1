"""What a read of one field or item of a supervisor's data gives, and what it counts as."""

from collections.abc import Sequence
from typing import NamedTuple

from codemods.flow.cells import OUTSIDE
from codemods.flow.values import Key, Method
from codemods.knowledge import shapes
from codemods.model.facts import Kind, Place, Use, Value, View


class Reading(NamedTuple):
    """Without a `use`, only what is done with the results matters."""

    results: Sequence[object]
    use: Use | None = None
    detail: Key | None = None


def read_field(value: Value, key: Key | None, place: Place) -> Reading:
    """A key of None stands for any."""
    kind = value.kind
    if kind is Kind.FIELD and isinstance(key, str) and shapes.names_a_notice(key):
        return Reading([value.to(Kind.NOTICE_TEST)])
    if value.as_text or kind in shapes.PLAIN:
        return Reading([value])
    if kind in (Kind.GRAPH, Kind.BUILDER):
        return _of_graph(value, key)
    if kind is Kind.EVENT and key == "name" and shapes.rules_out_nodes(place.guard):
        return Reading([value.to(Kind.FIELD)])
    if isinstance(key, int) and kind not in shapes.ITEMS:
        return Reading([])  # Another shape of chunk, which the same variable may hold.
    if key is None and kind in shapes.FIELDS and kind is not Kind.STATE:
        return Reading([OUTSIDE], Use.ESCAPE, "takes all its fields")
    return Reading(_parts(value, key), Use.READ, key)


def _of_graph(graph: Value, key: Key | None) -> Reading:
    if key in shapes.GRAPH_INTERNALS and graph.view is View.CALLER:
        return Reading([graph.to(Kind.INTERNALS)])
    if key == "name":
        return Reading([OUTSIDE], Use.READ, key)
    if not isinstance(key, str) or key == "checkpointer":
        return Reading([OUTSIDE], Use.ESCAPE, "looks into it")
    return Reading([graph if key == "graph" else Method(graph, key)])


def _parts(value: Value, key: Key | None) -> list[object]:
    kind = value.kind
    if kind is Kind.MESSAGE:
        return [value.to(Kind.FIELD)]
    if kind is Kind.UPDATE:
        return [OUTSIDE] if str(key).startswith("__") else [value.to(Kind.STATE)]
    if kind is Kind.MESSAGES and key == -1:
        stream, view = value.stream, value.view
        shows_steps = stream is not None and (view is View.CALLER or stream.is_deep)
        is_running = shows_steps or view in (View.HOOK, View.MEMBER)
        # The final answer is the same in every form, so nothing done with it matters.
        return [value._replace(kind=Kind.MESSAGE, newest=True) if is_running else OUTSIDE]
    if kind in shapes.ITEMS:
        return [OUTSIDE] if isinstance(key, str) else [value.to(shapes.ITEMS[kind])]
    if key is None:
        return [OUTSIDE, value.to(Kind.MESSAGES)] if kind is Kind.STATE else [OUTSIDE]
    return [value.to(part) for part in shapes.FIELDS.get(kind, {}).get(str(key), ())] or [OUTSIDE]
