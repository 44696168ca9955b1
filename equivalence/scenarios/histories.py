"""Conversations that come before a scenario's first message."""

from typing import Literal

from equivalence.protocol import Json
from equivalence.scenarios.markers import EARLIER, FILLER, Facts, image_block

History = Literal["", "long", "mixed"]

# More than the windows that people choose: the last 10, 20 or 50 messages.
LONG_HISTORY = 60


def earlier_messages(kind: History, facts: Facts) -> list[Json]:
    if kind == "long":
        roles = ("user", "assistant") * (LONG_HISTORY // 2)
        return [{"role": role, "content": facts.plant(EARLIER, FILLER[:200])} for role in roles]
    if kind == "mixed":
        caption = {"type": "text", "text": facts.plant("the user's caption", "Look at this.")}
        return [
            {"role": "system", "content": facts.plant("the caller's system message", "Be exact.")},
            {"role": "user", "content": [caption, image_block("user")]},
            {"role": "assistant", "content": facts.plant(EARLIER, "I see it.")},
        ]
    return []
