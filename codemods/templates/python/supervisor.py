"""The middleware that every supervisor has."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableBinding, RunnableSequence
from langgraph.config import get_config
from pydantic import ValidationError

from .history import _close_open_calls
from .subagents import _NO_LIMIT, SubagentError


class SupervisorMiddleware(AgentMiddleware):
    """Delegate one call at a time, let failures through, and keep the thread usable after one."""

    def __init__(self, parallel_tool_calls: bool = False) -> None:
        self.parallel_tool_calls = parallel_tool_calls

    def wrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        return handler(self._prepare(request))

    async def awrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        return await handler(self._prepare(request))

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        with self._delegating(request):
            return handler(request)

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        with self._delegating(request):
            return await handler(request)

    def _prepare(self, request: ModelRequest) -> ModelRequest:
        request = request.override(messages=_close_open_calls(request.messages))
        if _has_bound_tools(request.model):
            return request.override(tools=[])  # binding again would drop tool_choice and strict
        if request.tools and _takes_parallel_setting(request.model):
            settings = {**request.model_settings, "parallel_tool_calls": self.parallel_tool_calls}
            return request.override(model_settings=settings)
        return request

    @contextmanager
    def _delegating(self, request: Any) -> Iterator[None]:
        if request.tool and "subagent" in (request.tool.metadata or {}):
            # Where the run has no limit, a tool is handed one of 25.
            with suppress(RuntimeError):  # async code on Python 3.10 can't see the run's config
                limit = get_config().get("recursion_limit", _NO_LIMIT)
                request.runtime.config["recursion_limit"] = limit
        try:
            yield
        except SubagentError as error:
            if isinstance(error.__cause__, ValidationError):
                raise error.__cause__ from None
            raise


def _has_bound_tools(model: Any) -> bool:
    steps = model.steps if isinstance(model, RunnableSequence) else [model]
    return any(isinstance(step, RunnableBinding) and "tools" in step.kwargs for step in steps)


def _takes_parallel_setting(model: Any) -> bool:
    return (
        isinstance(model, BaseChatModel)
        and "parallel_tool_calls" in inspect.signature(model.bind_tools).parameters
        and getattr(model, "model_name", None) not in ("o3", "o3-mini", "o4-mini")
    )
