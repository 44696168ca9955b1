"""Runs inside the migrated app's process, on its interpreter. It only looks: nothing is invoked.

It is loaded by path, so it imports nothing of this package.
"""

import base64
import inspect
from collections.abc import Iterator
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel


def describe(graphs: list[Any], _: None) -> list[dict[str, Any]]:
    """Describe every graph of the app. They refer to each other by their place in this list."""
    known = _all_graphs(graphs)

    def place(graph: Any) -> int | None:
        return next((number for number, other in enumerate(known) if other is graph), None)

    return [
        {
            "supervisor": _speaker(graph),
            "uses_library": any(map(_is_library_node, graph.nodes.values())),
            "triggers": {name: list(node.triggers) for name, node in graph.nodes.items()},
            "inner": {name: place(inner) for name, inner in _subgraphs(graph)},
            "subagents": [
                {
                    "tool": tool.name,
                    "agent": tool.metadata["subagent"],
                    "takes_arguments": bool(tool.tool_call_schema.model_fields),
                    "graph": place(agent),
                }
                for tool, agent in _subagents(graph)
            ],
        }
        for graph in known
    ]


def pending(graphs: list[Any], stored: dict[str, Any]) -> dict[str, list[str]]:
    """List the tasks that a graph finds in a checkpoint, with the ids of their interrupts."""
    saver = InMemorySaver()

    def load(kind: str, data: str) -> Any:
        return saver.serde.loads_typed((kind, base64.b64decode(data)))

    checkpoint, metadata = (load("msgpack", stored[part]) for part in ("checkpoint", "metadata"))
    where: Any = {"configurable": {"thread_id": "trial", "checkpoint_ns": stored["namespace"]}}
    saved = saver.put(where, checkpoint, metadata, checkpoint["channel_versions"])
    for task, channel, kind, data in stored["interrupts"]:
        saver.put_writes(saved, [(channel, load(kind, data))], task)
    # With a saver in the config, a graph takes the namespace for its own, as a subgraph does.
    where["configurable"]["__pregel_checkpointer"] = saver
    state = _all_graphs(graphs)[stored["graph"]].get_state(where)
    return {task.id: [interrupt.id for interrupt in task.interrupts] for task in state.tasks}


def _all_graphs(graphs: list[Any]) -> list[Any]:
    known: list[Any] = []
    waiting = list(graphs)
    while waiting:
        graph = waiting.pop(0)
        if isinstance(graph, Pregel) and not any(graph is other for other in known):
            known.append(graph)
            waiting += [inner for _, inner in [*_subgraphs(graph), *_subagents(graph)]]
    return known


def _subgraphs(graph: Any) -> list[tuple[str, Any]]:
    return [(name, node.subgraphs[0]) for name, node in graph.nodes.items() if node.subgraphs]


def _subagents(graph: Any) -> Iterator[tuple[Any, Any]]:
    node = getattr(graph.nodes.get("tools"), "bound", None)
    for tool in getattr(node, "tools_by_name", {}).values():
        if name := (tool.metadata or {}).get("subagent"):
            held = list(_closure(tool.func).values())
            held += [part for value in held for part in getattr(value, "__dict__", {}).values()]
            yield tool, next((v for v in held if isinstance(v, Pregel) and v.name == name), None)


def _closure(function: Any) -> dict[str, Any]:
    if not inspect.isfunction(function):
        return {}
    return dict(inspect.getclosurevars(function).nonlocals)


def _speaker(graph: Any) -> str:
    """Find the name that create_agent was given, which compiling it again does not keep."""
    step = getattr(getattr(graph.nodes.get("model"), "bound", None), "func", None)
    names = [_closure(inner).get("name") for inner in _closure(step).values()]
    return str(next(filter(None, names), graph.name))


def _is_library_node(node: Any) -> bool:
    module = getattr(getattr(node.bound, "func", None), "__module__", None) or ""
    return module.startswith("langgraph_supervisor")
