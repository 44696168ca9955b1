"""An answer instead of an error when an agent runs out of steps."""

from typing import Annotated, Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage
from langgraph.managed.is_last_step import RemainingStepsManager

from .middleware_parts import _state_schema


class AnswerAtStepLimit(AgentMiddleware):
    """Apologise, rather than call tools, when the recursion limit leaves no room for them."""

    def __init__(self) -> None:
        fields = {"remaining_steps": Annotated[int, PrivateStateAttr, RemainingStepsManager]}
        self.state_schema = _state_schema("StepState", fields)

    def wrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        return self._limit(request, handler(request))

    async def awrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        return self._limit(request, await handler(request))

    def _limit(self, request: Any, response: Any) -> Any:
        reply, remaining = response.result[0], request.state.get("remaining_steps")
        if remaining is not None and remaining < (2 if reply.tool_calls else 1):
            return AIMessage("Sorry, need more steps to process this request.", id=reply.id)
        return response
