"""A conversation in the shape that model providers accept."""

import re
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

Messages = list[AnyMessage]
MEDIA_TYPES = ("image", "audio", "video", "file")


def _acceptable(messages: Messages) -> Messages:
    return _with_media_after_results(_with_every_call_answered(messages))


def _with_every_call_answered(messages: Messages) -> Messages:
    """Put each tool call's result directly after the call.

    Providers reject any other order. A failure or an abandoned interrupt leaves a
    call with no result, and a reply sent during a pause lands between the two.
    """
    ordered: Messages = []
    positions: dict[str, int] = {}
    for message in messages:
        if isinstance(message, ToolMessage) and message.tool_call_id in positions:
            ordered[positions.pop(message.tool_call_id)] = message
            continue
        ordered.append(message)
        for call in getattr(message, "tool_calls", []):
            call_id = call["id"]
            positions[call_id] = len(ordered)
            placeholder = ToolMessage(
                "No result.", tool_call_id=call_id, id=f"{message.id}:{call_id}"
            )
            ordered.append(placeholder)
    return ordered


def _with_media_after_results(messages: Messages) -> Messages:
    """Move agents' media from their results to user messages.

    OpenAI and Groq take only text in a result. Mistral takes no user message right
    after a result, so an assistant's message stands between the two.
    """
    shown: Messages = []
    attachments: Messages = []
    for message in messages:
        if not isinstance(message, ToolMessage):
            shown += attachments
            attachments = []
        elif "agent" in message.response_metadata and (media := _media_in(message)):
            attachments += [
                AIMessage("The attachments follow.", id=f"{message.id}:notice"),
                HumanMessage(media, id=f"{message.id}:media"),
            ]
            message = message.model_copy(update={"content": str(message.text)})
        shown.append(message)
    return shown + attachments


def _media_in(message: AnyMessage) -> list[Any]:
    return [block for block in message.content_blocks if block["type"] in MEDIA_TYPES]


def _without_signed_thinking(message: AnyMessage) -> AnyMessage:
    """Leave out thinking that is valid only under the prompt that produced it.

    Claude rejects it from another agent, except for Claude 3 and 4, which need it.
    """
    model_name = message.response_metadata.get("model_name", "claude")
    is_signed = re.search(r"claude(?!-3|-\w+-4)", str(model_name))
    if isinstance(message.content, str) or not is_signed:
        return message
    content = [
        block
        for block in message.content
        if isinstance(block, str) or not _is_reasoning(block)
    ]
    return message.model_copy(update={"content": content})


def _is_reasoning(block: Any) -> bool:
    # LangChain keeps a block that it has no standard type for under "value".
    block_type = block.get("value", block).get("type", "")
    return "reasoning" in block_type or "thinking" in block_type


def _own_steps(messages: Messages) -> Messages:
    """Return the supervisor's tool calls and results since anyone else last spoke."""
    kept_ids: set[str] = set()
    for message in messages:
        kept_ids.update(message.response_metadata.get("kept", []))

    steps: Messages = []
    speakers = set()
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            speakers.add(message.name)
        is_step = isinstance(message, ToolMessage) or getattr(message, "tool_calls", [])
        is_from_agent = "agent" in message.response_metadata or message.id in kept_ids
        if not is_step or is_from_agent or len(speakers) > 1:
            break
        steps.insert(0, message)

    # A result whose call lies further back is not one of these steps.
    while steps and isinstance(steps[0], ToolMessage):
        del steps[0]
    return steps
