"""Comparisons and truth tests: the sinks at which an app decides something by a tainted value."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from codemods.flow.cells import Cell, Const
from codemods.flow.heap import Heap
from codemods.flow.values import Library, Shape, has_shape, is_list, literal_text
from codemods.knowledge import shapes
from codemods.model.facts import Comparison, Fact, Kind, Place, Use, Value


class _Compared(NamedTuple):
    """A comparison whose other side may still grow."""

    value: Value
    place: Place
    how: Comparison
    others: Cell


class Decisions:
    """Records what each tainted value is compared with, and where it is tested."""

    def __init__(self, heap: Heap) -> None:
        self._heap = heap
        self._comparisons: list[_Compared] = []

    def compare(self, left: Cell, right: Cell, how: Comparison, place: Place, out: Cell) -> None:
        """Compare two sides. `out` learns if the result tells handoff notices from the rest."""
        left, right = self._flattened(left), self._flattened(right)
        left.watch(partial(self._compare_one, right, how, place, out))
        right.watch(partial(self._compare_one, left, how, place, out))

    def _compare_one(
        self, others: Cell, how: Comparison, place: Place, out: Cell, value: object
    ) -> None:
        if not isinstance(value, Value):
            return
        self._comparisons.append(_Compared(value, place, how, others))

        def against(other: object) -> None:
            if shapes.names_a_notice(_text_of(other) or ""):
                out.add(
                    value._replace(kind=Kind.NOTICE_TEST, newest=False, as_text=False, origin="")
                )

        if value.as_text or value.origin == "content" or value.kind in (Kind.FIELD, Kind.RUN_NAME):
            others.watch(against)

    def _flattened(self, values: Cell) -> Cell:
        """The values, with its items in place of each list, and its keys in place of a mapping."""
        flat = self._heap.solver.cell()

        def add(value: object) -> None:
            if is_list(value):
                value.contents.into(flat)
            elif has_shape(value, Shape.MAPPING):
                value.keys.into(flat)
            else:
                flat.add(value)

        values.watch(add)
        return flat

    def test(self, values: Cell, place: Place, *, acts_on: tuple[bool, ...] = ()) -> None:
        """Test for truth. `acts_on` has the outcomes for which the code does more than go on."""

        def test_one(value: object) -> None:
            if not isinstance(value, Value):
                return
            outcome_for_a_notice = not value.negated
            if value.kind is Kind.NOTICE_TEST and outcome_for_a_notice in acts_on:
                self._heap.sinks.record(value, Use.ACT, place)
            elif value.kind in (Kind.NODE, Kind.INTERNALS, Kind.FIELD):
                self._heap.sinks.record(value, Use.TEST, place)

        values.watch(test_one)

    def facts(self) -> Iterator[Fact]:
        """The comparisons, once the solver is done and their other sides are complete."""
        for value, place, how, others in self._comparisons:
            texts: set[str] = set()
            numbers: set[int] = set()
            is_open = not others.values
            for other in others.values:
                if (text := _text_of(other)) is not None:
                    texts.add(text)
                if not isinstance(other, Const):
                    is_open = True
                elif type(other.value) is int:
                    numbers.add(other.value)
            yield Fact(
                value, Use.COMPARE, place, how, None, frozenset(texts), frozenset(numbers), is_open
            )


def notice_tests(values: Cell, out: Cell, *, flip: bool = False) -> None:
    """Pass on what truth values say of handoff notices, or with `flip` the opposite."""

    def pass_on(value: object) -> None:
        if isinstance(value, Value) and value.kind is Kind.NOTICE_TEST:
            out.add(value._replace(negated=value.negated != flip))

    values.watch(pass_on)


def _text_of(value: object) -> str | None:
    """The text of a string. A library's constant, such as `END`, goes by its name."""
    if isinstance(value, Library) and value.name.isupper():
        return value.name
    return literal_text(value)
