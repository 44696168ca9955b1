"""Comparisons and tests of a supervisor's data."""

from collections.abc import Iterator
from functools import partial

from codemods.flow.cells import Cell, Const
from codemods.flow.heap import Heap
from codemods.flow.values import Library, Object, Shape
from codemods.knowledge import shapes
from codemods.model.facts import Fact, Kind, Place, Use, Value


class Decisions:
    def __init__(self, heap: Heap) -> None:
        self._heap = heap
        self._comparisons: list[tuple[Value, Place, str, Cell]] = []

    def compare(self, left: Cell, right: Cell, operator: str, place: Place, out: Cell) -> None:
        left, right = self._flattened(left), self._flattened(right)
        for one, other in ((left, right), (right, left)):
            one.watch(partial(self._compared, other, operator, place, out))

    def _compared(
        self, alternatives: Cell, operator: str, place: Place, out: Cell, value: object
    ) -> None:
        if not isinstance(value, Value):
            return
        self._comparisons.append((value, place, operator, alternatives))

        def against(text: object) -> None:
            if shapes.names_a_notice(_text(text) or ""):
                out.add(Value(value.site, Kind.NOTICE_TEST, value.view, value.stream))

        if value.as_text or value.kind in (Kind.FIELD, Kind.RUN_NAME):
            alternatives.watch(against)

    def _flattened(self, values: Cell) -> Cell:
        """The values, with a list's items and a mapping's keys in its place."""
        flat = self._heap.solver.cell()

        def add(value: object) -> None:
            if isinstance(value, Object) and value.shape is Shape.LIST:
                value.contents.into(flat)
            elif isinstance(value, Object) and value.shape is Shape.MAPPING:
                value.keys.into(flat)
            else:
                flat.add(value)

        values.watch(add)
        return flat

    def test(self, values: Cell, place: Place, *, acts_on: tuple[bool, ...] = ()) -> None:
        """`acts_on` has the outcomes for which something is done, besides passing over."""

        def tested(value: object) -> None:
            if not isinstance(value, Value):
                return
            if value.kind is Kind.NOTICE_TEST and (not value.negated) in acts_on:
                self._heap.record(value, Use.ACT, place)
            elif value.kind in (Kind.NODE, Kind.INTERNALS):
                self._heap.record(value, Use.TEST, place)

        values.watch(tested)

    def facts(self) -> Iterator[Fact]:
        for value, place, operator, others in self._comparisons:
            texts = {text for other in others.values if (text := _text(other)) is not None}
            constants = [other for other in others.values if isinstance(other, Const)]
            numbers = {c.value for c in constants if type(c.value) is int}
            is_open = len(constants) < len(others.values) or not constants
            yield Fact(
                value, Use.COMPARE, place, operator, frozenset(texts), frozenset(numbers), is_open
            )


def notice_tests(values: Cell, out: Cell, *, flip: bool = False) -> None:
    """Pass on what a truth value says of handoff notices."""

    def passed(value: object) -> None:
        if isinstance(value, Value) and value.kind is Kind.NOTICE_TEST:
            out.add(value._replace(negated=value.negated != flip))

    values.watch(passed)


def _text(value: object) -> str | None:
    if isinstance(value, Library):
        return value.name if value.name.isupper() else None
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None
