"""For an app that forwards an agent's answer, or shows it to others as a message."""

from langchain_core.messages import AIMessage, ToolMessage

from ..agents import Agent
from ..conversation import Messages
from ..results import ShapeResult
from ..subagents import Runtime


def _result(
    agent: Agent, tool_name: str, runtime: Runtime, own: Messages, returns: ShapeResult
) -> ToolMessage:
    """Answer the supervisor's call with what `returns` makes of the agent's work.

    The agent's last message is recorded beside it, so that it can be passed on whole.
    """
    answer = own[-1] if own else AIMessage("")
    record = answer.model_dump(include={"type", "name", "content"})
    return ToolMessage(
        returns(own),
        name=tool_name,
        tool_call_id=runtime.tool_call_id,
        response_metadata={"agent": agent.name, "subagent": record},
    )
