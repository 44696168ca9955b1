"""`react_supervisor` with inline names and a choice of error handling."""

from typing import Any

from langgraph.prebuilt import ToolNode, create_react_agent

from ..inline_names import AgentNameMode, with_agent_name
from ..react import _with_tools
from ..tool_errors import _node_setting, _sets_error_handling


def react_supervisor(
    *,
    model: Any,
    tools: list[Any],
    name: str = "supervisor",
    parallel_tool_calls: bool = False,
    include_agent_name: AgentNameMode | None = None,
    tool_node: Any = None,
    tool_errors_to_model: bool = False,
    **options: Any,
) -> Any:
    """Make a supervisor whose steps are called `agent` and `tools`.

    If `tools` came out of a ToolNode, pass that as `tool_node` to keep how it runs
    them. `options` go to `create_react_agent`.
    """
    model = _with_tools(model, tools, parallel_tool_calls)
    if include_agent_name:
        model = with_agent_name(model, include_agent_name)
    node = _node_for(tools, tool_node, tool_errors_to_model)
    return create_react_agent(model, node, name=name, **options)


def _node_for(tools: list[Any], given: Any, errors_to_model: bool) -> ToolNode:
    if isinstance(given, ToolNode) and list(given.tools_by_name.values()) == tools:
        return given
    if _sets_error_handling(given):
        handling = _node_setting(given, "handle_tool_errors")
        return ToolNode(tools, handle_tool_errors=handling)
    if errors_to_model:
        return ToolNode(tools, handle_tool_errors=True)
    return ToolNode(tools)
