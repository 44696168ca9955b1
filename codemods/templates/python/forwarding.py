"""Passing an agent's answer to the user word for word."""

from typing import Annotated, Any
from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware, hook_config
from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.graph import END
from langgraph.prebuilt import InjectedState
from langgraph.types import Command

from .handoffs import METADATA_KEY_IS_HANDOFF_BACK
from .history import _own_steps


def create_forward_message_tool(supervisor_name: str = "supervisor") -> BaseTool:
    """Make a tool that ends the turn with an agent's newest answer.

    A supervisor whose agents are tools also needs the EndOnForward middleware.
    """

    def forward(from_agent: str, state: Annotated[dict[str, Any], InjectedState]) -> Any:
        answers = {}
        for message in state["messages"]:
            answer = message.response_metadata.get("subagent") or dict(message)
            is_return = message.response_metadata.get(METADATA_KEY_IS_HANDOFF_BACK)
            if answer["type"] in ("ai", "AIMessageChunk") and answer["name"] and not is_return:
                answers[answer["name"].lower()] = answer["content"]
        if from_agent.lower() not in answers:
            return f"Could not find a message from {from_agent}. Choose from: {sorted(answers)}"
        reply = AIMessage(answers[from_agent.lower()], name=supervisor_name, id=str(uuid4()))
        return Command(graph=Command.PARENT, goto=END, update={**state, "messages": [reply]})

    return StructuredTool.from_function(
        forward,
        name="forward_message",
        description=(
            "Send the named agent's newest message to the user exactly as it is. Prefer this "
            "to retelling an answer: it is faster, and nothing gets lost or distorted."
        ),
        metadata={"forwards": True},
    )


class EndOnForward(AgentMiddleware):
    """End the turn with the forwarded answer. List it first, so that no other hook runs."""

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        return self._hold(request, handler(request))

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        return self._hold(request, await handler(request))

    def _hold(self, request: Any, result: Any) -> Any:
        if not (isinstance(result, Command) and "forwards" in (request.tool.metadata or {})):
            return result
        update: Any = result.update
        reply, call = update["messages"][-1], request.tool_call
        held = {"forwarded": {"content": reply.content, "name": reply.name}}
        return ToolMessage("Forwarded.", name=call["name"], tool_call_id=call["id"], artifact=held)

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        for message in reversed(state["messages"]):
            if not isinstance(message, ToolMessage):
                break
            if isinstance(message.artifact, dict) and "forwarded" in message.artifact:
                steps = [RemoveMessage(str(step.id)) for step in _own_steps(state["messages"])]
                reply = AIMessage(**message.artifact["forwarded"])
                reply.response_metadata["forwarded"] = True
                return {"messages": [*steps, reply], "jump_to": "end"}
        return None
