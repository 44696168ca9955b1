"""What a subagent returns to its supervisor."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.messages import AnyMessage


def last_message(messages: Sequence[AnyMessage]) -> str | list[Any]:
    """The agent's final answer. If that is a tool's result, with its call."""
    return full_history(messages[-2 if messages and messages[-1].type == "tool" else -1 :])


def full_history(messages: Sequence[AnyMessage]) -> str | list[Any]:
    """A transcript of all but the agent's reasoning. Media stay blocks; other data become text."""
    lines, media = [], list[Any]()
    for message in messages:
        speaker = f"{message.name or message.type}: " if len(messages) > 1 else ""
        lines += [speaker + message.text] if message.text else []
        for block in list[Any](message.content_blocks):
            kind = str(block.get("value", block).get("type"))
            data = block.get("annotations", block.get("citations")) if kind == "text" else block
            if block["type"] in ("image", "audio", "video", "file"):
                media.append(block)
            elif data and not re.search("reasoning|thinking", kind):
                text = json.dumps(data, ensure_ascii=False, default=str)
                lines.append(speaker + re.sub(r'("encrypted_\w+": )"[^"]*"', r"\1null", text))
    text = "\n".join(lines)
    return [{"type": "text", "text": text or "See attached."}, *media] if media else text


def returns_for(output_mode: str) -> Callable[[Sequence[AnyMessage]], str | list[Any]]:
    """Choose what subagents return by name."""
    if output_mode not in ("full_history", "last_message"):
        raise ValueError(f"Invalid agent output mode: {output_mode!r}")
    return full_history if output_mode == "full_history" else last_message
