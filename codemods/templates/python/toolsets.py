"""A supervisor's tools, where the app's own list may already hold handoff tools."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from langgraph.prebuilt import ToolNode

from .agents import Agent, _agents_by_name, normalize_agent_name
from .handoffs import METADATA_KEY_HANDOFF_DESTINATION, create_handoff_tool
from .subagents import subagent_tool


def with_subagents(
    tools: Any,
    agents: Iterable[Agent],
    *,
    wrap: Callable[..., BaseTool] = subagent_tool,
    **options: Any,
) -> list[BaseTool]:
    """Return `tools` with a subagent tool for each agent.

    Where `tools` holds handoff tools, the subagent tools take their places and names.
    `options` go to `wrap`, which makes each one.
    """
    named, own_tools = _agents_by_name(agents), _tool_list(tools)
    if not _has_handoffs(own_tools, named):
        return own_tools + [wrap(agent, **options) for agent in named.values()]
    options.pop("handoff_messages", None)  # Each handoff tool has its own setting.

    def replacement(tool: BaseTool) -> BaseTool:
        destination, metadata = _destination(tool), tool.metadata or {}
        if destination is None:
            return tool
        if "handoff_messages" not in metadata:
            raise ValueError(
                f"'{tool.name}' is a hand-written handoff tool, which needs agents "
                f"that are nodes. Replace it with a tool that calls '{destination}'."
            )
        settings: dict[str, Any] = {"name": tool.name, "description": tool.description}
        if destination not in named:  # A handoff to nobody ends the turn.
            receipt = f"Successfully transferred to {destination}"
            return StructuredTool.from_function(
                lambda: receipt, return_direct=True, **settings
            )
        if not metadata["handoff_messages"]:
            settings["handoff_messages"] = False
        return wrap(named[destination], **options, **settings)

    return [replacement(tool) for tool in own_tools]


def handoff_tools(
    agents: Iterable[Agent],
    tools: Any = None,
    *,
    prefix: str | None = None,
    handoff_messages: bool = True,
) -> list[BaseTool]:
    """Return `tools` with a handoff tool for each agent, unless it has them already."""
    named, own_tools = _agents_by_name(agents), _tool_list(tools)
    if _has_handoffs(own_tools, named):
        return own_tools
    if prefix is None:
        prefix = "transfer_to_"
    return own_tools + [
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


def _has_handoffs(tools: Iterable[BaseTool], agent_names: Collection[str]) -> bool:
    destinations = {_destination(tool) for tool in tools} - {None}
    missing = [name for name in agent_names if name not in destinations]
    if destinations and missing:
        raise ValueError(f"Give all agents a handoff tool, or none. Missing: {missing}")
    return bool(destinations)
