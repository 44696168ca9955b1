"""Handoff tools, which pass control to a node of the parent graph."""

from typing import Annotated, Any
from uuid import uuid4

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool, InjectedToolCallId, StructuredTool
from langgraph.prebuilt import InjectedState
from langgraph.types import Command, Send

from .agents import normalize_agent_name

# Stored conversations contain these two keys.
METADATA_KEY_HANDOFF_DESTINATION = "__handoff_destination"
METADATA_KEY_IS_HANDOFF_BACK = "__is_handoff_back"


def create_handoff_tool(
    *,
    agent_name: str,
    name: str | None = None,
    description: str | None = None,
    add_handoff_messages: bool = True,
) -> BaseTool:
    """Make a tool that hands the conversation to the node called `agent_name`."""
    name = name or f"transfer_to_{normalize_agent_name(agent_name)}"
    destination = {METADATA_KEY_HANDOFF_DESTINATION: agent_name}

    def hand_off(
        state: Annotated[dict[str, Any], InjectedState],
        tool_call_id: Annotated[str, InjectedToolCallId],
    ) -> Any:
        *messages, request = state["messages"]
        is_parallel = len(request.tool_calls) > 1
        if is_parallel:
            request = _with_only_call(request, tool_call_id)
        if add_handoff_messages:
            receipt = ToolMessage(
                f"Successfully transferred to {agent_name}",
                name=name,
                tool_call_id=tool_call_id,
                response_metadata=dict(destination),
            )
            messages += [request, receipt]

        handed = {**state, "messages": messages}
        if is_parallel:
            return Command(graph=Command.PARENT, goto=[Send(agent_name, handed)])
        return Command(graph=Command.PARENT, goto=agent_name, update=handed)

    if description is None:
        description = f"Ask agent '{agent_name}' for help"
    return StructuredTool.from_function(
        hand_off,
        name=name,
        description=description,
        metadata={**destination, "handoff_messages": add_handoff_messages},
    )


def _with_only_call(message: AIMessage, call_id: str) -> AIMessage:
    """Copy `message` without its other tool calls, which this agent won't answer."""

    def is_other_call(block: Any) -> bool:
        is_call = isinstance(block, dict) and block.get("type") == "tool_use"
        return is_call and block["id"] != call_id

    content = message.content
    if isinstance(content, list):
        content = [block for block in content if not is_other_call(block)]
    calls = [call for call in message.tool_calls if call["id"] == call_id]
    trimmed = AIMessage(content, tool_calls=calls, name=message.name, id=str(uuid4()))
    # The model's name tells whether its thinking may be shown to the agent.
    if model_name := message.response_metadata.get("model_name"):
        trimmed.response_metadata["model_name"] = model_name
    return trimmed


def create_handoff_back_messages(
    agent_name: str, supervisor_name: str
) -> tuple[AIMessage, ToolMessage]:
    """Make the call and the result that record an agent's return."""
    name = f"transfer_back_to_{normalize_agent_name(supervisor_name)}"
    call_id = str(uuid4())
    call = AIMessage(
        f"Transferring back to {supervisor_name}",
        name=agent_name,
        tool_calls=[{"name": name, "args": {}, "id": call_id}],
    )
    result = ToolMessage(
        f"Successfully transferred back to {supervisor_name}",
        name=name,
        tool_call_id=call_id,
    )
    for message in (call, result):
        message.response_metadata[METADATA_KEY_IS_HANDOFF_BACK] = True
    return call, result
