"""The code that runs inside a team: workers, tools, hooks and callbacks. It reads messages too."""

from collections import defaultdict
from functools import partial
from typing import Literal, NamedTuple

from codemods.flow.cells import Cell, Const, const
from codemods.flow.heap import GIVEN_AWAY, Heap
from codemods.flow.libraries import MADE_FROM, NODE
from codemods.flow.values import (
    Foreign,
    Function,
    Held,
    Instance,
    Invocation,
    Jump,
    Key,
    Library,
    Object,
    Shape,
    StateRequest,
)
from codemods.knowledge import shapes
from codemods.model.facts import Kind, Place, Stream, Use, Value, View
from codemods.model.findings import Location

Role = Literal["worker", "part", "tool", "hook", "prompt"]
_HOOKS: dict[str, Role] = {
    **dict.fromkeys(("prompt", "state_modifier"), "prompt"),
    **dict.fromkeys(("pre_model_hook", "post_model_hook", "middleware"), "hook"),
}
_TOOL_MAKERS = {"tool", "tool_node", "from_function", "structured_tool", "dynamic_structured_tool"}
_ENTRY_METHODS = {"__call__", "invoke", "ainvoke", "_run", "_arun", "_call", "execute"}
_ENTRY_METHODS |= {f"{a}{m}" for a in ("", "a") for m in ("before_model", "wrap_model_call")}


class Position(NamedTuple):
    """Where in a team something stands. `depth` counts the graphs between it and the team's."""

    state: Value
    role: Role
    place: Place
    in_worker: bool = False
    depth: int = 0


