"""What a subagent returns to its supervisor."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage


def last_message(messages: Sequence[BaseMessage]) -> str | list[Any]:
    """Return the agent's final answer. If that is a tool's result, include the call."""
    ends_with_tool = bool(messages) and isinstance(messages[-1], ToolMessage)
    return full_history(messages[-2:] if ends_with_tool else messages[-1:])


def full_history(messages: Sequence[BaseMessage]) -> str | list[Any]:
    """Return a transcript of the agent's work: text, tool calls and attachments."""
    lines, attachments = [], []
    for message in messages:
        speaker = message.name or message.type
        if isinstance(message, ToolMessage):
            lines.append(f"{speaker} returned: {message.text}")
        elif message.text:
            lines.append(f"{speaker}: {message.text}" if len(messages) > 1 else str(message.text))
        for call in getattr(message, "tool_calls", ()):
            arguments = json.dumps(call["args"], ensure_ascii=False, default=str)
            lines.append(f"{speaker} called {call['name']}({arguments})")
        attachments += [
            block
            for block in message.content
            if isinstance(block, dict)
            and block.get("type") in ("image", "image_url", "file", "document")
        ]
    text = "\n".join(lines)
    if text and attachments:
        return [{"type": "text", "text": text}, *attachments]
    return attachments or text


def returns_for(output_mode: str) -> Callable[[Sequence[BaseMessage]], str | list[Any]]:
    """Choose what subagents return by name."""
    if output_mode not in ("full_history", "last_message"):
        raise ValueError(f"Invalid agent output mode: {output_mode!r}")
    return full_history if output_mode == "full_history" else last_message
