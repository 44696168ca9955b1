"""Agents' own messages in the supervisor's conversation."""

from typing import Any, Literal

from langchain_core.messages import ToolMessage, convert_to_messages

from .conversation import Messages
from .results import ShapeResult, _final_answer, full_history

Keep = Literal["answer", "steps"]


def _receipt_and_kept(result: ToolMessage, own: Messages, keep: Keep) -> Messages:
    """Return what `keep` stores in place of `result`: a receipt, then the messages.

    The receipt lists their ids, so that the supervisor can be shown them as one result.
    """
    # In a thread that the old library paused, the agent saw a receipt with another id.
    kept = [message for message in own if message.name != result.name]
    if keep == "answer":
        kept = _final_answer(kept)

    agent_name = result.response_metadata["agent"]
    metadata = {"agent": agent_name, "kept": [message.id for message in kept]}
    if kept and result.content != full_history(kept):
        metadata["result"] = result.content
    content = f"Successfully transferred to {agent_name}"
    update = {"content": content, "response_metadata": metadata}
    return [result.model_copy(update=update), *kept]


def _with_kept_as_results(messages: Messages) -> Messages:
    """Show the supervisor each agent's kept messages as the result of its call."""
    by_id = {message.id: message for message in messages}
    shown: Messages = []
    folded_ids = set()
    for message in messages:
        metadata = message.response_metadata
        kept = [by_id[key] for key in metadata.get("kept", []) if key in by_id]
        if kept:
            folded_ids.update(metadata["kept"])
            content = metadata.get("result", full_history(kept))
            message = message.model_copy(update={"content": content})
        shown.append(message)
    return [message for message in shown if message.id not in folded_ids]


def _rewritten_messages(
    stored: Messages, shown: Messages, output: dict[str, Any], returns: ShapeResult
) -> list[Any]:
    """Find the stored messages that an agent rewrote, as it may to redact them."""
    stored_ids = {message.id for message in stored}
    before = {message.id: message.content for message in shown}
    returned = convert_to_messages(output["messages"])
    if returns is not full_history:
        returned = returned[-1:]
    return [
        message
        for message in returned
        if message.id in stored_ids
        and message.content != before.get(message.id, message.content)
    ]
