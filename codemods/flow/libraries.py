"""Calls of code outside the project. Whatever such a call is given goes out of sight."""

from functools import partial

from codemods.flow.calls import Calls
from codemods.flow.cells import OUTSIDE, Cell, const
from codemods.flow.heap import GIVEN_AWAY, Heap
from codemods.flow.values import (
    Foreign,
    Function,
    Held,
    Invocation,
    Jump,
    Key,
    Library,
    Method,
    Object,
    Shape,
    StateRequest,
)
from codemods.knowledge import shapes
from codemods.model.facts import Kind, Use, Value, View

# The name under which a library's object holds the one whose method made it.
MADE_FROM = "<made from>"
# The name under which a builder holds what `add_node` was given.
NODE = "<node>"
_DERIVING = {"compile", "with_config", "with_retry", "with_fallbacks", "pipe", "as_tool"}
_HANDED_BACK = (Kind.GRAPH, Kind.BUILDER, Kind.STATE, Kind.MESSAGES)


class Libraries:
    def __init__(self, heap: Heap, calls: Calls) -> None:
        self._heap, self._solver, self._calls = heap, heap.solver, calls
        self.jumps: dict[Jump, None] = {}

    def call(self, callee: Library, call: Invocation, receiver: object = None) -> None:
        name = shapes.snake_case(callee.name)
        if isinstance(receiver, Foreign) and name.startswith("add_"):
            self._extend(receiver, name, call)
            return
        if isinstance(receiver, Foreign):
            receiver.teams.watch(partial(self._reach_team, receiver, name, call))
        is_part = (
            name in _DERIVING or name == receiver.maker.name
            if isinstance(receiver, Foreign)
            else shapes.is_framework(callee.package)
        )
        if is_part and not name.endswith(("message", "message_chunk")):
            self._make(callee._replace(name=name), call, receiver)
        else:
            call.result.add(OUTSIDE)
        if call.is_first(self):
            given = self._solver.union(*call.arguments)
            self._heap.release(given, Use.ESCAPE, call.place, GIVEN_AWAY)
            if name not in shapes.AGENT_MAKERS:
                for position, cell in enumerate(call.arguments, 1):
                    cell.watch(partial(self._pass_through, call, call.positional[position:]))

    def _make(self, maker: Library, call: Invocation, receiver: object) -> None:
        """Only LangChain's objects are told apart: they may be parts of a team."""
        is_new = maker not in call.made
        made = call.makes(maker, lambda: Foreign(self._solver, maker, call.place))
        assert isinstance(made, Foreign)
        call.result.add(made)
        if isinstance(receiver, Foreign):
            made.held.add(Held(MADE_FROM, self._solver.cell(receiver)))
        if is_new:
            self._hold(made, call)
            if maker.name == "command":
                self._command(made, call)
            elif maker.name == "get_current_task_input":
                call.effects.add(StateRequest(call.result))

    def _hold(self, made: Foreign, call: Invocation) -> None:
        arguments: list[tuple[Key, Cell]] = [*enumerate(call.positional), *call.keywords.items()]
        arguments += [("", cell) for cell in (*call.spread_items, *call.spread_fields)]
        for key, cell in arguments:
            made.held.add(Held(key, cell))
        for name, cell in call.keywords.items():
            cell.into(made.field(name))

    def _pass_through(self, call: Invocation, after: list[Cell], argument: object) -> None:
        """A library may hand an argument back, or call it with those after it."""
        if isinstance(argument, Value) and argument.kind in _HANDED_BACK and not argument.as_text:
            call.result.add(argument._replace(is_covered=argument.kind is Kind.GRAPH))
        elif isinstance(argument, Function | Method):
            # It may run later, and so is no effect of the caller.
            later = Invocation(
                call.place, self._solver.cell(), self._solver.cell(), after, call.keywords
            )
            self._calls.call_one(argument, later)
            later.result.watch(partial(_hand_back, call.result))
            call.result.add(argument)

    def _command(self, command: Foreign, call: Invocation) -> None:
        def aimed(graph: object) -> None:
            if graph == const("__parent__") or (
                isinstance(graph, Library) and graph.name == "PARENT"
            ):
                self.jumps[Jump(call.place)] = None
                call.effects.add(Jump(call.place))

        self._heap.option(call, "graph").watch(aimed)
        self._heap.option(call, "goto").into(command.field("goto"))

    def _extend(self, builder: Foreign, name: str, call: Invocation) -> None:
        """`add_node` and its like: a graph of the app's own may get a supervisor inside it."""
        call.result.add(builder)
        if not call.is_first(builder):
            return
        self._hold(builder, call)
        for cell in call.positional[:2] if name == "add_node" else ():
            builder.held.add(Held(NODE, cell))

        def shares(site_graph: Value, result: object) -> None:
            if isinstance(result, Value) and result.site == site_graph.site:
                builder.teams.add(site_graph._replace(view=View.OUTER))

        def runs(node: Function, effect: object) -> None:
            if isinstance(effect, Value):
                builder.teams.add(effect._replace(view=View.ABOVE))
                self._heap.deep(node.result).watch(partial(shares, effect))

        def given_state(node: Function, graph: Value) -> None:
            if graph.view is View.OUTER:
                for _, first in node.parameters[:1]:
                    first.add(graph.to(Kind.STATE))

        def added(part: object) -> None:
            if isinstance(part, Value) and part.kind is Kind.GRAPH and name == "add_node":
                view = View.ABOVE if part.view is View.ABOVE else View.OUTER
                builder.teams.add(part._replace(view=view))
                return
            if isinstance(part, Function):
                part.effects.watch(partial(runs, part))
                builder.teams.watch(partial(given_state, part))
            elif isinstance(part, Foreign):
                builder.teams.watch(lambda graph: self._read_by(part, graph))
            self._heap.release(self._solver.cell(part), Use.ESCAPE, call.place, GIVEN_AWAY)

        self._solver.union(*call.arguments).watch(added)
        if name == "add_node" and len(call.positional) == 1:
            self._heap.get(call.positional[0], "name", call.place)

    def _read_by(self, node: Foreign, graph: Value) -> None:
        if graph.view is View.OUTER:
            self._heap.record(graph.to(Kind.STATE), Use.HOOK, node.place)

    def _reach_team(self, owner: Foreign, method: str, call: Invocation, graph: Value) -> None:
        if method == "compile":
            call.result.add(graph)
        elif owner.maker.name in shapes.MEMORY_SAVERS and "delete" not in method:
            self._heap.record(graph, Use.ESCAPE, call.place, "reads its checkpoints")


def _hand_back(out: Cell, result: object) -> None:
    if isinstance(result, Value) or (
        isinstance(result, Object) and result.shape is not Shape.FOREIGN
    ):
        out.add(result)
    if isinstance(result, Object) and result.shape is Shape.LIST:
        # What a generator yields is what a framework injects.
        result.loose.watch(lambda item: out.add(item) if not isinstance(item, Foreign) else None)
