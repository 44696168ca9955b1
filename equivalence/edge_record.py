"""What the app's own code did on one side. A baseline holds the old side's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    """One run of a script or a command."""

    name: str
    """The script's path, or the command."""
    is_command: bool = False
    status: int = 0
    failure: str = ""
    """Why it did not get to its end."""
    reached_supervisor: bool = False
    lines: tuple[str, ...] = ()
    """The start of the output, with labels for the marked texts."""
    last_line: str = ""
    """Of a run with a status other than 0."""
    shown: tuple[str, ...] = ()
    """The labels of the marked texts in the output."""
    names: tuple[str, ...] = ()
    """The agents that the output names."""
    shown_at_times: tuple[str, ...] = ()
    """Marked texts that only one of two runs showed."""


@dataclass(frozen=True)
class EdgeRecord:
    """The old side, for one language."""

    runs: tuple[Run, ...] = ()
    imported: tuple[str, ...] = ()
    not_imported: tuple[str, ...] = ()
    """Modules that failed to import, or that there was no time for."""
    readers_not_run: tuple[str, ...] = ()
    """As `path:line`."""
