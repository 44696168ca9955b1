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
    from equivalence.protocol import Definition, GraphInfo, TeamInfo, ToolInfo, WorkerInfo

FRAMEWORK_KEYS = {"messages", "llm_input_messages", "jump_to", "remaining_steps", "is_last_step"}
SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number"}


def nodes_of(graph: Any) -> dict[str, Any]:
    specs = getattr(getattr(graph, "builder", None), "nodes", {})
    return {name: spec.runnable for name, spec in specs.items()}


def tools_of(graph: Any) -> dict[str, BaseTool]:
    """Collect the tools that the graph itself can run."""
    nodes = (node for node in nodes_of(graph).values() if isinstance(node, ToolNode))
    return {name: tool for node in nodes for name, tool in node.tools_by_name.items()}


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
        return {"type": "array", "items": schema_of(arguments[0]) if arguments else {}}
    if kind in (dict, Mapping):
        return {"type": "object"}
    return {"type": SCALARS[kind]} if isinstance(kind, type) and kind in SCALARS else {}


class Describer:
    """Turns the registry into the protocol's list of graphs."""

    def __init__(self, registry: Registry, app: AppFolder) -> None:
        self._registry, self._app = registry, app
        self._definitions: dict[int, Definition] = {}

    def graphs(self) -> list[GraphInfo]:
        graphs = [self._graph(known) for known in self._registry.current()]
        variables = self._variables()
        return [{**graph, "names": sorted(variables.get(graph["id"], ()))} for graph in graphs]

    def _variables(self) -> dict[int, set[str]]:
        """Find, for each graph, the variables of the app's modules that hold it."""
        found: dict[int, set[str]] = {}
        for scope in [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]:
            file = scope.get("__file__")
            if isinstance(file, str) and self._app.holds(file):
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
            "keys": {
                key: {
                    "schema": schema_of(channel.ValueType),
                    "reducer": isinstance(channel, BinaryOperatorAggregate),
                }
                for key, channel in state_channels(graph).items()
            },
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
        workers = [self._worker(w.name, handoffs.get(w.name, ""), w) for w in call.workers]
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
                workers.append(self._worker(name, tool.name, behind[0] if behind else None))
        return _team(first, workers) if workers else None

    def _tool_team(self, graph: Any) -> TeamInfo | None:
        """Recognise an agent with tools that call other graphs."""
        workers = []
        for name, tool in tools_of(graph).items():
            behind = [found for found in graphs_behind(tool, self._app) if found is not graph]
            named = [found for found in behind if name.endswith(_slug(found.name or ""))]
            if behind:
                worker = (named or behind)[0]
                unnamed = worker.name in (None, "LangGraph")
                workers.append(self._worker(name if unnamed else worker.name, name, worker))
        return _team("supervisor", workers) if workers else None

    def _worker(self, name: str, tool: str, graph: Any) -> WorkerInfo:
        return {"name": name, "tool": tool, "graph": None if graph is None else self._id(graph)}

    def _id(self, graph: Any) -> int:
        return self._registry.add(graph).id


def _team(supervisor: str, workers: list[WorkerInfo]) -> TeamInfo:
    return {"library": False, "supervisor": supervisor, "structured": False, "workers": workers}


def _handoff_to(node: str, tools: Sequence[BaseTool]) -> BaseTool | None:
    marked = (tool for tool in tools if node in (tool.metadata or {}).values())
    named = (tool for tool in tools if tool.name.endswith(_slug(node)))
    return next(marked, None) or next(named, None)


def _slug(name: str) -> str:
    return "_".join(name.lower().split())


def _kind(service: Any) -> str | None:
    if service is None or isinstance(service, bool):
        return None if service is None else str(service)
    return wire.class_name(type(service))
