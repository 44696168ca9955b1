"""The untainted values of the analysis: the objects, functions and modules that carry taint.

An object stands for all that are made at one place in the source.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property, partial
from typing import NamedTuple, TypeGuard, TypeVar, cast

from codemods.flow.cells import Cell, Const, Counted, Hint, Solver
from codemods.model import ir
from codemods.model.facts import Key, Kind, Place, Value


class Library(NamedTuple):
    """Something from outside the project, by its package and the last part of its name."""

    package: str
    name: str


# A callee that nothing at all is known of.
UNKNOWN_CODE = Library("?", "?")


# A number that arithmetic made, such as `i + 1`. As the key of a history, it is a position.
COMPUTED = "computed"


class Method(NamedTuple):
    """A method of a supervisor's graph, or of a list, taken but not yet called."""

    owner: object
    name: str


class Channel(Hint):
    """An object of unknown code, such as an emitter or a future, that may keep what it is given.

    `holders` is the points-to set of the call that made it. What it keeps is added there, and so
    reaches every place that the object does.
    """

    def __init__(self, holders: Cell) -> None:
        self.holders = holders


class ThreadBound:
    """An object that is bound to a thread. It is also the effect of the call that makes it."""


class Getter(NamedTuple):
    """A function that reads one of these keys from its argument, as `itemgetter` makes."""

    keys: Cell


class Expectation(NamedTuple):
    """What a test's `expect(subject)` gives. Its methods are about the subject."""

    subject: Cell


@dataclass(eq=False)
class Frame:
    """The body of a loop, a function or a module."""

    # The effects and the code of the function or the module that it is, or is in.
    effects: Cell
    code: ir.Node
    # Asked only if a rule needs to know.
    is_dump: Callable[[], bool] = lambda: False
    outer: "Frame | None" = None

    def loop(self, is_dump: Callable[[], bool] = lambda: False) -> "Frame":
        """The frame of a loop that stands in this one."""
        return Frame(self.effects, self.code, is_dump, self)

    @cached_property
    def is_in_dump(self) -> bool:
        return self.is_dump() or (self.outer is not None and self.outer.is_in_dump)


class Shape(Enum):
    """The kinds of object."""

    LIST = auto()
    MAPPING = auto()
    INSTANCE = auto()
    # Where a web framework keeps the app's objects.
    STORE = auto()
    FOREIGN = auto()


class Object:
    """Anything with fields or items. Each of them has a points-to set."""

    def __init__(self, solver: Solver, shape: Shape) -> None:
        self.shape = shape
        self.solver = solver
        self.fields: dict[Key, Cell] = {}
        # The taint of a string that is made of it. All such strings share the one set.
        self.text: Cell | None = None
        # The tainted values that it holds, however deep.
        self.taint: Cell | None = None

    def field(self, key: Key) -> Cell:
        """What it holds under a key, or at a position, that the source spells out."""
        if key not in self.fields:
            self.fields[key] = self.solver.cell()
            self.fields[key].into(self.contents)
            self.names.add(key)
        return self.fields[key]

    @cached_property
    def loose(self) -> Cell:
        """What it holds under keys, or at positions, that only a run would tell."""
        loose = self.solver.cell()
        loose.into(self.contents)
        return loose

    @cached_property
    def contents(self) -> Cell:
        """All that it holds."""
        return self.solver.cell()

    @cached_property
    def keys(self) -> Cell:
        """The values that are used as its keys."""
        return self.solver.cell()

    @cached_property
    def names(self) -> Cell:
        """The keys of `fields`, for a listener that must hear of later ones."""
        return self.solver.cell()


class Container(Object, Counted):
    """A list or a mapping that the source writes out."""


class Chunks(Object):
    """All the chunks of a stream, in their order."""

    # The object that stands for the last chunk, where the chunks are objects around the data.
    last: Object | None = None


class Instance(Object):
    """A class of the app's own. The one object stands for the class and for all its instances."""

    def __init__(self, solver: Solver, members: list[str], bases: Cell) -> None:
        super().__init__(solver, Shape.INSTANCE)
        self.members, self.bases = members, bases
        # What `this` may be in its methods: itself, or an instance of a subclass.
        self.selves = solver.cell(self)


class Held(NamedTuple):
    """An argument that a `Foreign` object was made with, or was given later."""

    key: Key
    cell: Cell


class Foreign(Object):
    """An object that LangChain made, such as an agent, a tool or a checkpointer."""

    def __init__(self, solver: Solver, maker: Library, place: Place) -> None:
        super().__init__(solver, Shape.FOREIGN)
        self.maker, self.place = maker, place
        # Each value of this cell is a `Held`.
        self.held = solver.cell()
        # The supervisors' graphs that run inside it.
        self.teams = solver.cell()


