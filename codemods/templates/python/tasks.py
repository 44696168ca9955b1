"""A subagent that sees only the task it is given."""

from dataclasses import replace
from typing import Annotated, Any

from langchain.tools import ToolRuntime
from langchain_core.tools import BaseTool, StructuredTool

from .subagents import subagent_tool


def task_tool(agent: Any, **options: Any) -> BaseTool:
    """Like `subagent_tool`, but `agent` sees a written request in place of the conversation."""
    tool: Any = subagent_tool(agent, **options)

    def call(
        request: Annotated[str, "What to do, with every fact needed: the agent sees nothing else."],
        runtime: ToolRuntime[Any, Any],
    ) -> Any:
        return tool.func(replace(runtime, state={**runtime.state, "__task": request}))

    async def acall(request: str, runtime: ToolRuntime[Any, Any]) -> Any:
        return await tool.coroutine(replace(runtime, state={**runtime.state, "__task": request}))

    name, about = tool.name, tool.description
    return StructuredTool.from_function(call, acall, name, about, metadata=tool.metadata)
