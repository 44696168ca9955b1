"""What the caller knows about the two sides from their source. The engine resolves no imports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from equivalence.results import SideName

OUTSIDE = ".outside"
"""The folder, in a side's copy, for the project's packages that lie outside the app's folder."""


@dataclass(frozen=True)
class Edit:
    """A file that differs between the sides beyond what `migrate apply` would write.

    None stands for a file that does not exist.
    """

    path: str
    old: bytes | None
    expected: bytes | None
    """What `migrate apply` would make of the old file."""
    new: bytes | None


@dataclass(frozen=True)
class Reader:
    """A place in the old app that reads what a supervisor gives out."""

    path: str
    line: int
    supervisor: str
    """The file that makes the supervisor."""
    needs: Literal["nothing", "keep", "graph"]
    """The least that the migrated supervisor must offer, for this code to see what it saw."""
    evidence: str
    supervisor_line: int = 0


@dataclass(frozen=True)
class FunctionStart:
    """Where a function begins."""

    path: str
    line: int


class Analysis(Protocol):
    """Paths start from a side's folder. An answer is worked out when it is first asked for."""

    def work_ahead(self) -> None:
        """Start on the slow answers in the background, while the apps are imported."""

    def paths(self, side: SideName) -> Sequence[str]:
        """List a side's files, .env files too, whatever the app has since written to its copy."""

    def read(self, side: SideName, path: str) -> bytes | None:
        """Give the content of one of `paths`, or else None."""

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores the file."""

    def helpers(self, path: str) -> Mapping[str, bool]:
        """Name the helpers of `migrate apply` in a new file, each with whether it was edited."""

    def migrations(self) -> Sequence[Mapping[str, bytes]]:
        """Give the files that `migrate apply` would write to the old side, for each likely form."""

    def edits(self) -> Sequence[Edit] | None:
        """List what changed beyond the migration. None against a baseline, which holds no files."""

    def imports(self, side: SideName, file: str) -> Sequence[str]:
        """List the project's files that `file` imports directly."""

    def importers(self, side: SideName, file: str) -> Sequence[str]:
        """List the project's files that import `file` directly."""

    def readers(self) -> Sequence[Reader]:
        """List the readers of the old side's supervisors. Empty against a baseline."""

    def graph_users(self) -> Sequence[FunctionStart]:
        """List the old side's functions that run or read a supervisor, directly or not."""
