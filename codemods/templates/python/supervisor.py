"""The middleware that every supervisor has."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableBinding, RunnableSequence

from .conversation import _acceptable
from .failures import _agent_failure_unwrapped

Handler = Callable[[Any], Any]


class SupervisorMiddleware(AgentMiddleware[Any, Any]):
    """Has the supervisor delegate to one agent at a time, and lets failures through."""

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return _keep_first_delegation(request, handler(_prepared(request)))

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return _keep_first_delegation(request, await handler(_prepared(request)))

    def wrap_tool_call(self, request: Any, handler: Handler) -> Any:
        with _agent_failure_unwrapped():
            return handler(request)

    async def awrap_tool_call(self, request: Any, handler: Handler) -> Any:
        with _agent_failure_unwrapped():
            return await handler(request)


def _prepared(request: ModelRequest, parallel: bool = False) -> ModelRequest:
    request = request.override(messages=_acceptable(request.messages))
    return _with_parallel_setting(request, parallel)


def _with_parallel_setting(request: ModelRequest, parallel: bool) -> ModelRequest:
    if not request.tools or not _has_parallel_setting(request.model):
        return request
    settings = {**request.model_settings, "parallel_tool_calls": parallel}
    return request.override(model_settings=settings)


def _has_parallel_setting(model: object) -> bool:
    """OpenAI's o-series models reject any value of `parallel_tool_calls`."""
    return (
        isinstance(model, BaseChatModel)
        and "parallel_tool_calls" in inspect.signature(model.bind_tools).parameters
        and not re.match(r"o[134]\b", str(getattr(model, "model_name", "")))
    )


def _keep_first_delegation(request: ModelRequest, response: Any) -> Any:
    """Drop a reply's further delegations. Two paused agents could not both resume."""
    agent_tools = {
        tool.name
        for tool in request.tools
        if not isinstance(tool, dict) and "subagent" in (tool.metadata or {})
    }
    reply = response.result[0]
    delegations = [call for call in reply.tool_calls if call["name"] in agent_tools]
    for call in delegations[1:]:
        reply.tool_calls.remove(call)
        if isinstance(reply.content, list):  # Some providers repeat a call there.
            call_id = repr(call["id"])
            reply.content = [part for part in reply.content if call_id not in str(part)]
    return response


def _has_bound_tools(model: object) -> bool:
    steps = model.steps if isinstance(model, RunnableSequence) else [model]
    bindings = [step for step in steps if isinstance(step, RunnableBinding)]
    return any("tools" in binding.kwargs for binding in bindings)
