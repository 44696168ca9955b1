"""Repairing a supervisor's conversation."""

from collections.abc import Sequence

from langchain_core.messages import AnyMessage, ToolMessage


def _paired(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Put a result right after each tool call, whatever came between or never came."""
    history, places = list[AnyMessage](), dict[str, int]()
    for message in messages:
        if isinstance(message, ToolMessage) and message.tool_call_id in places:
            history[places.pop(message.tool_call_id)] = message
            continue
        history.append(message)
        for call in getattr(message, "tool_calls", ()):
            places[call["id"]], id_ = len(history), f"{message.id}:{call['id']}"
            history.append(ToolMessage("No result.", tool_call_id=call["id"], id=id_))
    return history


def _own_steps(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """The supervisor's tool calls and their results since anyone else last spoke."""
    kept = {id_ for message in messages for id_ in message.response_metadata.get("kept", ())}
    steps: list[AnyMessage] = []
    for message in reversed(messages):
        is_step = isinstance(message, ToolMessage) or getattr(message, "tool_calls", None)
        if not is_step or "agent" in message.response_metadata or message.id in kept:
            break
        if message.type == "ai" and any(m.type == "ai" and m.name != message.name for m in steps):
            break
        steps.insert(0, message)
    while steps and isinstance(steps[0], ToolMessage):  # its call is further back
        del steps[0]
    return steps
