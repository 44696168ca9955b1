"""For an app with an agent that is not simply one of LangChain's prebuilt ones."""

from typing import Any

from langgraph.graph import add_messages

from ..conversation import Messages


def _added_messages(shown: Messages, output: Any) -> Messages:
    """Find an agent's own messages, by id, since it may trim what it was shown."""
    known_ids = {message.id for message in shown}
    # An agent may return dicts. This makes each a message, with an id.
    messages: Any = add_messages(output["messages"], [])
    return [message for message in messages if message.id not in known_ids]
