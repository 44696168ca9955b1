"""Describes the app's graphs to the parent."""

from __future__ import annotations

import sys
import types
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

from langchain_core.tools import BaseTool
from langgraph.channels.binop import BinaryOperatorAggregate
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel

from . import wire
from .channel import Json
from .definitions import definition_of, target_of
from .place import AppFolder
from .reach import HANDOFF_KEY, graphs_behind, moves_control
from .registry import Known, Registry

if TYPE_CHECKING:
    from equivalence.protocol import Definition, GraphInfo, KeyInfo, TeamInfo, ToolInfo, WorkerInfo

FRAMEWORK_KEYS = {"messages", "llm_input_messages", "jump_to", "remaining_steps", "is_last_step"}
SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number"}


def nodes_of(graph: Any) -> dict[str, Any]:
    specs = getattr(getattr(graph, "builder", None), "nodes", {})
    return {name: spec.runnable for name, spec in specs.items()}


def tools_of(graph: Any) -> dict[str, BaseTool]:
    """Collect the tools that the graph itself can run."""
    tools: dict[str, BaseTool] = {}
    for node in nodes_of(graph).values():
        if isinstance(node, ToolNode):
            tools.update(node.tools_by_name)
    return tools


def state_channels(graph: Any) -> dict[str, Any]:
    """Collect the channels of the app's own state keys."""
    channels = getattr(getattr(graph, "builder", None), "channels", {})
    return {key: channel for key, channel in channels.items() if key not in FRAMEWORK_KEYS}


