"""An agent as a tool of its supervisor."""

from typing import Any

from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool

from .agents import Agent, normalize_agent_name
from .conversation import Messages, _acceptable
from .failures import _marked_as_agent_failure
from .results import ShapeResult

Runtime = ToolRuntime[Any, Any]


def subagent_tool(agent: Agent, *, returns: ShapeResult) -> BaseTool:
    """Make a tool that shows `agent` the conversation and runs it.

    `returns` turns the messages that the agent adds into the tool's result. Pass
    `last_message`, `full_history`, or a function of your own.
    """
    name = "transfer_to_" + normalize_agent_name(agent.get_name())

    def call(runtime: Runtime) -> ToolMessage:
        shown = _conversation_for(agent, name, runtime)
        request = {"messages": [*shown]}
        with _marked_as_agent_failure():
            output = agent.invoke(request, _run_config(agent, runtime))
        return _result(agent, name, runtime, _added_messages(shown, output), returns)

    async def call_async(runtime: Runtime) -> ToolMessage:
        shown = _conversation_for(agent, name, runtime)
        request = {"messages": [*shown]}
        with _marked_as_agent_failure():
            output = await agent.ainvoke(request, _run_config(agent, runtime))
        return _result(agent, name, runtime, _added_messages(shown, output), returns)

    return StructuredTool.from_function(
        func=call,
        coroutine=call_async,
        name=name,
        description=f"Ask agent '{agent.name}' for help",
        metadata={"subagent": agent.name},
    )


def _conversation_for(agent: Agent, tool_name: str, runtime: Runtime) -> Messages:
    """Return the supervisor's conversation, with the running call answered."""
    text = f"Successfully transferred to {agent.name}"
    receipt = ToolMessage(
        text,
        name=tool_name,
        tool_call_id=runtime.tool_call_id,
        # The tool runs again when a paused agent resumes, so the id must not vary.
        id=f"{runtime.tool_call_id}:{text}",
    )
    return _acceptable([*runtime.state["messages"], receipt])


def _run_config(agent: Agent, runtime: Runtime) -> RunnableConfig:
    """Label the agent's traces and tokens with its name, not the supervisor's."""
    runtime.config["metadata"]["lc_agent_name"] = agent.name
    return runtime.config


def _added_messages(shown: Messages, output: Any) -> Messages:
    """Find an agent's own messages, by id, since it may trim what it was shown."""
    known_ids = {message.id for message in shown}
    return [message for message in output["messages"] if message.id not in known_ids]


def _result(
    agent: Agent, tool_name: str, runtime: Runtime, own: Messages, returns: ShapeResult
) -> ToolMessage:
    """Answer the supervisor's call with what `returns` makes of the agent's work."""
    return ToolMessage(
        returns(own),
        name=tool_name,
        tool_call_id=runtime.tool_call_id,
        response_metadata={"agent": agent.name},
    )
