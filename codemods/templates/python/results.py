"""What a subagent returns to its supervisor."""

import json
from collections.abc import Callable
from typing import Any

from langchain_core.messages import AnyMessage, ToolMessage

from .conversation import MEDIA_TYPES, Messages, _is_reasoning, _media_in

Content = str | list[Any]
ShapeResult = Callable[[Messages], Content]


def last_message(messages: Messages) -> Content:
    """Give the supervisor the agent's final answer."""
    return full_history(_final_answer(messages))


def full_history(messages: Messages) -> Content:
    """Give the supervisor a transcript of the agent's work, with its media."""
    lines, media = [], []
    for message in messages:
        speaker = f"{message.name or message.type}: " if len(messages) > 1 else ""
        lines += [speaker + part for part in _readable_parts(message) if part]
        media += _media_in(message)

    text = "\n".join(lines)
    if not media:
        return text
    return [{"type": "text", "text": text or "See attached."}, *media]


def returns_for(output_mode: str) -> ShapeResult:
    """Choose what subagents return by name."""
    if output_mode == "last_message":
        return last_message
    if output_mode == "full_history":
        return full_history
    raise ValueError(f"Invalid agent output mode: {output_mode!r}")


def _final_answer(messages: Messages) -> Messages:
    """Return the last message. A tool's result makes sense only with its call."""
    if messages and isinstance(messages[-1], ToolMessage):
        return messages[-2:]
    return messages[-1:]


def _readable_parts(message: AnyMessage) -> list[str]:
    """Return a message's text, then its citations, calls and other data, as JSON."""
    parts = [str(message.text)]
    for block in message.content_blocks:
        if block["type"] in MEDIA_TYPES or _is_reasoning(block):
            continue
        data = block.get("annotations") if block["type"] == "text" else block
        if data:
            parts.append(json.dumps(data, ensure_ascii=False, default=str))
    return parts
