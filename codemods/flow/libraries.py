"""Calls of code that is outside the project and has no summary.

Whatever such a call is given escapes. It may come back: as the result, as an argument of a
callback, or from a later call on the same object. LangChain's calls also make a `Foreign` object
that remembers its arguments, since it may become a worker or a tool of a team.
"""

from collections.abc import Callable
from functools import partial

from codemods.flow.calls import Calls
from codemods.flow.cells import OUTSIDE, Cell, Const, const
from codemods.flow.heap import Heap, use_thread
from codemods.flow.outer_graphs import OuterGraphs
from codemods.flow.values import (
    Channel,
    Foreign,
    Function,
    Held,
    InnerJump,
    Invocation,
    Jump,
    Library,
    Method,
    Object,
    Shape,
    StateRequest,
    is_history,
    is_list,
    is_own_object,
    literal_text,
)
from codemods.knowledge import shapes
from codemods.model.facts import Escape, Use, Value

# The key under which a `Foreign` object holds the one whose method made it.
MADE_FROM = "<made from>"
# The key under which it holds spread arguments.
SPREAD = "<spread>"
# The methods that give a new runnable with the receiver inside it.
_DERIVING = {"compile", "with_config", "with_retry", "with_fallbacks", "pipe", "as_tool"}


class Libraries:
    """Follows calls of unknown code, and of LangChain."""

    def __init__(
        self, heap: Heap, calls: Calls, read_saver: Callable[[Invocation, Value], None]
    ) -> None:
        """`read_saver` is told of each `compile` of a graph that has a team inside it."""
        self._heap, self._solver, self._sinks = heap, heap.solver, heap.sinks
        self._calls, self._read_saver = calls, read_saver
        self._outer_graphs = OuterGraphs(heap)
        # Every command for a parent graph in the code that was walked, whoever runs it.
        self.jumps: dict[Jump, None] = {}
        # Each is told of every call that comes here, with its callee and its receiver.
        self.observers: list[Callable[[Library, Invocation, object], None]] = []
        # For each call, the tainted values that it may hand back.
        self._returning: dict[Invocation, Cell] = {}

    def call(self, callee: Library, call: Invocation, receiver: object = None) -> None:
        """Follow a call of a function, or of the receiver's method."""
        callee = Library(callee.package, shapes.snake_case(callee.name))
        if isinstance(receiver, Foreign) and callee.name.startswith("add_"):
            self._extend_builder(receiver, callee.name, call)
            return
        if isinstance(receiver, Foreign) and callee.name == "compile":
            receiver.teams.into(call.result)
            receiver.teams.watch(partial(self._read_saver, call))
        if _makes_a_part(callee, receiver):
            self._make(callee, call, receiver)
        elif _is_agent(receiver):
            call.result.add(call.makes("output", self._output_of_another_agent))
        else:
            call.result.add(OUTSIDE)
        if _runs_a_model(callee, receiver):
            call.callees.add(receiver)
            self._sinks.escape(self._solver.union(*call.arguments), call.place, Escape.MODEL)
            return
        if call.is_first(self):
            self._give_arguments_away(callee, call)
        for observer in self.observers:
            observer(callee, call, receiver)
        if isinstance(receiver, Channel):
            self._returning[call].into(receiver.holders)
        elif isinstance(receiver, Value):
            self._heap.may_come_back(self._solver.cell(receiver)).into(self._returning[call])
            self._record_positions(call, receiver)

    def _output_of_another_agent(self) -> Object:
        """An output that is known not to be a supervisor's, though it has `messages` too."""
        output = Object(self._solver, Shape.MAPPING)
        output.loose.add(OUTSIDE)
        output.keys.add(OUTSIDE)
        return output

    def _give_arguments_away(self, callee: Library, call: Invocation) -> None:
        given = self._solver.union(*call.arguments)
        self._sinks.escape(given, call.place)
        if callee.name in shapes.AGENT_MAKERS:
            # `Members` knows what an agent does with its arguments.
            self._returning[call] = self._solver.cell()
            return
        returning = self._returning[call] = self._heap.may_come_back(given)
        returning.into(call.result)
        given.watch(partial(self._record_positions, call))
        if _may_make_a_channel(callee, call):
            channel = Channel(call.result)
            # `new Promise((resolve) => ...)` hands its callback a way to fill it.
            (returning if call.name == "Promise" else call.result).add(channel)
        for position, cell in enumerate(call.arguments):
            later_arguments = call.positional[position + 1 :]
            cell.watch(partial(self._use_argument, call, later_arguments))

    def _record_positions(self, call: Invocation, value: object) -> None:
        """Take a number that is passed beside a history for a position, as in `nth(list, -4)`."""
        if not is_history(value) or value.is_guessed:
            return

        def record(argument: object) -> None:
            if isinstance(argument, Const) and type(argument.value) is int:
                self._sinks.record(value, Use.SLICE, call.place, key=argument.value)

        for cell in call.positional:
            cell.watch(record)

    def _use_argument(self, call: Invocation, later_arguments: list[Cell], value: object) -> None:
        """Unknown code may call a function with the arguments after it, as a pool does.

        It may also pass it anything else that it was given, and return the function or its result.
        """
        use_thread(value, call.place)
        if not isinstance(value, Function | Method):
            return
        # It may run later, so its effects are not the caller's.
        result, effects = self._solver.cell(), self._solver.cell()
        later = Invocation(call.place, result, effects, later_arguments, call.keywords)
        self._calls.call_one(value, later)
        if isinstance(value, Function):
            for _, parameter in value.parameters:
                self._returning[call].into(parameter)
        result.watch(partial(_return_from_callback, call.result))
        self._heap.may_come_back(result).into(call.result)
        call.result.add(value)

    def _make(self, maker: Library, call: Invocation, receiver: object) -> None:
        """Make the `Foreign` object of this call."""
        is_new = maker not in call.made
        made = call.makes(maker, lambda: Foreign(self._solver, maker, call.place))
        call.result.add(made)
        if isinstance(receiver, Foreign):
            made.held.add(Held(MADE_FROM, self._solver.cell(receiver)))
        if not is_new:
            return
        _hold_arguments(made, call)
        if maker.name == "command":
            self._make_command(made, call)
        elif maker.name == "get_current_task_input":
            call.effects.add(StateRequest(call.result))

    def _make_command(self, command: Foreign, call: Invocation) -> None:
        def aim_at(graph: object) -> None:
            is_parent = isinstance(graph, Library) and graph.name == "PARENT"
            if is_parent or graph == const("__parent__"):
                self.jumps[Jump(call.place)] = None
                call.effects.add(Jump(call.place))

        def go_to(node: object) -> None:
            if is_list(node):
                node.contents.into(command.field("goto"))
            elif (name := literal_text(node)) and name in shapes.INNER_NODES:
                call.effects.add(InnerJump(call.place, name))

        command.field("goto").watch(go_to)
        self._heap.option(call, "graph").watch(aim_at)
        self._heap.option(call, "goto").into(command.field("goto"))

    def _extend_builder(self, builder: Foreign, method: str, call: Invocation) -> None:
        """Follow `add_node` and its like on a graph of the app's own."""
        call.result.add(builder)
        if call.is_first(builder):
            _hold_arguments(builder, call)
            self._outer_graphs.extend(builder, method, call)


