"""A supervisor node that keeps the step names of create_react_agent."""

from inspect import signature
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.prebuilt import ToolNode, create_react_agent

from .inline_names import with_agent_name
from .supervisor import _has_bound_tools
from .tool_errors import _node_setting, _sets_error_handling


def react_supervisor(
    *,
    model: Any,
    tools: list[Any],
    name: str = "supervisor",
    parallel_tool_calls: bool = False,
    include_agent_name: Any = None,
    tool_node: Any = None,
    tool_errors_to_model: bool = False,
    **options: Any,
) -> Any:
    """Make a supervisor whose model step is called `agent`. `options` go to create_react_agent.

    If `tools` came out of a ToolNode, pass that as `tool_node` to keep how it runs them.
    """
    if isinstance(tool_node, ToolNode) and list(tool_node.tools_by_name.values()) == tools:
        node = tool_node
    elif _sets_error_handling(tool_node):
        node = ToolNode(tools, handle_tool_errors=_node_setting(tool_node, "handle_tool_errors"))
    else:
        node = ToolNode(tools, handle_tool_errors=True) if tool_errors_to_model else ToolNode(tools)
    takes = signature(model.bind_tools).parameters if isinstance(model, BaseChatModel) else ()
    refuses = getattr(model, "model_name", None) in ("o3", "o3-mini", "o4-mini")
    if "parallel_tool_calls" in takes and not refuses:
        model = model.bind_tools(tools, parallel_tool_calls=parallel_tool_calls)
    elif not _has_bound_tools(model):
        model = model.bind_tools(tools)
    if include_agent_name:
        model = with_agent_name(model, include_agent_name)
    return create_react_agent(model, node, name=name, **options)
