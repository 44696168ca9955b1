"""Copies, filters and slices of a history, which keep what is known of where its answer stands.

Each function handles one value. A history gives a history again, with another `Extent` or order.
Any other list gives up its items, which the caller puts into a new list.
"""

from codemods.flow.cells import OUTSIDE, Cell, Const, const
from codemods.flow.fields import last_message, origin_of
from codemods.flow.heap import Heap
from codemods.flow.searches import Choice
from codemods.flow.values import COMPUTED, Chunks, is_a_count, is_history, is_list
from codemods.model.facts import Extent, Place, Use, Value


def copied(heap: Heap, lists: Cell, place: Place, out: Cell, *, backwards: bool = False) -> None:
    """Copy each list, in its order or backwards."""
    copy = heap.new_list()

    def copy_one(value: object) -> None:
        if is_history(value):
            out.add(value._replace(is_backwards=value.is_backwards != backwards))
        elif isinstance(value, Chunks) and not backwards:
            out.add(value)
        else:
            heap.iterate(value, place, copy.loose)

    out.add(copy)
    lists.watch(copy_one)


def filtered(heap: Heap, value: object, choice: Choice, place: Place) -> object | None:
    """What a filter leaves of a history, or None if its items must be followed one by one."""
    if not is_history(value) or value.origin:
        return None
    if choice is Choice.USER_MESSAGES:
        heap.sinks.record(value, Use.PICK_USER, place)
        return OUTSIDE
    if choice is Choice.EVERY_AI_MESSAGE and value.ends_with_the_answer:
        return value._replace(extent=Extent.PICKED)
    return None


def projected(value: object, field: str | None) -> object | None:
    """The list of one field of each message, or None if the items must be followed one by one."""
    if field is None or not is_history(value) or value.origin:
        return None
    return value._replace(origin=origin_of(field)) if field else value


def sliced(
    heap: Heap, owners: Cell, start: Cell | None, stop: Cell | None, place: Place, out: Cell
) -> None:
    """Take a slice of each owner. A bound is None if the source leaves it out."""
    part, plain_lists = heap.new_list(), heap.solver.cell()

    def record_bounds(history: Value) -> None:
        def record_bound(bound: object) -> None:
            if isinstance(bound, Const) and type(bound.value) is int:
                heap.sinks.record(history, Use.SLICE, place, key=bound.value)

        heap.sinks.record(history, Use.SLICE, place)
        for bound in (start, stop):
            if bound is not None:
                bound.watch(record_bound)

    def cut_from(history: Value, bound: object) -> None:
        if bound == const(-1):
            heap.sinks.record(history, Use.READ, place, key=-1)
            part.field(0).add(last_message(history))
            out.add(part)
        elif _starts_at_a_turn(history, bound):
            out.add(history._replace(extent=Extent.RECENT))
        elif bound in (OUTSIDE, COMPUTED):
            heap.solver.when_idle(lambda: cut_unless_counted(history))
        else:
            record_bounds(history)
            out.add(history._replace(extent=max(history.extent, Extent.PICKED)))

    def cut_unless_counted(history: Value) -> None:
        """A count comes with `OUTSIDE` beside it. Any other unknown start may be anywhere."""
        if start is None or not any(map(is_a_count, start.values)):
            cut_from(history, None)

    def cut_history(history: Value) -> None:
        if start is None and stop is None:
            out.add(history)
        elif start is not None and stop is None and not history.is_backwards:
            start.watch(lambda bound: cut_from(history, bound))
        else:
            record_bounds(history)
            out.add(history._replace(extent=Extent.SHORTENED))

    def cut(owner: object) -> None:
        if is_history(owner):
            cut_history(owner)
        elif is_list(owner):
            plain_lists.add(owner)
            owner.contents.into(part.loose)
            out.add(part)
        else:
            out.add(owner if isinstance(owner, Value) else OUTSIDE)

    heap.each_tainted_list(plain_lists, record_bounds)
    owners.watch(cut)


def _starts_at_a_turn(history: Value, start: object) -> bool:
    """Whether a slice leaves out only the question, or the turns that were counted before."""
    if history.extent is not Extent.WHOLE or history.is_in_an_update:
        return False
    return start in (const(0), const(1)) or is_a_count(start)