def schema_of(annotation: Any) -> Json:
    """Build enough of a JSON schema to make up a value. Empty for a type that is not plain data."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    wrappers = ("Required", "NotRequired", "ReadOnly")
    if origin is Annotated or getattr(origin, "_name", None) in wrappers:
        return schema_of(arguments[0])
    if origin in (Union, types.UnionType):
        return schema_of(next(one for one in arguments if one is not type(None)))
    if origin is Literal:
        return {"enum": list(arguments)}
    kind = origin or annotation
    if kind in (list, Sequence):
        items = schema_of(arguments[0]) if arguments else {}
        return {"type": "array", "items": items}
    if kind in (dict, Mapping):
        return {"type": "object"}
    if isinstance(kind, type) and kind in SCALARS:
        return {"type": SCALARS[kind]}
    return {}


class Describer:
    """Turns the registry into the protocol's list of graphs."""

    def __init__(self, registry: Registry, app: AppFolder) -> None:
        self._registry, self._app = registry, app
        self._definitions: dict[int, Definition] = {}

    def graphs(self) -> list[GraphInfo]:
        graphs = [self._graph(known) for known in self._registry.current()]
        variables = self._variables()
        for graph in graphs:
            graph["names"] = sorted(variables.get(graph["id"], ()))
        return graphs

    def _variables(self) -> dict[int, set[str]]:
        """Find, for each graph, the variables of the app's modules that hold it."""
        found: dict[int, set[str]] = {}
        scopes = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
        for scope in scopes:
            file = scope.get("__file__")
            if not isinstance(file, str) or not self._app.holds(file):
                continue
            for name, value in list(scope.items()):
                if known := self._registry.find(value):
                    found.setdefault(known.id, set()).add(f"{self._app.relative(file)}:{name}")
        return found

    def _graph(self, known: Known) -> GraphInfo:
        graph = known.graph
        call = self._registry.library_calls.get(known.builder)
        file, line = call.place if call else known.place
        nodes = nodes_of(graph)
        services = {name: getattr(graph, name, None) for name in ("checkpointer", "store")}
        return {
            "id": known.id,
            "name": graph.name,
            "file": file,
            "line": line,
            "compiled": known.compiled_by != "probe",
            "names": [],
            "tools": [self._tool(tool, graph) for tool in tools_of(graph).values()],
            "nodes": list(nodes),
            "parts": [self._id(node) for node in nodes.values() if isinstance(node, Pregel)],
            "keys": {key: _key(channel) for key, channel in state_channels(graph).items()},
            "checkpointer": _kind(services["checkpointer"]),
            "store": _kind(services["store"]),
            "targets": {name: target_of(service) for name, service in services.items()},
            "team": self._library_team(known) or self._graph_team(graph) or self._tool_team(graph),
            "definition": self._definition(known),
        }

    def _tool(self, tool: BaseTool, graph: Any) -> ToolInfo:
        runs = [self._id(found) for found in graphs_behind(tool, self._app) if found is not graph]
        return {"name": tool.name, "control": moves_control(tool, self._app), "runs": runs}

    def _definition(self, known: Known) -> Definition:
        """Describe an agent as it was when first seen, before anything ran."""
        if known.id not in self._definitions:
            tools, nodes = tools_of(known.graph).values(), nodes_of(known.graph)
            middleware = self._registry.middleware.get(known.builder)
            self._definitions[known.id] = definition_of(tools, nodes, middleware, self._app)
        return self._definitions[known.id]

    def _library_team(self, known: Known) -> TeamInfo | None:
        call = self._registry.library_calls.get(known.builder)
        if call is None:
            return None
        tools = tools_of(nodes_of(known.graph)[call.supervisor])
        handoffs = {(tool.metadata or {}).get(HANDOFF_KEY): name for name, tool in tools.items()}
        workers = []
        for worker in call.workers:
            workers.append(self._worker(worker.name, handoffs.get(worker.name, ""), worker))
        return {**_team(call.supervisor, workers), "library": True, "structured": call.structured}

    def _graph_team(self, graph: Any) -> TeamInfo | None:
        """Recognise a graph that starts at an agent whose handoffs lead to nodes that lead back."""
        nodes = nodes_of(graph)
        edges = getattr(getattr(graph, "builder", None), "edges", ())
        first = next((end for start, end in sorted(edges) if start == "__start__"), "")
        tools = tools_of(nodes.get(first))
        handoffs = [tool for tool in tools.values() if moves_control(tool, self._app)]
        workers = []
        for name, node in nodes.items():
            tool = _handoff_to(name, handoffs)
            if tool and (name, first) in edges:
                behind = graphs_behind(node, self._app)
                worker = behind[0] if behind else None
                workers.append(self._worker(name, tool.name, worker))
        if not workers:
            return None
        return _team(first, workers)

    def _tool_team(self, graph: Any) -> TeamInfo | None:
        """Recognise an agent with tools that call other graphs."""
        workers = []
        for name, tool in tools_of(graph).items():
            behind = [found for found in graphs_behind(tool, self._app) if found is not graph]
            named = [found for found in behind if name.endswith(_slug(found.name or ""))]
            if behind:
                worker = (named or behind)[0]
                worker_name = worker.name
                if worker_name in (None, "LangGraph"):
                    worker_name = name
                workers.append(self._worker(worker_name, name, worker))
        if not workers:
            return None
        return _team("supervisor", workers)

    def _worker(self, name: str, tool: str, graph: Any) -> WorkerInfo:
        graph_id = None if graph is None else self._id(graph)
        return {"name": name, "tool": tool, "graph": graph_id}

    def _id(self, graph: Any) -> int:
        return self._registry.add(graph).id


def _key(channel: Any) -> KeyInfo:
    has_reducer = isinstance(channel, BinaryOperatorAggregate)
    return {"schema": schema_of(channel.ValueType), "reducer": has_reducer}


def _team(supervisor: str, workers: list[WorkerInfo]) -> TeamInfo:
    return {"library": False, "supervisor": supervisor, "structured": False, "workers": workers}


def _handoff_to(node: str, tools: Sequence[BaseTool]) -> BaseTool | None:
    """Find the tool that leads to a node: by its metadata, or else by its name."""
    marked = (tool for tool in tools if node in (tool.metadata or {}).values())
    named = (tool for tool in tools if tool.name.endswith(_slug(node)))
    return next(marked, None) or next(named, None)


def _slug(name: str) -> str:
    return "_".join(name.lower().split())


def _kind(service: Any) -> str | None:
    """Name the class of a checkpointer or a store. LangGraph also takes True and False there."""
    if service is None:
        return None
    if isinstance(service, bool):
        return str(service)
    return wire.class_name(type(service))
