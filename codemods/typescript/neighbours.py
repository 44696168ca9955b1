"""Recognises other multi-agent patterns. They move control differently, and are left alone."""

from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from codemods.model.sites import Neighbour
from codemods.typescript.project import Export, Expr
from codemods.typescript.syntax import (
    Script,
    arguments,
    call_of,
    entry_name,
    member_name,
    string_value,
    text,
)
from codemods.typescript.values import Values

SWARM = Export("@langchain/langgraph-swarm", "createSwarm")
ACTIVE_AGENT = ("activeAgent", "active_agent", "currentAgent", "current_agent")
REASONS = {
    "swarm": "agents hand the conversation to each other, and the active one answers the user",
    "handoffs": "a tool passes control to another agent, which keeps it",
    "router": "a node chooses the next ones with `Command` or `Send`, and no tool is called",
    "hand-built supervisor": "it is the project's own graph, and does not use the library",
}


def find_neighbours(values: Values, paths: list[str]) -> Iterator[Neighbour]:
    project = values.project
    for use in project.uses(SWARM):
        if use.source.path in paths and call_of(use.node):
            yield Neighbour(use.location, "swarm", REASONS["swarm"])
    graphs = project.mentioning("Command", "Send", "addNode")
    for source in project.sources(path for path in graphs if path in paths):
        if neighbour := _pattern_in(values, source):
            yield neighbour


def _pattern_in(values: Values, source: Script) -> Neighbour | None:
    """Find the most telling pattern in a file."""
    if node := _supervisor_node(source):
        kind: Final = "hand-built supervisor"
        return Neighbour(source.location(node), kind, REASONS[kind])
    jumps = list(_jumps(values, source))
    for jump in jumps:
        if _hands_off(jump.node):
            return Neighbour(jump.location, "handoffs", REASONS["handoffs"])
    for jump in jumps:
        if values.project.called(jump) == "Send" or "goto" in text(jump.node):
            return Neighbour(jump.location, "router", REASONS["router"])
    return None


def _supervisor_node(source: Script) -> Node | None:
    """Find an `addNode` whose node is named as a supervisor, in a file without the library."""
    if b"createSupervisor" in source.data:
        return None
    for word in source.words("addNode"):
        call = call_of(word.parent or word)
        name = string_value(next(iter(arguments(call)), None)) if call else None
        if name and "supervisor" in name.lower():
            return word
    return None


def _jumps(values: Values, source: Script) -> Iterator[Expr]:
    """Yield each `new Command(...)` and `new Send(...)` of LangGraph's."""
    for name in ("Command", "Send"):
        for word in source.words(name):
            if word.parent and member_name(word.parent):
                word = word.parent
            call = call_of(word)
            if call and values.project.called(Expr(source, call)) == name:
                yield Expr(source, call)


def _hands_off(jump: Node) -> bool:
    """Tell whether a command leaves its graph, or records which agent is now active."""
    keys: set[str | None] = set()
    for given in arguments(jump):
        keys.update(map(entry_name, given.named_children))
    sets_active_agent = "update" in keys and any(key in text(jump) for key in ACTIVE_AGENT)
    return "graph" in keys or sets_active_agent
