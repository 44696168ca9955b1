"""A supervisor whose agents are nodes of a graph. These also run on LangGraph 0.x."""

from collections.abc import AsyncIterator, Iterable
from copy import copy
from typing import Any, Literal

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.graph import END, START, MessagesState, StateGraph

from .agents import Agent, _agents_by_name, _config_for
from .conversation import _without_signed_thinking
from .handoffs import create_handoff_back_messages
from .results import _final_answer

OutputMode = Literal["full_history", "last_message"]


class AgentNode(RunnableLambda[Any, Any]):
    """A node that runs `agent`, and then hands back to `supervisor`.

    It overrides each way to run it, since a plain `RunnableLambda` would hold the agent
    to 25 steps.
    """

    def __init__(
        self,
        agent: Agent,
        supervisor: Agent,
        *,
        output_mode: str = "last_message",
        handoff_back_messages: bool = True,
    ) -> None:
        if output_mode not in ("full_history", "last_message"):
            raise ValueError(f"Invalid agent output mode: {output_mode!r}")
        super().__init__(self.invoke, name=agent.get_name())
        self.agent = agent
        self.supervisor = supervisor
        self.output_mode = output_mode
        self.handoff_back_messages = handoff_back_messages

    @property
    def deps(self) -> list[Any]:
        """LangGraph looks here for subgraphs."""
        return [self.agent]

    def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        config = _config_for(self.agent, config or RunnableConfig())
        output = self.agent.invoke(_state_for_agent(input), config)
        return self._hand_back(input, output)

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        config = _config_for(self.agent, config or RunnableConfig())
        output = await self.agent.ainvoke(_state_for_agent(input), config)
        return self._hand_back(input, output)

    async def astream(
        self, input: Any, config: Any = None, **kwargs: Any
    ) -> AsyncIterator[Any]:
        yield await self.ainvoke(input, config)

    def _hand_back(self, state: Any, output: dict[str, Any]) -> dict[str, Any]:
        messages = _messages_for_supervisor(state, output["messages"])
        if self.output_mode == "last_message":
            messages = _final_answer(messages)
        if self.handoff_back_messages:
            names = self.agent.get_name(), self.supervisor.get_name()
            messages += create_handoff_back_messages(*names)
        return {**output, "messages": messages}


def supervisor_graph(
    supervisor: Agent,
    agents: Iterable[Agent],
    *,
    state_schema: Any = None,
    context_schema: Any = None,
    **node_options: Any,
) -> "StateGraph[Any, Any, Any, Any]":
    """Build a graph in which `supervisor` hands off to `agents`."""
    named = _agents_by_name(agents)
    supervisor_name = supervisor.get_name()
    graph = StateGraph(state_schema or MessagesState, context_schema)
    graph.add_node(supervisor_name, supervisor, destinations=(*named, END))
    graph.add_edge(START, supervisor_name)
    for name, agent in named.items():
        graph.add_node(name, AgentNode(agent, supervisor, **node_options))
        graph.add_edge(name, supervisor_name)
    return graph


def _messages_in(state: Any) -> list[Any]:
    """Read a state's messages. It may be a dict, a dataclass or a Pydantic model."""
    values = state if isinstance(state, dict) else getattr(state, "__dict__", {})
    return list(values.get("messages", []))


def _state_for_agent(state: Any) -> Any:
    """Return the state without the thinking that other agents signed."""
    stored = _messages_in(state)
    messages = [
        _without_signed_thinking(message) if isinstance(message, AIMessage) else message
        for message in stored
    ]
    if messages == stored:
        return state
    if isinstance(state, dict):
        return {**state, "messages": messages}
    state = copy(state)
    state.messages = messages
    return state


def _messages_for_supervisor(state: Any, returned: list[Any]) -> list[Any]:
    """Put back the thinking that an agent was not shown, and take out its own."""
    originals = {
        message.id: message
        for message in _messages_in(state)
        if isinstance(message, AIMessage)
    }
    messages = []
    for message in returned:
        if isinstance(message, AIMessage):
            original = originals.get(message.id)
            if original and _without_signed_thinking(original) == message:
                message = original
            elif "model_name" in message.response_metadata:
                message = _without_signed_thinking(message)
        messages.append(message)
    return messages
