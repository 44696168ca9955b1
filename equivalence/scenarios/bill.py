"""Counts what a run sends to its models, and what two options would spare them."""

from collections import Counter
from collections.abc import Sequence

from equivalence.protocol import Message
from equivalence.scenarios.markers import TASK, size
from equivalence.scenarios.trace import CHARACTERS_PER_TOKEN, Setup


class Bill:
    """Follows one run."""

    def __init__(self) -> None:
        self.model_calls = 0
        self._characters = 0
        self._avoidable: Counter[str] = Counter()

    def add(
        self,
        messages: Sequence[Message],
        setup: Setup,
        inherited: Sequence[Message],
        *,
        handoffs: int,
        workings: int,
    ) -> None:
        """Charge for one model call, by an agent that was started with `inherited`.

        In its view are `handoffs` calls of workers, and `workings` characters of the steps by
        which workers came to their answers.
        """
        self.model_calls += 1
        self._characters += size(messages) - len(setup.prompt)
        self._avoidable["last_message"] += workings
        tasks = handoffs + bool(inherited)
        passed_on = size([message for message in messages if message in inherited])
        self._avoidable["--context task"] += passed_on - tasks * len(TASK)

    @property
    def conversation_tokens(self) -> int:
        return self._characters // CHARACTERS_PER_TOKEN

    @property
    def avoidable_tokens(self) -> dict[str, int]:
        return {name: count // CHARACTERS_PER_TOKEN for name, count in self._avoidable.items()}
