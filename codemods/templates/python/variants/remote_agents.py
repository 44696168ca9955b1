"""For an app with an agent that runs on a server."""

from uuid import UUID, uuid5

from langchain_core.runnables import RunnableConfig
from langgraph.pregel.remote import RemoteGraph

from ..agents import RECURSION_LIMIT, Agent


def _config_for(agent: Agent, config: RunnableConfig) -> RunnableConfig:
    """Give a remote agent its own thread, and let an agent's own limit hold."""
    config = config.copy()
    thread_id = config.get("configurable", {}).get("thread_id")
    if isinstance(agent, RemoteGraph) and thread_id:
        own_thread_id = str(uuid5(UUID(str(thread_id)), str(agent.name)))
        config["configurable"] = {**config["configurable"], "thread_id": own_thread_id}

    is_callers_limit = config.get("recursion_limit") != RECURSION_LIMIT
    if not is_callers_limit:
        own = getattr(agent, "config", None) or {}
        config["recursion_limit"] = own.get("recursion_limit", RECURSION_LIMIT)
    return config
