"""Reports what the app's own code passes to its graphs, and how the last run ended."""

import sys
import time
from collections.abc import AsyncIterator, Iterator
from functools import wraps
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.pregel import Pregel
from langgraph.types import Command

from .. import wire
from ..channel import Json
from ..stage import Stage

READS = ("get_state", "aget_state", "get_state_history", "aget_state_history")
UPDATES = ("update_state", "aupdate_state")
POLL_SECONDS, MAX_WAIT_SECONDS = 0.01, 10


class GraphCalls:
    """Watches the calls on outermost graphs. `invoke` and the event streams go through `stream`."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._last_run: tuple[Any, Json] | None = None
        self._unfinished = 0
        self._get_state: Any = Pregel.get_state
        self._watch_runs()
        for name in (*READS, *UPDATES):
            setattr(Pregel, name, self._watched(getattr(Pregel, name), updates=name in UPDATES))

    def outcome(self) -> Json:
        """Wait for runs that outlast their request, and tell whether the last one paused."""
        for _ in range(int(MAX_WAIT_SECONDS / POLL_SECONDS)):
            if not self._unfinished:
                break
            time.sleep(POLL_SECONDS)
        self._unfinished = 0
        (graph, configurable), self._last_run = self._last_run or (None, {}), None
        has_saver = isinstance(getattr(graph, "checkpointer", None), BaseCheckpointSaver)
        if not has_saver or "thread_id" not in configurable:
            return {"paused": False, "pauses": []}
        state = self._get_state(graph, {"configurable": {"thread_id": configurable["thread_id"]}})
        pauses = [wire.plain(pause.value) for task in state.tasks for pause in task.interrupts]
        has_failed = any(task.error for task in state.tasks)
        return {"paused": bool(state.next) and not has_failed, "pauses": pauses}

    def _watch_runs(self) -> None:
        stream: Any = Pregel.stream
        astream: Any = Pregel.astream

        def counted(chunks: Iterator[Any]) -> Iterator[Any]:
            self._unfinished += 1
            try:
                yield from chunks
            finally:
                self._unfinished = max(0, self._unfinished - 1)

        async def acounted(chunks: AsyncIterator[Any]) -> AsyncIterator[Any]:
            self._unfinished += 1
            try:
                async for chunk in chunks:
                    yield chunk
            finally:
                self._unfinished = max(0, self._unfinished - 1)

        def reporting(method: Any, count: Any) -> Any:
            @wraps(method)
            def reported(graph: Any, input: Any = None, config: Any = None, **options: Any) -> Any:
                chunks = method(graph, input, config, **options)
                if self._stage.running.get():
                    return chunks
                self._last_run = graph, self._report(_kind_of(input), graph, config, input, options)
                return count(chunks)

            return reported

        graphs: Any = Pregel
        graphs.stream, graphs.astream = reporting(stream, counted), reporting(astream, acounted)

    def _watched(self, method: Any, *, updates: bool) -> Any:
        @wraps(method)
        def watched(graph: Any, config: Any, *args: Any, **options: Any) -> Any:
            self._stage.isolate(graph)
            # LangGraph reads a subgraph's state through the same method.
            is_apps_call = not sys._getframe(1).f_globals["__name__"].startswith("langgraph.")
            if is_apps_call and not self._stage.running.get():
                values = [*args, options.get("values")][0] if updates else None
                self._report("an update" if updates else "a read", graph, config, values, {})
            return method(graph, config, *args, **options)

        return watched

    def _report(self, kind: str, graph: Any, config: Any, input: Any, options: Json) -> Json:
        """Tell the parent of one call, and return its configurable values."""
        # As LangGraph does, take a thread id that stands outside `configurable` too.
        merged = sys.modules[Pregel.__module__].ensure_config(graph.config, config)
        configurable: Json = merged.get("configurable", {})
        is_command = isinstance(input, Command)
        nodes = [options.get("interrupt_before"), options.get("interrupt_after")]
        context = wire.plain(options.get("context") or {})
        event = {
            "type": "graph_input",
            "kind": kind,
            "resume": wire.plain(input.resume) if is_command else None,
            "state": wire.state(input.update if is_command else input),
            "configurable": {key: _plain(value) for key, value in configurable.items()},
            "context": context if isinstance(context, dict) else {"context": context},
            "interrupt_at": wire.plain(nodes) if any(nodes) else [],
        }
        self._stage.channel.send(event)
        return configurable


def _kind_of(input: Any) -> str:
    if isinstance(input, Command) and input.resume is not None:
        return "a resume"
    return "no input" if input is None else "a message"


def _plain(value: Any) -> Any:
    return str(value) if type(value).__name__ == "UUID" else wire.plain(value)
