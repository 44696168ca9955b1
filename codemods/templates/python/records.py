"""What a result remembers of the agent's last message, for those who need that message."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage


def _record(own: Sequence[AnyMessage]) -> dict[str, Any]:
    return (own[-1] if own else AIMessage("")).model_dump(include={"type", "name", "content"})


def _without_hidden_calls(
    messages: Sequence[AnyMessage], receipt: ToolMessage, show_this_call: bool
) -> list[AnyMessage]:
    """Show the answer to a hidden call as the agent's own message."""
    shown: list[AnyMessage] = []
    for message in messages:
        if message is receipt and not show_this_call:
            while not isinstance(shown.pop(), AIMessage):
                pass
            break
        is_hidden = message.response_metadata.get("hide_call")
        if is_hidden and shown and len(getattr(shown[-1], "tool_calls", ())) == 1:
            answer = message.response_metadata["subagent"]
            kind = HumanMessage if answer["type"] == "human" else AIMessage
            shown[-1] = kind(message.content, name=answer["name"], id=f"{message.id}:answer")
        else:
            shown.append(message)
    return shown
