"""Supervisors and their workers, read from a probe's description of graphs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from equivalence.protocol import GraphInfo, KeyInfo, TeamInfo, ToolInfo, WorkerInfo

Route = tuple[str, ...]
"""Worker names from the top-level supervisor down."""

AGENT_NODES = {"agent", "model", "model_request", "tools", "__start__"}
MAX_DEPTH = 10


@dataclass(frozen=True)
class Key:
    """A state key of the app's own."""

    schema: dict[str, Any]
    reducer: bool


@dataclass(frozen=True)
class Worker:
    """What a supervisor hands off to."""

    name: str
    tool: str
    """The supervisor's tool that leads to it."""
    tools: tuple[str, ...] = ()
    control_tools: tuple[str, ...] = ()
    keys: dict[str, Key] = field(default_factory=dict)
    custom: bool = False
    """It has code of its own besides tools, so it can raise and return anything."""
    team: "Team | None" = None
    old_tool: str = field(default="", compare=False)
    """What `tool` is called on the old side, once it has been found on another."""


@dataclass(frozen=True)
class Team:
    """A supervisor with its workers."""

    name: str
    supervisor: str
    workers: tuple[Worker, ...]
    tools: tuple[str, ...] = ()
    """The supervisor's own, without those that move control."""
    control_tools: tuple[str, ...] = ()
    keys: dict[str, Key] = field(default_factory=dict)
    checkpointer: str | None = None
    store: str | None = None
    structured: bool = False
    host_keys: dict[str, Key] | None = None
    """The state of the graph that has this team as a node, if there is one."""
    served: bool = False
    """Code that the check does not run may give it a checkpointer, as a server does."""

    def worker(self, name: str) -> Worker | None:
        return next((worker for worker in self.workers if worker.name == name), None)

    def walk(self, above: Route = ()) -> Iterator[tuple[Route, Worker]]:
        """Every worker at every depth, a nested team before its members."""
        for worker in self.workers:
            yield (*above, worker.name), worker
            if worker.team:
                yield from worker.team.walk((*above, worker.name))

    def leaves(self) -> list[tuple[Route, Worker]]:
        return [(route, worker) for route, worker in self.walk() if not worker.team]

    def teams(self) -> list[tuple[Route, "Team"]]:
        nested = [(route, worker.team) for route, worker in self.walk() if worker.team]
        return [((), self), *nested]

    @property
    def handoff_tools(self) -> set[str]:
        return {worker.tool for worker in self.workers}


class Graphs:
    """The graphs of one side, by id, in order of creation."""

    def __init__(self) -> None:
        self.by_id: dict[int, GraphInfo] = {}
        self.entry_of: dict[int, str] = {}

    def update(self, described: list[GraphInfo], entry: str) -> None:
        self.by_id = {graph["id"]: graph for graph in described}
        for number in self.by_id:
            self.entry_of.setdefault(number, entry)

    def find(self, number: int | None) -> GraphInfo | None:
        return None if number is None else self.by_id.get(number)

    def parts(self, graph: GraphInfo) -> list[GraphInfo]:
        return [self.by_id[number] for number in graph["parts"] if number in self.by_id]

    def behind(self, tool: ToolInfo) -> list[GraphInfo]:
        """List the graphs that a tool can run."""
        return [self.by_id[number] for number in tool["runs"] if number in self.by_id]

    def with_teams(self) -> list[GraphInfo]:
        """List the supervisors at any depth, without the inner agents of those that are graphs."""
        led = [graph for graph in self.by_id.values() if graph.get("team")]
        inner = {self.lead(graph)["id"] for graph in led if self.lead(graph) is not graph}
        return [graph for graph in led if graph["id"] not in inner]

    def top_level(self, graphs: list[GraphInfo]) -> list[GraphInfo]:
        below = {worker["graph"] for graph in graphs for worker in team_of(graph)["workers"]}
        return [graph for graph in graphs if graph["id"] not in below]

    def places_of_teams(self, graph: GraphInfo) -> tuple[tuple[str, int], ...]:
        """List where a supervisor is made, and each one that it can run, as a file and a line."""
        reached = [graph]
        for current in reached:
            tools = (inner for tool in current["tools"] for inner in self.behind(tool))
            workers = (self.find(worker["graph"]) for worker in team_of(current)["workers"])
            for inner in (*self.parts(current), *tools, *workers):
                if inner and all(inner is not known for known in reached):
                    reached.append(inner)
        teams = [one for one in reached if one is graph or one.get("team")]
        return tuple(dict.fromkeys((team["file"], team["line"]) for team in teams))

    def lead(self, graph: GraphInfo) -> GraphInfo:
        """Find the graph that holds the supervisor's tools."""
        if graph["tools"]:
            return graph
        name = team_of(graph)["supervisor"]
        parts = self.parts(graph)
        return next((p for p in parts if p["name"] == name), parts[0] if parts else graph)

    def host(self, graph: GraphInfo) -> GraphInfo | None:
        hosts = (g for g in self.by_id.values() if graph["id"] in g["parts"] and not g.get("team"))
        return next(hosts, None)

    def team(self, graph: GraphInfo, depth: int = 0) -> Team:
        described = team_of(graph)
        workers = tuple(self._worker(worker, graph, depth) for worker in described["workers"])
        handoffs = {worker.tool for worker in workers}
        own = [tool for tool in self.lead(graph)["tools"] if tool["name"] not in handoffs]
        host = self.host(graph)
        return Team(
            name=graph["name"] or "",
            supervisor=described["supervisor"],
            workers=workers,
            tools=_names(own, control=False),
            control_tools=_names(own, control=True),
            keys=_keys(graph["keys"]),
            checkpointer=graph["checkpointer"],
            store=graph["store"],
            structured=described.get("structured", False),
            host_keys=_keys(host["keys"]) if host else None,
        )

    def _worker(self, described: WorkerInfo, above: GraphInfo, depth: int) -> Worker:
        graph = self.find(described["graph"])
        if graph is None:
            return Worker(described["name"], described["tool"], custom=True)
        tools = [tool for one in (graph, *self.parts(graph)) for tool in one["tools"]]
        # Under the library, an agent that merely wraps another in a tool is a plain worker.
        inner = graph.get("team")
        nested = inner and (inner["library"] or not team_of(above)["library"]) and depth < MAX_DEPTH
        return Worker(
            name=described["name"],
            tool=described["tool"],
            tools=_names(tools, control=False),
            control_tools=_names(tools, control=True),
            keys=_keys(graph["keys"]),
            custom=not graph["nodes"] or not set(graph["nodes"]) <= AGENT_NODES,
            team=self.team(graph, depth + 1) if nested else None,
        )


def team_of(graph: GraphInfo) -> TeamInfo:
    """Give the graph's team, or an empty one."""
    return graph["team"] or {"library": False, "supervisor": "", "structured": False, "workers": []}


def _names(tools: list[ToolInfo], *, control: bool) -> tuple[str, ...]:
    return tuple(sorted({tool["name"] for tool in tools if bool(tool["control"]) == control}))


def _keys(described: Mapping[str, KeyInfo]) -> dict[str, Key]:
    return {name: Key(key["schema"], key["reducer"]) for name, key in sorted(described.items())}
