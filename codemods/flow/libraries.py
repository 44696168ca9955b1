"""Calls of code that is outside the project and has no summary.

Whatever such a call is given escapes, and may come back as its result. LangChain's calls also make
a `Foreign` object that remembers its arguments, since it may become a worker or a tool of a team.
"""

from functools import partial

from codemods.flow.calls import Calls
from codemods.flow.cells import OUTSIDE, Cell, const
from codemods.flow.heap import Heap
from codemods.flow.outer_graphs import OuterGraphs
from codemods.flow.values import (
    Foreign,
    Function,
    Held,
    Invocation,
    Jump,
    Library,
    Method,
    StateRequest,
    is_list,
    is_own_object,
)
from codemods.knowledge import shapes
from codemods.model.facts import Escape, Kind, Use, Value

# The key under which a `Foreign` object holds the one whose method made it.
MADE_FROM = "<made from>"
# The key under which it holds spread arguments.
SPREAD = "<spread>"
# The methods that give a new runnable with the receiver inside it.
_DERIVING = {"compile", "with_config", "with_retry", "with_fallbacks", "pipe", "as_tool"}
_MAY_COME_BACK = (Kind.GRAPH, Kind.BUILDER, Kind.STATE, Kind.MESSAGES)


class Libraries:
    """Follows calls of unknown code, and of LangChain."""

    def __init__(self, heap: Heap, calls: Calls) -> None:
        self._heap, self._solver, self._sinks = heap, heap.solver, heap.sinks
        self._calls = calls
        self._outer_graphs = OuterGraphs(heap)
        # Every command for a parent graph in the code that was walked, whoever runs it.
        self.jumps: dict[Jump, None] = {}

    def call(self, callee: Library, call: Invocation, receiver: object = None) -> None:
        """Follow a call of a function, or of the receiver's method."""
        callee = Library(callee.package, shapes.snake_case(callee.name))
        if isinstance(receiver, Foreign) and callee.name.startswith("add_"):
            self._extend_builder(receiver, callee.name, call)
            return
        if isinstance(receiver, Foreign):
            receiver.teams.watch(partial(self._reach_team, receiver, callee.name, call))
        if _makes_a_part(callee, receiver):
            self._make(callee, call, receiver)
        else:
            call.result.add(OUTSIDE)
        if call.is_first(self):
            self._give_arguments_away(callee, call)

    def _give_arguments_away(self, callee: Library, call: Invocation) -> None:
        self._sinks.escape(self._solver.union(*call.arguments), call.place)
        if callee.name in shapes.AGENT_MAKERS:
            return  # `Members` knows what an agent does with its arguments.
        for position, cell in enumerate(call.arguments):
            later_arguments = call.positional[position + 1 :]
            cell.watch(partial(self._hand_back, call, later_arguments))

    def _hand_back(self, call: Invocation, later_arguments: list[Cell], argument: object) -> None:
        """Unknown code may return an argument, or call it with those after it, as a pool does."""
        if isinstance(argument, Value):
            if argument.kind in _MAY_COME_BACK and not argument.as_text:
                call.result.add(argument._replace(is_covered=argument.kind is Kind.GRAPH))
        elif isinstance(argument, Function | Method):
            # It may run later, so its effects are not the caller's.
            result, effects = self._solver.cell(), self._solver.cell()
            later = Invocation(call.place, result, effects, later_arguments, call.keywords)
            self._calls.call_one(argument, later)
            result.watch(partial(_return_from_callback, call.result))
            call.result.add(argument)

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

        self._heap.option(call, "graph").watch(aim_at)
        self._heap.option(call, "goto").into(command.field("goto"))

    def _extend_builder(self, builder: Foreign, method: str, call: Invocation) -> None:
        """Follow `add_node` and its like on a graph of the app's own."""
        call.result.add(builder)
        if call.is_first(builder):
            _hold_arguments(builder, call)
            self._outer_graphs.extend(builder, method, call)

    def _reach_team(self, owner: Foreign, method: str, call: Invocation, graph: Value) -> None:
        """Follow a method of a builder that has a supervisor inside, or of its checkpointer."""
        if method == "compile":
            call.result.add(graph)
        elif owner.maker.name in shapes.MEMORY_SAVERS and "delete" not in method:
            self._sinks.record(graph, Use.ESCAPE, call.place, Escape.CHECKPOINTS)


def _makes_a_part(callee: Library, receiver: object) -> bool:
    """Whether the call makes something that may become part of a team."""
    if callee.name.endswith(("message", "message_chunk")):
        return False
    if isinstance(receiver, Foreign):
        is_used_as_decorator = callee.name == receiver.maker.name
        return callee.name in _DERIVING or is_used_as_decorator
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
