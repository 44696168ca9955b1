"""Reads and writes of fields and items, and the record of what is done with a supervisor's data."""

from collections import defaultdict
from collections.abc import Callable

from codemods.flow.cells import OUTSIDE, Cell, Const, Solver, const
from codemods.flow.fields import read_field
from codemods.flow.values import (
    Foreign,
    Function,
    Instance,
    Invocation,
    Key,
    Library,
    Method,
    Module,
    Object,
    Shape,
    Shifted,
)
from codemods.knowledge import shapes
from codemods.model.facts import Fact, Kind, Place, Use, Value
from codemods.model.findings import Location

ADDING = ("append", "appendleft", "push", "unshift", "add", "insert", "put", "put_nowait")
GIVEN_AWAY = "hands it to code outside the project"


class Heap:
    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.facts: dict[Fact, None] = {}
        # The graphs that were given a name.
        self.named: set[Location] = set()
        self._stores: dict[str, Object] = defaultdict(lambda: Object(solver, Shape.STORE))
        self._released: set[tuple[object, Use]] = set()

    def record(self, value: Value, use: Use, place: Place, detail: Key | None = None) -> None:
        self.facts[Fact(value, use, place, detail)] = None

    def sequence(self, *items: Cell) -> Object:
        """A list of these, in any order and number."""
        made = Object(self.solver, Shape.LIST)
        for cell in items:
            cell.into(made.loose)
        return made

    def row(self, *items: Cell) -> Object:
        """A tuple of exactly these."""
        made = Object(self.solver, Shape.LIST)
        for position, cell in enumerate(items):
            cell.into(made.field(position))
        return made

    def get(self, owners: Cell, key: Key | None, place: Place, out: Cell | None = None) -> Cell:
        """A key of None stands for any."""
        out = self.solver.cell() if out is None else out
        owners.watch(lambda owner: self.read(owner, key, place, out))
        return out

    def lookup(self, owners: Cell, keys: Cell, place: Place, out: Cell) -> None:
        """`get`, for a key that is an expression."""
        tried: set[Key | None] = set()

        def with_key(key: object) -> None:
            if isinstance(key, Shifted):
                self.each_listed(owners, lambda value: self.record(value, Use.NEIGHBOUR, place))
            elif isinstance(key, Value):
                if key.kind is Kind.COUNT:
                    return  # `len(x) - 1` arrives as the constant -1 too.
                self.facts[Fact(key, Use.COMPARE, place, "in", is_open=True)] = None
            if (literal := literal_key(key)) not in tried:
                tried.add(literal)
                self.get(owners, literal, place, out)

        def with_owner(owner: object) -> None:
            if isinstance(owner, Library):  # A generic type stands for its arguments.
                keys.watch(lambda key: _unwrap_type(key, out))

        keys.watch(with_key)
        owners.watch(with_owner)

    def read(self, owner: object, key: Key | None, place: Place, out: Cell) -> None:
        if isinstance(owner, Value):
            self._read_tracked(owner, key, place, out)
        elif isinstance(owner, Module):
            owner.variable(key).into(out) if isinstance(key, str) else out.add(OUTSIDE)
        elif isinstance(owner, Object) and not isinstance(owner, Foreign):
            self._read_own(owner, key, place, out)
        elif isinstance(owner, Library) and isinstance(key, str):
            out.add(Library(owner.package, key))
        elif isinstance(owner, Foreign) and key in ("graph", "func", "coroutine"):
            out.add(owner)
        elif owner == OUTSIDE and key in shapes.STORES:
            out.add(self._stores[key])
        elif owner != const(None):
            out.add(OUTSIDE)

    def _read_own(self, owner: Object, key: Key | None, place: Place, out: Cell) -> None:
        if owner.shape is Shape.LIST and key == "length":
            self.count(self.solver.cell(owner), place, out)
        elif owner.shape is Shape.LIST and isinstance(key, str):
            out.add(Method(owner, key) if key in ADDING else OUTSIDE)
        elif key is None or (isinstance(key, int) and key < 0):
            owner.contents.into(out)
        else:
            owner.field(key).into(out)
            owner.loose.into(out)
        if owner.shape is Shape.STORE:
            out.add(OUTSIDE)
        if isinstance(owner, Instance) and key not in owner.members:
            self.get(owner.bases, key, place, out)
        if owner.shape is Shape.LIST and isinstance(key, int):
            self.each_listed(
                self.solver.cell(owner), lambda value: self.record(value, Use.READ, place, key)
            )

    def _read_tracked(self, value: Value, key: Key | None, place: Place, out: Cell) -> None:
        if key == "length" and value.kind in shapes.ITEMS and not value.as_text:
            self.count(self.solver.cell(value), place, out)
            return
        reading = read_field(value, key, place)
        if reading.use:
            self.record(value, reading.use, place, reading.detail)
        for result in reading.results:
            out.add(result)

    def each_listed(self, lists: Cell, found: Callable[[Value], None]) -> None:
        """Call `found` for each history among `lists`, and for each list that was made from one."""

        def in_list(item: object) -> None:
            if isinstance(item, Value) and not item.newest:
                if item.kind in (Kind.MESSAGE, Kind.FIELD) and item.stream is None:
                    found(item.to(Kind.MESSAGES))
                elif item.stream and item.kind in (Kind.UPDATE, Kind.STATE, Kind.SNAPSHOT):
                    found(item._replace(kind=Kind.STEPS))

        def check(owner: object) -> None:
            if isinstance(owner, Value) and owner.kind is Kind.MESSAGES and not owner.as_text:
                found(owner)
            elif isinstance(owner, Object) and owner.shape is Shape.LIST:
                owner.loose.watch(in_list)

        lists.watch(check)

    def count(self, lists: Cell, place: Place, out: Cell) -> None:
        def counted(value: Value) -> None:
            if value.kind is Kind.STEPS:
                self.record(value, Use.READ, place)
            else:
                out.add(value.to(Kind.COUNT))

        def of_plain(value: object) -> None:
            if isinstance(value, Value) and value.kind in (Kind.NODE, Kind.INTERNALS, Kind.UPDATE):
                self.record(value, Use.TEST, place)

        out.add(OUTSIDE)
        self.each_listed(lists, counted)
        lists.watch(of_plain)

    def items(self, owners: Cell, place: Place, out: Cell | None = None) -> Cell:
        """What a loop over them gives."""
        out = self.solver.cell() if out is None else out

        def of(owner: object) -> None:
            if isinstance(owner, Value):
                self.record(owner, Use.ITERATE, place)
                if owner.kind is Kind.UPDATE:
                    out.add(owner.to(Kind.NODE))
                elif owner.as_text or owner.kind in shapes.PLAIN:
                    out.add(owner)
                elif owner.kind in shapes.ITEMS:
                    out.add(owner.to(shapes.ITEMS[owner.kind]))
                else:
                    out.add(OUTSIDE)
            elif isinstance(owner, Object) and owner.shape is Shape.MAPPING:
                owner.keys.into(out)
            elif isinstance(owner, Object) and owner.shape is Shape.LIST:
                owner.contents.into(out)
            elif isinstance(owner, Instance):
                self.release(self.solver.cell(owner), Use.ESCAPE, place, GIVEN_AWAY)
                out.add(OUTSIDE)
            elif owner != const(None):
                out.add(OUTSIDE)

        owners.watch(of)
        return out

    def peek(self, owners: Cell, name: str) -> Cell:
        """The field, in either spelling, where it is written out. Unknown objects give nothing."""
        out = self.solver.cell()

        def of(owner: object) -> None:
            if isinstance(owner, Object) and owner.shape is not Shape.LIST:
                for key in {name, shapes.camel_case(name)}:
                    owner.field(key).into(out)

        owners.watch(of)
        return out

    def option(self, call: Invocation, name: str) -> Cell:
        """A keyword, or a field of an object among the arguments."""
        out = self.peek(self.solver.union(*call.positional, *call.spread_fields), name)
        for key in {name, shapes.camel_case(name)} & call.keywords.keys():
            call.keywords[key].into(out)
        return out

    def deep(self, values: Cell) -> Cell:
        """The values, and all that the app's own objects among them hold."""
        out = self.solver.union(values)

        def opened(value: object) -> None:
            if isinstance(value, Object) and not isinstance(value, Foreign):
                value.contents.into(out)

        out.watch(opened)
        return out

    def store(self, owners: Cell, keys: Cell, values: Cell, place: Place) -> None:
        """`put`, for a key that is an expression."""
        tried: set[Key | None] = set()

        def with_key(key: object) -> None:
            if isinstance(key, Value):
                self.facts[Fact(key, Use.COMPARE, place, "in", is_open=True)] = None
            if (literal := literal_key(key)) not in tried:
                tried.add(literal)
                self.put(owners, literal, values, place)

        keys.watch(with_key)

    def put(self, owners: Cell, key: Key | None, values: Cell, place: Place) -> None:
        def into(owner: object) -> None:
            if isinstance(owner, Object):
                values.into(owner.loose if key is None else owner.field(key))
                owner.keys.add(OUTSIDE if key is None else const(key))
            elif isinstance(owner, Module) and isinstance(key, str):
                values.into(owner.variable(key))
            if isinstance(owner, Value) and owner.kind in (Kind.GRAPH, Kind.BUILDER):
                self._set_on_graph(owner, shapes.snake_case(str(key)), place)
            is_own = isinstance(owner, Object) and owner.shape not in (Shape.FOREIGN, Shape.STORE)
            if not (is_own or isinstance(owner, Module | Const)):
                self.release(values, Use.ESCAPE, place, "stores it where other code can find it")

        def unless_owned() -> None:
            if owners.is_always(None):
                into(OUTSIDE)

        owners.watch(into)
        self.solver.at_last(unless_owned)

    def _set_on_graph(self, graph: Value, name: str, place: Place) -> None:
        if name == "name":
            self.named.add(graph.site)
        elif name.startswith("interrupt_"):
            self.record(graph, Use.OPTION, place, name)
        else:
            self.record(graph, Use.ESCAPE, place, f"gives the graph its `{name}`")

    def merge(self, sources: Cell, target: Object, place: Place) -> None:
        """Copy their fields into the target."""

        def copy(source: object) -> None:
            if isinstance(source, Value) and source.kind is Kind.STATE and not source.as_text:
                target.field("messages").add(source.to(Kind.MESSAGES))
            elif isinstance(source, Value):
                self.record(source, Use.READ, place)
                self.read(source, None, place, target.loose)
            elif isinstance(source, Object) and source.shape is not Shape.LIST:
                source.names.watch(lambda key: source.field(key).into(target.field(key)))
                source.loose.into(target.loose)
                source.keys.into(target.keys)
            elif source == OUTSIDE:
                target.loose.add(OUTSIDE)
                target.keys.add(OUTSIDE)

        sources.watch(copy)

    def release(self, values: Cell, use: Use, place: Place, how: str | None = None) -> None:
        """Record that the values, and all that they hold, are shown or go out of sight."""

        def one(value: object) -> None:
            if isinstance(value, Method) and isinstance(value.owner, Value):
                one(value.owner)
            elif isinstance(value, Value):
                self.record(value, use, place, how)
            elif isinstance(value, Object | Function) and (value, use) not in self._released:
                self._released.add((value, use))
                if isinstance(value, Function):
                    if use is Use.ESCAPE:
                        self.expose(value, how)
                elif value.shape not in (Shape.FOREIGN, Shape.STORE):
                    value.contents.watch(one)
                    value.keys.watch(one)

        values.watch(one)

    def expose(self, function: Function, how: str | None) -> None:
        """Code that cannot be seen calls the function, with anything, and gets its result."""
        function.is_called = True
        function.start()
        for parameter, cell in function.parameters:
            if parameter.spread is None:
                cell.add(OUTSIDE)
        self.release(function.result, Use.ESCAPE, function.place, how)


def literal_key(value: object) -> Key | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, str | int) else None


def _unwrap_type(argument: object, out: Cell) -> None:
    if isinstance(argument, Object) and argument.shape is Shape.LIST:
        argument.contents.into(out)
    elif not isinstance(argument, Const):
        out.add(argument)
