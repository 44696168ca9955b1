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
) -> list[Line]:
    """`name` gives the local names of the three variables, of AgentNode and of LangGraph's."""
    supervisor, builder, agent = map(name, ("supervisor", "builder", "agent"))
    schemas = list(parts.schemas)
    if schemas and schemas[0].lead == "state_schema=":
        schemas[0] = replace(schemas[0], parts=schemas[0].parts[1:])
    else:
        schemas.insert(0, Item([name("MessagesState")]))
    if parts.is_for_old_langgraph and schemas[-1].lead == "context_schema=":
        # Before 0.6, this second argument is called `config_schema`.
        schemas[-1] = replace(schemas[-1], parts=schemas[-1].parts[1:])
    destinations: list[Part] = [f"destinations=(*({agent}.name for {agent} in ", agents]
    node = call(name("AgentNode"), agent, supervisor)
    node.items += parts.node_options
    return [
        (0, [f"{supervisor} = ", parts.supervisor, after_supervisor]),
        (0, [f"{builder} = ", Group(f"{name('StateGraph')}(", schemas, ")")]),
        (0, [call(f"{builder}.add_node", supervisor, [*destinations, f"), {name('END')})"])]),
        (0, [call(f"{builder}.add_edge", name("START"), f"{supervisor}.name")]),
        (0, [f"for {agent} in ", agents, ":"]),
        (1, [call(f"{builder}.add_node", f"{agent}.name", node)]),
        (1, [call(f"{builder}.add_edge", f"{agent}.name", f"{supervisor}.name")]),
    ]


def graph_expression(parts: GraphParts, agents: Copied, helper: str) -> Group:
    """For a call that stands where no statement can."""
    items = [Item([parts.supervisor]), Item([agents]), *parts.node_options, *parts.schemas]
    return Group(f"{helper}(", items, ")")
