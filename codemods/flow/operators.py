"""How taint passes through strings and sums."""

from functools import partial

from codemods.flow.cells import OUTSIDE, Cell
from codemods.flow.heap import Heap
from codemods.flow.values import is_list, is_own_object
from codemods.knowledge import shapes
from codemods.model.facts import Place, Value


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


def summed(heap: Heap, operands: list[Cell], place: Place, out: Cell) -> None:
    """Add or subtract numbers, or join strings or lists."""
    joined = heap.new_list()

    def add(value: object) -> None:
        if is_list(value) or (isinstance(value, Value) and value.is_history):
            heap.iterate(value, place, joined.loose)
            out.add(joined)
        elif isinstance(value, Value):
            out.add(value)

    for cell in operands:
        cell.watch(add)
    out.add(OUTSIDE)
