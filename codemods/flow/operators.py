"""Sums, slices and strings that are made of a supervisor's data."""

from codemods.flow.cells import OUTSIDE, Cell, Const, const
from codemods.flow.heap import Heap
from codemods.flow.values import Foreign, Object, Shape, Shifted
from codemods.knowledge import shapes
from codemods.model.facts import Kind, Place, Use, Value


def as_text(values: Cell, out: Cell) -> None:
    seen: set[Object] = set()

    def written(value: object) -> None:
        if isinstance(value, Value) and value.kind not in (Kind.GRAPH, Kind.BUILDER):
            out.add(value if value.kind in shapes.PLAIN else value._replace(as_text=True))
        elif isinstance(value, Object) and not isinstance(value, Foreign) and value not in seen:
            seen.add(value)
            value.contents.watch(written)
            value.keys.watch(written)

    out.add(OUTSIDE)
    values.watch(written)


def summed(heap: Heap, operands: list[Cell], shift: int | None, place: Place, out: Cell) -> None:
    """`shift` is the signed second operand, where that is a number in the source."""
    joined = heap.sequence()

    def add(value: object) -> None:
        is_history = isinstance(value, Value) and value.kind is Kind.MESSAGES and not value.as_text
        if is_history or (isinstance(value, Object) and value.shape is Shape.LIST):
            heap.items(heap.solver.cell(value), place, joined.loose)
            out.add(joined)
        elif isinstance(value, Value):
            out.add(value)
            if value.kind is Kind.COUNT and shift and shift < 0:
                out.add(const(shift))
        elif not isinstance(value, Const):
            out.add(OUTSIDE)

    for cell in operands:
        cell.watch(add)
    out.add(OUTSIDE)
    if shift:
        # `len(messages) - 1` is a position from the end, and `i - 1` one beside another.
        def unless_counted() -> None:
            if not any(isinstance(v, Value) and v.kind is Kind.COUNT for v in operands[0].values):
                out.add(Shifted(shift))

        heap.solver.at_last(unless_counted)


def sliced(heap: Heap, owners: Cell, bounds: list[Cell], place: Place, out: Cell) -> None:
    def cut(history: Value) -> None:
        def at(bound: object) -> None:
            if isinstance(bound, Const) and type(bound.value) is int:
                heap.record(history, Use.SLICE, place, bound.value)

        heap.record(history, Use.SLICE, place)
        for cell in bounds:
            cell.watch(at)

    heap.each_listed(owners, cut)
    part = heap.sequence()

    def of(owner: object) -> None:
        if isinstance(owner, Value) and owner.kind is Kind.MESSAGES and not owner.as_text:
            out.add(owner)
        elif isinstance(owner, Object) and owner.shape is Shape.LIST:
            owner.contents.into(part.loose)
            out.add(part)
        else:
            out.add(owner if isinstance(owner, Value) else OUTSIDE)

    owners.watch(of)
