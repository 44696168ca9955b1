"""`subagent_tool` with `keep=`, a name of the app's choice, and shared state."""

from langchain_core.tools import BaseTool

from ..agents import Agent
from ..conversation import Messages
from ..delegation import SharedState, Values, _tool_name, _tool_that_runs
from ..keeping import Keep, _receipt_and_kept, _rewritten_messages
from ..results import ShapeResult
from ..subagents import Runtime, _added_messages, _conversation_for, _result


def subagent_tool(
    agent: Agent,
    *,
    returns: ShapeResult,
    keep: Keep | None = None,
    name: str | None = None,
    description: str | None = None,
    prefix: str | None = None,
    state: SharedState | None = None,
) -> BaseTool:
    """Make a tool that shows `agent` the conversation and runs it.

    `returns` turns the messages that the agent adds into the tool's result. Pass
    `last_message`, `full_history`, or a function of your own.

    `keep` also stores the agent's own "answer", or all its "steps", in the
    conversation, for code that reads them. The supervisor still sees one result.

    `state` passes other keys of the state to the agent, and brings its changes back.
    """
    tool_name = name or _tool_name(agent, prefix)

    def make_input(runtime: Runtime) -> Values:
        shared = state.send(runtime.state) if state else {}
        return {**shared, "messages": _conversation_for(agent, tool_name, runtime)}

    def make_update(runtime: Runtime, output: Values) -> Values:
        shown = _conversation_for(agent, tool_name, runtime)
        own = _added_messages(shown, output)
        result = _result(agent, tool_name, runtime, own, returns)
        added: Messages = _receipt_and_kept(result, own, keep) if keep else [result]
        stored = runtime.state["messages"]
        rewritten = _rewritten_messages(stored, shown, output, returns)
        shared = state.receive(agent, runtime.state, output) if state else {}
        return {**shared, "messages": [*rewritten, *added]}

    return _tool_that_runs(agent, make_input, make_update, tool_name, description)
