"""What the command needs from a checkpoint store."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from migrate.threads.snapshots import Key, Snapshot


class Head(NamedTuple):
    """The newest checkpoint of a namespace, and those of the graphs that it ran inside."""

    key: Key
    parents: dict[str, str]


class Store(Protocol):
    name: str
    """Safe to print."""

    def roots(self, after: str | None, limit: int) -> list[Key]:
        """List the newest top-level checkpoint of each of the next threads, in order."""

    def heads(self, threads: Sequence[str]) -> list[Head]: ...

    def read(self, keys: Sequence[Key], *, state: bool = True) -> dict[Key, Snapshot]:
        """Read the checkpoints that exist. Without `state`, only what steers a run is needed."""

    def exclusive(self) -> AbstractContextManager[None]:
        """Open one transaction, during which nobody else writes."""

    def add(self, snapshot: Snapshot) -> None: ...

    def remove(self, key: Key) -> None: ...
