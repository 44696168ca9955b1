"""Variables, and the scopes that declare them."""

from collections.abc import Callable, Collection

from codemods.flow.cells import Cell, Solver


class Variable:
    """A name's points-to sets. Each assignment starts a new one, so a name can be used twice.

    That holds within the function that declares it. Other functions may run at any time, so they
    read all that it ever is, and what they write is there after every assignment.
    """

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._written_elsewhere = solver.cell()
        self.ever = solver.cell()
        # An import is followed only if its name is read.
        self.on_first_read: list[Callable[[], None]] = []
        # What it is at the point that the walk has come to.
        self.now = solver.cell()
        self._connect()

    def renew(self, branch: "Branch | None") -> None:
        """Start the set of a new assignment, which stands in this branch."""
        before, self.now = self.now, self._solver.cell()
        self._connect()
        if branch is not None:
            branch.note(self, before)

    def _connect(self) -> None:
        self._written_elsewhere.into(self.now)
        self.now.into(self.ever)

    def to_write(self, *, from_elsewhere: bool) -> Cell:
        return self._written_elsewhere if from_elsewhere else self.now

    def to_read(self, *, from_elsewhere: bool) -> Cell:
        while self.on_first_read:
            self._solver.soon(self.on_first_read.pop())
        return self.ever if from_elsewhere else self.now


class Branch:
    """Code that may not run. After it, a variable is what it was before, or anything it was within.

    If the code `repeats`, that is also true at its start.
    """

    def __init__(self, solver: Solver, outer: "Branch | None", *, repeats: bool) -> None:
        self._solver, self._outer, self._repeats = solver, outer, repeats
        # For each variable that it assigns, its sets before the branch and after it.
        self._sets: dict[Variable, tuple[Cell, Cell]] = {}

    def note(self, variable: Variable, before: Cell) -> None:
        """Note that the variable has just changed."""
        if variable not in self._sets:
            afterwards = before if self._repeats else self._solver.union(before)
            self._sets[variable] = before, afterwards
        variable.now.into(self._sets[variable][1])

    def close(self) -> None:
        for variable, (before, afterwards) in self._sets.items():
            variable.now = afterwards
            if self._outer is not None:
                self._outer.note(variable, before)


class Scope:
    """The names of one block. `owner` stands for the function or the module that it is part of."""

    def __init__(
        self, solver: Solver, names: Collection[str], parent: "Scope | None", owner: object
    ) -> None:
        self._solver, self.names, self._parent, self.owner = solver, names, parent, owner
        self._variables: dict[str, Variable] = {}

    def find(self, name: str) -> "Scope | None":
        """The nearest scope that declares the name."""
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope._parent
        return scope

    def all_values(self) -> list[Cell]:
        """All that each of its variables ever is, without following an import that is not read."""
        return [variable.ever for variable in self._variables.values()]

    def variable(self, name: str) -> Variable:
        if name not in self._variables:
            self._variables[name] = Variable(self._solver)
        return self._variables[name]
