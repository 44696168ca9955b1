"""`subagent_tool` with `keep=`."""

from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from langgraph.types import Command

from ..agents import Agent, normalize_agent_name
from ..conversation import Messages
from ..failures import _marked_as_agent_failure
from ..keeping import Keep, _receipt_and_kept
from ..results import ShapeResult
from ..subagents import (
    Runtime,
    _added_messages,
    _conversation_for,
    _result,
    _run_config,
)


def subagent_tool(
    agent: Agent, *, returns: ShapeResult, keep: Keep | None = None
) -> BaseTool:
    """Make a tool that shows `agent` the conversation and runs it.

    `returns` turns the messages that the agent adds into the tool's result. Pass
    `last_message`, `full_history`, or a function of your own.

    `keep` also stores the agent's own "answer", or all its "steps", in the
    conversation, for code that reads them. The supervisor still sees one result.
    """
    name = "transfer_to_" + normalize_agent_name(agent.get_name())

    def call(runtime: Runtime) -> Command[Any]:
        shown = _conversation_for(agent, name, runtime)
        request = {"messages": [*shown]}
        with _marked_as_agent_failure():
            output = agent.invoke(request, _run_config(agent, runtime))
        return reply(runtime, _added_messages(shown, output))

    async def call_async(runtime: Runtime) -> Command[Any]:
        shown = _conversation_for(agent, name, runtime)
        request = {"messages": [*shown]}
        with _marked_as_agent_failure():
            output = await agent.ainvoke(request, _run_config(agent, runtime))
        return reply(runtime, _added_messages(shown, output))

    def reply(runtime: Runtime, own: Messages) -> Command[Any]:
        result = _result(agent, name, runtime, own, returns)
        added = _receipt_and_kept(result, own, keep) if keep else [result]
        return Command(update={"messages": added})

    return StructuredTool.from_function(
        func=call,
        coroutine=call_async,
        name=name,
        description=f"Ask agent '{agent.name}' for help",
        metadata={"subagent": agent.name},
    )
