"""Which positions in a history a sum or a difference can stand for.

`keep=` preserves the messages, but not their places. So every number that arithmetic makes counts
as a position, except a distance from the end, whose size is known and is judged as such.
"""

from codemods.flow.cells import Cell, Const, Solver, const
from codemods.flow.values import COMPUTED, is_a_count
from codemods.model.facts import Kind, Value


def added(operands: list[Cell], out: Cell) -> None:
    """Follow `a + b`, which is a position if either is a number."""
    first, second = operands

    def with_operand(value: object) -> None:
        if _whole_number(value) or is_a_count(value) or _is_a_position(value):
            out.add(COMPUTED)

    def with_first(value: object) -> None:
        # `before + 3` is the fourth message of a turn.
        if is_a_count(value):
            _give_numbers(second, 1, out)

    first.watch(with_operand)
    second.watch(with_operand)
    first.watch(with_first)


def subtracted(solver: Solver, operands: list[Cell], out: Cell) -> None:
    """Follow `a - b` or `-b`. `len(messages) - 2` and `-2` are both the position -2."""
    distances = operands[-1]
    starts = operands[0] if len(operands) == 2 else None

    def with_start(value: object) -> None:
        if is_a_count(value):
            _give_numbers(distances, -1, out)
        elif _is_a_position(value) or _whole_number(value) < 0:
            out.add(COMPUTED)  # It has left the end already.

    def give_up_unless_from_the_end() -> None:
        is_from_the_end = starts is None or any(map(is_a_count, starts.values))
        if not is_from_the_end or not all(map(_whole_number, distances.values)):
            out.add(COMPUTED)

    if starts is None:
        _give_numbers(distances, -1, out)
    else:
        starts.watch(with_start)
    solver.at_last(give_up_unless_from_the_end)


def stepped(operands: list[Cell], out: Cell) -> None:
    """Follow `i += 1` or `i--`. A counter visits every position in turn, so it names none."""
    counter, *steps = operands

    def with_counter(value: object) -> None:
        if value in (COMPUTED, const(0)):
            out.add(value)
        elif isinstance(value, Value) and value.kind is Kind.COUNT:
            out.add(value.to(Kind.INDEX))

    def with_step(value: object) -> None:
        if abs(_whole_number(value)) > 1:
            out.add(COMPUTED)

    counter.watch(with_counter)
    for step in steps:
        step.watch(with_step)


def _is_a_position(value: object) -> bool:
    return value == COMPUTED or (isinstance(value, Value) and value.kind is Kind.INDEX)


def _give_numbers(values: Cell, sign: int, out: Cell) -> None:
    """Put each whole number among the values into `out`, with this sign."""

    def give(value: object) -> None:
        if number := _whole_number(value):
            out.add(const(sign * number))

    values.watch(give)


def _whole_number(value: object) -> int:
    """The integer that a value spells out, or 0 if it is none."""
    if isinstance(value, Const) and type(value.value) is int:
        return value.value
    return 0
