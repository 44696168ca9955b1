"""The code that runs inside a team: its workers, tools, prompts and hooks.

The library calls this code with the team's state, so its parameters are sources of taint too. The
search starts at a supervisor's options, and goes down through the objects that they are made of.
"""

from collections import defaultdict
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from codemods.flow.cells import Cell, Const, const
from codemods.flow.heap import Heap
from codemods.flow.libraries import MADE_FROM, SPREAD
from codemods.flow.outer_graphs import NODE
from codemods.flow.values import (
    Foreign,
    Function,
    Held,
    InnerJump,
    Instance,
    Invocation,
    Jump,
    Library,
    Object,
    Shape,
    StateRequest,
    UnknownRead,
    has_shape,
)
from codemods.knowledge import shapes
from codemods.model.facts import Actor, Escape, Insider, Key, Kind, Option, Place, Use, Value, View
from codemods.model.findings import Location


class Role(Enum):
    """What a value is to its team."""

    WORKER = auto()  # or a node of a worker's graph
    PART = auto()  # any other argument that a custom worker was made with
    TOOL = auto()
    HOOK = auto()
    PROMPT = auto()


# The options of a supervisor or an agent that take code.
_CODE_OPTIONS = {
    "prompt": Role.PROMPT,
    "state_modifier": Role.PROMPT,
    "pre_model_hook": Role.HOOK,
    "post_model_hook": Role.HOOK,
    "middleware": Role.HOOK,
}


class Position(NamedTuple):
    """Where in a team a value stands."""

    # The state as code in this position gets it.
    state: Value
    role: Role
    # The call that made the nearest object around the value.
    place: Place
    in_worker: bool = False
    # The number of graphs between it and the team's. 2 stands for any greater number too.
    depth: int = 0

    def with_role(self, role: Role) -> "Position":
        return self._replace(role=role)

    @property
    def actor(self) -> Actor:
        return Actor.WORKER if self.in_worker else Actor.SUPERVISOR

    @property
    def parent_is_the_team(self) -> bool:
        """Whether `Command.PARENT` means the supervisor's graph here."""
        return self.depth <= (1 if self.in_worker else 0)


