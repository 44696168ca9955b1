"""The middleware that every supervisor has."""

from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableBinding, RunnableSequence
from langgraph.config import get_config

from .agents import RECURSION_LIMIT
from .history import _paired
from .keeping import _folded
from .subagents import SubagentError


class SupervisorMiddleware(AgentMiddleware):
    """Delegate one call at a time, let failures through, and keep the thread usable after one."""

    # if: parallel
    def __init__(self, parallel_tool_calls: bool = False) -> None:
        self.parallel_tool_calls = parallel_tool_calls

    def wrap_model_call(self, request: ModelRequest, handler: Callable[..., Any]) -> Any:
        return self._trimmed(request, handler(self._prepared(request)))

    async def awrap_model_call(self, request: ModelRequest, handler: Callable[..., Any]) -> Any:
        return self._trimmed(request, await handler(self._prepared(request)))

    # if: subagents
    def wrap_tool_call(self, request: Any, handler: Callable[..., Any]) -> Any:
        # if: builder
        _pass_limit_on(request)
        try:
            return handler(request)
        except SubagentError as error:
            raise error.args[0] from None

    # if: subagents
    async def awrap_tool_call(self, request: Any, handler: Callable[..., Any]) -> Any:
        # if: builder
        _pass_limit_on(request)
        try:
            return await handler(request)
        except SubagentError as error:
            raise error.args[0] from None

    def _prepared(self, request: ModelRequest) -> ModelRequest:
        messages, settings = _paired(request.messages), dict(request.model_settings)
        # if: keep
        messages = _folded(messages)
        # if: bound
        if _has_bound_tools(request.model):  # binding again would drop tool_choice and strict
            return request.override(messages=messages, tools=[])
        model = request.model
        takes = signature(model.bind_tools).parameters if isinstance(model, BaseChatModel) else ()
        refuses = getattr(model, "model_name", None) in ("o3", "o3-mini", "o4-mini")
        if request.tools and "parallel_tool_calls" in takes and not refuses:
            settings["parallel_tool_calls"] = False
            # if: parallel
            settings["parallel_tool_calls"] |= self.parallel_tool_calls
        return request.override(messages=messages, model_settings=settings)

    def _trimmed(self, request: Any, response: Any) -> Any:
        """Keep only the first delegation: not every model can be told to make just one."""
        names = [t.name for t in request.tools if "subagent" in (getattr(t, "metadata", {}) or {})]
        reply = response.result[0]
        if extra := [call["id"] for call in reply.tool_calls if call["name"] in names][1:]:
            reply.tool_calls = [call for call in reply.tool_calls if call["id"] not in extra]
            blocks = [b for b in reply.content if all(repr(id_) not in str(b) for id_ in extra)]
            reply.content = reply.content if isinstance(reply.content, str) else blocks
        return response


def _has_bound_tools(model: Any) -> bool:
    steps = model.steps if isinstance(model, RunnableSequence) else [model]
    return any(isinstance(step, RunnableBinding) and "tools" in step.kwargs for step in steps)


def _pass_limit_on(request: Any) -> None:
    """Where the run has no recursion limit, a tool is handed one of 25."""
    if request.tool and "subagent" in (request.tool.metadata or {}):
        with suppress(RuntimeError):  # async code on Python 3.10 can't see the run's config
            limit = get_config().get("recursion_limit", RECURSION_LIMIT)
            request.runtime.config["recursion_limit"] = limit
