"""A supervisor whose agents are nodes of a graph."""

from collections.abc import AsyncIterator, Iterable
from typing import Any, Literal

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableLambda
from langgraph.graph import END, START, MessagesState, StateGraph

from .agents import _agents_by_name, _config
from .handoffs import create_handoff_back_messages

OutputMode = Literal["full_history", "last_message"]


class AgentNode(RunnableLambda[Any, Any]):
    """Run `agent`, and hand back to `supervisor`. A plain RunnableLambda allows only 25 steps."""

    def __init__(
        self,
        agent: Any,
        supervisor: Any,
        *,
        output_mode: str = "last_message",
        handoff_back_messages: bool = True,
    ) -> None:
        if output_mode not in ("full_history", "last_message"):
            raise ValueError(f"Invalid agent output mode: {output_mode!r}")

        def hand_back(output: dict[str, Any]) -> dict[str, Any]:
            messages = list(output["messages"])
            if output_mode == "last_message":  # a tool's result is valid only with its call
                messages = messages[-2 if isinstance(messages[-1], ToolMessage) else -1 :]
            if handoff_back_messages:
                messages += create_handoff_back_messages(agent.name, supervisor.name)
            return {**output, "messages": messages}

        super().__init__(hand_back)
        self.agent, self.hand_back = agent, hand_back

    @property
    def deps(self) -> list[Any]:
        """Where LangGraph looks for subgraphs."""
        return [self.agent]

    def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        # if: limits | remote
        config = _config(self.agent, config)
        return self.hand_back(self.agent.invoke(input, config))

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        # if: limits | remote
        config = _config(self.agent, config)
        return self.hand_back(await self.agent.ainvoke(input, config))

    async def astream(self, input: Any, config: Any = None, **kwargs: Any) -> AsyncIterator[Any]:
        yield await self.ainvoke(input, config)


def supervisor_graph(
    supervisor: Any,
    agents: Iterable[Any],
    *,
    state_schema: Any = None,
    context_schema: Any = None,
    **options: Any,
) -> StateGraph[Any, Any, Any, Any]:
    """Build a graph in which `supervisor` hands off to `agents`. `options` go to AgentNode."""
    named = _agents_by_name(agents)
    graph = StateGraph(state_schema or MessagesState, context_schema=context_schema)
    graph.add_node(supervisor.name, supervisor, destinations=(*named, END))
    graph.add_edge(START, supervisor.name)
    for name, agent in named.items():
        graph.add_node(name, AgentNode(agent, supervisor, **options))
        graph.add_edge(name, supervisor.name)
    return graph
