"""Recognises a supervisor that an earlier run made a graph, after its owner's edits too."""

from collections.abc import Iterator

from tree_sitter import Node

from codemods.typescript.calls import Call, OnGraph, Option, add_workers, describe_call
from codemods.typescript.emit.placement import is_helper_module
from codemods.typescript.kinds import has_effects
from codemods.typescript.library import REACT_OPTIONS
from codemods.typescript.links import links
from codemods.typescript.project import Expr, Project
from codemods.typescript.scopes import binding_of
from codemods.typescript.syntax import (
    Source,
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

RUN_TIME = ("supervisorGraphArguments", "reactSupervisorArguments")
HANDOFFS = ("handoffTool", "handoffTools")
# The library's name for an entry of the agent's argument.
ENTRIES = {
    **{name: name for name in ("tools", "includeAgentName", *REACT_OPTIONS)},
    **{"model": "llm", "systemPrompt": "prompt", "name": "supervisorName"},
}
# The option that each middleware was given, and its place among the arguments.
MIDDLEWARE = {
    "modelInput": ("prompt", 0),
    "preModelHook": ("preModelHook", 0),
    "postModelHook": ("postModelHook", 0),
    "structuredResponse": ("responseFormat", 1),
}


def find_on_graph(values: Values) -> Iterator[Call]:
    project = values.project
    for source in project.sources(project.mentioning("supervisorGraph", "agentNode")):
        if is_helper_module(source) or source.error_line:
            continue
        helpers = helper_calls(project, source)
        builders = [node for node, name in helpers.items() if name == "supervisorGraph"]
        builders += [
            node
            for word in source.words("StateGraph")
            if (node := call_of(word)) and "agentNode" in helpers.values()
        ]
        for builder in builders:
            if call := _Reader(values, Expr(source, builder), helpers).call():
                yield call


def helper_calls(project: Project, source: Source) -> dict[Node, str]:
    """Each call in the file of an imported helper, with the helper's name."""
    found: dict[Node, str] = {}
    for link in source.derived(links):
        module = project.module_of(link)
        helpers = project.source(module) if project.is_file(module) else None
        if helpers and is_helper_module(helpers):
            uses = (use for use in project.link_uses(link) if use.source is source)
            found |= {call: link.name for use in uses if (call := call_of(use.node))}
    return found


class _Reader:
    def __init__(self, values: Values, start: Expr, helpers: dict[Node, str]) -> None:
        """`start` is a call of `supervisorGraph`, or a `new StateGraph`."""
        self._values, self._project, self._at = values, values.project, start.at
        self._start, self._helpers = start, helpers
        self._graph = OnGraph(start.node, start.node, [start.node])

    def call(self) -> Call | None:
        is_written_out = self._start.node.type == "new_expression"
        call = self._written_out() if is_written_out else self._made_by_helper()
        if call:
            call.on_graph = self._graph
        return call

    def _made_by_helper(self) -> Call | None:
        first, *rest = arguments(self._start.node) or [self._start.node]
        if first.type == "spread_element" and self._helpers.get(parts(first)[0]) in RUN_TIME:
            self._graph.has_run_time_options = True
            return describe_call(self._values, self._at(parts(first)[0]), None)
        call = self._agent(first)
        if call:
            settings = self._settings(rest[0] if rest else None)
            for name in ("agents", "supervisorName"):
                settings.pop(name, None)
            call.options |= settings
            self._check_mocks()
        return call

    def _written_out(self) -> Call | None:
        steps = list(_chained(self._start.node))
        for step in steps:
            given = arguments(step)
            is_agent = _method(step) == "addNode" and given[1:] and member_name(given[1]) == "graph"
            if is_agent and (call := self._agent(parts(given[1])[0])):
                break
        else:
            return None
        self._graph.builder = steps[-1]
        self._graph.own_calls.append(step)
        if set(self._settings(given[2] if given[2:] else None, are_moved=False)) - {"ends"}:
            self._obstacle(step, "gives the supervisor's node settings of its own")
        self._schemas(call)
        others = [other for other in steps if other != step] + self._loop_steps()
        self._worker_nodes(call, others, supervisor=text(given[0]))
        return call

    def _agent(self, given: Node) -> Call | None:
        """The call that makes the supervisor's agent, if it hands off to workers."""
        made = self._project.definition(self._at(given))
        is_react = self._helpers.get(made.node) == "reactSupervisor"
        if made.source is not self._start.source or not (
            is_react or self._project.called(made) == "createAgent"
        ):
            return None
        call = Call(made)
        self._graph.agent = given
        literal = call.argument if call.argument and call.argument.type == "object" else None
        for entry in parts(literal):
            name = entry_name(entry)
            if name in ENTRIES and (is_react or name != "stateSchema"):
                call.options[ENTRIES[name]] = self._option(ENTRIES[name], entry)
            elif name == "middleware":
                self._middleware(call, entry_value(entry))
        self._handoffs(call)
        if not (is_react or "supervisorMiddleware" in self._graph.middleware.values()):
            self._obstacle(made.node, "does not list `supervisorMiddleware()` in its middleware")
        binding = binding_of(made.source, unwrap(given))
        if binding and any(map(self._is_foreign_use, self._project.references(binding))):
            self._obstacle(binding.name, "is used outside its graph too")
        return call if self._graph.handoffs else None

    def _is_foreign_use(self, use: Expr) -> bool:
        holder = enclosing(use.node, frozenset({"call_expression"}))
        name = holder and (self._helpers.get(holder) or _method(holder))
        return use.source is not self._start.source or name not in (
            "addNode",
            "nameOf",
            "supervisorGraph",
        )

    def _middleware(self, call: Call, listed: Node) -> None:
        for item in parts(listed) if listed.type == "array" else []:
            helper = self._graph.middleware[item] = self._helpers.get(item)
            name, place = MIDDLEWARE.get(helper or "", ("", 0))
            if name and (given := arguments(item)[place:]):
                call.options[name] = Option(name, self._at(given[0]), item)
                settings = parts(given[1]) if helper == "preModelHook" and given[1:] else []
                for entry in (entry for entry in settings if entry_name(entry) == "prompt"):
                    call.options["prompt"] = self._option("prompt", entry)

    def _handoffs(self, call: Call) -> None:
        tools = call.value("tools")
        for node in walk(tools.node) if tools else ():
            if self._helpers.get(node) not in HANDOFFS or not (given := arguments(node)):
                continue
            settings = self._graph.handoffs[node] = self._settings(given[1] if given[1:] else None)
            call.options |= settings
            hides = settings.get("addHandoffMessages")
            if hides and text(hides.value.node) not in ("true", "false"):
                self._obstacle(hides.value.node, "is known only at run time")
            listed = given[0] if self._helpers[node] == "handoffTools" else _mapped_list(node)
            agents = self._values.elements(self._at(listed)) if listed else [self._at(given[0])]
            add_workers(self._values, call, agents)

    def _schemas(self, call: Call) -> None:
        for name, given in zip(
            ("stateSchema", "contextSchema"), arguments(self._start.node), strict=False
        ):
            schema = parts(given)[0] if text(field(given, "operator")) == "??" else unwrap(given)
            if text(schema) != "StructuredState":
                call.options[name] = Option(name, self._at(schema), given)

    def _loop_steps(self) -> list[Node]:
        """The calls in the loop that adds a node for each worker."""
        name = field(self._graph.builder.parent, "name")
        binding = binding_of(self._start.source, name) if name else None
        for use in binding.references if binding else []:
            loop = enclosing(use, frozenset({"for_in_statement"}))
            if loop and any(self._helpers.get(node) == "agentNode" for node in walk(loop)):
                self._graph.loop = loop
                break
        steps: list[Node] = []
        body = field(self._graph.loop, "body")
        for statement in parts(body) if body and body.type == "statement_block" else []:
            uses = (use for use in walk(statement) if binding and use in binding.references)
            found = [step for use in uses for step in _chained(use)]
            if not found or parts(statement) != found[-1:]:
                self._obstacle(statement, "does more for each worker than add its node")
            steps += found
        return steps

    def _worker_nodes(self, call: Call, steps: list[Node], supervisor: str) -> None:
        """Each worker needs one handoff tool, one node, and one edge back."""
        waiting = {self._worker(node): node for node in self._graph.handoffs}
        edges: dict[tuple[str, ...], Node] = {("START", supervisor): self._graph.builder}
        for step in steps:
            name, *rest = arguments(step) or [step]
            made = (
                parts(rest[0])[0] if len(rest) == 1 and rest[0].type == "spread_element" else step
            )
            if self._helpers.get(made) == "agentNode" and self._worker(made) in waiting:
                settings = self._settings(next(iter(arguments(made)[1:]), None))
                settings.pop("supervisorName", None)
                self._graph.handoffs[waiting.pop(self._worker(made))] |= settings
                call.options |= settings
                edges[text(name), supervisor] = step
                self._graph.own_calls.append(step)
        for step in (step for step in steps if step not in self._graph.own_calls):
            ends = tuple(text(given) for given in arguments(step))
            if _method(step) == "addEdge" and ends in edges:
                del edges[ends]
                self._graph.own_calls.append(step)
            else:
                self._obstacle(callee(step) or step, "adds to the graph what an agent cannot hold")
        for unmatched in (*waiting.values(), *edges.values()):
            self._obstacle(unmatched, "lacks the node or the edge that was written for it")

    def _worker(self, call: Node) -> str:
        """The worker that a helper is given, or the list that it is called for in turn."""
        given = next(iter(arguments(call)), call)
        if self._helpers.get(given) == "onOwnThread":
            given = next(iter(arguments(given)), given)
        loop = enclosing(call, frozenset({"for_in_statement"}))
        listed = field(loop, "right") if loop and loop == self._graph.loop else _mapped_list(call)
        return text(unwrap(listed or given))

    def _settings(self, given: Node | None, *, are_moved: bool = True) -> dict[str, Option]:
        if given and (given.type != "object" or None in map(entry_name, parts(given))):
            self._obstacle(given, "holds settings that are not written out")
            return {}
        found = {name: self._option(name, e) for e in parts(given) if (name := entry_name(e))}
        for name in ("outputMode", "stateSchema") if are_moved else ():
            if name in found and has_effects(found[name].value.node):
                self._obstacle(found[name].value.node, "must be held in a constant first")
        return found

    def _option(self, name: str, entry: Node) -> Option:
        return Option(name, self._at(entry_value(entry)), entry)

    def _check_mocks(self) -> None:
        for source in self._project.sources(self._project.mentioning("supervisorGraph:")):
            if b"mock(" in source.data:
                self._obstacle(self._start.node, f"is replaced by a mock in {source.path}")

    def _obstacle(self, node: Node, why: str) -> None:
        self._graph.obstacles.append((node, why))


def _method(call: Node) -> str | None:
    function = callee(call)
    return member_name(function) if function else None


def _chained(builder: Node) -> Iterator[Node]:
    """The calls of methods that follow one another on the builder, up to `compile`."""
    while (member := member_of(builder)) and member_name(member) != "compile":
        if (call := call_of(member)) is None:
            return
        yield (builder := call)


def _mapped_list(call: Node) -> Node | None:
    """`agents` in `agents.map((agent) => call)`."""
    function = call.parent if call.parent and call.parent.type == "arrow_function" else None
    mapping = function.parent.parent if function and function.parent else None
    return field(callee(mapping), "object") if mapping and _method(mapping) == "map" else None
