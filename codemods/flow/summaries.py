"""Carries out a row of the table of summaries for one call."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from codemods.flow import histories, searches
from codemods.flow.calls import Calls
from codemods.flow.cells import OUTSIDE, Cell, const
from codemods.flow.decisions import Decisions, notice_tests
from codemods.flow.heap import Heap
from codemods.flow.operators import as_text
from codemods.flow.values import (
    Expectation,
    Function,
    Getter,
    Instance,
    Invocation,
    Library,
    Object,
    Shape,
    ThreadBound,
    is_history,
    is_list,
    literal_text,
)
from codemods.knowledge import shapes
from codemods.knowledge.summaries.terms import Action, Effect, Op, Summary, Term
from codemods.model.facts import Comparison, Escape, Extent, Kind, Use, Value

# What only names an argument of the call, and so may be absent from it.
_ARGUMENT_OPS = (Op.SUBJECT, Op.OTHER, Op.OTHERS, Op.LAST, Op.ARGUMENTS, Op.KEYWORD)


class SummarisedCall:
    """One call of a built-in or a library that has a row. `receivers` is None for a function."""

    def __init__(
        self,
        heap: Heap,
        calls: Calls,
        decisions: Decisions,
        call: Invocation,
        receivers: Cell | None,
    ) -> None:
        self._heap, self._solver, self._sinks = heap, heap.solver, heap.sinks
        self._calls, self._decisions = calls, decisions
        self._call, self._place = call, call.place
        if receivers is None:
            self._subject = [*call.positional[:1], *call.spread_items]
            self._others = call.positional[1:]
        else:
            self._subject, self._others = [receivers], call.positional
        self._evaluated: dict[Term, Cell] = {}

    def apply(self, summary: Summary) -> None:
        for effect in summary:
            self._carry_out(effect)

    def _carry_out(self, effect: Effect) -> None:
        operands = [self._value(term) for term in effect.operands]
        first, last = operands[0], operands[-1]
        match effect.action:
            case Action.RETURNS:
                for cell in operands:
                    cell.into(self._call.result)
            case Action.STORES:
                self._heap.store(first, operands[1], last, self._place)
            case Action.ADDS:
                first.watch(lambda owner: _add_items(owner, last))
            case Action.MERGES:
                first.watch(lambda owner: self._fill(owner, last))
            case Action.REMOVES_FROM:
                first.watch(self._remove_from)
            case Action.DECIDES_BY:
                self._decisions.test(first, self._place, acts_on=(True,))
            case Action.SHOWS:
                self._sinks.show(first, self._place)
            case Action.WRITES:
                self._sinks.escape(first, self._place, Escape.FILE)

    def _value(self, term: Term) -> Cell:
        """The points-to set of a term. A term that a row has twice is evaluated once."""
        if term not in self._evaluated:
            self._evaluated[term] = self._evaluate(term)
        return self._evaluated[term]

    def _evaluate(self, term: Term) -> Cell:
        if term.op in _ARGUMENT_OPS:
            cells = self._arguments(term)
            return cells[0] if len(cells) == 1 else self._solver.union(*cells)
        match term.op:
            case Op.RESULT:
                return self._call.result
            case Op.UNKNOWN:
                return self._solver.cell(OUTSIDE)
            case Op.THREAD_BOUND:
                thing = ThreadBound()
                self._call.effects.add(thing)
                return self._solver.cell(thing, OUTSIDE)
            case Op.CONSTANT:
                return self._solver.cell(const(term.literal))
            case Op.FUNCTION:
                module, name = term.operands
                return self._solver.cell(Library(str(module.literal), str(name.literal)))
            case Op.IF_GIVEN:
                argument, then, otherwise = term.operands
                return self._value(then if self._arguments(argument) else otherwise)
        operands = [self._value(operand) for operand in term.operands]
        if term.op is Op.EITHER:
            return self._solver.union(*operands)
        out = self._solver.cell()
        self._derive(term, operands, out)
        return out

    def _arguments(self, term: Term) -> list[Cell]:
        """The arguments that a term names, as far as the call has them."""
        match term.op, term.literal:
            case Op.SUBJECT, _:
                return self._subject
            case Op.OTHER, int(position):
                return self._others[position : position + 1]
            case Op.OTHERS, _:
                return self._others
            case Op.LAST, _:
                return self._others[-1:]
            case Op.KEYWORD, str(name):
                return [self._call.keywords[name]] if name in self._call.keywords else []
        return self._call.arguments

    def _derive(self, term: Term, operands: list[Cell], out: Cell) -> None:
        """Put what the operation makes of its operands into `out`."""
        heap, place, first = self._heap, self._place, operands[0]
        match term.op:
            case Op.TAINTED:
                first.watch(lambda value: _keep_tainted(value, out))
            case Op.ITEMS:
                heap.items(first, place, out)
            case Op.POSITIONS:
                out.add(OUTSIDE)
                heap.each_tainted_list(first, lambda listed: out.add(_position_in(listed)))
                first.watch(partial(_count_off, out))
            case Op.AT:
                heap.lookup(first, operands[1], place, out)
            case Op.VALUES:
                heap.get(first, None, place, out)
            case Op.ENTERED:
                first.watch(partial(self._enter, out))
            case Op.PART:
                start, stop, *_ = *self._others, None, None
                histories.sliced(heap, first, start, stop, place, out)
            case Op.FIRST:
                first.watch(partial(self._take_first, out))
            case Op.COPY_OF | Op.BACKWARDS:
                histories.copied(heap, first, place, out, backwards=term.op is Op.BACKWARDS)
            case Op.FILTERED:
                self._filter(first, operands[1], out)
            case Op.MAPPED:
                self._map(first, operands[1], out)
            case Op.ZIPPED:
                out.add(self._zip())
            case Op.COUNT:
                heap.count(first, place, out)
            case Op.TEXT:
                as_text(first, out)
            case Op.TYPE_OF:
                first.watch(partial(self._read_type, out))
                out.add(OUTSIDE)
            case Op.TRUTH:
                self._decisions.test(first, place)
                notice_tests(first, out)
                out.add(OUTSIDE)
            case Op.COMPARED:
                self._decisions.compare(first, operands[1], Comparison(term.literal), place, out)
                out.add(OUTSIDE)
            case Op.LIST_OF:
                out.add(heap.new_list(first))
            case Op.PAIR:
                out.add(heap.new_tuple(*operands))
            case Op.MAPPING_OF:
                mapping = Object(self._solver, Shape.MAPPING)
                self._fill(mapping, first)
                out.add(mapping)
            case Op.RESULT_OF:
                self._calls.call_back(first, self._call, *operands[1:]).into(out)
            case Op.FORWARDED:
                others = self._others[int(term.literal or 0) :]
                self._calls.call(first, replace(self._call.redirected(out), positional=others))
            case Op.INJECTED:
                anything = [self._solver.cell(OUTSIDE)]
                self._calls.call(
                    first, Invocation(place, out, self._call.effects, [], {}, anything)
                )
            case Op.GETTER:
                out.add(Getter(first))
            case Op.EXPECTATION:
                out.add(Expectation(first))

    def _read_type(self, out: Cell, value: object) -> None:
        """Taint the answer to a question about a message's class, unless all give the same."""
        if not isinstance(value, Value) or value.kind is not Kind.MESSAGE:
            return

        def ask_about(asked: object) -> None:
            name = asked.name if isinstance(asked, Library) else literal_text(asked)
            if name not in shapes.SAME_FOR_ALL_MESSAGES:
                self._heap.read(value, "type", self._place, out)

        if self._others:
            self._others[0].watch(ask_about)
        else:
            ask_about(OUTSIDE)

    def _remove_from(self, owner: object) -> None:
        if is_history(owner) and not self._call.has_temporary_subject:
            self._sinks.record(owner, Use.REMOVE, self._place)

    def _enter(self, out: Cell, manager: object) -> None:
        """Give what the target of `with manager as target` may be."""

        def run(method: object) -> None:
            if isinstance(method, Function):
                self._calls.call_back(self._solver.cell(method), self._call).into(out)

        out.add(manager)
        if is_list(manager):  # A generator is a list of what it yields.
            manager.loose.into(out)
        elif isinstance(manager, Instance):
            for name in ("__enter__", "__aenter__"):
                self._heap.get(self._solver.cell(manager), name, self._place).watch(run)

    def _take_first(self, out: Cell, iterator: object) -> None:
        if not is_history(iterator):
            self._heap.iterate(iterator, self._place, out)
        else:
            self._remove_from(iterator)
            self._heap.read(iterator, 0, self._place, out)

    def _filter(self, lists: Cell, callbacks: Cell, out: Cell) -> None:
        def shortcut(value: object, callback: object) -> object:
            choice = searches.choice_of_callback(callback)
            return histories.filtered(self._heap, value, choice, self._place)

        items, tests = self._call_for_each(lists, callbacks, shortcut, out)
        self._decisions.test(tests, self._place, acts_on=(True,))
        out.add(self._heap.new_list(items))

    def _map(self, lists: Cell, callbacks: Cell, out: Cell) -> None:
        def shortcut(value: object, callback: object) -> object:
            return histories.projected(value, searches.field_of_callback(callback))

        _, results = self._call_for_each(lists, callbacks, shortcut, out)
        out.add(self._heap.new_list(results))

    def _call_for_each(
        self, lists: Cell, callbacks: Cell, shortcut: Callable[[object, object], object], out: Cell
    ) -> tuple[Cell, Cell]:
        """Call the callbacks with each item of the lists, and give the items and the results.

        Where `shortcut` knows what a callback makes of a whole history, that goes into `out`.
        """
        followed, positions = self._solver.cell(), self._solver.cell(OUTSIDE)

        def with_callback(history: Value, callback: object) -> None:
            if (made := shortcut(history, callback)) is None:
                followed.add(history)
            else:
                out.add(made)

        def with_list(value: object) -> None:
            if is_history(value):
                callbacks.watch(partial(with_callback, value))
            else:
                followed.add(value)

        lists.watch(with_list)
        self._heap.each_tainted_list(followed, lambda listed: positions.add(_position_in(listed)))
        items = self._heap.items(followed, self._place)
        return items, self._calls.call_back(callbacks, self._call, items, positions, followed)

    def _zip(self) -> Object:
        def record_offset(value: object) -> None:
            """`zip(messages, messages[1:])` pairs each message with its neighbour."""
            if is_history(value) and value.extent in (Extent.RECENT, Extent.SHORTENED):
                self._sinks.record(value, Use.NEIGHBOUR, self._place)

        lists = [*self._subject, *self._others]
        if len(lists) > 1:
            self._solver.union(*lists).watch(record_offset)
        items = [self._heap.items(cell, self._place) for cell in lists]
        if self._call.spread_items:
            return self._heap.new_list(*items)
        return self._heap.new_tuple(*items)

    def _fill(self, mapping: object, sources: Cell) -> None:
        """Fill a mapping from other mappings, from lists of pairs, and from the call's keywords."""
        if not isinstance(mapping, Object):
            return
        heap, place = self._heap, self._place

        def take_pairs(source: object) -> None:
            if is_list(source):
                keys = heap.get(source.contents, 0, place)
                keys.into(mapping.keys)
                keys.watch(lambda key: heap.record_key(key, place))
                heap.get(source.contents, 1, place, mapping.loose)

        for cell in (sources, *self._call.spread_fields):
            heap.merge(cell, mapping, place)
            cell.watch(take_pairs)
        for name, cell in self._call.keywords.items():
            heap.put(self._solver.cell(mapping), name, cell, place)


def _add_items(owner: object, items: Cell) -> None:
    if isinstance(owner, Object):
        items.into(owner.loose)


def _keep_tainted(value: object, out: Cell) -> None:
    if isinstance(value, Value):
        out.add(value)


def _count_off(out: Cell, value: object) -> None:
    """Give the positions of a list whose length this is, as `range(len(messages))` does."""
    if isinstance(value, Value) and value.kind is Kind.COUNT:
        out.add(value.to(Kind.INDEX))


def _position_in(listed: Value) -> Value:
    return listed if listed.kind is Kind.STEPS else listed.to(Kind.INDEX)
