"""The parts of `subagent_tool` that only its longer variants need."""

from collections.abc import Callable
from typing import Any, Protocol
from uuid import uuid4

from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.types import Command

from .agents import Agent, normalize_agent_name
from .conversation import Messages
from .failures import _marked_as_agent_failure
from .subagents import Runtime, _run_config

# The input or the output of an agent: its messages, and any other keys of its state.
Values = dict[str, Any]


class SharedState(Protocol):
    """Passes keys of the state, besides the messages, to an agent and back."""

    def send(self, current: Values) -> Values: ...

    def receive(self, agent: Agent, current: Values, output: Values) -> Values: ...


def _tool_name(agent: Agent, prefix: str | None) -> str:
    if prefix is None:
        prefix = "transfer_to_"
    return prefix + normalize_agent_name(agent.get_name())


def _tool_that_runs(
    agent: Agent,
    make_input: Callable[[Runtime], Values],
    make_update: Callable[[Runtime, Values], Values],
    name: str,
    description: str | None = None,
) -> BaseTool:
    """Make a tool that runs `agent`, and updates the supervisor's state afterwards."""

    def call(runtime: Runtime) -> Command[Any]:
        with _marked_as_agent_failure():
            output = agent.invoke(make_input(runtime), _run_config(agent, runtime))
        return Command(update=make_update(runtime, output))

    async def call_async(runtime: Runtime) -> Command[Any]:
        with _marked_as_agent_failure():
            config = _run_config(agent, runtime)
            output = await agent.ainvoke(make_input(runtime), config)
        return Command(update=make_update(runtime, output))

    if description is None:
        description = f"Ask agent '{agent.name}' for help"
    return StructuredTool.from_function(
        func=call,
        coroutine=call_async,
        name=name,
        description=description,
        metadata={"subagent": agent.name},
    )


def _without_hidden_calls(messages: Messages) -> Messages:
    """Show each hidden call and its result as one message from the agent."""
    shown: Messages = []
    for message in messages:
        is_only_call = shown and len(getattr(shown[-1], "tool_calls", [])) == 1
        if not (is_only_call and message.response_metadata.get("hide_call")):
            shown.append(message)
            continue
        answer = message.response_metadata["subagent"]
        kind = HumanMessage if answer["type"] == "human" else AIMessage
        shown[-1] = kind(
            message.content, name=answer["name"], id=f"{message.id}:answer"
        )
    return shown


def _before_call(messages: Messages, call_id: str | None) -> Messages:
    """Return the messages that came before the one with this tool call."""
    for position in reversed(range(len(messages))):
        calls = getattr(messages[position], "tool_calls", [])
        if any(call["id"] == call_id for call in calls):
            return messages[:position]
    return messages


def _without_call(stored: Messages, receipt_and_kept: Messages) -> list[Any]:
    """Return an update that stores an agent's messages, but not the call or receipt."""
    receipt, *kept = receipt_and_kept
    replies = [message for message in stored if isinstance(message, AIMessage)]
    caller = [reply for reply in replies if reply.tool_calls][-1]
    if len(caller.tool_calls) > 1:  # The other calls in that message must stay.
        return [receipt, *kept]
    # A tool must answer its call, so the receipt is added and then removed.
    receipt.id = str(uuid4())
    return [receipt, RemoveMessage(receipt.id), RemoveMessage(str(caller.id)), *kept]
