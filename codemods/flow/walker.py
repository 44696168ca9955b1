"""The state of a walk over one file's code. `evaluation` says what the walk does at each node."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from codemods.flow.cells import Cell, const
from codemods.flow.dispatch import Dispatch
from codemods.flow.heap import Heap
from codemods.flow.histories import sliced
from codemods.flow.scopes import Branch, Scope
from codemods.flow.values import Frame, Function, Invocation, Object, Shape
from codemods.model import ir
from codemods.model.facts import Escape, Place
from codemods.model.findings import Location

# By the class of a node, the function that walks it and gives its points-to set.
Evaluators = Mapping[type[ir.Node], Callable[["Walker", Any], Cell]]


@dataclass(eq=False)
class WalkedFile:
    """What all the code of one file shares."""

    dispatch: Dispatch
    evaluators: Evaluators
    source: ir.Locator
    # These give what an import stands for, and a name that no scope declares.
    imported: Callable[[ir.Import], object]
    undeclared: Callable[[str], Cell]
    # The calls that make each supervisor, in any file.
    sites: dict[Location, list[Invocation]]
    # Every function of a root is walked. In other files, only those that are called.
    is_root: bool
    functions: list[Function] = field(default_factory=list)


@dataclass(frozen=True)
class Walker:
    """One point in the walk. A function, a block or a branch is walked by a changed copy."""

    file: WalkedFile
    scope: Scope
    frame: Frame
    # What the enclosing function returns and yields.
    result: Cell
    yielded: Object
    in_branch: Branch | None = None
    # The strings that the enclosing conditions test for.
    guard: frozenset[str] = frozenset()

    @property
    def heap(self) -> Heap:
        return self.file.dispatch.heap

    def cell(self, *values: object) -> Cell:
        return self.file.dispatch.solver.cell(*values)

    def place(self, node: ir.Node) -> Place:
        return Place(self.file.source, node.at, self.guard, self.frame)

    def value(self, node: ir.Node) -> Cell:
        """Walk a node, and give its points-to set."""
        return self.file.evaluators[type(node)](self, node)

    def run(self, nodes: Sequence[ir.Node]) -> Cell:
        """Walk the nodes in order, and give the last one's points-to set."""
        last = None
        for node in nodes:
            last = self.value(node)
        return self.cell() if last is None else last

    def branch(self, nodes: Sequence[ir.Node], guard: Iterable[str] = (), *, repeats: bool) -> Cell:
        """Walk code that may not run, and with `repeats` may run many times."""
        branch = Branch(self.heap.solver, self.in_branch, repeats=repeats)
        out = replace(self, in_branch=branch, guard=self.guard.union(guard)).run(nodes)
        branch.close()
        return out

    def in_block(self, block: ir.Block) -> "Walker":
        """A walker in the scope of a block."""
        scope = Scope(self.heap.solver, block.names, self.scope, self.scope.owner)
        return replace(self, scope=scope)

    def declares(self, name: str) -> bool:
        """Whether the name is a variable of the function or the module that is being walked."""
        scope = self.scope.find(name)
        return scope is not None and scope.owner is self.scope.owner

    def with_names(self, bound: dict[str, Cell]) -> "Walker":
        """A walker in a new scope that declares these names."""
        scope = Scope(self.heap.solver, bound, self.scope, self.scope.owner)
        for name, values in bound.items():
            values.into(scope.variable(name).to_write(from_elsewhere=True))
        return replace(self, scope=scope)

    def invocation(self, node: ir.Node, arguments: Sequence[ir.Entry]) -> Invocation:
        """Walk the arguments of a call."""
        call = Invocation(self.place(node), self.cell(), self.frame.effects)
        for entry in arguments:
            values = self.value(entry.value)
            if entry.spread == "items":
                call.spread_items.append(self.heap.items(values, call.place))
            elif entry.spread == "fields":
                call.spread_fields.append(values)
            elif isinstance(entry.key, ir.Constant):
                call.keywords[str(entry.key.value)] = values
            else:
                call.positional.append(values)
        return call

    def assign(self, target: ir.Node, values: Cell) -> None:
        """Let the values flow into a name, a field or a pattern."""
        heap, place = self.heap, self.place(target)
        if isinstance(target, ir.Name) and (scope := self.scope.find(target.name)):
            variable = scope.variable(target.name)
            is_elsewhere = scope.owner is not self.scope.owner
            if is_elsewhere:
                heap.lasting.append(values)
            else:
                variable.renew(self.in_branch)
            values.into(variable.to_write(from_elsewhere=is_elsewhere))
        elif isinstance(target, ir.Get):
            heap.store(self.value(target.owner), self.value(target.key), values, place)
        elif isinstance(target, ir.Assign):  # This is a target with a default.
            self.assign(target.target, heap.solver.union(values, self.value(target.value)))
        elif isinstance(target, ir.Container):
            self._destructure(target, values, place)
        else:
            heap.sinks.escape(values, place, Escape.STORED)

    def _destructure(self, pattern: ir.Container, values: Cell, place: Place) -> None:
        # After `*rest`, positions count from the end.
        offset = 0
        for position, entry in enumerate(pattern.entries):
            part = self.cell()
            if entry.spread == "items":
                # Unless it is the last entry, `*rest` lacks the end.
                start = self.cell(const(position)) if position else None
                later = len(pattern.entries) - position - 1
                stop = self.cell(const(-later)) if later else None
                if ir.last_name(entry.value) != "_":
                    sliced(self.heap, values, start, stop, place, part)
                offset = len(pattern.entries)
            elif entry.spread:
                values.into(part)
            elif entry.key:
                self.heap.lookup(values, self.value(entry.key), place, part)
            else:
                self.heap.get(values, position - offset, place, part)
            self.assign(entry.value, part)


def new_walker(file: WalkedFile, scope: Scope, code: ir.Block) -> Walker:
    """A walker for the top level of a file."""
    solver = file.dispatch.solver
    return Walker(
        file, scope, Frame(solver.cell(), code), solver.cell(), Object(solver, Shape.LIST)
    )
