"""Sets of possible values that grow until nothing changes."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from codemods.model.ir import Scalar

MAX_STEPS = 1_000_000
# Past these, a cell says no more than `OUTSIDE` does, and costs far more.
MAX_CONSTANTS = 40
MAX_OBJECTS = 24

Listener = Callable[[Any], object]


class Const(NamedTuple):
    value: Scalar
    # Keeps True apart from 1.
    type: type


def const(value: Scalar) -> Const:
    return Const(value, type(value))


# Any value that the analysis knows nothing of.
OUTSIDE = "outside"


class Counted:
    """A value of which one cell holds only so many."""


class TooMuchCode(Exception):
    pass


class Solver:
    def __init__(self) -> None:
        self.queue: deque[tuple[Listener, object]] = deque()
        self._when_idle: deque[Callable[[], object]] = deque()
        self._at_last: deque[Callable[[], object]] = deque()
        # The values that some cell had no room for.
        self.dropped = self.cell()
        self._steps = 0

    def cell(self, *values: object) -> "Cell":
        return Cell(self, dict.fromkeys(values))

    def union(self, *cells: "Cell") -> "Cell":
        whole = self.cell()
        for cell in cells:
            cell.into(whole)
        return whole

    def soon(self, job: Callable[[], object]) -> None:
        """Run it from the queue, so that a chain of calls or imports needs no recursion."""
        self.queue.append((lambda _: job(), None))

    def when_idle(self, job: Callable[[], object]) -> None:
        """For a job that acts on the absence of a value."""
        self._when_idle.append(job)

    def at_last(self, job: Callable[[], object]) -> None:
        """For a job that must also wait for what the idle ones bring."""
        self._at_last.append(job)

    def run(self) -> None:
        queue = self.queue
        while queue or self._when_idle or self._at_last:
            if not queue:
                (self._when_idle or self._at_last).popleft()()
            while queue:
                self._steps += 1
                if self._steps > MAX_STEPS:
                    raise TooMuchCode
                listener, value = queue.popleft()
                listener(value)


class Cell:
    """What an expression, a variable or a field may be."""

    __slots__ = ("_constants", "_listeners", "_objects", "_solver", "_targets", "values")

    def __init__(self, solver: Solver, values: dict[Any, None]) -> None:
        self.values = values
        self._solver = solver
        self._listeners: list[Listener] = []
        self._targets: set[Cell] | None = None
        self._constants = self._objects = 0

    def add(self, value: object) -> None:
        if value in self.values:
            return
        if type(value) is Const:
            self._constants += 1
            if self._constants > MAX_CONSTANTS:
                return self.add(OUTSIDE)
        elif isinstance(value, Counted) and self is not self._solver.dropped:
            self._objects += 1
            if self._objects > MAX_OBJECTS:
                self._solver.dropped.add(value)
                return self.add(OUTSIDE)
        self.values[value] = None
        for listener in self._listeners:
            self._solver.queue.append((listener, value))

    def watch(self, listener: Listener) -> None:
        """Call the listener once with each value, present or future."""
        self._listeners.append(listener)
        for value in self.values:
            self._solver.queue.append((listener, value))

    def into(self, other: "Cell") -> None:
        if self._targets is None:
            self._targets = set()
        if other is not self and other not in self._targets:
            self._targets.add(other)
            self.watch(other.add)

    def is_always(self, *constants: Scalar) -> bool:
        """True of an empty cell too."""
        return self.values.keys() <= set(map(const, constants))
