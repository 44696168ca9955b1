"""A supervisor that runs on `create_react_agent`. It also runs on LangGraph 0.x."""

from typing import Any

from langgraph.prebuilt import create_react_agent

from .supervisor import _has_bound_tools, _has_parallel_setting


def react_supervisor(
    *,
    model: Any,
    tools: list[Any],
    name: str = "supervisor",
    parallel_tool_calls: bool = False,
    **options: Any,
) -> Any:
    """Make a supervisor whose steps are called `agent` and `tools`.

    `options` go to `create_react_agent`.
    """
    model = _with_tools(model, tools, parallel_tool_calls)
    return create_react_agent(model, tools, name=name, **options)


def _with_tools(model: Any, tools: list[Any], parallel: bool) -> Any:
    if _has_parallel_setting(model):
        return model.bind_tools(tools, parallel_tool_calls=parallel)
    if _has_bound_tools(model):
        return model
    return model.bind_tools(tools)
