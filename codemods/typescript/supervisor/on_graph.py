"""Reads a supervisor that an earlier run made a graph back into the library's options.

The graph form is written out, or made by one helper where no statement can stand:

    const supervisor = createAgent({ model, tools: [handoffTool(math)], ... });
    new StateGraph(MessagesAnnotation)
      .addNode("supervisor", supervisor.graph, { ends: ["math"] })
      .addEdge(START, "supervisor")
      .addNode("math", ...agentNode(math))
      .addEdge("math", "supervisor");

    supervisorGraph(createAgent({ ... }), { agents });

Whatever the owner has added that tools cannot stand for is recorded as an obstacle.
"""

from collections.abc import Iterator

from tree_sitter import Node

from codemods.typescript.calls import Call, GraphParts, Option, add_workers, describe_call
from codemods.typescript.kinds import has_effects
from codemods.typescript.library import OPTION_OF_MIDDLEWARE, REACT_OPTIONS
from codemods.typescript.project import Expr
from codemods.typescript.scopes import Binding, binding_of
from codemods.typescript.supervisor.as_tools import mapped_list
from codemods.typescript.supervisor.helper_uses import HelperUses
from codemods.typescript.syntax import (
    arguments,
    call_of,
    callee,
    enclosing,
    entry_name,
    entry_value,
    field,
    member_name,
    member_of,
    parts,
    text,
    unwrap,
    walk,
)
from codemods.typescript.values import Values

_RUN_TIME_HELPERS = ("supervisorGraphArguments", "reactSupervisorArguments")
_HANDOFF_HELPERS = ("handoffTool", "handoffTools")
# The calls that the form gives the supervisor's agent to.
_TAKE_THE_AGENT = ("addNode", "nameOf", "supervisorGraph")
# The library's name for each entry of the agent's argument.
_OPTION_OF_ENTRY = {
    **{name: name for name in ("tools", "includeAgentName", *REACT_OPTIONS)},
    "model": "llm",
    "systemPrompt": "prompt",
    "name": "supervisorName",
}
_CALLS = frozenset({"call_expression"})
_LOOPS = frozenset({"for_in_statement"})


def find_graphs(values: Values, helpers: HelperUses) -> Iterator[Call]:
    """Find the supervisors that have the graph form."""
    for source in helpers.users("supervisorGraph", "agentNode"):
        helper_calls = helpers.calls_in(source)
        starts = [node for node, name in helper_calls.items() if name == "supervisorGraph"]
        if "agentNode" in helper_calls.values():
            starts += filter(None, map(call_of, source.words("StateGraph")))
        for start in starts:
            if call := _GraphReader(values, Expr(source, start), helper_calls).read():
                yield call


