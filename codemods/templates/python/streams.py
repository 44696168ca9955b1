"""A stream whose steps are named after agents."""

from collections.abc import Iterator
from typing import Any, TypeVar, cast

from langchain_core.messages import ToolMessage
from langgraph.pregel import Pregel

from .agents import normalize_agent_name
from .conversation import Messages
from .delegation import Values
from .subagents import _added_messages

Graph = TypeVar("Graph")


def by_agent(
    graph: Graph, name: str = "supervisor", history: bool = False, notices: bool = False
) -> Graph:
    """Stream `updates` or `values` with a step for each agent, not `model` and `tools`.

    `name` is the supervisor's. `history` puts the whole conversation into an agent's
    update, and `notices` ends it with a tool message that hands back. A graph that
    has no subagents is returned as it is.
    """
    agents = _agents_by_tool(graph)
    if not any(agents.values()):
        return graph
    return cast(Graph, _AgentSteps(graph, name, agents, history, notices))


class _AgentSteps:
    """Follows the states of one run, and makes a step of each change of speaker."""

    def __init__(
        self, graph: Any, supervisor: str, agents: Values, history: bool, notices: bool
    ) -> None:
        self.graph, self.supervisor = graph, supervisor
        self.agents = agents
        self.history, self.notices = history, notices
        self.state: Values = {}

    def stream(self, *args: Any, stream_mode: Any = None, **options: Any) -> Any:
        self.as_values = stream_mode == "values"
        for state in self.graph.stream(*args, stream_mode="values", **options):
            yield from self._steps(state)
        if "__interrupt__" not in self.state:
            yield self._step(self.supervisor, self.state["messages"])

    async def astream(self, *args: Any, stream_mode: Any = None, **options: Any) -> Any:
        self.as_values = stream_mode == "values"
        async for state in self.graph.astream(*args, stream_mode="values", **options):
            for step in self._steps(state):
                yield step
        if "__interrupt__" not in self.state:
            yield self._step(self.supervisor, self.state["messages"])

    def _steps(self, state: Values) -> Iterator[Values]:
        before, self.state = self.state, state
        messages = state.get("messages", [])
        if not before or "__interrupt__" in state:
            if self.as_values:
                yield {**state, "messages": messages + _receipts(messages, self.agents)}
            elif "__interrupt__" in state:
                yield {"__interrupt__": state["__interrupt__"]}
            return

        new: list[Any] = _added_messages(before["messages"], state)
        if receipts := _receipts(new, self.agents):
            yield self._step(self.supervisor, messages + receipts)
        for position, message in enumerate(new):
            if agent := message.response_metadata.get("agent"):
                own = new[position + 1 :] or [message]
                said = messages if self.as_values or self.history else own
                yield self._step(agent, said + self._notices(message.tool_call_id))

    def _step(self, agent: str, messages: list[Any]) -> Values:
        state = {**self.state, "messages": messages}
        return state if self.as_values else {agent: state}

    def _notices(self, call_id: str) -> list[ToolMessage]:
        if not self.notices:
            return []
        text = f"Successfully transferred back to {self.supervisor}"
        name = "transfer_back_to_" + normalize_agent_name(self.supervisor)
        return [ToolMessage(text, name=name, tool_call_id=call_id)]


def _agents_by_tool(graph: object) -> Values:
    """Map the name of each of a graph's tools to that of its agent, or to None."""
    if not isinstance(graph, Pregel) or "tools" not in graph.nodes:
        return {}
    tools = getattr(graph.nodes["tools"].bound, "tools_by_name", {})
    return {name: (tool.metadata or {}).get("subagent") for name, tool in tools.items()}


def _receipts(messages: Messages, agents: Values) -> Messages:
    """Answer the last message's call of an agent, if it has one."""
    for call in getattr(messages[-1], "tool_calls", []) if messages else []:
        if agent := agents.get(call["name"]):
            text = f"Successfully transferred to {agent}"
            return [ToolMessage(text, name=call["name"], tool_call_id=call["id"])]
    return []
