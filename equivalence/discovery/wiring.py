"""Finds the tool that leads to each of the old workers, whatever a side has named it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from equivalence.discovery.teams import Graphs, Team, Worker, team_of
from equivalence.protocol import GraphInfo, ToolInfo


def wired(team: Team, graphs: Graphs, graph: GraphInfo) -> Team:
    """Give the old side's team, with each `Worker.tool` set to the one that `graph` has for it."""
    own = {*team.tools, *team.control_tools}
    tools = [tool for tool in graphs.lead(graph)["tools"] if tool["name"] not in own]
    workers = []
    for worker in team.workers:
        tool = _tool_for(worker, team, tools, graphs)
        behind = _graph_of(worker, graphs, graph, tool)
        nested = wired(worker.team, graphs, behind) if worker.team and behind else worker.team
        name = tool["name"] if tool else worker.tool
        workers.append(replace(worker, tool=name, old_tool=worker.tool, team=nested))
    return replace(team, workers=tuple(workers))


def workers_reached(team: Team, graphs: Graphs, graph: GraphInfo) -> int:
    """Count the team's workers that the graph's tools lead to."""
    tools = graphs.lead(graph)["tools"]
    return sum(any(_runs(tool, worker, graphs) for tool in tools) for worker in team.workers)


def _tool_for(
    worker: Worker, team: Team, tools: Sequence[ToolInfo], graphs: Graphs
) -> ToolInfo | None:
    """Find the tool that runs this worker.

    A tool named after another worker is ruled out, since a model picks by name.
    """
    free = [tool for tool in tools if tool["name"] not in team.handoff_tools]
    named = [tool for tool in free if _named_after(tool, team) is worker]
    neutral = [tool for tool in free if _named_after(tool, team) is None]
    ranked = [
        *(tool for tool in tools if tool["name"] == worker.tool),
        *(tool for tool in (*named, *neutral) if _runs(tool, worker, graphs)),
        *named,
    ]
    return next(iter(ranked), None)


def _named_after(tool: ToolInfo, team: Team) -> Worker | None:
    named = (
        worker for worker in team.workers if name_words(worker.name) in name_words(tool["name"])
    )
    return max(named, key=lambda worker: len(worker.name), default=None)


def name_words(name: str) -> str:
    """Reduce a name to its words, so that `askResearch` and `ask_research_agent` are alike."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return f" {' '.join(word for word in words if word != 'agent')} "


def _runs(tool: ToolInfo, worker: Worker, graphs: Graphs) -> bool:
    return any(_is_worker(graph, worker, graphs) for graph in graphs.behind(tool))


def _is_worker(graph: GraphInfo, worker: Worker, graphs: Graphs) -> bool:
    """Whether the tool runs the worker. An unnamed one in a plain wrapper is known by its tools."""
    if graph["name"] not in (None, "", "LangGraph"):
        return bool(graph["name"] == worker.name)
    if worker.team:
        return workers_reached(worker.team, graphs, graph) > 0
    tools = {tool["name"] for tool in graph["tools"]}
    return tools == {*worker.tools, *worker.control_tools}


def _graph_of(
    worker: Worker, graphs: Graphs, above: GraphInfo, tool: ToolInfo | None
) -> GraphInfo | None:
    led = (graphs.find(one["graph"]) for one in team_of(above)["workers"])
    nodes = [*filter(None, led), *graphs.parts(above)]
    candidates = [*(graphs.behind(tool) if tool else ()), *nodes]
    return next((graph for graph in candidates if _is_worker(graph, worker, graphs)), None)
