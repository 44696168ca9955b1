"""Where tainted values end up. Each arrival is recorded as a fact."""

from codemods.flow.cells import OUTSIDE, Cell, Solver
from codemods.flow.values import Function, Method, Object, Shape
from codemods.model.facts import Escape, Fact, How, Key, Place, Use, Value

_MAY_COME_BACK = (Escape.LIBRARY, Escape.STORED, Escape.CHAIN, Escape.OTHER_GRAPH, Escape.CROWDED)


class Sinks:
    """The facts that one analysis has found."""

    def __init__(self, solver: Solver) -> None:
        self.facts: dict[Fact, None] = {}
        # The values that went to code which may hand them to other code of the app's.
        self.at_large = solver.cell()
        # An object is opened once for each way out, at the first place that releases it.
        self._opened: set[tuple[object, Escape | None]] = set()

    def add(self, fact: Fact) -> None:
        self.facts[fact] = None

    def record(
        self, value: Value, use: Use, place: Place, how: How | None = None, key: Key | None = None
    ) -> None:
        self.facts[Fact(value, use, place, how, key)] = None
        if how in _MAY_COME_BACK:
            self.at_large.add(value)

    def show(self, values: Cell, place: Place) -> None:
        """Record that the values, and all that they hold, are printed or logged."""
        self._release(values, Use.SHOW, place, None)

    def escape(self, values: Cell, place: Place, how: Escape = Escape.LIBRARY) -> None:
        """Record that the values, and all that they hold or return, go out of sight."""
        self._release(values, Use.ESCAPE, place, how)

    def expose(self, function: Function, how: Escape = Escape.LIBRARY) -> None:
        """Let code that is out of sight call the function with anything, and take its result."""
        function.is_called = True
        function.start()
        for parameter, cell in function.parameters:
            if parameter.spread is None:
                cell.add(OUTSIDE)
            function.defaults[parameter.name].into(cell)
        self.escape(function.result, function.place, how)

    def _release(self, values: Cell, use: Use, place: Place, how: Escape | None) -> None:
        def release(value: object) -> None:
            if isinstance(value, Method) and isinstance(value.owner, Value):
                value = value.owner
            if isinstance(value, Value):
                self.record(value, use, place, how)
                return
            if not isinstance(value, Object | Function) or (value, how) in self._opened:
                return
            self._opened.add((value, how))
            if isinstance(value, Function):
                if how is not None:
                    self.expose(value, how)
            elif value.shape not in (Shape.FOREIGN, Shape.STORE):
                # What went into an object of the other two shapes escaped when it did.
                value.contents.watch(release)
                value.keys.watch(release)

        values.watch(release)
