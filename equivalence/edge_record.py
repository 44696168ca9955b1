"""What the app's own code did on one side. A baseline holds the old side's."""

from dataclasses import dataclass, field
from typing import Literal

DriverName = Literal["script", "command"]


@dataclass(frozen=True)
class Run:
    """One run of a script or a command. A field that is not compared is never stored either."""

    name: str
    """The script's path, or the command without its secrets."""
    driver: DriverName = "script"
    command: str = field(default="", compare=False)
    """The command as the user gave it."""
    status: int = 0
    failure: str = ""
    """Why it did not get to its end."""
    reached_supervisor: bool = False
    lines: tuple[str, ...] = field(default=(), compare=False)
    """The gist of the start of the output, for a report to show."""
    last_line: str = field(default="", compare=False)
    """The gist of the last line, if the status is not 0."""
    shown: tuple[str, ...] = ()
    """The labels of the marked texts in the output."""
    names: tuple[str, ...] = ()
    """The agents that the output names."""
    shown_at_times: tuple[str, ...] = ()
    """Marked texts that only one of two runs showed."""


@dataclass(frozen=True)
class EdgeRecord:
    """What the old side's own code did, for one language."""

    runs: tuple[Run, ...] = ()
    imported: tuple[str, ...] = ()
    not_imported: tuple[str, ...] = ()
    """Modules that failed to import, or that there was no time for."""
    readers_not_run: tuple[str, ...] = ()
    """The calls of a graph that no run made, as `path:line`."""
