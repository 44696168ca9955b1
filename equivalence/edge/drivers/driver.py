"""What every way into an app's own code has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from equivalence.edge.outputs import without_noise
from equivalence.edge.runner import Runner
from equivalence.edge.scope import Scope
from equivalence.edge.verdicts import differences, expected_change, why_unchecked
from equivalence.edge_record import Run
from equivalence.results import Difference, Exchange, ExpectedChange, NotChecked
from equivalence.settings import Settings


@dataclass(frozen=True)
class Findings:
    """What the comparison of two runs found."""

    differences: Sequence[Difference]
    expected_change: ExpectedChange | None = None
    exchanges: Sequence[Exchange] = ()


class Driver(ABC):
    """Runs one kind of task on a side, and compares the old side's run with the new side's.

    A task is a `Run` that has only its name so far, or the old side's run, to be repeated.
    """

    repeats_old_run = False
    """The new side needs the old side's run as its task, so the two cannot run at once."""

    @abstractmethod
    def tasks(self, scope: Scope) -> list[Run]:
        """Find what there is to run."""

    @abstractmethod
    def run(self, side: Runner, task: Run, scope: Scope) -> Run:
        """Carry out a task."""

    @abstractmethod
    def gaps(
        self, old: Sequence[Run], new: Mapping[str, Run], scope: Scope
    ) -> Iterator[NotChecked]:
        """Name what these runs leave unchecked. `new` lacks those that were not repeated."""

    def recorded(self, runs: Sequence[Run], settings: Settings) -> list[Run]:
        """Choose which of a baseline's runs to repeat."""
        return list(runs)

    def is_worth_repeating(self, old: Run) -> bool:
        """Tell whether the old side's run got far enough to be compared with another."""
        return not why_unchecked(old)

    def can_compare(self, old: Run, new: Run) -> bool:
        """Tell whether the two runs show anything about the migration."""
        return self.is_worth_repeating(old)

    def output_counts(self, old: Run) -> bool:
        """Tell whether the output is compared, and not only how the run ends."""
        return old.reached_supervisor

    def without_noise(self, first: Run, second: Run) -> Run:
        """Keep what two runs of the old side agree on."""
        return without_noise(first, second)

    def compare(self, old: Run, new: Run, settings: Settings) -> Findings:
        found = differences(old, new, settings, status_only=not self.output_counts(old))
        if self.output_counts(old) and all(one.accepted for one in found):
            return Findings(found, expected_change(old, new))
        return Findings(found)
