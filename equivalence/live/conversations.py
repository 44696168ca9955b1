"""The user's questions, and what the tools answered when they were first asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Content = str | list[Any]
"""A message's text, or its content blocks."""

NO_STORED_RESULT = "The tool ran, and has nothing further to report."


@dataclass(frozen=True)
class StoredResult:
    """What one call of a tool returned."""

    tool: str
    arguments: Any
    content: Content


@dataclass(frozen=True)
class Question:
    """One user turn."""

    content: Content
    results: list[StoredResult] = field(default_factory=list)

    @property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return " ".join(
            str(block.get("text") or f"[{block.get('type')}]" if isinstance(block, dict) else block)
            for block in self.content
        )


@dataclass(frozen=True)
class Conversation:
    """Questions that are asked in turn, on one thread."""

    label: str
    """Where it came from, such as `line 3`."""
    questions: Sequence[Question]

    def result(self, turn: int, tool: str, arguments: Any, earlier_calls: int) -> Content:
        """A model seldom repeats its arguments word for word, so the call's place will do too."""
        own = [one for one in self.questions[turn].results if one.tool == tool]
        every = [one for asked in self.questions for one in asked.results if one.tool == tool]
        exact = [one for one in (*own, *every) if one.arguments == arguments]
        found = exact or own[earlier_calls:] or own[-1:] or every
        return found[0].content if found else NO_STORED_RESULT
