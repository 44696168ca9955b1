"""Points-to sets, and the solver that lets them grow until nothing changes.

A `Cell` holds all that an expression may be. Other parts of the analysis watch cells, and add to
cells in turn. Nothing is ever taken out, so the work ends, and its order does not matter.
"""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from codemods.model.ir import Scalar

# Past these, a cell says no more than `OUTSIDE` does, and costs far more.
MAX_CONSTANTS = 40
MAX_OBJECTS = 24
MAX_HINTS = 4

# Any value that the analysis knows nothing of.
OUTSIDE = "outside"

Listener = Callable[[Any], object]
Job = Callable[[], object]


class Const(NamedTuple):
    """A literal of the source."""

    value: Scalar
    # Keeps True apart from 1.
    type: type


def const(value: Scalar) -> Const:
    return Const(value, type(value))


NONE = const(None)


class Counted:
    """A kind of value of which one cell holds at most `MAX_OBJECTS`."""


class Hint:
    """A kind of value that comes beside `OUTSIDE`. One cell holds at most `MAX_HINTS` of them."""


class TooMuchCode(Exception):
    """The solver has used up its steps."""


class Solver:
    """Makes cells, and passes each new value on to their listeners.

    `budget` is a number of steps. A step tells one listener of one value.
    """

    def __init__(self, budget: float) -> None:
        self.queue: deque[tuple[Listener, object]] = deque()
        self._when_idle: deque[Job] = deque()
        self._at_last: deque[Job] = deque()
        # The values that some cell had no room for.
        self.dropped = self.cell()
        self._steps_left = budget

    def cell(self, *values: object) -> "Cell":
        return Cell(self, dict.fromkeys(values))

    def union(self, *cells: "Cell") -> "Cell":
        """A new cell with all that these hold, now or later."""
        whole = self.cell()
        for cell in cells:
            cell.into(whole)
        return whole

    def soon(self, job: Job) -> None:
        """Run a job from the queue, so that a chain of calls or imports needs no recursion."""
        self.queue.append((lambda _: job(), None))

    def when_idle(self, job: Job) -> None:
        """Run a job once no value is on its way. It may then act on the absence of one."""
        self._when_idle.append(job)

    def at_last(self, job: Job) -> None:
        """Run a job after those of `when_idle`, and after all that they bring."""
        self._at_last.append(job)

    def run(self) -> None:
        """Work until nothing changes. Raises `TooMuchCode`."""
        queue = self.queue
        while queue or self._when_idle or self._at_last:
            if not queue:
                waiting = self._when_idle or self._at_last
                waiting.popleft()()
            while queue:
                self._steps_left -= 1
                if self._steps_left < 0:
                    raise TooMuchCode
                listener, value = queue.popleft()
                listener(value)


class Cell:
    """The points-to set of an expression, a variable or a field: all that it may be."""

    __slots__ = ("_constants", "_hints", "_listeners", "_objects", "_solver", "_targets", "values")

    def __init__(self, solver: Solver, values: dict[Any, None]) -> None:
        self.values = values
        self._solver = solver
        self._listeners: list[Listener] = []
        self._targets: set[Cell] | None = None
        self._constants = self._objects = self._hints = 0

    def add(self, value: object) -> None:
        """Add a value, or `OUTSIDE` if there is no room for another of its kind."""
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
        elif isinstance(value, Hint):
            self._hints += 1
            if self._hints > MAX_HINTS:
                return None
        self.values[value] = None
        for listener in self._listeners:
            self._solver.queue.append((listener, value))

    def watch(self, listener: Listener) -> None:
        """Call the listener once with each value, present or future."""
        self._listeners.append(listener)
        for value in self.values:
            self._solver.queue.append((listener, value))

    def into(self, other: "Cell") -> None:
        """Let each value, present or future, flow into the other cell."""
        if self._targets is None:
            self._targets = set()
        if other is not self and other not in self._targets:
            self._targets.add(other)
            self.watch(other.add)

    def is_always(self, *constants: Scalar) -> bool:
        """Whether it holds nothing but these constants. That is true of an empty cell too."""
        return self.values.keys() <= set(map(const, constants))
