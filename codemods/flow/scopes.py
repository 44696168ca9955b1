"""Variables."""

from collections.abc import Callable, Collection

from codemods.flow.cells import Cell, Solver


class Variable:
    """An assignment starts it afresh, so a notebook can use a name twice."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        # What functions, which may run at any time, write to it and read from it.
        self._written_elsewhere, self._ever = solver.cell(), solver.cell()
        # An import is followed only if its name is read.
        self.on_first_read: list[Callable[[], None]] = []
        self.now = solver.cell()
        self._connect()

    def renew(self, in_branch: "dict[Variable, Cell] | None") -> None:
        """After a branch, the variable is what it was before, or anything that it was within."""
        before, self.now = self.now, self._solver.cell()
        self._connect()
        if in_branch is not None:
            self.now.into(in_branch.setdefault(self, before))

    def _connect(self) -> None:
        self._written_elsewhere.into(self.now)
        self.now.into(self._ever)

    def to_write(self, *, from_elsewhere: bool) -> Cell:
        return self._written_elsewhere if from_elsewhere else self.now

    def to_read(self, *, from_elsewhere: bool) -> Cell:
        while self.on_first_read:
            self._solver.soon(self.on_first_read.pop())
        return self._ever if from_elsewhere else self.now


class Scope:
    """`owner` stands for the function or the module whose code this is."""

    def __init__(
        self, solver: Solver, names: Collection[str], parent: "Scope | None", owner: object
    ) -> None:
        self._solver, self.names, self._parent, self.owner = solver, names, parent, owner
        self._variables: dict[str, Variable] = {}

    def find(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope._parent
        return scope

    def variable(self, name: str) -> Variable:
        if name not in self._variables:
            self._variables[name] = Variable(self._solver)
        return self._variables[name]
