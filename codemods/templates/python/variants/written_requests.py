"""For an app in which some agents are given a written request."""

from langchain_core.messages import HumanMessage, ToolMessage

from ..agents import Agent
from ..conversation import Messages, _acceptable, _without_signed_thinking
from ..subagents import Runtime


def _conversation_for(agent: Agent, tool_name: str, runtime: Runtime) -> Messages:
    """Return the request that `task_tool` was given, or else the whole conversation."""
    text = f"Successfully transferred to {agent.name}"
    # The tool runs again when a paused agent resumes, so the id must not vary.
    message_id = f"{runtime.tool_call_id}:{text}"
    if "__task" in runtime.state:
        return [HumanMessage(runtime.state["__task"], id=message_id)]

    receipt = ToolMessage(
        text, name=tool_name, tool_call_id=runtime.tool_call_id, id=message_id
    )
    messages = map(_without_signed_thinking, runtime.state["messages"])
    return _acceptable([*messages, receipt])
