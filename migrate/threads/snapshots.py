"""A checkpoint and its pending writes, in the same form for every store."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from migrate.threads.encoding import Packed, fields, unpack

KNOWN_VERSION = 4
BRANCH = "branch:to:"
START = "__start__"
SENDS = "__pregel_tasks"
INTERRUPT = "__interrupt__"
ERROR = "__error__"
RESUME = "__resume__"
# Writes that came with the caller's Command, not from a task.
CALLER = "00000000-0000-0000-0000-000000000000"


class Key(NamedTuple):
    thread: str
    namespace: str
    id: str


class Write(NamedTuple):
    task: str
    position: int
    channel: str
    kind: str
    data: bytes
    path: str = ""

    @property
    def value(self) -> Any:
        return unpack(self.kind, self.data)

    @property
    def interrupts(self) -> list[dict[str, Any]]:
        value = self.value
        return [fields(one) for one in (value if isinstance(value, list) else [value])]

    @property
    def is_output(self) -> bool:
        """Whether it shows that its task finished."""
        bookkeeping = self.channel in (INTERRUPT, RESUME) or self.channel.startswith("__error")
        return self.task != CALLER and not bookkeeping


@dataclass
class Snapshot:
    key: Key
    parent_id: str | None
    checkpoint: dict[str, Any]
    metadata: dict[str, Any]
    writes: list[Write] = field(default_factory=list)
    unreadable: str = ""
    """Why `checkpoint` lacks some or all of its values."""

    @property
    def is_legible(self) -> bool:
        """Whether it can be told from a finished one."""
        version = self.checkpoint.get("v")
        return isinstance(version, int) and version <= KNOWN_VERSION

    @property
    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = self.checkpoint.get("channel_values", {})
        return values

    @property
    def messages(self) -> list[Any]:
        messages = self.values.get("messages")
        return messages if isinstance(messages, list) else []

    @property
    def sends(self) -> list[tuple[str, Any]]:
        """The node and the argument of each pending Send."""
        sends = self.values.get(SENDS) or self.checkpoint.get("pending_sends") or []
        return [tuple(send.arguments[:2]) for send in sends if isinstance(send, Packed)]

    @property
    def triggered(self) -> list[str]:
        """The nodes that an edge leads to, and that have not run since."""
        versions, seen = self.checkpoint.get("channel_versions", {}), self.seen
        nodes = []
        for channel in self.values:
            if channel.startswith(BRANCH):
                node = channel.removeprefix(BRANCH)
                last = seen.get(node, {}).get(channel)
                if last is None or versions.get(channel, last) > last:
                    nodes.append(node)
        return nodes

    @property
    def next_nodes(self) -> list[str]:
        return [node for node, _ in self.sends] + self.triggered

    @property
    def seen(self) -> dict[str, dict[str, Any]]:
        seen: dict[str, dict[str, Any]] = self.checkpoint.get("versions_seen", {})
        return seen

    @property
    def node_names(self) -> set[str]:
        """Every node that has run or is about to."""
        return {name for name in [*self.seen, *self.next_nodes] if not name.startswith("__")}

    @property
    def is_stopped(self) -> bool:
        """Whether an interrupt or an error was recorded."""
        return any(write.channel in (INTERRUPT, ERROR) for write in self.writes)

    @property
    def is_unfinished(self) -> bool:
        return bool(self.next_nodes) or self.is_stopped

    @property
    def interrupts(self) -> list[dict[str, Any]]:
        return [one for write in self.interrupt_writes for one in write.interrupts]

    @property
    def interrupt_writes(self) -> list[Write]:
        finished = {write.task for write in self.writes if write.is_output}
        return [w for w in self.writes if w.channel == INTERRUPT and w.task not in finished]
