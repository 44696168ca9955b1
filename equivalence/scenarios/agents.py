"""Tells which agent is acting, from the stack of running graphs."""

from dataclasses import dataclass

from equivalence.discovery.teams import AGENT_NODES, Graphs, Route, Team
from equivalence.protocol import Event, Frame


@dataclass(frozen=True)
class Agent:
    """A place in the team. It has the same name on both sides."""

    name: str
    route: Route = ()
    leads: Team | None = None
    """The team, if this is its supervisor."""
    is_worker: bool = False
    """The innermost running graph is the worker at `route` itself, not a graph inside it."""


class AgentFinder:
    """Maps one side's graphs onto the old side's team."""

    def __init__(self, team: Team, graphs: Graphs, root: int) -> None:
        self.called: dict[Route, str] = {}
        """The worker that each supervisor last handed off to."""
        self._team, self._graphs, self._root = team, graphs, root

    def agent(self, event: Event) -> Agent:
        frames, node = event["stack"], str(event.get("node", ""))
        ids = [frame["graph"] for frame in frames]
        if self._root not in ids:
            return Agent(
                "/".join(["outer graph", *(f["name"] for f in frames[1:]), node]).strip("/")
            )
        team: Team | None = self._team
        route: Route = ()
        inside: list[str] = []
        is_worker = False
        for frame in frames[ids.index(self._root) + 1 :]:
            name = self._worker_name(team, route, frame) if team and not inside else None
            is_worker = name is not None
            if team and name is not None:
                route, team = (*route, name), self._nested(team, name)
            elif not (team and self._supervises(team, frame)):
                inside.append(frame["name"])
        if team and not inside:
            name = self._worker_in_node(team, route, node, frames[-1])
            if name is None:
                return Agent("/".join((*route, team.supervisor)), route, team, is_worker)
            return Agent("/".join((*route, name)), (*route, name))
        # Branches of a custom graph may run in any order, so each of its nodes counts alone.
        own_node = [node] if node and node not in AGENT_NODES and self._is_custom(ids[-1]) else []
        return Agent("/".join((*route, *inside, *own_node)), route, None, is_worker)

    def _worker_name(self, team: Team, route: Route, frame: Frame) -> str | None:
        if team.worker(frame["name"]):
            return str(frame["name"])
        return None if self._supervises(team, frame) else self.called.get(route)

    def _worker_in_node(self, team: Team, route: Route, node: str, frame: Frame) -> str | None:
        """Name the worker that runs without a graph: in its own node, or in the tools node."""
        # The supervisor's own nodes, such as `agent` and `model`, may share a worker's name.
        if team.worker(node) and not self._has_handoffs(team, frame):
            return node
        return self.called.get(route) if node == "tools" else None

    def _supervises(self, team: Team, frame: Frame) -> bool:
        return frame["name"] == team.supervisor or self._has_handoffs(team, frame)

    def _has_handoffs(self, team: Team, frame: Frame) -> bool:
        graph = self._graphs.find(frame["graph"])
        tools = {tool["name"] for tool in graph["tools"]} if graph else set()
        return team.handoff_tools <= tools

    def _is_custom(self, number: int | None) -> bool:
        graph = self._graphs.find(number)
        return graph is not None and not {"agent", "model", "model_request"} & set(graph["nodes"])

    @staticmethod
    def _nested(team: Team, name: str) -> Team | None:
        worker = team.worker(name)
        return worker.team if worker else None
