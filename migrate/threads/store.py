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
        """The newest top-level checkpoint of each of the next threads, in order."""

    def heads(self, threads: Sequence[str]) -> list[Head]: ...

    def read(self, keys: Sequence[Key], *, state: bool = True) -> dict[Key, Snapshot]:
        """Those that exist. Without `state`, values that don't steer the run may be left out."""

    def exclusive(self) -> AbstractContextManager[None]:
        """One transaction, during which nobody else writes."""

    def add(self, snapshot: Snapshot) -> None: ...

    def remove(self, key: Key) -> None: ...
