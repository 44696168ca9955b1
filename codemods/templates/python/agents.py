"""Names and configuration of workers, for both targets."""

import os
from collections.abc import Iterable
from typing import Any
from uuid import UUID, uuid5

from langchain_core.runnables import RunnableConfig
from langgraph.pregel.remote import RemoteGraph

RECURSION_LIMIT = int(os.getenv("LANGGRAPH_DEFAULT_RECURSION_LIMIT", "10000"))


def normalize_agent_name(agent_name: str) -> str:
    """Spell an agent's name as it appears in tool names."""
    return "_".join(agent_name.lower().split())


def _agents_by_name(agents: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for agent in agents:
        if agent.name in (None, "LangGraph"):
            raise ValueError("Please specify a name for each agent: create_agent(..., name=...).")
        if agent.name in named:
            raise ValueError(f"An agent named '{agent.name}' already exists.")
        named[agent.name] = agent
    return named


def _config(agent: Any, config: RunnableConfig) -> RunnableConfig:
    # if: limits
    if config.get("recursion_limit", RECURSION_LIMIT) == RECURSION_LIMIT:  # not the caller's choice
        own = getattr(agent, "config", None) or {}
        config = {**config, "recursion_limit": own.get("recursion_limit", RECURSION_LIMIT)}
    # if: remote
    if isinstance(agent, RemoteGraph):  # it keeps a thread of its own
        thread = config["configurable"].get("thread_id")
        thread = str(uuid5(UUID(str(thread)), str(agent.name))) if thread else None
        config = {**config, "configurable": {**config["configurable"], "thread_id": thread}}
    return config
