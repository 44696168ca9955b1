"""Passing an agent's answer to the user word for word."""

from typing import Annotated, Any
from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware, hook_config
from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.graph import END
from langgraph.prebuilt import InjectedState
from langgraph.types import Command

from .conversation import Messages, _own_steps
from .handoffs import METADATA_KEY_IS_HANDOFF_BACK
from .supervisor import Handler


def create_forward_message_tool(supervisor_name: str = "supervisor") -> BaseTool:
    """Make a tool that ends the turn with an agent's newest answer.

    A supervisor whose agents are tools also needs the `EndOnForward` middleware.
    """

    def forward(
        from_agent: str, state: Annotated[dict[str, Any], InjectedState]
    ) -> Any:
        answers = _newest_answers(state["messages"])
        if from_agent.lower() not in answers:
            names = sorted(answers)
            return f"Could not find a message from {from_agent}. Choose from: {names}"
        content = answers[from_agent.lower()]
        reply = AIMessage(content, name=supervisor_name, id=str(uuid4()))
        update = {**state, "messages": [reply]}
        return Command(graph=Command.PARENT, goto=END, update=update)

    return StructuredTool.from_function(
        forward,
        name="forward_message",
        description=(
            "Send the named agent's newest message to the user exactly as it is. "
            "Prefer this to retelling an answer: it is faster, and nothing gets lost "
            "or distorted."
        ),
        metadata={"forwards": True},
    )


class EndOnForward(AgentMiddleware[Any, Any]):
    """Ends the turn with the forwarded answer. List it before any hook.

    The forwarding tool would jump to the end of a parent graph, and there is none. So
    its answer waits in the tool's result until the model's next turn.
    """

    def wrap_tool_call(self, request: Any, handler: Handler) -> Any:
        return self._held_back(request, handler(request))

    async def awrap_tool_call(self, request: Any, handler: Handler) -> Any:
        return self._held_back(request, await handler(request))

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        for message in reversed(state["messages"]):
            if not isinstance(message, ToolMessage):
                break
            if isinstance(message.artifact, dict) and "forwarded" in message.artifact:
                steps = _own_steps(state["messages"])
                removals = [RemoveMessage(str(step.id)) for step in steps]
                reply = AIMessage(**message.artifact["forwarded"])
                reply.response_metadata["forwarded"] = True
                return {"messages": [*removals, reply], "jump_to": "end"}
        return None

    def _held_back(self, request: Any, result: Any) -> Any:
        is_jump = isinstance(result, Command)
        if not is_jump or "forwards" not in (request.tool.metadata or {}):
            return result
        reply = result.update["messages"][-1]
        return ToolMessage(
            "Forwarded.",
            name=request.tool_call["name"],
            tool_call_id=request.tool_call["id"],
            artifact={"forwarded": {"content": reply.content, "name": reply.name}},
        )


def _newest_answers(messages: Messages) -> dict[str, Any]:
    """Map each agent's name, in lower case, to the content of its newest answer."""
    answers = {}
    for message in messages:
        if message.response_metadata.get(METADATA_KEY_IS_HANDOFF_BACK):
            continue
        # A subagent's result holds a record of its last message.
        answer = message.response_metadata.get("subagent") or dict(message)
        if answer["type"] in ("ai", "AIMessageChunk") and answer["name"]:
            answers[answer["name"].lower()] = answer["content"]
    return answers
