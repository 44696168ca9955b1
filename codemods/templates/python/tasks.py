"""A subagent that sees only the request that it is given."""

from dataclasses import replace
from typing import Annotated, Any

from langchain_core.tools import BaseTool, StructuredTool

from .agents import Agent
from .subagents import Runtime, subagent_tool

Request = Annotated[
    str, "What to do, with every fact needed: the agent sees nothing else."
]


def task_tool(agent: Agent, **options: Any) -> BaseTool:
    """Make a tool that runs `agent` on a written request, not on the conversation.

    `options` are those of `subagent_tool`.
    """
    tool: Any = subagent_tool(agent, **options)

    def with_request(runtime: Runtime, request: str) -> Runtime:
        return replace(runtime, state={**runtime.state, "__task": request})

    def call(request: Request, runtime: Runtime) -> Any:
        return tool.func(with_request(runtime, request))

    async def call_async(request: Request, runtime: Runtime) -> Any:
        return await tool.coroutine(with_request(runtime, request))

    return StructuredTool.from_function(
        func=call,
        coroutine=call_async,
        name=tool.name,
        description=tool.description,
        metadata=tool.metadata,
    )
