"""A run in progress: the newest checkpoint of each graph that is running, one inside another."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from migrate.threads.snapshots import Key, Snapshot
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


def read_runs(store: Store, roots: Sequence[Key]) -> dict[Key, Run]:
    heads = defaultdict(list)
    for head in store.heads([root.thread for root in roots]):
        heads[head.key.thread].append(head)
    snapshots = store.read([key for root in roots for key in _running(root, heads[root.thread])])

    def build(key: Key) -> Run:
        current, earlier = _inside(key, heads[key.thread])
        children = {part: build(child) for part, child in current.items() if child in snapshots}
        return Run(snapshots[key], children, earlier)

    return {root: build(root) for root in roots if root in snapshots}


def newest_root(store: Store, thread: str) -> Key | None:
    return next((head.key for head in store.heads([thread]) if not head.key.namespace), None)


def fingerprint(snapshots: Iterable[Snapshot]) -> str:
    """Changes whenever the run takes a step or records anything."""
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
