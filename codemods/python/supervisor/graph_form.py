"""The statements that build a supervisor's graph at the call site."""

from collections.abc import Callable
from dataclasses import replace

from codemods.python.editing.layout import Copied, Group, Item, Part, call
from codemods.python.supervisor.new_call import GraphParts

# A statement, and how many levels it is indented.
Line = tuple[int, list[Part]]


def graph_statements(
    parts: GraphParts,
    agents: Copied,
    name: Callable[[str], str],
    after_supervisor: str = "",
    builder_type: str = "",
) -> list[Line]:
    """Write the statements that make the supervisor, and the graph's nodes and edges.

    `name` gives the local names of the three variables, of `AgentNode`, and of LangGraph's exports.
    """
    supervisor, builder, agent = map(name, ("supervisor", "builder", "agent"))
    schemas = list(parts.schemas)
    if schemas and schemas[0].lead == "state_schema=":
        schemas[0] = replace(schemas[0], parts=schemas[0].parts[1:])
    else:
        schemas.insert(0, Item([name("MessagesState")]))
    if parts.is_for_old_langgraph and schemas[-1].lead == "context_schema=":
        # Before 0.6, this second argument is called `config_schema`.
        schemas[-1] = replace(schemas[-1], parts=schemas[-1].parts[1:])
    destinations: list[Part] = [f"destinations=(*({agent}.get_name() for {agent} in ", agents]
    node = call(name("AgentNode"), agent, supervisor)
    node.items += parts.node_options
    declared = f"{builder}: {builder_type}" if builder_type else builder
    return [
        (0, [f"{supervisor} = ", parts.supervisor, after_supervisor]),
        (0, [f"{declared} = ", Group(f"{name('StateGraph')}(", schemas, ")")]),
        (0, [call(f"{builder}.add_node", supervisor, [*destinations, f"), {name('END')})"])]),
        (0, [call(f"{builder}.add_edge", name("START"), f"{supervisor}.get_name()")]),
        (0, [f"for {agent} in ", agents, ":"]),
        (1, [call(f"{builder}.add_node", f"{agent}.get_name()", node)]),
        (1, [call(f"{builder}.add_edge", f"{agent}.get_name()", f"{supervisor}.get_name()")]),
    ]


def graph_expression(parts: GraphParts, agents: Copied, helper: str) -> Group:
    """Write the graph as one call of a helper, for a place where no statement can stand."""
    items = [Item([parts.supervisor]), Item([agents]), *parts.node_options, *parts.schemas]
    return Group(f"{helper}(", items, ")")
