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
        for worker in self.workers:
            if worker.name == name:
                return worker
        return None

    def walk(self, above: Route = ()) -> Iterator[tuple[Route, Worker]]:
        """Yield every worker at every depth, a nested team before its members."""
        for worker in self.workers:
            yield (*above, worker.name), worker
            if worker.team:
                yield from worker.team.walk((*above, worker.name))

    def leaves(self) -> list[tuple[Route, Worker]]:
        """List the workers, at every depth, that lead no team of their own."""
        return [(route, worker) for route, worker in self.walk() if not worker.team]

    def teams(self) -> list[tuple[Route, "Team"]]:
        """List this team and each one nested in it."""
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
        if number is None:
            return None
        return self.by_id.get(number)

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
        """Pick the graphs that are no worker of another among them."""
        below = set()
        for graph in graphs:
            for worker in team_of(graph)["workers"]:
                below.add(worker["graph"])
        return [graph for graph in graphs if graph["id"] not in below]

    def places_of_teams(self, graph: GraphInfo) -> tuple[tuple[str, int], ...]:
        """List where a supervisor is made, and each one that it can run, as a file and a line."""
        reached = [graph]
        for current in reached:  # The list grows as it is read.
            for inner in self._run_by(current):
                if all(inner is not known for known in reached):
                    reached.append(inner)
        teams = [one for one in reached if one is graph or one.get("team")]
        return tuple(dict.fromkeys((team["file"], team["line"]) for team in teams))

    def _run_by(self, graph: GraphInfo) -> Iterator[GraphInfo]:
        """Yield the graphs that this one runs itself: as nodes, behind tools, and as workers."""
        yield from self.parts(graph)
        for tool in graph["tools"]:
            yield from self.behind(tool)
        for worker in team_of(graph)["workers"]:
            found = self.find(worker["graph"])
            if found:
                yield found

    def lead(self, graph: GraphInfo) -> GraphInfo:
        """Find the graph that holds the supervisor's tools."""
        if graph["tools"]:
            return graph
        name = team_of(graph)["supervisor"]
        parts = self.parts(graph)
        for part in parts:
            if part["name"] == name:
                return part
        if parts:
            return parts[0]
        return graph

    def host(self, graph: GraphInfo) -> GraphInfo | None:
        """Find the graph, itself no supervisor, that has this one as a node."""
        for other in self.by_id.values():
            if graph["id"] in other["parts"] and not other.get("team"):
                return other
        return None

    def team(self, graph: GraphInfo, depth: int = 0) -> Team:
        """Read a graph as a supervisor with its workers. `depth` counts the teams above it."""
        described = team_of(graph)
        workers = tuple(self._worker(worker, graph, depth) for worker in described["workers"])
        handoffs = {worker.tool for worker in workers}
        own = [tool for tool in self.lead(graph)["tools"] if tool["name"] not in handoffs]
        host = self.host(graph)
        host_keys = _keys(host["keys"]) if host else None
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
            host_keys=host_keys,
        )

    def _worker(self, described: WorkerInfo, above: GraphInfo, depth: int) -> Worker:
        graph = self.find(described["graph"])
        if graph is None:
            return Worker(described["name"], described["tool"], custom=True)
        tools = list(graph["tools"])
        for part in self.parts(graph):
            tools += part["tools"]
        # Under the library, an agent that merely wraps another in a tool is a plain worker.
        inner = graph.get("team")
        leads_a_team = inner and (inner["library"] or not team_of(above)["library"])
        team = None
        if leads_a_team and depth < MAX_DEPTH:
            team = self.team(graph, depth + 1)
        return Worker(
            name=described["name"],
            tool=described["tool"],
            tools=_names(tools, control=False),
            control_tools=_names(tools, control=True),
            keys=_keys(graph["keys"]),
            custom=not graph["nodes"] or not set(graph["nodes"]) <= AGENT_NODES,
            team=team,
        )


def team_of(graph: GraphInfo) -> TeamInfo:
    """Give the graph's team, or an empty one."""
    return graph["team"] or {"library": False, "supervisor": "", "structured": False, "workers": []}


def _names(tools: list[ToolInfo], *, control: bool) -> tuple[str, ...]:
    return tuple(sorted({tool["name"] for tool in tools if bool(tool["control"]) == control}))


def _keys(described: Mapping[str, KeyInfo]) -> dict[str, Key]:
    return {name: Key(key["schema"], key["reducer"]) for name, key in sorted(described.items())}
