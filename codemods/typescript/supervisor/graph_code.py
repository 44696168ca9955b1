"""Writes the graph form's StateGraph, with its nodes and edges."""

from codemods.typescript.editing.lists import Item, Layout, put_together
from codemods.typescript.supervisor.features import uses_in_code
from codemods.typescript.supervisor.option_code import OptionCode, pair
from codemods.typescript.supervisor.worker_tools import WorkerTools
from codemods.typescript.supervisor.workers import LocalWorker, may_have_remote_workers
from codemods.typescript.syntax import string_value

GRAPH = "@langchain/langgraph"
MADE_HERE = ("call_expression", "new_expression")


class GraphCode:
    """Writes the builder around the constant `supervisor`, which holds the supervisor's agent."""

    def __init__(self, options: OptionCode, tools: WorkerTools, supervisor: str) -> None:
        self._options, self._tools, self._supervisor = options, tools, supervisor
        self._quoted = options.style.quoted

    def chain(self, workers: list[LocalWorker]) -> str:
        """Write the whole builder, for workers whose names are known."""
        names, nodes, edges = [], [], []
        for worker in workers:
            name = self._quoted(worker.name)
            names.append(Item(name))
            nodes.append(self._node(name, worker.variable))
            edges.append(f".addEdge({name}, {self._name()})")
        return self._builder(self._options.array("ends", names), nodes, edges)

    def start(self) -> str:
        """Write the builder without the workers, which `loop` adds."""
        options = self._options
        return self._builder(f"{options.operand('agents')}.map({options.helper('nameOf')})", [], [])

    def loop(self, builder: str) -> str:
        """Write the loop that gives each worker a node, and an edge back to the supervisor."""
        options, end = self._options, self._options.style.semicolon
        agent = options.file.imports.local_name(options.near, "agent", "subagent", reserve=False)
        name = options.helper_call("nameOf", agent)
        with options.in_a_loop():
            node = self._node(name, self._tools.on_own_thread(agent))
            edge = f".addEdge({name}, {self._name()})"
        body = options.indented(f"\n{builder}{node}{end}\n{builder}{edge}{end}")
        return f"for (const {agent} of {options.code('agents')}) {{{body}\n}}"

    def helper_options(self) -> str:
        """Write the second argument of `supervisorGraph`, for a place that takes no statements."""
        options = self._options
        if may_have_remote_workers(options.values, options.call):
            agents = f"{options.operand('agents')}.map({options.helper('onOwnThread')})"
        else:
            agents = options.code("agents")
        schemas = {name: options.code(name) for name in ("stateSchema", "contextSchema")}
        return options.settings(agents=agents, **self._node_settings(), **schemas)

    def _builder(self, ends: str, nodes: list[str], edges: list[str]) -> str:
        options = self._options
        schemas = self._schemas()
        # With `<string>`, any text is a node's name, as it was in the library's builder.
        add_node = "addNode<string>" if options.call.expr.source.typed else "addNode"
        supervisor = self._supervisor_node(add_node, ends)
        start = f".addEdge({options.imported(GRAPH, 'START')}, {self._name()})"
        steps = [supervisor, *nodes, start, *edges]
        chain = options.indented("".join(f"\n{step}" for step in steps))
        return f"new {options.imported(GRAPH, 'StateGraph')}({schemas}){chain}"

    def _supervisor_node(self, method: str, ends: str) -> str:
        """Write the supervisor's `addNode`. As Prettier does, a long one breaks its settings."""
        options = self._options
        head = f".{method}({self._name()}, {self._supervisor}.graph, "
        layout = Layout(options.layout.indent, trailing_comma=options.layout.trailing_comma)
        room = options.room - len(f"{head})")
        settings = put_together(
            "{}", [Item(pair("ends", ends))], layout, room, options.style.padding
        )
        return f"{head}{settings})"

    def _schemas(self) -> str:
        """Write the arguments of `new StateGraph`."""
        options, state = self._options, self._state()
        if not options.has("contextSchema"):
            return state
        if options.names_graph_types:
            # The library's builder had no type for its context, and annotations may rely on that.
            return f"{state}, {options.operand('contextSchema')} as any"
        return f"{state}, {options.code('contextSchema')}"

    def _node(self, name: str, worker: str) -> str:
        options = self._options
        is_default = self._name() == self._quoted("supervisor")
        named = "" if is_default else self._name()
        settings = options.settings(supervisorName=named, **self._node_settings())
        node = options.helper_call("agentNode", worker, settings)
        return self._step("addNode", [name, f"...{node}"])

    def _node_settings(self) -> dict[str, str]:
        options = self._options
        hands_back = options.code("addHandoffBackMessages")
        # In the library, this option's default was the value of `addHandoffMessages`.
        if not hands_back and options.hides_handoffs:
            hands_back = "false"
        return {"outputMode": options.code("outputMode"), "addHandoffBackMessages": hands_back}

    def _step(self, method: str, given: list[str]) -> str:
        """Write one call in the builder's chain."""
        *others, last = given
        # A last argument of several lines hugs the parentheses.
        if "\n" in last and "\n" not in "".join(others):
            return f".{method}({', '.join(given)})"
        layout = self._options.layout
        layout = Layout(layout.indent, trailing_comma=layout.trailing_comma)
        room = self._options.room - len(f".{method}")
        return f".{method}{put_together('()', list(map(Item, given)), layout, room)}"

    def _name(self) -> str:
        """Write the name of the supervisor's node, without evaluating the option again."""
        options, given = self._options, self._options.call.value("supervisorName")
        if given is None:
            return self._quoted("supervisor")
        if options.literal("supervisorName") and string_value(given.node):
            return options.file.editor.code(given.node)
        return options.helper_call("nameOf", f"{self._supervisor}.graph")

    def _state(self) -> str:
        """Write the state schema, with a default behind it if it may be undefined."""
        options, given = self._options, self._options.call.value("stateSchema")
        if given is None:
            return self._default_state()
        is_made_here = options.values.project.definition(given).node.type in MADE_HERE
        if is_made_here or not options.has_state:
            return options.code("stateSchema")
        return f"{options.operand('stateSchema')} ?? {self._default_state()}"

    def _default_state(self) -> str:
        options = self._options
        # Any worker may write this key, and any caller may read it.
        if uses_in_code(options.values.project, "responseFormat", "structuredResponse"):
            return options.helper("StructuredState")
        return options.imported(GRAPH, "MessagesAnnotation")
