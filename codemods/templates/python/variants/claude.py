"""For an app that may run on Claude."""

import json
import re
from typing import Any

from langchain_core.messages import AnyMessage, ToolMessage

from ..agents import Agent
from ..conversation import (
    MEDIA_TYPES,
    Messages,
    _acceptable,
    _is_reasoning,
    _without_signed_thinking,
)
from ..subagents import Runtime


def _conversation_for(agent: Agent, tool_name: str, runtime: Runtime) -> Messages:
    """Return the supervisor's conversation, with the running call answered."""
    text = f"Successfully transferred to {agent.name}"
    receipt = ToolMessage(
        text,
        name=tool_name,
        tool_call_id=runtime.tool_call_id,
        # The tool runs again when a paused agent resumes, so the id must not vary.
        id=f"{runtime.tool_call_id}:{text}",
    )
    messages = map(_without_signed_thinking, runtime.state["messages"])
    return _acceptable([*messages, receipt])


def _readable_parts(message: AnyMessage) -> list[str]:
    """Return a message's text, then its citations, calls and other data, as JSON."""
    parts = [str(message.text)]
    blocks: list[Any] = message.content_blocks
    for block in blocks:
        if block["type"] == "text":
            block = block.get("annotations", block.get("citations"))
        elif block["type"] in MEDIA_TYPES or _is_reasoning(block):
            continue
        if block:
            data = json.dumps(block, ensure_ascii=False, default=str)
            # Search results hold long encrypted fields, which no model can read.
            parts.append(re.sub(r'("encrypted_\w+": )"[^"]*"', r"\1null", data))
    return parts
