"""LangGraph's ids for tasks and interrupts. Each depends on the namespace that it runs in.

A conversion trusts these only as far as they reproduce the stored ids and the app confirms them.
"""

from dataclasses import dataclass
from uuid import UUID

from xxhash import xxh3_128_hexdigest

from migrate.threads.runs import within
from migrate.threads.snapshots import BRANCH, Snapshot


@dataclass(frozen=True)
class Task:
    node: str
    send: int | None = None
    """Its place among the pending Sends, if a Send made it."""
    triggers: tuple[str, ...] = ()

    @classmethod
    def after_edge(cls, node: str) -> "Task":
        return cls(node, triggers=(BRANCH + node,))

    def id_at(self, snapshot: Snapshot) -> str:
        cause = ["__pregel_pull", *sorted(self.triggers)]
        if self.send is not None:
            cause = ["__pregel_push", str(self.send)]
        step = str(snapshot.metadata.get("step", -1) + 1)
        parts = [within(snapshot.key.namespace, self.node), step, self.node, *cause]
        digest = xxh3_128_hexdigest(UUID(snapshot.key.id).bytes + "".join(parts).encode())
        return str(UUID(digest))

    def namespace_at(self, snapshot: Snapshot) -> str:
        return within(snapshot.key.namespace, f"{self.node}:{self.id_at(snapshot)}")

    @property
    def path(self) -> str:
        """The key by which LangGraph orders the writes of one step."""
        if self.send is None:
            return f"~__pregel_pull, {self.node}"
        return f"~__pregel_push, {self.send:010d}, {0:010d}"


def pending_tasks(snapshot: Snapshot) -> list[Task]:
    sent = [Task(node, send=place) for place, (node, _) in enumerate(snapshot.sends)]
    return sent + [Task.after_edge(node) for node in snapshot.triggered]


def interrupt_id(task_namespace: str, answered: int = 0) -> str:
    text = f"{task_namespace}|{answered}" if answered else task_namespace
    return xxh3_128_hexdigest(text.encode())
