"""A structured response that follows the answer in prose."""

from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolMessage
from langchain_core.runnables import RunnableBinding, RunnableSequence

from .history import _paired
from .middleware_parts import _OptionalMiddleware


class StructuredResponse(_OptionalMiddleware):
    """After the final answer, call the model once more to fill `structured_response`.

    `response_format` is a schema or `(prompt, schema)`. `model` defaults to the agent's: give it
    if a run can pause after the final answer and resume in another process.
    """

    def __init__(self, response_format: Any, model: Any = None) -> None:
        self.prompt, self.schema, self.model = [], response_format, model
        if isinstance(response_format, tuple):
            self.prompt, self.schema = [SystemMessage(response_format[0])], response_format[1]

    def wrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        self.model = self.model or request.model
        return handler(request)

    async def awrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        self.model = self.model or request.model
        return await handler(request)

    def after_agent(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        if messages := self._messages(state):
            return {"structured_response": self._structured_model().invoke(messages)}
        return None

    async def aafter_agent(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        if messages := self._messages(state):
            return {"structured_response": await self._structured_model().ainvoke(messages)}
        return None

    def _messages(self, state: Any) -> list[Any]:
        last = state["messages"][-1]
        if isinstance(last, ToolMessage) or last.response_metadata.get("forwarded"):
            return []  # a tool ended the turn, not the model
        return [*self.prompt, *_paired(state["messages"])]

    def _structured_model(self) -> Any:
        if self.model is None:
            raise RuntimeError(
                "To resume this run, pass the model: StructuredResponse(..., model)."
            )
        steps = self.model.steps if isinstance(self.model, RunnableSequence) else []
        model: Any = next(
            (s for s in steps if isinstance(s, BaseChatModel | RunnableBinding)), self.model
        )
        model = model.bound if isinstance(model, RunnableBinding) else model
        return model.with_structured_output(self.schema)
