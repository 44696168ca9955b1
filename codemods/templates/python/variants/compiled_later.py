"""For an app that compiles the supervisor's builder itself, which binds no limit."""

from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langgraph.config import get_config

from ..agents import RECURSION_LIMIT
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
        _pass_limit_on(request)
        with _agent_failure_unwrapped():
            return handler(request)

    async def awrap_tool_call(self, request: Any, handler: Handler) -> Any:
        _pass_limit_on(request)
        with _agent_failure_unwrapped():
            return await handler(request)


def _pass_limit_on(request: Any) -> None:
    """Give an agent the run's recursion limit. Where that has none, a tool gets 25."""
    is_agent = request.tool and "subagent" in (request.tool.metadata or {})
    config = request.runtime.config
    if not is_agent or config.get("recursion_limit") != 25:
        return
    try:
        config["recursion_limit"] = get_config().get("recursion_limit", RECURSION_LIMIT)
    except RuntimeError:  # Async code on Python 3.10 cannot see the run's config.
        config["recursion_limit"] = RECURSION_LIMIT
