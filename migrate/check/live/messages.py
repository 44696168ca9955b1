"""Finds the questions and tool results in messages, in OpenAI's form or LangChain's."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from equivalence.live.conversations import Content, Question, StoredResult

Message = dict[str, Any]

USER_ROLES = ("user", "human")
OTHER_ROLES = ("assistant", "ai", "model", "system", "developer", "tool", "function")


def why_not_a_message(message: Message) -> str:
    """Say what would make a question in this message go unasked. Empty if nothing would."""
    role = _role(message)
    if role in USER_ROLES:
        return "" if _content(message) else "is the user's, and has no `content`"
    if role in OTHER_ROLES:
        return ""
    if not role:
        return "has no `role`"
    return f"has the role {role!r}. The known ones are user, assistant, system and tool."


def questions_in(messages: Iterable[Message]) -> list[Question]:
    """List each user turn, with the tool results that follow it."""
    questions: list[Question] = []
    calls: dict[str, tuple[str, Any]] = {}
    for message in messages:
        role, content = _role(message), _content(message)
        calls.update(_calls(message))
        call = calls.get(str(message.get("tool_call_id")))
        if role in USER_ROLES and content:
            questions.append(Question(content))
        elif role == "tool" and call and questions:
            questions[-1].results.append(StoredResult(*call, content))
    return questions


def _role(message: Message) -> str:
    return str(message.get("role") or message.get("type") or "").strip().casefold()


def _content(message: Message) -> Content:
    content = message.get("content")
    if isinstance(content, str | list):
        return content
    return "" if content is None else json.dumps(content, default=str)


def _calls(message: Message) -> Iterator[tuple[str, tuple[str, Any]]]:
    listed = message.get("tool_calls")
    for call in listed if isinstance(listed, list) else ():
        function = call.get("function", call) if isinstance(call, dict) else None
        if isinstance(function, dict):
            arguments = _decoded(function.get("arguments", function.get("args")))
            yield str(call.get("id")), (str(function.get("name")), arguments)


def _decoded(arguments: Any) -> Any:
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):  # Models do write such arguments.
        return arguments
