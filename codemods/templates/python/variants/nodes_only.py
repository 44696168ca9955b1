"""For an app in which no agent is a tool."""

from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest

from ..supervisor import Handler, _with_parallel_setting


class SupervisorMiddleware(AgentMiddleware[Any, Any]):
    """Has the supervisor's model make one tool call at a time."""

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return handler(_with_parallel_setting(request, parallel=False))

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return await handler(_with_parallel_setting(request, parallel=False))
