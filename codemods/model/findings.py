"""What a migration has to tell the owner, in either language."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["blocker", "note"]


@dataclass(frozen=True, order=True)
class Location:
    """A place in a file as it was read. `path` is relative to the root, with forward slashes."""

    path: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Code:
    """A kind of finding. Ids and names never change once released."""

    id: str
    name: str
    severity: Severity
    summary: str
    remedy: str
    # For a finding that no rule owns: a line or two that would have it.
    example: str = ""
    # A note that leaves the owner something to do or to decide. Other notes only inform.
    is_task: bool = False
    # The same in TypeScript, where `example` is in Python and both languages have the finding.
    typescript_example: str = ""

    def at(self, location: Location, message: str = "", *, remedy: str = "") -> "Finding":
        return Finding(
            self, self.severity, location, message or self.summary, remedy or self.remedy
        )


@dataclass(frozen=True)
class Finding:
    code: Code
    severity: Severity
    location: Location
    message: str
    remedy: str

    @property
    def is_task(self) -> bool:
        return self.severity == "blocker" or self.code.is_task
