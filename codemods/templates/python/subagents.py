"""An agent as a tool of its supervisor."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

from langchain_core.messages import (
    AIMessage,
    AnyMessage,
    BaseMessage,
    HumanMessage,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolCallId, StructuredTool
from langgraph.prebuilt import InjectedState
from langgraph.prebuilt.tool_node import ToolInvocationError
from langgraph.types import Command
from pydantic import ValidationError

from .agents import _name_of, _with_own_thread, normalize_agent_name
from .history import _close_open_calls, _subagent_answer
from .results import full_history

# The recursion limit that create_agent sets when the caller gives none (once 10,000).
_NO_LIMIT = 9_999


def subagent_tool(
    agent: Any,
    *,
    returns: Callable[[Sequence[BaseMessage]], Any],
    name: str | None = None,
    prefix: str | None = "transfer_to_",
    description: str | None = None,
    handoff_messages: bool = True,
    state: Any = None,
) -> BaseTool:
    """Make a tool that shows `agent` the conversation and answers with `returns(its messages)`.

    Without `handoff_messages`, agents don't see this call. `state` shares other state keys.
    """
    subagent = _Subagent(agent, returns, state, handoff_messages)

    def call(
        current: Annotated[dict[str, Any], InjectedState],
        call_id: Annotated[str, InjectedToolCallId],
        config: RunnableConfig,
    ) -> Any:
        return subagent.run(subagent.conversation(current, call_id), current, call_id, config)

    async def acall(
        current: Annotated[dict[str, Any], InjectedState],
        call_id: Annotated[str, InjectedToolCallId],
        config: RunnableConfig,
    ) -> Any:
        shown = subagent.conversation(current, call_id)
        return await subagent.arun(shown, current, call_id, config)

    return subagent.as_tool(call, acall, name, prefix, description)


class SubagentError(Exception):
    """A subagent's failure that would otherwise pass for bad arguments to its tool."""


class _Subagent:
    def __init__(self, agent: Any, returns: Any, state: Any, handoff_messages: bool) -> None:
        self.agent, self.name = agent, _name_of(agent)
        self.returns, self.state, self.handoff_messages = returns, state, handoff_messages

    def as_tool(
        self, call: Any, acall: Any, name: str | None, prefix: str | None, description: str | None
    ) -> BaseTool:
        prefix = "transfer_to_" if prefix is None else prefix
        self.tool_name = name or prefix + normalize_agent_name(self.name)
        if description is None:
            description = f"Ask agent '{self.name}' for help"
        return StructuredTool.from_function(
            call, acall, self.tool_name, description, metadata={"subagent": self.name}
        )

    def conversation(self, current: dict[str, Any], call_id: str) -> list[AnyMessage]:
        shown: list[AnyMessage] = []
        for message in current["messages"]:
            answer = _subagent_answer(message)
            if answer.get("hide_call") and shown and len(getattr(shown[-1], "tool_calls", ())) == 1:
                kind = HumanMessage if answer["type"] == "human" else AIMessage
                shown[-1] = kind(message.content, name=answer["name"], id=f"{message.id}:answer")
            else:
                shown.append(message)
        if self.handoff_messages:
            receipt = f"Successfully transferred to {self.name}"
            shown.append(
                ToolMessage(receipt, tool_call_id=call_id, name=self.tool_name, id=f"{call_id}:in")
            )
        else:
            while not isinstance(shown.pop(), AIMessage):
                pass
        return _close_open_calls(shown)

    def run(self, shown: Any, current: Any, call_id: str, config: RunnableConfig) -> Any:
        with self.failures_propagate():
            result = self.agent.invoke(*self.arguments(shown, current, config))
        return self.reply(shown, current, call_id, result)

    async def arun(self, shown: Any, current: Any, call_id: str, config: RunnableConfig) -> Any:
        with self.failures_propagate():
            result = await self.agent.ainvoke(*self.arguments(shown, current, config))
        return self.reply(shown, current, call_id, result)

    def arguments(self, shown: Any, current: Any, config: RunnableConfig) -> tuple[Any, Any]:
        config = {**config, "metadata": {**config.get("metadata", {}), "lc_agent_name": self.name}}
        if config.get("recursion_limit") in (_NO_LIMIT, 10_000):  # the agent's own limit holds
            own = getattr(self.agent, "config", None) or {}
            config["recursion_limit"] = own.get("recursion_limit", _NO_LIMIT)
        shared = self.state.send(current) if self.state else {}
        return {**shared, "messages": list(shown)}, _with_own_thread(self.agent, config)

    def reply(self, shown: Any, current: Any, call_id: str, result: Any) -> Any:
        before = {message.id: message.content for message in shown}
        messages = convert_to_messages(result["messages"])
        own = [message for message in messages if message.id not in before]
        # Earlier messages that the agent rewrote (to redact them, say) are rewritten here too.
        stored = {message.id for message in current["messages"]}.intersection(before)
        returned = messages if self.returns is full_history else messages[-1:]
        edited = [m for m in returned if m.id in stored and m.content != before[m.id]]
        last = own[-1] if own else AIMessage("")
        record = last.model_dump(include={"type", "name", "content"})
        metadata = {"subagent": {**record, "hide_call": not self.handoff_messages}}
        answer = ToolMessage(self.returns(own), tool_call_id=call_id, response_metadata=metadata)
        shared = self.state.receive(self.agent, current, result) if self.state else {}
        return Command(update={**shared, "messages": [*edited, answer]})

    @contextmanager
    def failures_propagate(self) -> Iterator[None]:
        try:
            yield
        except (ValidationError, ToolInvocationError) as error:
            raise SubagentError(f"Agent '{self.name}' failed: {error}") from error
