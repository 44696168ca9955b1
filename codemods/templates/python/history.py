"""Reading and repairing a supervisor's conversation."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AnyMessage, BaseMessage, ToolMessage


def _subagent_answer(message: BaseMessage) -> dict[str, Any]:
    """The record that comes with a subagent's result. Empty for any other message."""
    return dict(message.response_metadata.get("subagent", {}))


def _close_open_calls(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Give every unanswered tool call a result: providers reject a history without one."""
    answered = {m.tool_call_id for m in messages if isinstance(m, ToolMessage)}
    closed: list[AnyMessage] = []
    for message in messages:
        closed.append(message)
        closed += [
            ToolMessage(
                "No result is available for this call.",
                tool_call_id=call["id"],
                name=call["name"],
                id=f"{call['id']}:open",
            )
            for call in getattr(message, "tool_calls", ())
            if call["id"] not in answered
        ]
    return closed


def _own_steps(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """The supervisor's tool calls and their results since anyone else last spoke."""
    steps: list[AnyMessage] = []
    for message in reversed(messages):
        is_step = isinstance(message, ToolMessage) or getattr(message, "tool_calls", None)
        if not is_step or _subagent_answer(message):
            break
        steps.insert(0, message)
    while steps and isinstance(steps[0], ToolMessage):  # its call is further back
        del steps[0]
    return steps