class Members:
    """Finds the code inside each team, and gives it the team's state."""

    def __init__(self, heap: Heap) -> None:
        self._heap, self._solver, self._sinks = heap, heap.solver, heap.sinks
        self._visited: set[tuple[object, Position]] = set()
        # For each supervisor, those among its workers.
        self.nested: dict[Location, dict[Location, None]] = defaultdict(dict)
        # The teams with a worker or a tool whose making was not found.
        self.unidentified: set[tuple[Location, Role]] = set()
        # The commands for a parent graph that some team's code is known to make.
        self.placed_jumps: set[Jump] = set()
        self.with_custom_workers: set[Location] = set()
        # The places of the functions whose result goes to a model, or back into a worker's state.
        self.feeding_models: set[Place] = set()
        # The functions that the library calls on the caller's thread, with the state of their team.
        self.on_callers_thread: list[tuple[Function, Value, Actor]] = []

    def add_team(self, site: Location, call: Invocation) -> None:
        """Search the options of the call that makes a supervisor."""
        state = Value(site, Kind.STATE, View.MEMBER)
        as_worker = Position(state, Role.WORKER, call.place, in_worker=True)

        def visit_worker(value: object) -> None:
            is_the_options_object = has_shape(value, Shape.MAPPING)
            if not is_the_options_object:
                self._visit(as_worker, value)

        workers = self._solver.union(self._heap.option(call, "agents"), *call.positional[:1])
        workers.watch(visit_worker)
        self._search(self._heap.option(call, "tools"), Position(state, Role.TOOL, call.place))
        for name, role in _CODE_OPTIONS.items():
            view = View.MEMBER if name == "post_model_hook" else View.HOOK
            position = Position(state._replace(view=view), role, call.place)
            self._search(self._heap.option(call, name), position)

    def _search(self, values: Cell, position: Position) -> None:
        values.watch(partial(self._visit, position))

    def _visit(self, position: Position, value: object) -> None:
        if isinstance(value, Const) or (value, position) in self._visited:
            return
        self._visited.add((value, position))
        if position.role is Role.WORKER and not _is_prebuilt(value):
            self.with_custom_workers.add(position.state.site)
        if isinstance(value, Value):
            if value.kind is Kind.GRAPH:
                self._nest(position, value)
        elif isinstance(value, Foreign):
            self._visit_foreign(value, position)
        elif isinstance(value, Function):
            self._visit_function(value, position)
        elif isinstance(value, Instance):
            self._visit_instance(value, position)
        elif isinstance(value, Object):
            self._search(value.contents, position)
        else:
            self._visit_unknown(position)

    def _nest(self, position: Position, graph: Value) -> None:
        if position.in_worker:
            self.nested[position.state.site][graph.site] = None

    def _record_insider(self, position: Position, place: Place, how: Insider) -> None:
        self._sinks.record(position.state, Use.HOOK, place, how)

    def _visit_unknown(self, position: Position) -> None:
        if position.role in (Role.WORKER, Role.TOOL):
            self.unidentified.add((position.state.site, position.role))
        if position.role is Role.WORKER:
            self._record_insider(position, position.place, Insider.UNKNOWN_WORKER)
        elif position.role is Role.HOOK:
            self._record_insider(position, position.place, Insider.HOOK)

    def _visit_instance(self, instance: Instance, position: Position) -> None:
        if position.role not in (Role.TOOL, Role.PART):
            self._record_insider(position, position.place, Insider.HOOK)
        self._search_entry_methods(position, instance)

    def _search_entry_methods(self, position: Position, instance: object) -> None:
        """Search the methods that LangChain calls, of a class and of its bases in the project."""
        if not isinstance(instance, Instance) or (instance.bases, position) in self._visited:
            return
        self._visited.add((instance.bases, position))
        for name in instance.members:
            if shapes.is_entry_method(name):
                self._search(instance.field(name), position)
        instance.bases.watch(partial(self._search_entry_methods, position))

    # LangChain's objects

    def _visit_foreign(self, made: Foreign, position: Position) -> None:
        name = made.maker.name
        if name == "create_handoff_tool":
            if position.in_worker or not is_handoff_tool(made):
                self._follow_effect(position, Jump(made.place))
            return
        if _reads_messages_unseen(made, position.role):
            self._record_insider(position, made.place, Insider.HOOK)
        inside = position._replace(place=made.place, role=_role_of_parts(made, position.role))
        if name in shapes.AGENT_MAKERS or name in ("compile", "entrypoint"):
            inside = inside._replace(depth=min(position.depth + 1, 2))
            self._check_saver(self._heap.peek(self._solver.cell(made), "checkpointer"), inside)
        made.held.watch(partial(self._visit_argument, name, inside))

    def _visit_argument(self, maker: str, position: Position, held: Held) -> None:
        """Search one of the arguments that a LangChain object was made with."""
        has_only_settings = maker in ("with_config", "compile")
        if maker in shapes.AGENT_MAKERS:
            self._visit_agent_option(held.key, held.cell, position)
        elif held.key == "tools":
            self._search(held.cell, position.with_role(Role.TOOL))
        elif held.key == NODE:
            self._search(held.cell, position.with_role(Role.WORKER))
        elif held.key == MADE_FROM or not has_only_settings:
            self._search(held.cell, position)
        elif maker == "compile" and held.key == 0:
            # This is the checkpointer in Python, and the object of options in JavaScript.
            self._check_saver(held.cell, position)
            self._check_saver(self._heap.peek(held.cell, "checkpointer"), position)

    def _visit_agent_option(self, key: Key, values: Cell, position: Position) -> None:
        name = shapes.snake_case(str(key))
        if key in (1, "tools"):
            self._search(values, position.with_role(Role.TOOL))
        elif name in _CODE_OPTIONS:
            self._search(values, position.with_role(_CODE_OPTIONS[name]))
        elif name == "checkpointer":
            self._check_saver(values, position)
        elif key in (0, SPREAD):
            values.watch(partial(self._visit_agent_options, position))

    def _visit_agent_options(self, position: Position, options: object) -> None:
        if has_shape(options, Shape.MAPPING):
            options.names.watch(
                lambda name: self._visit_agent_option(name, options.field(name), position)
            )

    def _check_saver(self, savers: Cell, position: Position) -> None:
        """Record a worker's `checkpointer=True`, which stores its state under its node's name."""

        def check(saver: object) -> None:
            if saver == const(True):
                option = Option.WORKER_CHECKPOINTS
                self._sinks.record(position.state, Use.OPTION, position.place, option)

        savers.watch(check)

    # The app's own functions

    def _visit_function(self, function: Function, position: Position) -> None:
        self._sinks.expose(function)
        function.effects.watch(partial(self._follow_effect, position))
        if position.role is Role.TOOL:
            self._inject_state(function, position.state)
            return
        # Tools have always run on the threads of a pool. All else has not.
        self.on_callers_thread.append((function, position.state, position.actor))
        if position.role is Role.HOOK:
            self._record_insider(position, function.place, Insider.HOOK)
        elif position.role in (Role.PROMPT, Role.WORKER):
            self.feeding_models.add(function.place)
            function.result.watch(partial(self._escape_through_state, function))
        if function.parameters:
            _, first = function.parameters[0]
            first.add(position.state)

    def _escape_through_state(self, node: Function, update: object) -> None:
        """What a node puts under another key than `messages` is not followed to its readers."""

        def escape(key: Key) -> None:
            if key != "messages" and isinstance(update, Object):
                self._sinks.escape(update.field(key), node.place, Escape.STORED)

        if has_shape(update, Shape.MAPPING):
            update.names.watch(escape)
            self._sinks.escape(update.loose, node.place, Escape.STORED)
        elif isinstance(update, Instance):
            self._sinks.escape(update.contents, node.place, Escape.STORED)

    def _inject_state(self, tool: Function, state: Value) -> None:
        """Give the state to the parameters of a tool that ask for it, by name or by type."""
        for parameter, cell in tool.parameters:
            if parameter.name == "runtime":
                cell.add(state)
            tool.annotations[parameter.name].watch(partial(self._inject_by_type, state, cell))

    def _inject_by_type(self, state: Value, parameter: Cell, annotation: object) -> None:
        if isinstance(annotation, Library) and annotation.name in ("InjectedState", "ToolRuntime"):
            parameter.add(state)
        elif isinstance(annotation, Foreign) and annotation.maker.name == "injected_state":
            # `InjectedState("messages")` asks for one key.
            states, place = self._solver.cell(state), annotation.place
            annotation.held.watch(lambda key: self._heap.lookup(states, key.cell, place, parameter))

    def _follow_effect(self, position: Position, effect: object) -> None:
        """Follow something that a member does when it runs."""
        if isinstance(effect, StateRequest):
            effect.result.add(position.state)
        elif isinstance(effect, Jump):
            self.placed_jumps.add(effect)
            if position.parent_is_the_team:
                self._sinks.record(position.state, Use.JUMP, effect.place, position.actor)
        elif isinstance(effect, InnerJump) and position.role in (Role.TOOL, Role.HOOK):
            self._sinks.record(position.state, Use.GOTO, effect.place, position.actor, effect.node)
        elif isinstance(effect, UnknownRead):
            self._sinks.record(position.state, Use.OPTION, effect.place, Option.NAMESPACE)
        elif isinstance(effect, Value) and effect.site != position.state.site:
            self._nest(position, effect)


