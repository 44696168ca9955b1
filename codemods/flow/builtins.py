"""What the two languages' own functions and methods do with a value. Their names seldom clash."""

from collections.abc import Callable

from codemods.flow.calls import Calls
from codemods.flow.cells import OUTSIDE, Cell, Const, const
from codemods.flow.decisions import Decisions, notice_tests
from codemods.flow.heap import ADDING, Heap
from codemods.flow.operators import as_text, sliced
from codemods.flow.values import Invocation, Library, Object, Shape
from codemods.model.facts import Kind, Use, Value

# A handler gets the receiver, or the first argument of a function, and the other arguments.
Handler = Callable[["Builtins", Cell, list[Cell], Invocation], None]
METHODS: dict[str, Handler] = {}
FUNCTIONS: dict[str, Handler] = {}
LOGGING = frozenset({"debug", "info", "warn", "warning", "error", "exception", "critical", "log"})


def _handles(*, methods: str = "", functions: str = "") -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        METHODS.update(dict.fromkeys(methods.split(), handler))
        FUNCTIONS.update(dict.fromkeys(functions.split(), handler))
        return handler

    return register


class Builtins:
    def __init__(self, heap: Heap, calls: Calls, decisions: Decisions) -> None:
        self._heap, self._solver = heap, heap.solver
        self._calls, self._decisions = calls, decisions

    def _items(self, owners: Cell, call: Invocation) -> Cell:
        return self._heap.items(owners, call.place)

    def _listed(self, call: Invocation, items: Cell) -> None:
        """The call gives a list with these. Each call makes one, however often it is reached."""
        made = call.makes(Shape.LIST, lambda: self._heap.sequence())
        items.into(made.loose)
        call.result.add(made)

    def _pairs(self, call: Invocation, first: Cell, second: Cell) -> None:
        pair = call.makes("pair", lambda: self._heap.row())
        first.into(pair.field(0))
        second.into(pair.field(1))
        self._listed(call, self._solver.cell(pair))

    def _indexes(self, owners: Cell) -> Cell:
        indexes = self._solver.cell(OUTSIDE)
        self._heap.each_listed(
            owners,
            lambda value: indexes.add(value if value.kind is Kind.STEPS else value.to(Kind.INDEX)),
        )
        return indexes

    def _each(self, owners: Cell, callbacks: list[Cell], call: Invocation) -> tuple[Cell, Cell]:
        """The items, and what the callback makes of them."""
        items = self._items(owners, call)
        callback = self._solver.union(*callbacks[:1])
        return items, self._calls.call_back(callback, call, items, self._indexes(owners), owners)

    @_handles(
        methods="copy model_copy model_dump dict toJSON toDict to_json catch finally result",
        functions="copy deepcopy structuredClone iter aiter run wait_for create_task shield "
        "run_until_complete resolve freeze convert_to_messages cache lru_cache staticmethod "
        "classmethod contextmanager asynccontextmanager aclosing closing compile RegExp escape",
    )
    def _same(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        value.into(call.result)
        # `@lru_cache(maxsize=1)` gives the decorator.
        if not call.positional and call.receiver is None:
            call.result.add(Library("", "cache"))

    @_handles(functions="cast")
    def _second(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._solver.union(*rest).into(call.result)

    @_handles(functions="enter enter_context enter_async_context")
    def _entered(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        def entered(manager: object) -> None:
            call.result.add(manager)
            if isinstance(manager, Object) and manager.shape is Shape.LIST:
                manager.loose.into(call.result)

        value.watch(entered)

    @_handles(methods="pretty_print", functions="print pprint pp display dir table")
    def show(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        goes_elsewhere = "file" in call.keywords
        use, how = (Use.ESCAPE, "writes it to a file") if goes_elsewhere else (Use.SHOW, None)
        self._heap.release(self._solver.union(value, *call.arguments), use, call.place, how)

    @_handles(
        methods="pretty_repr toString json model_dump_json join format",
        functions="str repr String dumps stringify pformat inspect format",
    )
    def _text(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        as_text(self._solver.union(value, *call.arguments), call.result)

    @_handles(functions="len")
    def _length(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._heap.count(value, call.place, call.result)

    @_handles(functions="isinstance type hasattr isArray callable")
    def _kind(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        def asked(subject: object) -> None:
            if isinstance(subject, Value) and subject.kind is Kind.MESSAGE:
                self._heap.read(subject, "type", call.place, self._solver.cell())

        value.watch(asked)
        call.result.add(OUTSIDE)

    @_handles(functions="bool Boolean")
    def _truth(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._decisions.test(value, call.place)
        notice_tests(value, call.result)
        call.result.add(OUTSIDE)

    @_handles(functions="any all race")
    def _one_of(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        """Python's give a truth value, and those of `Promise` an item or the list."""
        self._items(value, call).into(call.result)
        value.into(call.result)

    @_handles(methods="shift popleft get_nowait", functions="next anext min max")
    def _an_item(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._solver.union(self._items(value, call), *rest).into(call.result)

    @_handles(
        methods="reverse toReversed concat flat",
        functions="list tuple set frozenset Set reversed deque from Queue SimpleQueue ContextVar",
    )
    def _same_items(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._listed(call, self._items(self._solver.union(value, *rest), call))

    @_handles(functions="gather")
    def _gathered(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._listed(call, self._solver.union(*call.arguments))

    @_handles(functions="enumerate")
    def _numbered(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._pairs(call, self._indexes(value), self._items(value, call))

    @_handles(functions="range")
    def _numbers(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._listed(call, self._solver.cell(OUTSIDE))

    @_handles(functions="dict Map OrderedDict defaultdict assign fromEntries")
    def _mapping(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        made = call.makes(Shape.MAPPING, lambda: Object(self._solver, Shape.MAPPING))
        call.result.add(made)
        value.watch(lambda v: call.result.add(v) if isinstance(v, Value) else None)
        self._fill(made, [value, *rest], call)

    @_handles(methods="update")
    def _updated(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        value.watch(lambda v: self._fill(v, rest, call) if isinstance(v, Object) else None)

    def _fill(self, made: Object, sources: list[Cell], call: Invocation) -> None:
        def from_pairs(source: object) -> None:
            if isinstance(source, Object) and source.shape is Shape.LIST:
                self._heap.get(source.contents, 0, call.place, made.keys)
                self._heap.get(source.contents, 1, call.place, made.loose)

        for cell in (*sources, *call.spread_fields):
            self._heap.merge(cell, made, call.place)
            cell.watch(from_pairs)
        for name, cell in call.keywords.items():
            self._heap.put(self._solver.cell(made), name, cell, call.place)

    @_handles(methods="get at", functions="getattr")
    def _looked_up(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        keys = rest[0] if rest else self._solver.cell(OUTSIDE)
        self._heap.lookup(value, keys, call.place, call.result)
        self._solver.union(*rest[1:]).into(call.result)

    @_handles(methods="pop")
    def _popped(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        def cut(history: object) -> None:
            # What is left of it ends elsewhere.
            if isinstance(history, Value) and history.kind is Kind.MESSAGES:
                self._heap.record(history, Use.NEIGHBOUR, call.place)

        value.watch(cut)
        self._looked_up(value, rest or [self._solver.cell(const(-1))], call)

    @_handles(methods="set setdefault", functions="setattr")
    def _stored(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        keys = rest[0] if len(rest) > 1 else self._solver.cell(OUTSIDE)
        stored = self._solver.union(*rest[-1:])
        self._heap.store(value, keys, stored, call.place)
        self._heap.lookup(value, keys, call.place, call.result)

    @_handles(methods="keys", functions="keys")
    def _keys(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._listed(call, self._items(value, call))

    @_handles(methods="values", functions="values")
    def _values(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._listed(call, self._heap.get(value, None, call.place))

    @_handles(methods="items entries", functions="entries")
    def _entries(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._pairs(call, self._items(value, call), self._heap.get(value, None, call.place))

    @_handles(methods=" ".join(ADDING))
    def _added(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        added = self._solver.union(*call.arguments)
        value.watch(lambda v: added.into(v.loose) if isinstance(v, Object) else None)

    @_handles(methods="extend")
    def _extended(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        added = self._items(self._solver.union(*rest), call)
        value.watch(lambda v: added.into(v.loose) if isinstance(v, Object) else None)

    @_handles(methods="slice")
    def _sliced(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        sliced(self._heap, value, rest, call.place, call.result)

    @_handles(
        methods="includes has hasOwnProperty startswith endswith startsWith endsWith test match "
        "search fullmatch toBe toEqual toContain",
        functions="hasOwn search match fullmatch assertEqual assertIn strictEqual",
    )
    def _matched(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        other = self._solver.union(*rest[:1])
        self._decisions.compare(value, other, "in", call.place, call.result)
        call.result.add(OUTSIDE)

    @_handles(methods="map flatMap forEach")
    def _mapped(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._listed(call, self._each(value, rest, call)[1])

    @_handles(methods="some every")
    def _quantified(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._truth(self._each(value, rest, call)[1], [], call)

    def _chosen(self, value: Cell, rest: list[Cell], call: Invocation) -> Cell:
        items, tests = self._each(value, rest, call)
        self._decisions.test(tests, call.place, acts_on=(True,))
        return items

    @_handles(methods="filter")
    def _filtered(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._listed(call, self._chosen(value, rest, call))

    @_handles(methods="find findLast")
    def _found(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._chosen(value, rest, call).into(call.result)

    @_handles(methods="findIndex findLastIndex")
    def _found_index(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._chosen(value, rest, call)
        self._indexes(value).into(call.result)

    @_handles(functions="filter")
    def _filtered_by(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._filtered(self._solver.union(*rest), [value], call)

    @_handles(functions="map")
    def _mapped_by(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._mapped(self._solver.union(*rest), [value], call)

    @_handles(methods="then")
    def _continued(self, value: Cell, rest: list[Cell], call: Invocation) -> None:
        self._calls.call_back(self._solver.union(*rest[:1]), call, value).into(call.result)

    def of_text(self, text: Const | Value, name: str, call: Invocation) -> None:
        """Any other method of a string gives something like it, or like its arguments."""
        call.result.add(text)
        if name not in ("lower", "toLowerCase", "casefold", "strip"):
            as_text(self._solver.union(*call.arguments), call.result)
