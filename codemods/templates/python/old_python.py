"""Async runs on Python 3.10."""

import sys
import traceback
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.runnables.config import var_child_runnable_config

from .supervisor import Handler


class CallbacksOnPython310(AgentMiddleware[Any, Any]):
    """Keeps async model calls streamed and traced on Python 3.10. List it first.

    There, `create_agent` calls the model without the run's config, and gives middleware
    no way to ask for it. So this takes it from the graph's step, further up the stack.
    Delete it once you run on Python 3.11 or later, where it does nothing.
    """

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return handler(request)

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        if sys.version_info[:2] != (3, 10):
            return await handler(request)
        frames = (frame for frame, _ in traceback.walk_stack(None))
        step = next(frame for frame in frames if frame.f_code.co_name == "ainvoke")
        token = var_child_runnable_config.set(step.f_locals["config"])
        try:
            return await handler(request)
        finally:
            var_child_runnable_config.reset(token)
