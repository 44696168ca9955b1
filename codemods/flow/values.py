"""The values of the app's own that carry a supervisor around: objects, functions and modules."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from codemods.flow.cells import Cell, Counted, Solver
from codemods.model import ir
from codemods.model.facts import Place

Key = str | int


class Library(NamedTuple):
    """Something from outside the project, by its package and its last name."""

    package: str
    name: str


class Shifted(NamedTuple):
    """An unknown number, plus or minus a known one."""

    by: int


class Shape(Enum):
    LIST = auto()
    MAPPING = auto()
    # One object stands for a class and for all its instances.
    INSTANCE = auto()
    # Where a web framework keeps the app's objects.
    STORE = auto()
    # What a call of a library returned.
    FOREIGN = auto()


class Object:
    def __init__(self, solver: Solver, shape: Shape) -> None:
        self.shape = shape
        self._solver = solver
        self.fields: dict[Key, Cell] = {}

    def field(self, key: Key) -> Cell:
        if key not in self.fields:
            self.fields[key] = self._solver.cell()
            self.fields[key].into(self.contents)
            self.names.add(key)
        return self.fields[key]

    @cached_property
    def contents(self) -> Cell:
        return self._solver.cell()

    @cached_property
    def loose(self) -> Cell:
        """What it holds under keys, or at positions, that only a run would tell."""
        loose = self._solver.cell()
        loose.into(self.contents)
        return loose

    @cached_property
    def keys(self) -> Cell:
        """The values that are used as its keys."""
        return self._solver.cell()

    @cached_property
    def names(self) -> Cell:
        """The keys of `fields`, for a listener that must hear of later ones."""
        return self._solver.cell()


class Container(Object, Counted):
    """A list or a mapping that the source writes out."""


class Instance(Object):
    def __init__(self, solver: Solver, members: list[str], bases: Cell) -> None:
        super().__init__(solver, Shape.INSTANCE)
        self.members, self.bases = members, bases
        # What `this` may be in its methods: itself, or an instance of a subclass.
        self.selves = solver.cell(self)


class Held(NamedTuple):
    """An argument that a library's object was made with, or was given later."""

    key: Key
    cell: Cell


class Foreign(Object):
    def __init__(self, solver: Solver, maker: Library, place: Place) -> None:
        super().__init__(solver, Shape.FOREIGN)
        self.maker, self.place = maker, place
        self.held = solver.cell()
        # The supervisors' graphs that run inside it, or whose threads it stores.
        self.teams = solver.cell()


@dataclass(eq=False)
class Function:
    place: Place
    parameters: list[tuple[ir.Parameter, Cell]]
    result: Cell
    # What running it does, through its callees too: a jump, a run of a team, a look at the state.
    effects: Cell
    evaluate: Callable[["Function"], None]
    # For a factory of agents: a copy for each call, so that its agents are told apart.
    copy_for: Callable[[object], "Function"] | None = None
    # By the parameter's name.
    annotations: dict[str, Cell] = field(default_factory=dict)
    defaults: dict[str, Cell] = field(default_factory=dict)
    _collected: dict[str, Object] = field(default_factory=dict)
    is_started: bool = False
    is_called: bool = False

    def collected(self, spread: str, make: Callable[[], Object]) -> Object:
        """The one object that holds the extra arguments of all its calls."""
        if spread not in self._collected:
            self._collected[spread] = make()
        return self._collected[spread]

    def start(self) -> None:
        if not self.is_started:
            self.is_started = True
            self.evaluate(self)


class Jump(NamedTuple):
    place: Place


class StateRequest(NamedTuple):
    """A call that returns the state of the graph that is running."""

    result: Cell


@dataclass(eq=False)
class Module:
    """`variable` gives a top-level name, as the files that import it see it."""

    variable: Callable[[str], Cell]


@dataclass(eq=False)
class Invocation:
    place: Place
    result: Cell
    # Those of the function that makes the call.
    effects: Cell
    positional: list[Cell] = field(default_factory=list)
    keywords: dict[str, Cell] = field(default_factory=dict)
    # The items of `*arguments`, and the mappings of `**options`.
    spread_items: list[Cell] = field(default_factory=list)
    spread_fields: list[Cell] = field(default_factory=list)
    # The expression before the dot.
    receiver: Place | None = None
    # The one object that stands for whatever this call makes, by its maker.
    made: dict[object, Object] = field(default_factory=dict)
    callees: set[object] = field(default_factory=set)

    @property
    def arguments(self) -> list[Cell]:
        return [*self.positional, *self.keywords.values(), *self.spread_items, *self.spread_fields]

    def makes(self, purpose: object, make: Callable[[], Object]) -> Object:
        if purpose not in self.made:
            self.made[purpose] = make()
        return self.made[purpose]

    def redirected(self, result: Cell) -> "Invocation":
        return replace(self, result=result, made={}, callees=set())

    def is_first(self, callee: object) -> bool:
        """Whether the call has not gone to this callee before."""
        known = callee in self.callees
        self.callees.add(callee)
        return not known


class Method(NamedTuple):
    """A method of a supervisor's graph, or of a list, taken but not yet called."""

    owner: object
    name: str
