"""Names and configuration of agents, as tools and as nodes."""

import os
from collections.abc import Iterable
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig

Agent = Runnable[Any, Any]
# `create_agent` sets a limit of its own, and would ignore this variable.
RECURSION_LIMIT = int(os.getenv("LANGGRAPH_DEFAULT_RECURSION_LIMIT", "10000"))


def normalize_agent_name(agent_name: str) -> str:
    """Spell an agent's name as it appears in tool names."""
    return "_".join(agent_name.lower().split())


def _agents_by_name(agents: Iterable[Agent]) -> dict[str, Agent]:
    named: dict[str, Agent] = {}
    for agent in agents:
        if agent.name is None or agent.name == "LangGraph":
            raise ValueError("Please specify a name for each agent, with `name=`.")
        if agent.name in named:
            raise ValueError(f"An agent named '{agent.name}' already exists.")
        named[agent.name] = agent
    return named


def _config_for(agent: Agent, config: RunnableConfig) -> RunnableConfig:
    """Let an agent's own recursion limit hold, unless the caller chose one."""
    if config.get("recursion_limit") != RECURSION_LIMIT:
        return config
    own = getattr(agent, "config", None) or {}
    return {**config, "recursion_limit": own.get("recursion_limit", RECURSION_LIMIT)}
