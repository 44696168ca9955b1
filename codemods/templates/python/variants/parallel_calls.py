"""For an app that sets `parallel_tool_calls`."""

from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest

from ..failures import _agent_failure_unwrapped
from ..supervisor import Handler, _keep_first_delegation, _prepared


class SupervisorMiddleware(AgentMiddleware[Any, Any]):
    """Has the supervisor delegate to one agent at a time, and lets failures through."""

    def __init__(self, parallel_tool_calls: bool = False) -> None:
        self.parallel_tool_calls = parallel_tool_calls

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        response = handler(_prepared(request, self.parallel_tool_calls))
        return _keep_first_delegation(request, response)

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        response = await handler(_prepared(request, self.parallel_tool_calls))
        return _keep_first_delegation(request, response)

    def wrap_tool_call(self, request: Any, handler: Handler) -> Any:
        with _agent_failure_unwrapped():
            return handler(request)

    async def awrap_tool_call(self, request: Any, handler: Handler) -> Any:
        with _agent_failure_unwrapped():
            return await handler(request)