class _GraphReader:
    def __init__(self, values: Values, start: Expr, helper_calls: dict[Node, str]) -> None:
        """`start` is a call of `supervisorGraph`, or a `new StateGraph`."""
        self._values, self._project, self._at = values, values.project, start.at
        self._start, self._helper_of = start, helper_calls.get
        self._graph = GraphParts(start.node, start.node, [start.node])

    def read(self) -> Call | None:
        """Return the supervisor's options and parts, or None if this is some other graph."""
        if self._start.node.type == "new_expression":
            call = self._read_written_out()
        else:
            call = self._read_helper_call()
        if call:
            call.graph = self._graph
        return call

    def _read_helper_call(self) -> Call | None:
        agent = _argument(self._start.node, 0)
        if agent is None:
            return None
        if agent.type == "spread_element" and self._helper_of(parts(agent)[0]) in _RUN_TIME_HELPERS:
            self._graph.has_run_time_options = True
            return describe_call(self._values, self._at(parts(agent)[0]), None)
        call = self._read_agent(agent)
        if call is None:
            return None
        settings = self._read_settings(_argument(self._start.node, 1))
        for repeated in ("agents", "supervisorName"):
            settings.pop(repeated, None)
        call.options |= settings
        self._check_for_mocks()
        return call

    def _read_written_out(self) -> Call | None:
        steps = list(_chained_calls(self._start.node))
        for step in steps:
            agent = _agent_added_by(step)
            if agent and (call := self._read_agent(agent)):
                self._graph.builder = steps[-1]
                self._read_supervisor_node(step)
                self._read_schemas(call)
                others = [other for other in steps if other != step]
                supervisor = text(_argument(step, 0))
                self._read_worker_nodes(call, [*others, *self._read_loop()], supervisor)
                return call
        return None

    def _read_supervisor_node(self, step: Node) -> None:
        self._graph.own_calls.append(step)
        if self._entries_of(_argument(step, 2)).keys() - {"ends"}:
            self._obstacle(step, "gives the supervisor's node settings of its own")

    def _read_agent(self, given: Node) -> Call | None:
        """Read the call that makes the supervisor's agent. None if it hands off to no worker."""
        made = self._project.definition(self._at(given))
        is_react = self._helper_of(made.node) == "reactSupervisor"
        is_agent = is_react or self._project.called(made) == "createAgent"
        if not is_agent or made.source is not self._start.source:
            return None
        call = Call(made)
        self._graph.agent = given
        if call.argument and call.argument.type == "object":
            for entry in parts(call.argument):
                self._read_agent_entry(call, entry, is_react)
        self._read_handoffs(call)
        if not is_react and "supervisorMiddleware" not in self._graph.middleware.values():
            self._obstacle(made.node, "does not list `supervisorMiddleware()` in its middleware")
        binding = binding_of(made.source, unwrap(given))
        if binding and not all(map(self._is_part_of_form, self._project.references(binding))):
            self._obstacle(binding.name, "is used outside its graph too")
        return call if self._graph.handoffs else None

    def _read_agent_entry(self, call: Call, entry: Node, is_react: bool) -> None:
        name = entry_name(entry)
        if name == "middleware":
            self._read_middleware(call, entry_value(entry))
        elif name == "stateSchema" and not is_react:
            return  # It is derived from the graph's schema, which is read there.
        elif name in _OPTION_OF_ENTRY:
            call.options[_OPTION_OF_ENTRY[name]] = self._option(_OPTION_OF_ENTRY[name], entry)

    def _is_part_of_form(self, agent: Expr) -> bool:
        taker = enclosing(agent.node, _CALLS)
        if taker is None or agent.source is not self._start.source:
            return False
        return (self._helper_of(taker) or _method(taker)) in _TAKE_THE_AGENT

    def _read_middleware(self, call: Call, listed: Node) -> None:
        if listed.type != "array":
            return
        for layer in parts(listed):
            helper = self._graph.middleware[layer] = self._helper_of(layer)
            if helper not in OPTION_OF_MIDDLEWARE:
                continue
            name, position = OPTION_OF_MIDDLEWARE[helper]
            if value := _argument(layer, position):
                call.options[name] = Option(name, self._at(value), layer)
            if helper == "preModelHook":
                for entry in parts(_argument(layer, 1)):
                    if entry_name(entry) == "prompt":
                        call.options["prompt"] = self._option("prompt", entry)

    def _read_handoffs(self, call: Call) -> None:
        """Find the workers, and their settings, in the handoff tools."""
        tools = call.value("tools")
        if tools is None:
            return
        for handoff in walk(tools.node):
            given = _argument(handoff, 0)
            if given is None or self._helper_of(handoff) not in _HANDOFF_HELPERS:
                continue
            settings = self._graph.handoffs[handoff] = self._read_settings(_argument(handoff, 1))
            call.options |= settings
            visible = settings.get("addHandoffMessages")
            if visible and text(visible.value.node) not in ("true", "false"):
                self._obstacle(visible.value.node, "is known only at run time")
            add_workers(self._values, call, self._workers_of(handoff, given))

    def _workers_of(self, handoff: Node, given: Node) -> list[Expr]:
        if self._helper_of(handoff) == "handoffTools":
            return self._values.elements(self._at(given))
        if listed := mapped_list(handoff):
            return self._values.elements(self._at(listed))
        return [self._at(given)]

    def _read_schemas(self, call: Call) -> None:
        for position, name in enumerate(("stateSchema", "contextSchema")):
            given = _argument(self._start.node, position)
            if given is None:
                continue
            has_default = text(field(given, "operator")) == "??"
            schema = parts(given)[0] if has_default else unwrap(given)
            if text(schema) != "StructuredState":  # That one is a helper, and no option.
                call.options[name] = Option(name, self._at(schema), given)

    def _read_loop(self) -> list[Node]:
        """Find the loop that adds a node for each worker, and return its calls on the builder."""
        name = field(self._graph.builder.parent, "name")
        builder = binding_of(self._start.source, name) if name else None
        if builder is None:
            return []
        self._graph.loop = self._loop_over_workers(builder)
        body = field(self._graph.loop, "body")
        if body is None or body.type != "statement_block":
            return []
        steps: list[Node] = []
        for statement in parts(body):
            uses = [node for node in walk(statement) if node in builder.references]
            calls = [call for use in uses for call in _chained_calls(use)]
            if not calls or parts(statement) != calls[-1:]:
                self._obstacle(statement, "does more for each worker than add its node")
            steps += calls
        return steps

    def _loop_over_workers(self, builder: Binding) -> Node | None:
        for use in builder.references:
            loop = enclosing(use, _LOOPS)
            if loop and "agentNode" in map(self._helper_of, walk(loop)):
                return loop
        return None

    def _read_worker_nodes(self, call: Call, steps: list[Node], supervisor: str) -> None:
        """Check that each worker has one handoff tool, one node and one edge back, and no more."""
        lacking_node = {self._worker_of(handoff): handoff for handoff in self._graph.handoffs}
        # Each edge that is due, with the code to blame if it is missing.
        due: dict[tuple[str, ...], Node] = {("START", supervisor): self._graph.builder}
        for step in steps:
            node = self._agent_node_in(step)
            if node is None or self._worker_of(node) not in lacking_node:
                continue
            settings = self._read_settings(_argument(node, 1))
            settings.pop("supervisorName", None)
            self._graph.handoffs[lacking_node.pop(self._worker_of(node))] |= settings
            call.options |= settings
            due[text(_argument(step, 0)), supervisor] = step
            self._graph.own_calls.append(step)
        for step in steps:
            ends = tuple(map(text, arguments(step)))
            if _method(step) == "addEdge" and ends in due:
                del due[ends]
                self._graph.own_calls.append(step)
            elif step not in self._graph.own_calls:
                self._obstacle(callee(step) or step, "adds to the graph what an agent cannot hold")
        for unmatched in (*lacking_node.values(), *due.values()):
            self._obstacle(unmatched, "lacks the node or the edge that was written for it")

    def _agent_node_in(self, step: Node) -> Node | None:
        """Return the helper's call in `addNode(name, ...agentNode(worker))`."""
        given = arguments(step)
        if len(given) != 2 or given[1].type != "spread_element":
            return None
        node = parts(given[1])[0]
        return node if self._helper_of(node) == "agentNode" else None

    def _worker_of(self, helper_call: Node) -> str:
        """Return the code of the worker that a helper is given, or of the list that it is from."""
        loop = enclosing(helper_call, _LOOPS)
        if loop and loop == self._graph.loop:
            return text(unwrap(field(loop, "right") or loop))
        if listed := mapped_list(helper_call):
            return text(unwrap(listed))
        worker = _argument(helper_call, 0) or helper_call
        if self._helper_of(worker) == "onOwnThread":
            worker = _argument(worker, 0) or worker
        return text(unwrap(worker))

    def _read_settings(self, given: Node | None) -> dict[str, Option]:
        """Read a helper's settings, which the tools will repeat for each worker."""
        settings = self._entries_of(given)
        for name in ("outputMode", "stateSchema"):
            if name in settings and has_effects(settings[name].value.node):
                self._obstacle(settings[name].value.node, "must be held in a constant first")
        return settings

    def _entries_of(self, given: Node | None) -> dict[str, Option]:
        if given is None:
            return {}
        if given.type != "object" or None in map(entry_name, parts(given)):
            self._obstacle(given, "holds settings that are not written out")
            return {}
        return {name: self._option(name, e) for e in parts(given) if (name := entry_name(e))}

    def _option(self, name: str, entry: Node) -> Option:
        return Option(name, self._at(entry_value(entry)), entry)

    def _check_for_mocks(self) -> None:
        for source in self._project.sources(self._project.mentioning("supervisorGraph:")):
            if b"mock(" in source.data:
                self._obstacle(self._start.node, f"is replaced by a mock in {source.path}")

    def _obstacle(self, node: Node, why: str) -> None:
        self._graph.obstacles.append((node, why))


def _argument(call: Node, position: int) -> Node | None:
    given = arguments(call)
    return given[position] if position < len(given) else None


def _method(call: Node) -> str | None:
    function = callee(call)
    return member_name(function) if function else None


def _agent_added_by(step: Node) -> Node | None:
    """Return `agent`, for the call `addNode(name, agent.graph)`."""
    node = _argument(step, 1)
    if _method(step) == "addNode" and node and member_name(node) == "graph":
        return parts(node)[0]
    return None


def _chained_calls(builder: Node) -> Iterator[Node]:
    """Yield the calls of methods that follow one another on the builder, up to `compile`."""
    while (member := member_of(builder)) and member_name(member) != "compile":
        call = call_of(member)
        if call is None:
            return
        yield call
        builder = call