@dataclass(eq=False)
class Function:
    """A function of the app's own. All its calls share one set for each parameter."""

    node: ir.Function
    place: Place
    parameters: list[tuple[ir.Parameter, Cell]]
    result: Cell
    # What running it does, through its callees too. Each value is a graph that it runs, or of
    # one of the classes below that are called effects.
    effects: Cell
    # Walks its body.
    evaluate: Callable[["Function"], None]
    # A factory of agents has a copy for each call, so that its agents are told apart.
    copy_for: Callable[[object], "Function"] | None = None
    # These two are keyed by the parameter's name.
    annotations: dict[str, Cell] = field(default_factory=dict)
    defaults: dict[str, Cell] = field(default_factory=dict)
    # The objects that collect the extra arguments of all its calls: `*items` and `**fields`.
    extras: dict[Shape, Object] = field(default_factory=dict)
    is_started: bool = False
    is_called: bool = False

    def start(self) -> None:
        """Have its body walked, once."""
        if not self.is_started:
            self.is_started = True
            self.evaluate(self)


class GraphRead(NamedTuple):
    """The effect of a call that reads or updates a graph without running it."""

    graph: Value


class Jump(NamedTuple):
    """The effect of making a command for the parent graph."""

    place: Place


class InnerJump(NamedTuple):
    """The effect of making a command for a node that only `create_react_agent` has."""

    place: Place
    node: str


class ThreadUse(NamedTuple):
    """The effect of using an object, or a package, that is bound to a thread."""

    place: Place
    thing: ThreadBound | None


class UnknownRead(NamedTuple):
    """A read of one of LangGraph's keys from an unknown value. That of a namespace is an effect."""

    key: str
    place: Place
    out: Cell


class StateRequest(NamedTuple):
    """The effect of a call that returns the state of the graph that is running."""

    result: Cell


@dataclass(eq=False)
class Module:
    """A file or a folder of the project. `variable` gives a name as its importers see it."""

    variable: Callable[[str], Cell]


Made = TypeVar("Made", bound=Object)


@dataclass(eq=False)
class Invocation:
    """One call in the source, with the points-to sets of its arguments and its result."""

    place: Place
    result: Cell
    # The effects of the function that makes the call.
    effects: Cell
    positional: list[Cell] = field(default_factory=list)
    keywords: dict[str, Cell] = field(default_factory=dict)
    # The items of `*arguments`, and the mappings of `**options`.
    spread_items: list[Cell] = field(default_factory=list)
    spread_fields: list[Cell] = field(default_factory=list)
    # The expression before the dot.
    receiver: Place | None = None
    # The last name in the callee and in the receiver: `stream` and `runs` in `api.runs.stream()`.
    name: str = ""
    receiver_name: str = ""
    # No other code can hold its receiver or, for a function, its first argument.
    has_temporary_subject: bool = False
    made: dict[object, Object] = field(default_factory=dict)
    callees: set[object] = field(default_factory=set)

    @property
    def arguments(self) -> list[Cell]:
        return [*self.positional, *self.keywords.values(), *self.spread_items, *self.spread_fields]

    def makes(self, purpose: object, make: Callable[[], Made]) -> Made:
        """The one object that this call makes for a purpose, however often it is reached."""
        if purpose not in self.made:
            self.made[purpose] = make()
        return cast(Made, self.made[purpose])

    def redirected(self, result: Cell) -> "Invocation":
        """A new call with the same arguments, whose result goes elsewhere."""
        return replace(self, result=result, made={}, callees=set())

    def is_first(self, callee: object) -> bool:
        """Note that the call goes to this callee, and say whether that is news."""
        known = callee in self.callees
        self.callees.add(callee)
        return not known


def has_shape(value: object, *shapes: Shape) -> TypeGuard[Object]:
    return isinstance(value, Object) and value.shape in shapes


def is_list(value: object) -> TypeGuard[Object]:
    return isinstance(value, Object) and value.shape is Shape.LIST


def is_history(value: object) -> TypeGuard[Value]:
    return isinstance(value, Value) and value.is_history


def is_own_object(value: object) -> TypeGuard[Object]:
    """Whether it is an object whose fields the app's code fills, and no library's."""
    return isinstance(value, Object) and value.shape is not Shape.FOREIGN


def taint_within(out: Cell, value: object) -> None:
    """Add the value to `out` if it is tainted, or else the tainted values that it holds."""
    if isinstance(value, Value):
        out.add(value)
    elif is_own_object(value):
        if value.taint is None:
            value.taint = value.solver.cell()
            value.contents.watch(partial(taint_within, value.taint))
        value.taint.into(out)


def literal_text(value: object) -> str | None:
    """The text of a string that the source spells out."""
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def is_a_count(value: object) -> bool:
    """Whether it is the length of a history."""
    return isinstance(value, Value) and value.kind is Kind.COUNT


def literal_key(value: object) -> Key | None:
    """The key that a value spells out, or None if it may be any."""
    if isinstance(value, Const) and isinstance(value.value, str | int):
        return value.value
    return None
