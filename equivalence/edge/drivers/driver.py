"""What every way into an app's own code has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from equivalence.edge.runner import Runner
from equivalence.edge.verdicts import differences, why_unchecked
from equivalence.edge_record import Run
from equivalence.language import Project
from equivalence.results import Difference, NotChecked
from equivalence.settings import Settings


@dataclass(frozen=True)
class Scope:
    """The code around one language's supervisors, on one side."""

    project: Project
    users: Sequence[str]
    """The supervisors' files and those that import them, without tests."""
    settings: Settings


class Driver(ABC):
    """Runs one kind of task on a side, and compares the old side's run with the new side's.

    A task is a `Run` that has only its name so far, or the old side's run, to be repeated.
    """

    @abstractmethod
    def tasks(self, scope: Scope) -> list[Run]:
        """Find what there is to run."""

    @abstractmethod
    def run(self, side: Runner, task: Run) -> Run:
        """Carry out a task."""

    def recorded(self, runs: Sequence[Run], settings: Settings) -> list[Run]:
        """Choose which of a baseline's runs to repeat."""
        return list(runs)

    def output_counts(self, old: Run) -> bool:
        """Tell whether the output is compared, and not only how the run ends."""
        return old.reached_supervisor

    def can_compare(self, old: Run, new: Run) -> bool:
        """Tell whether the two runs show anything about the migration."""
        return not why_unchecked(old)

    def differences(self, old: Run, new: Run, settings: Settings) -> list[Difference]:
        return differences(old, new, settings, status_only=not self.output_counts(old))

    @abstractmethod
    def gaps(self, old: Sequence[Run], new: Mapping[str, Run]) -> Iterator[NotChecked]:
        """Name what these runs leave unchecked. `new` lacks those that were not repeated."""