def is_handoff_tool(value: object) -> bool:
    """Whether the supervisor library made it, to hand a turn to a worker."""
    if not isinstance(value, Foreign):
        return False
    return value.maker.name == "create_handoff_tool" and "supervisor" in value.maker.package


def _is_prebuilt(value: object) -> bool:
    """Whether it is an agent of LangChain's making, or only a list that holds workers."""
    if isinstance(value, Foreign):
        return value.maker.name in (*shapes.AGENT_MAKERS, "with_config")
    return has_shape(value, Shape.LIST, Shape.MAPPING)


def _is_custom_worker(made: Foreign, role: Role) -> bool:
    name = made.maker.name
    return role is Role.WORKER and name not in shapes.AGENT_MAKERS and name != "with_config"


def _reads_messages_unseen(made: Foreign, role: Role) -> bool:
    """Whether a library's code gets the state. A graph of the app's own is judged by its nodes."""
    name = made.maker.name
    if role is Role.HOOK:
        return name not in shapes.SELF_CONTAINED_MIDDLEWARE
    is_judged_by_parts = name in ("compile", "state_graph", "create_swarm", "tool_node")
    return _is_custom_worker(made, role) and not is_judged_by_parts


def _role_of_parts(made: Foreign, role: Role) -> Role:
    """The role of the arguments that an object in this role was made with."""
    if made.maker.name in shapes.TOOL_MAKERS:
        return Role.TOOL
    if made.maker.name in shapes.SELF_CONTAINED_MIDDLEWARE:
        return Role.PART
    if _is_custom_worker(made, role) and made.maker.name not in ("compile", "create_swarm"):
        return Role.PART
    return role
