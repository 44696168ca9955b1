"""A checkpoint and its pending writes, in the same form for every store."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from migrate.threads.encoding import JSON, Packed, fields, unpack

KNOWN_VERSION = 4
BRANCH = "branch:to:"
# Earlier releases have a channel for each edge: `start:NODE`, and `branch:FROM:CONDITION:NODE`.
EDGE_CHANNELS = ("start:", "branch:")
JOIN_CHANNEL = "join:"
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
    def is_failure(self) -> bool:
        """Whether it records an error. Some releases record a handoff as one, which it is not."""
        return self.channel == ERROR and b"ParentCommand" not in (self.data or b"")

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
    holds_json: bool = False

    @property
    def is_legible(self) -> bool:
        """Whether it can be told from a finished one."""
        version = self.checkpoint.get("v")
        return isinstance(version, int) and version <= KNOWN_VERSION and not self.unknown_channel

    @property
    def is_early(self) -> bool:
        """Whether a release before LangGraph 0.5 wrote it."""
        return self.is_legible and self.checkpoint["v"] < KNOWN_VERSION

    @property
    def is_json(self) -> bool:
        return self.holds_json or any(write.kind == JSON for write in self.writes)

    @property
    def unknown_channel(self) -> str:
        """A channel that is named as those that steer a run are, and is of no known kind."""
        for channel in self.checkpoint.get("channel_versions", {}):
            if ":" in channel and not channel.startswith((*EDGE_CHANNELS, JOIN_CHANNEL)):
                return str(channel)
        return ""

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
        found = []
        for send in sends:
            if isinstance(send, Packed):
                found.append(tuple(send.arguments[:2]))
            elif isinstance(send, dict) and "node" in send:
                found.append((send["node"], send.get("args")))
        return found

    @property
    def triggered(self) -> list[str]:
        """The nodes that an edge leads to, and that have not run since."""
        versions = self.checkpoint.get("channel_versions", {})
        nodes = []
        for channel in self.values:
            for node in self._listeners(channel):
                last = self.seen.get(node, {}).get(channel)
                if last is None or versions.get(channel, last) > last:
                    nodes.append(node)
        return list(dict.fromkeys(nodes))

    def _listeners(self, channel: str) -> list[str]:
        """Find the nodes that a value in this channel starts."""
        if channel.startswith(EDGE_CHANNELS):
            return [channel.rpartition(":")[2]]
        if channel not in self.just_ran:
            return []
        return [node for node, seen in self.seen.items() if channel in seen and node != INTERRUPT]

    @property
    def just_ran(self) -> set[str]:
        """The nodes of the last step, where an early release stored them.

        It names the channel of a plain edge after the node that the edge leaves. Where that edge
        leads shows only once it has been taken.
        """
        if not self.is_early:
            return set()
        return {name for name in self.values if name in self.seen and name != START}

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
        return any(write.channel == INTERRUPT or write.is_failure for write in self.writes)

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
