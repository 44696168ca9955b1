"""What the interceptors share: whether a scenario is running, and which graphs are."""

from contextvars import ContextVar
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from .channel import Channel, Json
from .place import AppFolder
from .registry import Registry


class StopLoading(BaseException):
    """The app has begun its real work. Not an Exception, so that the app does not catch it."""


class Stage:
    """The state of the probe."""

    def __init__(self, app: AppFolder, registry: Registry, channel: Channel) -> None:
        self.app, self.registry, self.channel = app, registry, channel
        self.root: Any = None
        """The graph that a scenario is running."""
        self.watched_config: tuple[str, ...] = ()
        self.configs: dict[int, Any] = {}
        """What each graph was last started with, by `id`."""
        self.inspecting = False
        """A caller's script has the graphs: they may run, but their models and tools may not."""
        self.running: ContextVar[tuple[Any, ...]] = ContextVar("running", default=())
        self.saver = InMemorySaver()
        self.keeps_memory = False
        """The app's own code is running, and may read its in-memory saver."""

    def stack(self) -> tuple[Any, ...]:
        # A thread that the app starts itself has no context.
        return self.running.get() or (self.root,)

    def event(self, kind: str, stack: tuple[Any, ...], **fields: Any) -> Json:
        frames = []
        for graph in stack:
            known = self.registry.find(graph)
            frames.append({"graph": known.id if known else None, "name": graph.name or ""})
        return {"type": kind, "stack": frames, **fields}

    def ask(self, kind: str, **fields: Any) -> Json:
        return self.channel.ask(self.event(kind, self.stack(), **fields))

    def refuse_if_inspecting(self, what: str) -> None:
        if self.inspecting:
            raise RuntimeError(f"{what} was called, which must not happen here")

    def isolate(self, graph: Any) -> None:
        """Keep the graph away from the user's real databases."""
        saver = getattr(graph, "checkpointer", None)
        kept = self.keeps_memory and isinstance(saver, InMemorySaver)
        if isinstance(saver, BaseCheckpointSaver) and not kept:
            graph.checkpointer = self.saver
        store = getattr(graph, "store", None)
        if store is not None and not isinstance(store, InMemoryStore):
            graph.store = InMemoryStore()
