"""Names and configuration of workers, for both targets."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID, uuid5

from langchain_core.runnables import RunnableConfig
from langgraph.pregel.remote import RemoteGraph


def normalize_agent_name(agent_name: str) -> str:
    """Spell an agent's name as it appears in tool names."""
    return "_".join(agent_name.lower().split())


def _name_of(agent: Any) -> str:
    if agent.name in (None, "LangGraph"):
        raise ValueError("Please specify a name for each agent: create_agent(..., name=...).")
    return str(agent.name)


def _agents_by_name(agents: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for agent in agents:
        if _name_of(agent) in named:
            raise ValueError(f"An agent named '{agent.name}' already exists.")
        named[agent.name] = agent
    return named


def _with_own_thread(agent: Any, config: RunnableConfig) -> RunnableConfig:
    """A remote agent keeps its own thread, derived from the conversation's."""
    if not isinstance(agent, RemoteGraph):
        return config
    configurable = config.get("configurable", {})
    thread = configurable.get("thread_id")
    thread = str(uuid5(UUID(str(thread)), _name_of(agent))) if thread else None
    return {**config, "configurable": {**configurable, "thread_id": thread}}