def _runs_a_model(callee: Library, receiver: object) -> bool:
    is_a_model = isinstance(receiver, Foreign) and shapes.makes_a_model(receiver.maker.name)
    return is_a_model and callee.name.removeprefix("a") in ("invoke", "stream")


def _is_agent(value: object) -> bool:
    return isinstance(value, Foreign) and value.maker.name in shapes.AGENT_MAKERS


def _may_make_a_channel(callee: Library, call: Invocation) -> bool:
    """Whether the call looks like one that makes an object: `Queue(9)`, `loop.create_future()`."""
    if shapes.is_framework(callee.package):
        return False
    is_plain_factory = call.receiver is None and not call.positional
    return is_plain_factory or call.name[:1].isupper() or call.name.startswith("create")


def _makes_a_part(callee: Library, receiver: object) -> bool:
    """Whether the call makes something that may become part of a team."""
    if callee.name.endswith(("message", "message_chunk")):
        return False
    if isinstance(receiver, Foreign):
        is_used_as_decorator = callee.name == receiver.maker.name
        is_bound_model = shapes.makes_a_model(callee.name)
        return callee.name in _DERIVING or is_bound_model or is_used_as_decorator
    return shapes.is_framework(callee.package)


def _hold_arguments(made: Foreign, call: Invocation) -> None:
    for position, cell in enumerate(call.positional):
        made.held.add(Held(position, cell))
    for name, cell in call.keywords.items():
        made.held.add(Held(name, cell))
        cell.into(made.field(name))
    for cell in (*call.spread_items, *call.spread_fields):
        made.held.add(Held(SPREAD, cell))


def _return_from_callback(out: Cell, result: object) -> None:
    """Let unknown code return what its callback returns, or yields as a dependency does."""

    def return_item(item: object) -> None:
        if not isinstance(item, Foreign):
            out.add(item)

    if isinstance(result, Value) or is_own_object(result):
        out.add(result)
    if is_list(result):
        result.loose.watch(return_item)
