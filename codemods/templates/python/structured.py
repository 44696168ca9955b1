"""A structured response that follows the answer in prose."""

from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolMessage
from langchain_core.runnables import RunnableBinding, RunnableConfig, RunnableSequence

from .conversation import _acceptable, _without_signed_thinking
from .middleware_parts import _OptionalMiddleware
from .supervisor import Handler


class StructuredResponse(_OptionalMiddleware):
    """Calls the model once more after its answer, to fill `structured_response`.

    `response_format` is a schema or `(prompt, schema)`. `model` defaults to the
    agent's. Give it if a run can pause after the answer and resume in another process.
    """

    def __init__(self, response_format: Any, model: Any = None) -> None:
        self.model = model
        self.prompt: list[SystemMessage] = []
        self.schema = response_format
        if isinstance(response_format, tuple):
            prompt, self.schema = response_format
            self.prompt = [SystemMessage(prompt)]

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        self.model = self.model or request.model
        return handler(request)

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        self.model = self.model or request.model
        return await handler(request)

    # LangGraph passes `config` to a step that asks for it. The base class does not.
    def after_agent(  # type: ignore[override]
        self, state: Any, runtime: Any, config: RunnableConfig
    ) -> dict[str, Any] | None:
        if not self._model_answered(state):
            return None
        response = self._structured_model().invoke(self._input(state), config)
        return {"structured_response": response}

    async def aafter_agent(  # type: ignore[override]
        self, state: Any, runtime: Any, config: RunnableConfig
    ) -> dict[str, Any] | None:
        if not self._model_answered(state):
            return None
        response = await self._structured_model().ainvoke(self._input(state), config)
        return {"structured_response": response}

    def _model_answered(self, state: Any) -> bool:
        """Tell whether the model ended the turn. A tool may have, with no response."""
        last = state["messages"][-1]
        was_forwarded = last.response_metadata.get("forwarded")
        return not isinstance(last, ToolMessage) and not was_forwarded

    def _input(self, state: Any) -> list[Any]:
        messages = list(map(_without_signed_thinking, state["messages"]))
        return [*self.prompt, *_acceptable(messages)]

    def _structured_model(self) -> Any:
        model = self.model
        if model is None:
            raise RuntimeError("To resume this run, give StructuredResponse the model.")
        if isinstance(model, RunnableSequence):
            kinds = (BaseChatModel, RunnableBinding)
            model = next(step for step in model.steps if isinstance(step, kinds))
        if isinstance(model, RunnableBinding):
            model = model.bound
        return model.with_structured_output(self.schema)
