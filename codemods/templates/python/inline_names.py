"""Agent names inside message text, for providers that ignore a message's `name`."""

import re
from typing import Any, Literal

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
from langchain_core.runnables import RunnableLambda

from .supervisor import Handler

AgentNameMode = Literal["inline"]


def add_inline_agent_name(message: BaseMessage) -> BaseMessage:
    """Return a named AI message with its name and text in tags; any other as it is."""
    if isinstance(message, AIMessage) and message.name:
        return _tagged(message, message.name)
    return message


def remove_inline_agent_name(message: BaseMessage) -> BaseMessage:
    """Return an AI message without the tags of `add_inline_agent_name`."""
    text = _first_text(message)
    name = re.search("<name>.*?</name>", text, re.DOTALL)
    content = re.search("<content>(.*?)</content>", text, re.DOTALL)
    if isinstance(message, AIMessage) and name and content:
        return _with_text(message, content[1])
    return message


def with_agent_name(model: Any, agent_name_mode: AgentNameMode) -> Any:
    """Wrap `model` so that it reads tagged messages, and its replies lose the tags."""
    _check_name_mode(agent_name_mode)

    def add_names(messages: Any) -> list[BaseMessage]:
        return list(map(add_inline_agent_name, convert_to_messages(messages)))

    return RunnableLambda(add_names) | model | RunnableLambda(remove_inline_agent_name)


class InlineAgentNames(AgentMiddleware[Any, Any]):
    """Shows the supervisor who wrote each message, in the message's text."""

    def __init__(self, mode: AgentNameMode | None) -> None:
        if mode:
            _check_name_mode(mode)
        self.mode = mode

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return self._without_names(handler(self._with_names(request)))

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return self._without_names(await handler(self._with_names(request)))

    def _with_names(self, request: ModelRequest) -> ModelRequest:
        if not self.mode:
            return request
        messages: list[Any] = []
        for message in request.messages:
            if agent_name := message.response_metadata.get("agent"):
                messages.append(_tagged(message, agent_name))
            else:
                messages.append(add_inline_agent_name(message))
        return request.override(messages=messages)

    def _without_names(self, response: Any) -> Any:
        if self.mode:
            response.result = list(map(remove_inline_agent_name, response.result))
        return response


def _check_name_mode(mode: str) -> None:
    if mode != "inline":
        raise ValueError(f"Invalid agent name mode: {mode!r}. Only 'inline' exists.")


def _tagged(message: BaseMessage, name: str) -> BaseMessage:
    text = _first_text(message)
    return _with_text(message, f"<name>{name}</name><content>{text}</content>")


def _is_text_block(block: Any) -> bool:
    return isinstance(block, str) or block.get("type") == "text"


def _first_text(message: BaseMessage) -> str:
    if isinstance(message.content, str):
        return message.content
    block = next(filter(_is_text_block, message.content), "")
    return block if isinstance(block, str) else str(block["text"])


def _with_text(message: BaseMessage, text: str) -> BaseMessage:
    """Copy `message` with another text, and with its other blocks as they are."""
    content: Any = text
    if message.content and isinstance(message.content, list):
        content = [{"type": "text", "text": text}] if text else []
        content += [block for block in message.content if not _is_text_block(block)]
    return message.model_copy(update={"content": content})
