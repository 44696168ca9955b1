"""How taint passes through strings and sums."""

from functools import partial

from codemods.flow.cells import OUTSIDE, Cell, const
from codemods.flow.heap import Heap
from codemods.flow.values import Shifted, is_list, is_own_object
from codemods.knowledge import shapes
from codemods.model.facts import Kind, Place, Value


def as_text(values: Cell, out: Cell) -> None:
    """Make a string of the values. It has the taint of all that they hold."""
    out.add(OUTSIDE)
    values.watch(partial(_spell_out, out))


def _spell_out(out: Cell, value: object) -> None:
    if isinstance(value, Value):
        if value.kind in shapes.PLAIN:
            out.add(value)
        elif not value.is_runnable:
            out.add(value._replace(as_text=True))
    elif is_own_object(value):
        if value.text is None:
            value.text = value.solver.cell()
            value.contents.watch(partial(_spell_out, value.text))
            value.keys.watch(partial(_spell_out, value.text))
        value.text.into(out)


def summed(heap: Heap, operands: list[Cell], shift: int | None, place: Place, out: Cell) -> None:
    """Add or subtract numbers, or join strings or lists.

    `shift` is the second operand with its sign, where that is a number in the source.
    """
    joined = heap.new_list()

    def add(value: object) -> None:
        if is_list(value) or (isinstance(value, Value) and value.is_history):
            heap.iterate(value, place, joined.loose)
            out.add(joined)
        elif isinstance(value, Value):
            out.add(value)
            if value.kind is Kind.COUNT and shift and shift < 0:
                out.add(const(shift))  # `len(messages) - 2` is the position -2.

    def shift_unless_counted() -> None:
        """`i - 1` is the position beside another."""
        first = operands[0].values
        if shift and not any(isinstance(v, Value) and v.kind is Kind.COUNT for v in first):
            out.add(Shifted(shift))

    for cell in operands:
        cell.watch(add)
    out.add(OUTSIDE)
    if shift:
        heap.solver.at_last(shift_unless_counted)
