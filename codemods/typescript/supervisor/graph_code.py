"""The `graph` target's StateGraph, with its nodes and edges."""

import re

from codemods.typescript.editing.lists import Item, Layout, put_together
from codemods.typescript.supervisor.features import uses_in_code
from codemods.typescript.supervisor.option_code import OptionCode
from codemods.typescript.supervisor.worker_tools import WorkerTools
from codemods.typescript.supervisor.workers import LocalWorker, may_have_remote_workers
from codemods.typescript.syntax import string_value

GRAPH = "@langchain/langgraph"
MADE_HERE = ("call_expression", "new_expression")


class GraphCode:
    """`supervisor` is the constant that holds the supervisor's agent."""

    def __init__(self, options: OptionCode, tools: WorkerTools, supervisor: str) -> None:
        self._options, self._tools, self._supervisor = options, tools, supervisor
        self._quoted = options.style.quoted

    def chain(self, workers: list[LocalWorker]) -> str:
        """The builder, for workers whose names are known."""
        names = [self._quoted(worker.name) for worker in workers]
        nodes = [self._node(n, worker.variable) for n, worker in zip(names, workers, strict=True)]
        edges = [f".addEdge({name}, {self._name()})" for name in names]
        return self._builder(self._options.array("ends", list(map(Item, names))), nodes, edges)

    def start(self) -> str:
        """The builder without the workers, which `loop` adds."""
        options = self._options
        return self._builder(f"{options.operand('agents')}.map({options.helper('nameOf')})", [], [])

    def loop(self, builder: str) -> str:
        options = self._options
        agent = options.file.imports.local_name(options.near, "agent", "subagent", reserve=False)
        name, end = options.helper_call("nameOf", agent), options.style.semicolon
        before = len(options.written)
        body = (
            f"\n{builder}{self._node(name, self._tools.on_own_thread(agent))}{end}"
            f"\n{builder}.addEdge({name}, {self._name()}){end}"
        ).replace("\n", f"\n{options.layout.indent}")
        options.written += options.written[before:]
        return f"for (const {agent} of {options.code('agents')}) {{{body}\n}}"

    def helper_options(self) -> str:
        """The second argument of `supervisorGraph`, for a place that statements cannot precede."""
        options = self._options
        agents = options.code("agents")
        if may_have_remote_workers(options.values, options.call):
            agents = f"{options.operand('agents')}.map({options.helper('onOwnThread')})"
        schemas = {name: options.code(name) for name in ("stateSchema", "contextSchema")}
        return options.settings(agents=agents, **self._node_settings(), **schemas)

    def _builder(self, ends: str, nodes: list[str], edges: list[str]) -> str:
        options = self._options
        schemas = self._state()
        if options.has("contextSchema"):
            # The library's builder had no type for its context, and annotations may rely on that.
            is_untyped = options.names_graph_types
            context = options.operand if is_untyped else options.code
            schemas += f", {context('contextSchema')}{' as any' * is_untyped}"
        # Any text is then a node's name, as it was in the library's builder.
        add_node = "addNode<string>" if options.call.expr.source.typed else "addNode"
        given = [self._name(), f"{self._supervisor}.graph", options.settings(ends=ends)]
        start = f".addEdge({options.imported(GRAPH, 'START')}, {self._name()})"
        steps = "".join(f"\n{s}" for s in [self._step(add_node, given), *nodes, start, *edges])
        steps = steps.replace("\n", f"\n{options.layout.indent}")
        return f"new {options.imported(GRAPH, 'StateGraph')}({schemas}){steps}"

    def _node(self, name: str, worker: str) -> str:
        options = self._options
        is_default = self._name() == self._quoted("supervisor")
        named = "" if is_default else self._name()
        settings = options.settings(supervisorName=named, **self._node_settings())
        node = options.helper_call("agentNode", worker, settings)
        return self._step("addNode", [name, f"...{node}"])

    def _node_settings(self) -> dict[str, str]:
        options = self._options
        back, unsaid = options.code("addHandoffBackMessages"), "false" * options.hides_handoffs
        return {"outputMode": options.code("outputMode"), "addHandoffBackMessages": back or unsaid}

    def _step(self, method: str, given: list[str]) -> str:
        layout = self._options.layout
        *first, last = given
        flat = f".{method}({', '.join(given)})"
        if "\n" in last and not re.search("\n", "".join(first)):
            return flat
        tall = Layout(layout.indent, trailing_comma=layout.trailing_comma)
        room = self._options.room - len(f".{method}")
        return f".{method}{put_together('()', list(map(Item, given)), tall, room)}"

    def _name(self) -> str:
        options, given = self._options, self._options.call.value("supervisorName")
        if given is None:
            return self._quoted("supervisor")
        if options.literal("supervisorName") and string_value(given.node):
            return options.file.editor.code(given.node)
        return options.helper_call("nameOf", f"{self._supervisor}.graph")

    def _state(self) -> str:
        options, given = self._options, self._options.call.value("stateSchema")
        if given and (
            not options.has_state or options.values.project.definition(given).node.type in MADE_HERE
        ):
            return options.code("stateSchema")
        if uses_in_code(options.values.project, "responseFormat", "structuredResponse"):
            default = options.helper("StructuredState")
        else:
            default = options.imported(GRAPH, "MessagesAnnotation")
        return f"{options.operand('stateSchema')} ?? {default}" if given else default