class Members:
    def __init__(self, heap: Heap) -> None:
        self._heap, self._solver = heap, heap.solver
        self._seen: set[tuple[object, Position]] = set()
        self._told: set[tuple[object, Value]] = set()
        self.nested: dict[Location, dict[Location, None]] = defaultdict(dict)
        # The teams with a worker or a tool whose making was not found.
        self.unidentified: set[tuple[Location, Role]] = set()
        self.placed_jumps: set[Jump] = set()

    def add_team(self, site: Location, call: Invocation) -> None:
        option, place = partial(self._heap.option, call), call.place
        member = Value(site, Kind.STATE, View.MEMBER)
        workers = self._solver.union(option("agents"), *call.positional[:1])
        self._reach(workers, Position(member, "worker", place, in_worker=True), keyed=False)
        self._reach(option("tools"), Position(member, "tool", place))
        for name, role in _HOOKS.items():
            view = View.MEMBER if name == "post_model_hook" else View.HOOK
            self._reach(option(name), Position(member._replace(view=view), role, place))

    def _reach(self, values: Cell, position: Position, *, keyed: bool = True) -> None:
        """Without `keyed`, a mapping is the object of options, and not a part."""

        def visit(value: object) -> None:
            if keyed or getattr(value, "shape", None) is not Shape.MAPPING:
                self._visit(value, position)

        values.watch(visit)

    def _visit(self, value: object, position: Position) -> None:
        if isinstance(value, Const) or (value, position) in self._seen:
            return
        self._seen.add((value, position))
        state, role = position.state, position.role
        if isinstance(value, Value):
            if value.kind is Kind.GRAPH and position.in_worker:
                self.nested[state.site][value.site] = None
        elif isinstance(value, Foreign):
            self._foreign(value, position)
        elif isinstance(value, Function):
            self._function(value, position)
        elif isinstance(value, Instance):
            if role not in ("tool", "part"):
                self._heap.record(state, Use.HOOK, position.place)
            for name in _ENTRY_METHODS.intersection(value.members):
                self._reach(value.field(name), position)
        elif isinstance(value, Object):
            self._reach(value.contents, position)
        elif role == "worker":
            self.unidentified.add((state.site, role))
            self._heap.record(state, Use.HOOK, position.place, "worker")
        elif role == "tool":
            self.unidentified.add((state.site, role))
        elif role == "hook":
            self._heap.record(state, Use.HOOK, position.place)

    def _foreign(self, made: Foreign, position: Position) -> None:
        name, state = made.maker.name, position.state
        if name == "create_handoff_tool":
            is_expected = not position.in_worker and "supervisor" in made.maker.package
            if not is_expected:
                self._effect(position, Jump(made.place))
            return
        is_agent = name in shapes.AGENT_MAKERS
        inner = position._replace(place=made.place)
        if is_agent or name in ("compile", "entrypoint"):
            inner = inner._replace(depth=min(position.depth + 1, 2))
            saver = self._heap.peek(self._solver.cell(made), "checkpointer")
            saver.watch(partial(self._own_checkpoints, inner))
        is_custom = position.role == "worker" and not is_agent and name != "with_config"
        # A graph of the app's own is judged by its nodes.
        is_own_graph = name in ("compile", "state_graph")
        if (is_custom and not is_own_graph) or position.role == "hook":
            self._heap.record(state, Use.HOOK, made.place)
        if name in _TOOL_MAKERS:
            inner = inner._replace(role="tool")
        elif is_custom and name != "compile":
            inner = inner._replace(role="part")

        def holds(held: Held) -> None:
            if is_agent:
                self._agent_option(held.key, held.cell, inner)
            elif held.key == NODE:
                self._reach(held.cell, inner._replace(role="worker"))
            elif name not in ("with_config", "compile") or held.key == MADE_FROM:
                self._reach(held.cell, inner)
            if name == "compile" and held.key == 0:
                held.cell.watch(partial(self._own_checkpoints, inner))
                self._heap.peek(held.cell, "checkpointer").watch(
                    partial(self._own_checkpoints, inner)
                )

        made.held.watch(holds)

    def _agent_option(self, key: Key, values: Cell, position: Position) -> None:
        def spread(options: object) -> None:
            if isinstance(options, Object) and options.shape is Shape.MAPPING:
                options.names.watch(lambda n: self._agent_option(n, options.field(n), position))

        name = shapes.snake_case(str(key))
        if key in (1, "tools"):
            self._reach(values, position._replace(role="tool"))
        elif name in _HOOKS:
            self._reach(values, position._replace(role=_HOOKS[name]))
        elif name == "checkpointer":
            values.watch(partial(self._own_checkpoints, position))
        elif key in (0, ""):
            values.watch(spread)

    def _own_checkpoints(self, position: Position, saver: object) -> None:
        if saver == const(True):
            self._heap.record(position.state, Use.OPTION, position.place, "worker_checkpoints")

    def _function(self, function: Function, position: Position) -> None:
        self._heap.expose(function, GIVEN_AWAY)
        function.effects.watch(partial(self._effect, position))
        state = position.state
        if position.role == "tool":
            for parameter, cell in function.parameters:
                inject = partial(self._inject, state, cell)
                function.annotations[parameter.name].watch(inject)
                if parameter.name == "runtime":
                    inject(Library("", "ToolRuntime"))
            return
        if position.role in ("hook", "prompt"):
            self._heap.record(state, Use.HOOK, function.place)
        for _, first in function.parameters[:1]:
            first.add(state)

    def _inject(self, state: Value, parameter: Cell, annotation: object) -> None:
        if isinstance(annotation, Library) and annotation.name in ("InjectedState", "ToolRuntime"):
            parameter.add(state)
        elif isinstance(annotation, Foreign) and annotation.maker.name == "injected_state":

            def picked(held: Held) -> None:
                self._heap.lookup(self._solver.cell(state), held.cell, annotation.place, parameter)

            annotation.held.watch(picked)

    def _effect(self, position: Position, effect: object) -> None:
        if isinstance(effect, Jump):
            self.placed_jumps.add(effect)
        if isinstance(effect, StateRequest):
            effect.result.add(position.state)
        elif isinstance(effect, Jump) and position.depth <= int(position.in_worker):
            origin = "worker" if position.in_worker else "supervisor"
            self._heap.record(position.state, Use.JUMP, effect.place, origin)
        elif (
            isinstance(effect, Value) and effect.site != position.state.site and position.in_worker
        ):
            self.nested[position.state.site][effect.site] = None

    def add_callbacks(self, graph: Value, callbacks: Cell, place: Place) -> None:
        """Each is told of every run inside the graph."""
        told = graph._replace(stream=Stream("callbacks", is_deep=True, call=place))

        def handler(value: object) -> None:
            if isinstance(value, Const) or (value, told) in self._told:
                return
            self._told.add((value, told))
            if isinstance(value, Function):
                self._tell(value, told)
            elif isinstance(value, Object) and not isinstance(value, Foreign):
                value.contents.watch(handler)
            if getattr(value, "shape", None) is not Shape.LIST:
                self._heap.record(graph.to(Kind.STATE), Use.HOOK, place, "callback")

        callbacks.watch(handler)

    def _tell(self, method: Function, told: Value) -> None:
        self._heap.expose(method, None)
        for parameter, cell in method.parameters:
            if parameter.name == "metadata":
                cell.add(told.to(Kind.METADATA))
            elif parameter.spread == "fields":
                cell.add(told.to(Kind.EVENT))
            elif parameter.name in ("name", "runName"):
                cell.add(told.to(Kind.RUN_NAME))
