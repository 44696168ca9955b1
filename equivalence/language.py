"""What the engine needs to know about a language: where its supervisors are, and its probe."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from equivalence.settings import Side


@dataclass(frozen=True)
class Entry:
    """One way of making the app build its graphs."""

    file: str
    """A path from the app's folder, with forward slashes, or a module's name."""
    name: str = ""
    """What to take from the file, and to call if it is a factory."""
    main: bool = False
    """Run the file as a script."""
    dummies: tuple[str, ...] = ()
    """Environment variables to make up first, since an earlier try failed without them."""
    lenient: bool = False
    """Pass over any statement that needs a service, since an earlier try failed on one."""

    def __str__(self) -> str:
        return f"{self.file}:{self.name}" if self.name else self.file


@dataclass(frozen=True)
class Site:
    """A place in the source that makes a supervisor."""

    file: str
    lines: tuple[int, int] | None
    """First and last line of the call. With None, any supervisor made in the file will do."""
    attempts: tuple[Entry, ...]
    """Tried in order, until the app has made and compiled the supervisor."""
    certain: bool = True
    """False for a guess in an app that is already migrated: it may hold no supervisor."""
    served: tuple[Entry, ...] = ()
    """What langgraph.json names in this file. A server loads it, and gives it a checkpointer."""
    stands_alone: bool = False
    """No file imports this one, and no server loads it."""


@dataclass(frozen=True)
class Launch:
    """How to start a probe. The engine adds the scrubbed environment and the containment."""

    command: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    script: Sequence[str] = ()
    """Runs the file that follows on scripted models. Empty where the probe forks to do that."""
    required: Sequence[str] = ()
    """Variables that the app insists on. Each gets a dummy value, unless it has one."""


class SourceFiles(Protocol):
    """An app's source files, by their path from its folder, with forward slashes."""

    sources: dict[str, bytes]

    def importers(self, file: str) -> list[str]:
        """List the files that import `file`, directly or not, nearest first."""

    def packages(self, files: Iterable[str]) -> list[str]:
        """List what these files, and those that they import, need from outside the project."""


@dataclass(frozen=True)
class Language:
    """A language whose apps can be checked."""

    name: str
    suffixes: tuple[str, ...]
    find_sites: Callable[[Side], list[Site]]
    launch: Callable[[Side], Launch]
    """Raises `CheckError`, saying what to install, when the probe cannot run."""
    project: Callable[[Side], SourceFiles]
