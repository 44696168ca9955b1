"""A supervisor's tools, where the app's own list may already hold handoff tools."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from langgraph.prebuilt import ToolNode

from .agents import _agents_by_name, normalize_agent_name
from .handoffs import METADATA_KEY_HANDOFF_DESTINATION, create_handoff_tool
from .subagents import subagent_tool


def with_subagents(
    tools: Any,
    agents: Iterable[Any],
    *,
    wrap: Callable[..., BaseTool] = subagent_tool,
    **options: Any,
) -> list[BaseTool]:
    """Return `tools` with a subagent tool for each agent, in place of its handoff tool if any."""
    named, own = _agents_by_name(agents), _tool_list(tools)

    def convert(tool: BaseTool) -> BaseTool:
        destination, metadata = _destination(tool), tool.metadata or {}
        if destination is None:
            return tool
        if "handoff_messages" not in metadata:
            raise ValueError(
                f"'{tool.name}' is a hand-written handoff tool, which needs agents that are graph "
                f"nodes. Replace it with a tool that calls '{destination}' and returns its answer."
            )
        naming: dict[str, Any] = {"name": tool.name, "description": tool.description}
        if destination not in named:  # a handoff to nobody ends the turn
            receipt = f"Successfully transferred to {destination}"
            return StructuredTool.from_function(lambda: receipt, return_direct=True, **naming)
        # if: hidden
        naming["handoff_messages"] = metadata["handoff_messages"]
        return wrap(named[destination], **options | naming)

    if _has_handoffs(own, named):
        return [convert(tool) for tool in own]
    return own + [wrap(agent, **options) for agent in named.values()]


def handoff_tools(
    agents: Iterable[Any],
    tools: Any = None,
    *,
    prefix: str | None = "transfer_to_",
    handoff_messages: bool = True,
) -> list[BaseTool]:
    """Return `tools` with a handoff tool for each agent, unless it has them already."""
    named, own = _agents_by_name(agents), _tool_list(tools)
    if _has_handoffs(own, named):
        return own
    prefix = "transfer_to_" if prefix is None else prefix
    return own + [
        create_handoff_tool(
            agent_name=name,
            name=prefix + normalize_agent_name(name),
            add_handoff_messages=handoff_messages,
        )
        for name in named
    ]


def _tool_list(tools: Any) -> list[BaseTool]:
    node = tools if isinstance(tools, ToolNode) else ToolNode(tools or [])
    return list(node.tools_by_name.values())


def _destination(tool: BaseTool) -> str | None:
    return (tool.metadata or {}).get(METADATA_KEY_HANDOFF_DESTINATION)


def _has_handoffs(tools: Iterable[BaseTool], names: Collection[str]) -> bool:
    covered = {_destination(tool) for tool in tools} - {None}
    if covered and (missing := [name for name in names if name not in covered]):
        raise ValueError(f"Give every agent a handoff tool, or none. Missing: {missing}")
    return bool(covered)
