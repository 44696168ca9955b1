"""An agent as a tool of its supervisor."""

from collections.abc import Callable
from typing import Any, Literal

from langchain.tools import ToolRuntime
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.graph import add_messages
from langgraph.prebuilt.tool_node import ToolInvocationError
from langgraph.pregel import Pregel
from langgraph.types import Command
from pydantic import ValidationError

from .agents import _config
from .history import _paired
from .keeping import _edited, _kept, _without_call
from .records import _record, _without_hidden_calls
from .state import _SharedState


def subagent_tool(
    agent: Pregel[Any],
    *,
    returns: Callable[..., str | list[Any]],
    # if: keep
    # Also store the agent's own messages, for code that reads them.
    keep: Literal["answer", "steps"] | None = None,
    # if: names
    name: str | None = None,
    # if: names
    description: str | None = None,
    # if: prefix
    prefix: str | None = None,
    # if: hidden
    # If false, agents don't see the call of this tool.
    handoff_messages: bool = True,
    # if: state
    state: "_SharedState | None" = None,
) -> BaseTool:
    """A tool that shows `agent` the conversation, and answers with `returns(its messages)`."""
    tool = "transfer_to_" + "_".join(agent.get_name().lower().split())
    about = f"Ask agent '{agent.name}' for help"
    # if: prefix
    tool = tool if prefix is None else prefix + tool.removeprefix("transfer_to_")
    # if: names
    tool, about = name or tool, about if description is None else description

    def request(runtime: ToolRuntime[Any, Any]) -> dict[str, Any]:
        runtime.config["metadata"]["lc_agent_name"] = agent.name
        call_id, text = runtime.tool_call_id, f"Successfully transferred to {agent.name}"
        receipt = ToolMessage(text, tool_call_id=call_id, name=tool, id=f"{call_id}:{text}")
        shown = {"messages": _paired([*runtime.state["messages"], receipt])}
        # if: hidden
        shown["messages"] = _without_hidden_calls(shown["messages"], receipt, handoff_messages)
        # if: task
        if "__task" in runtime.state:
            shown["messages"] = [HumanMessage(runtime.state["__task"], id=receipt.id)]
        # if: state
        shown |= state.send(runtime.state) if state else {}
        return shown

    def reply(runtime: ToolRuntime[Any, Any], output: dict[str, Any]) -> Any:
        shown = {message.id for message in request(runtime)["messages"]}
        messages: Any = add_messages(output["messages"], [])  # as objects, each with an id
        own = [message for message in messages if message.id not in shown]
        result = ToolMessage(returns(own), tool_call_id=runtime.tool_call_id, name=tool)
        result.response_metadata["agent"] = agent.name
        # if: records
        result.response_metadata["subagent"] = _record(own)
        # if: hidden
        result.response_metadata["hide_call"] = not handoff_messages
        # if: keep | edits | state
        update: dict[str, Any] = {"messages": [result]}
        # if: keep
        if keep:
            update["messages"] = _kept(result, own, keep)
            # if: hidden
            if not handoff_messages:
                update["messages"] = _without_call(runtime.state["messages"], *update["messages"])
        # if: edits
        update["messages"][:0] = _edited(runtime.state["messages"], messages, returns)
        # if: state
        update |= state.receive(agent, runtime.state, output) if state else {}
        # if: keep | edits | state
        return Command(update=update)
        # unless: keep | edits | state
        return result

    def call(runtime: ToolRuntime[Any, Any]) -> Any:
        # if: limits | remote
        runtime.config.update(_config(agent, runtime.config))
        try:
            return reply(runtime, agent.invoke(request(runtime), runtime.config))
        except ValidationError as error:
            raise SubagentError(error) from error
        # if: unhandled_arguments
        except ToolInvocationError as error:
            raise RuntimeError(f"Agent '{agent.name}' failed: {error}") from error

    async def acall(runtime: ToolRuntime[Any, Any]) -> Any:
        # if: limits | remote
        runtime.config.update(_config(agent, runtime.config))
        try:
            return reply(runtime, await agent.ainvoke(request(runtime), runtime.config))
        except ValidationError as error:
            raise SubagentError(error) from error
        # if: unhandled_arguments
        except ToolInvocationError as error:
            raise RuntimeError(f"Agent '{agent.name}' failed: {error}") from error

    return StructuredTool.from_function(call, acall, tool, about, metadata={"subagent": agent.name})


class SubagentError(Exception):
    """Carries an agent's failure that would otherwise pass for bad arguments to its tool."""
