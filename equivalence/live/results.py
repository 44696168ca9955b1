"""What a live check found. Its text comes from users and models: escape it for display."""

from dataclasses import astuple, dataclass
from typing import Literal

from equivalence.results import Verdict

Finding = Literal["same", "different", "inconclusive"]
LOOP = "loop"
"""The `error` of a question on which the models never stopped."""


@dataclass(frozen=True)
class Usage:
    """Model calls, with the provider's own token counts."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    uncounted_calls: int = 0
    """Those answered without token counts."""
    seconds: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Attempt:
    """What one side did with one question, once."""

    workers: tuple[str, ...] = ()
    """In calling order, under the old side's names."""
    tools: tuple[str, ...] = ()
    answer: str = ""
    error: str = ""
    """The exception's class, or `LOOP`."""
    error_text: str = ""
    usage: Usage = Usage()
    refusal: str = ""
    """What the provider said, if it refused a request. The app may have caught that."""

    @property
    def shows_nothing(self) -> bool:
        """Whether it ended, or was thrown off, before the models had made their choices."""
        return bool(self.refusal) or self.error not in ("", LOOP)

    @property
    def route(self) -> tuple[object, ...]:
        """What must agree. Order and repeated tool calls vary too much by themselves to count."""
        return (self.error,) if self.error else (sorted(self.workers), set(self.tools))


@dataclass(frozen=True)
class QuestionResult:
    """One question, with each side's attempts: the first, and then the repeats that got to it."""

    supervisor: str
    conversation: str
    turn: int
    """Counts from 1."""
    text: str
    finding: Finding
    reason: str
    old: tuple[Attempt, ...]
    new: tuple[Attempt, ...]

    @property
    def is_unchecked(self) -> bool:
        """Whether the old side gave nothing to compare with."""
        if self.finding == "different":
            return False
        return not self.old or any(attempt.shows_nothing for attempt in self.old)


@dataclass(frozen=True)
class LiveResult:
    """Everything that one live check found."""

    questions: tuple[QuestionResult, ...] = ()
    models: tuple[str, ...] = ()
    repeats: int = 0
    unfinished: str = ""
    """Why the check could not start, or stopped early."""
    unasked: int = 0
    """Questions that have no result because of that."""
    spent: Usage = Usage()
    """By this run, on both sides, with its repeats."""
    notes: tuple[str, ...] = ()

    def count(self, finding: Finding) -> int:
        return sum(question.finding == finding for question in self.questions)

    @property
    def unchecked(self) -> int:
        """How many of the inconclusive questions failed on the old side."""
        return sum(question.is_unchecked for question in self.questions)

    @property
    def verdict(self) -> Verdict:
        if self.count("different"):
            return Verdict.DIFFERENT
        passed = self.count("same") and not self.unfinished and not self.unchecked
        return Verdict.EQUIVALENT if passed else Verdict.UNCHECKED

    @property
    def totals(self) -> tuple[Usage, Usage]:
        """Old and new, over the first attempt at each question that both sides were asked."""
        both = [one for one in self.questions if one.old and one.new]
        old = sum((one.old[0].usage for one in both), Usage())
        return old, sum((one.new[0].usage for one in both), Usage())
