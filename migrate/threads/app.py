"""The graphs of the migrated app, as far as a conversion needs to know them."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from migrate.threads.encoding import pack
from migrate.threads.snapshots import INTERRUPT, Snapshot

APP_SCRIPT = Path(__file__).with_name("app_script.py")


class NotConvertibleError(Exception):
    """Says why a thread is left as it is."""


@dataclass(frozen=True)
class Subagent:
    tool: str
    agent: str
    takes_arguments: bool
    graph: int | None


@dataclass(frozen=True)
class Graph:
    number: int
    supervisor: str
    uses_library: bool
    triggers: dict[str, list[str]]
    """By node."""
    inner: dict[str, int | None]
    subagents: list[Subagent]

    @property
    def workers(self) -> set[str]:
        return {subagent.agent for subagent in self.subagents}

    def steps(self, suffix: str) -> list[str]:
        return [node for node in self.triggers if node.endswith(suffix)]


class App:
    def __init__(self, call: Callable[[str, Any], Any]) -> None:
        """Describe the app through `call`, which runs a function of app_script.py on its graphs."""
        self._call = call
        self._graphs = [
            Graph(number, **{**facts, "subagents": [Subagent(**s) for s in facts["subagents"]]})
            for number, facts in enumerate(call("describe", None))
        ]

    def graph(self, number: int | None) -> Graph | None:
        return None if number is None else self._graphs[number]

    def successor(self, team: Snapshot, expected: Graph | None) -> Graph:
        """Find the graph that an old team became. `expected` is the one in its place, if known."""
        names = team.node_names
        fitting = [graph for graph in self._graphs if _fits(graph, names)]
        if expected and expected in fitting:
            return expected
        fitting = [graph for graph in fitting if graph.supervisor in names] or fitting
        if not fitting:
            raise NotConvertibleError(f"no supervisor of the app has {', '.join(sorted(names))}")
        if any(_outline(graph) != _outline(fitting[0]) for graph in fitting):
            raise NotConvertibleError("it fits several of the app's supervisors")
        return fitting[0]

    def pending(self, graph: Graph, snapshot: Snapshot) -> dict[str, list[str]]:
        """Ask the app which tasks it finds in `snapshot`, with their interrupts' ids."""
        stored = {
            "graph": graph.number,
            "namespace": snapshot.key.namespace,
            "checkpoint": _text(pack(snapshot.checkpoint)),
            "metadata": _text(pack(snapshot.metadata)),
            "interrupts": [
                [write.task, write.channel, write.kind, _text(write.data)]
                for write in snapshot.writes
                if write.channel == INTERRUPT
            ],
        }
        tasks: dict[str, list[str]] = self._call("pending", stored)
        return tasks


def _fits(graph: Graph, names: set[str]) -> bool:
    if not graph.subagents:
        return names <= graph.triggers.keys()
    others = names - graph.workers
    return others == {graph.supervisor} or (len(others) == 1 and len(names) > 1)


def _outline(graph: Graph) -> tuple[object, ...]:
    """Reduce a graph to what a conversion depends on, so that twins from one factory agree."""
    tools = sorted((s.tool, s.agent, s.takes_arguments) for s in graph.subagents)
    return graph.triggers, graph.uses_library, tools


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
