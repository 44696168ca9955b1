"""Agents' own messages in the supervisor's conversation."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from langchain_core.messages import AnyMessage, RemoveMessage, ToolMessage

from .results import full_history


def _kept(result: ToolMessage, own: list[AnyMessage], keep: str) -> list[AnyMessage]:
    """A receipt in place of `result`, and the agent's messages after it."""
    call = result.name, result.tool_call_id
    kept = [m for m in own if (m.name, getattr(m, "tool_call_id", None)) != call]
    if keep == "answer":
        kept = kept[-2:] if kept and kept[-1].type == "tool" else kept[-1:]
    agent = result.response_metadata["agent"]
    result.response_metadata = {"agent": agent, "kept": [message.id for message in kept]}
    if kept and result.content != full_history(kept):
        result.response_metadata["result"] = result.content
    return [result.model_copy(update={"content": f"Successfully transferred to {agent}"}), *kept]


def _folded(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Show kept messages as the result of the call that made them."""
    by_id = {message.id: message for message in messages}
    history, folded = [], set[str | None]()
    for message in messages:
        if kept := [by_id[i] for i in message.response_metadata.get("kept", ()) if i in by_id]:
            folded |= {part.id for part in kept}
            content = message.response_metadata.get("result", full_history(kept))
            message = message.model_copy(update={"content": content})
        history.append(message)
    return [message for message in history if message.id not in folded]


def _without_call(stored: Sequence[Any], receipt: AnyMessage, *kept: AnyMessage) -> list[Any]:
    """The update that stores only the agent's messages, unless other calls came with this one."""
    call = next(message for message in reversed(stored) if getattr(message, "tool_calls", None))
    if len(call.tool_calls) > 1:
        return [receipt, *kept]
    receipt.id = str(uuid4())
    return [receipt, RemoveMessage(receipt.id), RemoveMessage(call.id), *kept]


def _edited(stored: Sequence[AnyMessage], output: list[Any], returns: object) -> list[AnyMessage]:
    """The earlier messages that an agent rewrote, to redact them, say."""
    before = {message.id: message.content for message in stored}
    returned = output if returns is full_history else output[-1:]
    return [m for m in returned if before.get(m.id, m.content) != m.content]
