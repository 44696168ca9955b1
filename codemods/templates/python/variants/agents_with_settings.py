"""For an app in which an agent may have a recursion limit, or a thread, of its own."""

from langchain_core.runnables import RunnableConfig

from ..agents import Agent, _config_for
from ..subagents import Runtime


def _run_config(agent: Agent, runtime: Runtime) -> RunnableConfig:
    """Label the agent's traces and tokens with its name, and apply its own settings."""
    runtime.config["metadata"]["lc_agent_name"] = agent.name
    return _config_for(agent, runtime.config)
