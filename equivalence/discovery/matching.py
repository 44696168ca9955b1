"""Finds the new graph that stands for an old supervisor, whoever wrote it."""

from collections.abc import Sequence
from dataclasses import dataclass

from equivalence.discovery.teams import Graphs, Team, team_of
from equivalence.discovery.wiring import workers_reached
from equivalence.protocol import GraphInfo


@dataclass(frozen=True)
class Subject:
    """A top-level supervisor of the old side."""

    label: str
    file: str
    line: int
    entry: str
    rank: int
    """How many supervisors with the same handoff tools its entry point made before it."""
    team: Team
    variables: tuple[str, ...] = ()
    """`file:name` of each module-level variable that holds it."""
    may_have_limit: bool = True
    """False if nothing in its project could give it a recursion limit."""


def counterparts(subjects: Sequence[Subject], graphs: Graphs) -> dict[str, GraphInfo | None]:
    """Find each label's graph. What another supervisor's entry point made cannot stand in."""
    entries = {subject.entry for subject in subjects}
    return {one.label: _counterpart(one, graphs, entries - {one.entry}) for one in subjects}


def _counterpart(subject: Subject, graphs: Graphs, other_entries: set[str]) -> GraphInfo | None:
    """Pick the graph of the same entry point with the likeliest tools. Order breaks a tie."""
    team = subject.team
    wanted = {*team.handoff_tools, *team.tools, *team.control_tools}
    workers = {worker.name for worker in team.workers}
    candidates = [
        graph
        for graph in _candidates(graphs, workers)
        if graph["file"] == subject.file or graphs.entry_of[graph["id"]] not in other_entries
    ]

    def likeness(graph: GraphInfo) -> tuple[float, ...]:
        tools = {tool["name"] for tool in graphs.lead(graph)["tools"]}
        led = {worker["name"] for worker in team_of(graph)["workers"]}
        # What callers import must be judged, even if a better graph lies beside it.
        exported = not set(subject.variables).isdisjoint(graph["names"])
        reached = max(workers_reached(team, graphs, graph), len(led & workers))
        if not (tools & team.handoff_tools or reached or exported):
            return ()
        same_entry = graphs.entry_of[graph["id"]] == subject.entry
        shared = len(tools & team.handoff_tools)
        return same_entry, exported, max(shared, reached), shared, -len(tools ^ wanted), reached

    best = max(map(likeness, candidates), default=())
    equals = [graph for graph in candidates if likeness(graph) == best]
    return equals[min(subject.rank, len(equals) - 1)] if best else None


def _candidates(graphs: Graphs, workers: set[str]) -> list[GraphInfo]:
    """List the agents with tools or, where workers are nodes beside one, the whole graph."""
    everything = list(graphs.by_id.values())
    wholes = [
        graph
        for graph in everything
        if not graph["tools"] and graphs.lead(graph)["tools"] and workers & set(graph["nodes"])
    ]
    inner = {graphs.lead(graph)["id"] for graph in wholes}
    return [g for g in everything if g in wholes or (g["tools"] and g["id"] not in inner)]
