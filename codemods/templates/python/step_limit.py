"""An answer in place of an error when an agent runs out of steps."""

from typing import Annotated, Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage
from langgraph.managed.is_last_step import RemainingStepsManager

from .middleware_parts import _state_schema
from .supervisor import Handler


class AnswerAtStepLimit(AgentMiddleware[Any, Any]):
    """Apologises when the recursion limit leaves no room for the model's tool calls."""

    def __init__(self) -> None:
        steps = Annotated[int, PrivateStateAttr, RemainingStepsManager]
        self.state_schema = _state_schema("StepState", {"remaining_steps": steps})

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return self._within_limit(request, handler(request))

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return self._within_limit(request, await handler(request))

    def _within_limit(self, request: Any, response: Any) -> Any:
        reply = response.result[0]
        needed = 2 if reply.tool_calls else 1
        if request.state.get("remaining_steps", needed) >= needed:
            return response
        return AIMessage("Sorry, need more steps to process this request.", id=reply.id)
