"""A run in progress: the newest checkpoint of each graph that is running, one inside another."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from migrate.threads.snapshots import Key, Snapshot, Write
from migrate.threads.store import Head, Store

# "node:task", and "|1" for the second graph that the same task runs.
CHILD = re.compile(r"(?P<node>[^|]+):(?P<task>[^|:]+)(?P<call>\|\d+)?")


@dataclass
class Run:
    snapshot: Snapshot
    children: dict[str, "Run"]
    """By the part of the namespace that they add."""
    earlier: list[Key]
    """The graphs that earlier steps of this one ran, newest first."""

    def walk(self) -> Iterator["Run"]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    @property
    def snapshots(self) -> list[Snapshot]:
        return [run.snapshot for run in self.walk()]

    @property
    def interrupts(self) -> list[dict[str, Any]]:
        """The interrupts that still wait for an answer."""
        writes = self.snapshot.interrupt_writes
        return [one for w in writes for one in w.interrupts if not self.is_answered(w, one)]

    def is_answered(self, write: Write, interrupt: dict[str, Any]) -> bool:
        """Tell whether an interrupt that is on record has been answered.

        A task keeps its last one on record, though the graph inside it has moved on.
        """
        inside = [run for part, run in self._unfinished().items() if write.task in part]
        return bool(inside) and not any(interrupt in run.interrupts for run in inside)

    @property
    def is_stopped(self) -> bool:
        """Whether an interrupt or an error was recorded, all the way in."""
        inside = self._unfinished().values()
        return self.snapshot.is_stopped and (not inside or any(run.is_stopped for run in inside))

    def _unfinished(self) -> dict[str, "Run"]:
        return {part: run for part, run in self.children.items() if run.snapshot.is_unfinished}


def read_runs(store: Store, roots: Sequence[Key]) -> dict[Key, Run]:
    heads = defaultdict(list)
    for head in store.heads([root.thread for root in roots]):
        heads[head.key.thread].append(head)
    snapshots = store.read([key for root in roots for key in _running(root, heads[root.thread])])
    found = (root for root in roots if root in snapshots)
    return {root: _run_at(root, heads[root.thread], snapshots) for root in found}


def _run_at(key: Key, heads: Sequence[Head], snapshots: dict[Key, Snapshot]) -> Run:
    current, earlier = _inside(key, heads)
    children = {
        part: _run_at(child, heads, snapshots)
        for part, child in current.items()
        if child in snapshots
    }
    return Run(snapshots[key], children, earlier)


def newest_root(store: Store, thread: str) -> Key | None:
    return next((head.key for head in store.heads([thread]) if not head.key.namespace), None)


def fingerprint(snapshots: Iterable[Snapshot]) -> str:
    """Make a digest that changes whenever the run takes a step or records anything."""
    facts = sorted((*s.key, sorted(write[:5] for write in s.writes)) for s in snapshots)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def within(namespace: str, part: str) -> str:
    return f"{namespace}|{part}" if namespace else part


def _running(key: Key, heads: Sequence[Head]) -> Iterator[Key]:
    yield key
    for child in _inside(key, heads)[0].values():
        yield from _running(child, heads)


def _inside(key: Key, heads: Sequence[Head]) -> tuple[dict[str, Key], list[Key]]:
    prefix = within(key.namespace, "")
    current, earlier = {}, []
    for head in heads:
        part = head.key.namespace[len(prefix) :]
        if head.key.namespace.startswith(prefix) and CHILD.fullmatch(part):
            if head.parents.get(key.namespace) == key.id:
                current[part] = head.key
            else:
                earlier.append(head.key)
    return current, sorted(earlier, key=lambda child: child.id, reverse=True)
