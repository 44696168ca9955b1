"""A subagent that sees only the task it is given."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolCallId
from langgraph.prebuilt import InjectedState

from .subagents import _Subagent


def task_tool(
    agent: Any,
    *,
    returns: Callable[[Sequence[BaseMessage]], Any],
    name: str | None = None,
    prefix: str | None = "transfer_to_",
    description: str | None = None,
    state: Any = None,
) -> BaseTool:
    """Make a tool that gives `agent` a written task and answers with `returns(its messages)`."""
    subagent = _Subagent(agent, returns, state, handoff_messages=True)

    def call(
        task: Annotated[str, "What to do, with every fact needed: the agent sees nothing else."],
        current: Annotated[dict[str, Any], InjectedState],
        call_id: Annotated[str, InjectedToolCallId],
        config: RunnableConfig,
    ) -> Any:
        return subagent.run([HumanMessage(task, id=f"{call_id}:in")], current, call_id, config)

    async def acall(
        task: str,
        current: Annotated[dict[str, Any], InjectedState],
        call_id: Annotated[str, InjectedToolCallId],
        config: RunnableConfig,
    ) -> Any:
        shown = [HumanMessage(task, id=f"{call_id}:in")]
        return await subagent.arun(shown, current, call_id, config)

    return subagent.as_tool(call, acall, name, prefix, description)
