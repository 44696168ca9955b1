"""Reads and writes of fields and items.

An attribute and an item are the same here, so `state.messages` and `state["messages"]` are one
read. A key of None stands for any key.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from codemods.flow.cells import NONE, OUTSIDE, Cell, Const, Solver, const
from codemods.flow.fields import item_of, last_chunk, read_field
from codemods.flow.sinks import Sinks
from codemods.flow.values import (
    COMPUTED,
    Channel,
    Chunks,
    Expectation,
    Foreign,
    Instance,
    Invocation,
    Library,
    Method,
    Module,
    Object,
    Shape,
    ThreadBound,
    ThreadUse,
    UnknownRead,
    has_shape,
    is_a_count,
    is_history,
    is_list,
    is_own_object,
    literal_key,
    taint_within,
)
from codemods.knowledge import shapes
from codemods.knowledge.summaries.common import ADD
from codemods.knowledge.summaries.python import THREAD_BOUND_PACKAGES
from codemods.knowledge.summaries.table import Summaries
from codemods.knowledge.summaries.terms import DATA_METHODS
from codemods.model.facts import Comparison, Escape, Extent, Fact, Key, Kind, Place, Use, Value

# An agent's `graph`, or a tool's `func`, runs the same code as the agent or the tool.
_SAME_CODE = ("graph", "func", "coroutine")
_CHUNKS = (Kind.UPDATE, Kind.STATE, Kind.SNAPSHOT)


class Heap:
    """Connects the points-to set of a read to those of the writes that may reach it."""

    def __init__(self, solver: Solver, sinks: Sinks, summaries: Summaries) -> None:
        self.solver, self.sinks, self._summaries = solver, sinks, summaries
        # Each value is the graph, the attribute's name, what it is set to, and the place.
        self.graph_writes = solver.cell()
        # Each value is an `UnknownRead`.
        self.unknown_reads = solver.cell()
        # For code that asks for a key which it spells out, such as `"a" in x`, the set of `x`.
        self.keyed: dict[object, Cell] = {}
        # The sets of what is written where it outlasts a call: to a field or an outer variable.
        self.lasting: list[Cell] = []
        self._stores: dict[str, Object] = defaultdict(lambda: Object(solver, Shape.STORE))

    def new_list(self, *items: Cell) -> Object:
        """A list of these, in any order and number."""
        made = Object(self.solver, Shape.LIST)
        for cell in items:
            cell.into(made.loose)
        return made

    def new_tuple(self, *items: Cell) -> Object:
        """A list of exactly these, in this order."""
        made = Object(self.solver, Shape.LIST)
        for position, cell in enumerate(items):
            cell.into(made.field(position))
        return made

    # Reads

    def get(self, owners: Cell, key: Key | None, place: Place, out: Cell | None = None) -> Cell:
        """Read one key of each owner, into `out` or a new cell."""
        out = self.solver.cell() if out is None else out
        owners.watch(lambda owner: self.read(owner, key, place, out))
        return out

    def lookup(self, owners: Cell, keys: Cell, place: Place, out: Cell) -> None:
        """Read each owner by a key that is an expression."""
        tried: set[Key | None] = set()

        def record_neighbour(history: Value) -> None:
            self.sinks.record(history, Use.NEIGHBOUR, place)

        def with_key(key: object) -> None:
            if is_a_count(key):
                return  # `len(messages) - 1` arrives as the constant -1 too.
            if key == COMPUTED:
                self.each_tainted_list(owners, record_neighbour)
            self.record_key(key, place)
            literal = literal_key(key)
            if literal not in tried:
                tried.add(literal)
                self.get(owners, literal, place, out)

        def with_owner(owner: object) -> None:
            # A generic type, such as `Annotated[...]`, stands for its arguments.
            if isinstance(owner, Library):
                keys.watch(lambda argument: _unwrap_type(argument, out))

        def record_unknown_position() -> None:
            # A counter or a search brings a value that shows what it is. This key may be any place.
            if keys.values.keys() == {OUTSIDE}:
                for owner in list(owners.values):
                    if is_history(owner) and not owner.is_guessed:
                        record_neighbour(owner)

        keys.watch(with_key)
        owners.watch(with_owner)
        self.solver.at_last(record_unknown_position)

    def record_key(self, key: object, place: Place) -> None:
        """Record that a tainted key is compared with whatever keys its mapping has."""
        if isinstance(key, Value):
            self.sinks.add(Fact(key, Use.COMPARE, place, Comparison.CONTAINS, is_open=True))

    def read(self, owner: object, key: Key | None, place: Place, out: Cell) -> None:
        """Read one key of one owner."""
        if isinstance(owner, Value):
            self._read_tainted(owner, key, place, out)
        elif is_list(owner):
            self._read_list(owner, key, place, out)
        elif is_own_object(owner):
            self._read_record(owner, key, place, out)
        elif isinstance(owner, Module) and isinstance(key, str):
            owner.variable(key).into(out)
        elif isinstance(owner, Library) and isinstance(key, str):
            self._read_library(owner, key, place, out)
        elif (isinstance(owner, Foreign) and key in _SAME_CODE) or isinstance(owner, Expectation):
            out.add(owner)
        elif isinstance(owner, ThreadBound):
            use_thread(owner, place)
        elif owner != NONE and not isinstance(owner, Channel):
            self._read_unknown(owner, key, place, out)

    def _read_library(self, owner: Library, key: str, place: Place, out: Cell) -> None:
        use_thread(owner, place)
        if key in shapes.STORES and not shapes.is_framework(owner.package):
            out.add(self._stores[key])
        else:
            out.add(Library(owner.package, key))

    def _read_unknown(self, owner: object, key: Key | None, place: Place, out: Cell) -> None:
        if owner == OUTSIDE and key in shapes.STORES:
            out.add(self._stores[key])
            return
        out.add(OUTSIDE)
        if key in shapes.TELLING_KEYS and not isinstance(owner, Const):
            self.unknown_reads.add(UnknownRead(key, place, out))

    def _read_tainted(self, value: Value, key: Key | None, place: Place, out: Cell) -> None:
        if key == "length" and value.kind in shapes.ITEMS and not value.as_text:
            self.count(self.solver.cell(value), place, out)
            return
        reading = read_field(value, key, place)
        if reading.use:
            self.sinks.record(value, reading.use, place, reading.how, key)
        for result in reading.results:
            out.add(result)
        if value.is_guessed and value.is_history and key not in shapes.MESSAGE_FIELDS:
            out.add(value)  # It may be an object around the history, such as a future.

    def _read_list(self, owner: Object, key: Key | None, place: Place, out: Cell) -> None:
        if key == "length":
            self.count(self.solver.cell(owner), place, out)
        elif isinstance(key, str):
            # `items.append` may be handed on as a callback.
            adds_items = self._summaries.find(DATA_METHODS, key) is ADD
            out.add(Method(owner, key) if adds_items else OUTSIDE)
        elif key == -1 and self.give_last_chunks(owner, out):
            return
        else:
            _read_stored(owner, key, out)
        if not isinstance(key, str):
            self.each_tainted_list(
                self.solver.cell(owner),
                lambda history: self.sinks.record(history, Use.READ, place, key=key),
            )

    def give_last_chunks(self, owner: object, out: Cell) -> bool:
        """If the owner is a whole stream, put its last chunk into `out`. Says whether it is one."""
        if not isinstance(owner, Chunks):
            return False
        owner.contents.watch(lambda chunk: out.add(owner.last or last_chunk(chunk)))
        return True

    def _read_record(self, owner: Object, key: Key | None, place: Place, out: Cell) -> None:
        _read_stored(owner, key, out)
        if owner.shape is Shape.STORE:
            out.add(OUTSIDE)  # The framework keeps things of its own there too.
        if isinstance(owner, Instance) and key not in owner.members:
            self.get(owner.bases, key, place, out)

    def each_tainted_list(self, lists: Cell, found: Callable[[Value], None]) -> None:
        """Call `found` with each history among `lists`, and for each list that is made from one.

        A list of a stream's chunks is found too, as a value of the kind `STEPS`.
        """

        def with_item(item: object) -> None:
            if not isinstance(item, Value):
                return
            if item.stream and (item.newest or item.kind in _CHUNKS):
                found(item._replace(kind=Kind.STEPS, newest=False, origin=""))
            elif item.kind in (Kind.MESSAGE, Kind.FIELD) and not item.newest:
                found(item._replace(kind=Kind.MESSAGES, extent=Extent.COLLECTED, origin=""))

        def with_list(owner: object) -> None:
            if isinstance(owner, Value) and owner.is_history:
                found(owner)
            elif is_list(owner):
                owner.loose.watch(with_item)

        lists.watch(with_list)

    def count(self, lists: Cell, place: Place, out: Cell) -> None:
        """Take the length of each list."""

        def of_tainted_list(value: Value) -> None:
            if value.kind is Kind.STEPS:
                self.sinks.record(value, Use.READ, place)
            else:
                # A list of fields may be a set, whose size depends on what is in it.
                extent = Extent.COLLECTED if value.origin else value.extent
                out.add(value._replace(kind=Kind.COUNT, origin="", extent=extent))

        def of_other(value: object) -> None:
            if not isinstance(value, Value):
                return
            if value.kind in (Kind.NODE, Kind.INTERNALS, Kind.UPDATE):
                self.sinks.record(value, Use.TEST, place)
            elif value.kind is Kind.FIELD or value.as_text:
                out.add(value)

        out.add(OUTSIDE)
        self.each_tainted_list(lists, of_tainted_list)
        lists.watch(of_other)

    def items(self, owners: Cell, place: Place, out: Cell | None = None) -> Cell:
        """What a loop over each owner gives, in `out` or a new cell."""
        out = self.solver.cell() if out is None else out
        owners.watch(lambda owner: self.iterate(owner, place, out))
        return out

    def iterate(self, owner: object, place: Place, out: Cell) -> None:
        """Put what a loop over one owner gives into `out`."""
        if isinstance(owner, Value):
            self.sinks.record(owner, Use.ITERATE, place)
            out.add(item_of(owner))
            if owner.is_guessed and owner.is_history:
                out.add(owner)
        elif has_shape(owner, Shape.MAPPING):
            owner.keys.into(out)
        elif is_list(owner):
            owner.contents.into(out)
        elif isinstance(owner, Instance):
            # Its iterator is not followed, and may give any of its fields.
            self.sinks.escape(self.solver.cell(owner), place)
            out.add(OUTSIDE)
        elif owner != NONE:
            out.add(OUTSIDE)

    def peek(self, owners: Cell, name: str) -> Cell:
        """What the source writes into a field, in either spelling. Unknown owners give nothing."""
        out = self.solver.cell()

        def with_owner(owner: object) -> None:
            if isinstance(owner, Object) and owner.shape is not Shape.LIST:
                for key in {name, shapes.camel_case(name)}:
                    owner.field(key).into(out)

        owners.watch(with_owner)
        return out

    def option(self, call: Invocation, name: str) -> Cell:
        """A call's option: a keyword, or a field of an object among the arguments."""
        out = self.peek(self.solver.union(*call.positional, *call.spread_fields), name)
        for key in {name, shapes.camel_case(name)} & call.keywords.keys():
            call.keywords[key].into(out)
        return out

    def taint_in(self, values: Cell) -> Cell:
        """The tainted values among these, and within the app's own objects among them."""
        out = self.solver.cell()
        values.watch(partial(taint_within, out))
        return out

    def may_come_back(self, given: Cell) -> Cell:
        """The tainted values that unknown code may hand back, once it was given these."""
        out = self.solver.cell()

        def guess(value: Value) -> None:
            if value.is_runnable:
                out.add(value._replace(is_covered=value.kind is Kind.GRAPH))
            elif value.kind in (Kind.STATE, Kind.MESSAGES):
                # Text may be parsed again.
                out.add(value._replace(is_guessed=True, as_text=False))

        self.taint_in(given).watch(guess)
        return out

    # Writes

    def store(self, owners: Cell, keys: Cell, values: Cell, place: Place) -> None:
        """Write to each owner under a key that is an expression."""
        tried: set[Key | None] = set()

        def with_key(key: object) -> None:
            self.record_key(key, place)
            literal = literal_key(key)
            if literal not in tried:
                tried.add(literal)
                self.put(owners, literal, values, place)

        keys.watch(with_key)

    def put(self, owners: Cell, key: Key | None, values: Cell, place: Place) -> None:
        """Write to each owner under one key."""

        def escape_without_an_owner() -> None:
            if owners.is_always(None):
                self.sinks.escape(values, place, Escape.STORED)

        self.lasting.append(values)
        owners.watch(lambda owner: self._write(owner, key, values, place))
        self.solver.at_last(escape_without_an_owner)

    def _write(self, owner: object, key: Key | None, values: Cell, place: Place) -> None:
        if isinstance(owner, Object):
            values.into(owner.loose if key is None else owner.field(key))
            owner.keys.add(OUTSIDE if key is None else const(key))
        elif isinstance(owner, Module) and isinstance(key, str):
            values.into(owner.variable(key))
        elif isinstance(owner, Value) and owner.is_runnable:
            self.graph_writes.add((owner, shapes.snake_case(str(key)), values, place))
        elif isinstance(owner, Value) and owner.kind is Kind.MESSAGE:
            self.sinks.record(owner, Use.WRITE, place)
        elif is_history(owner) and key == "length":
            self.sinks.record(owner, Use.NEIGHBOUR, place)
        elif isinstance(owner, Channel):
            self.may_come_back(values).into(owner.holders)
        use_thread(owner, place)
        stays_in_sight = isinstance(owner, Module | Const) or has_shape(
            owner, Shape.LIST, Shape.MAPPING, Shape.INSTANCE
        )
        if not stays_in_sight:
            self.sinks.escape(values, place, Escape.STORED)

    def merge(self, sources: Cell, target: Object, place: Place) -> None:
        """Copy the fields of each source into the target, as `{**source}` does."""

        def copy_from(source: object) -> None:
            if isinstance(source, Value) and source.kind is Kind.STATE and not source.as_text:
                target.field("messages").add(source.to(Kind.MESSAGES))
            elif isinstance(source, Value):
                self.sinks.record(source, Use.READ, place)
                self.read(source, None, place, target.loose)
            elif isinstance(source, Object) and source.shape is not Shape.LIST:
                source.names.watch(lambda key: source.field(key).into(target.field(key)))
                source.loose.into(target.loose)
                source.keys.into(target.keys)
            elif source == OUTSIDE:
                target.loose.add(OUTSIDE)
                target.keys.add(OUTSIDE)

        sources.watch(copy_from)


def use_thread(value: object, place: Place) -> None:
    """Note the effect of using a value at this place, if the value is bound to a thread."""
    if place.frame is None:
        return
    if isinstance(value, ThreadBound):
        place.frame.effects.add(ThreadUse(place, value))
    elif isinstance(value, Library) and value.package in THREAD_BOUND_PACKAGES:
        place.frame.effects.add(ThreadUse(place, None))


def _read_stored(owner: Object, key: Key | None, out: Cell) -> None:
    counts_from_the_end = isinstance(key, int) and key < 0
    if key is None or counts_from_the_end:
        owner.contents.into(out)
    else:
        owner.field(key).into(out)
        owner.loose.into(out)


def _unwrap_type(argument: object, out: Cell) -> None:
    if is_list(argument):
        argument.contents.into(out)
    elif not isinstance(argument, Const):
        out.add(argument)
