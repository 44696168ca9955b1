"""Other multi-agent patterns. They move control differently, so they are named and left alone."""

from collections.abc import Iterator

from codemods.model.sites import Neighbour
from codemods.typescript.project import Export, Expr
from codemods.typescript.syntax import (
    Source,
    arguments,
    call_of,
    entry_name,
    member_name,
    string_value,
)
from codemods.typescript.values import Values

SWARM = Export("@langchain/langgraph-swarm", "createSwarm")
ACTIVE_AGENT = (b"activeAgent", b"active_agent", b"currentAgent", b"current_agent")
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


def _pattern_in(values: Values, source: Source) -> Neighbour | None:
    """A file's most telling pattern."""
    for word in source.words("addNode"):
        call = call_of(word.parent) if word.parent else None
        name = string_value(next(iter(arguments(call)), None)) if call else None
        if name and "supervisor" in name.lower() and b"createSupervisor" not in source.data:
            return Neighbour(
                source.location(word), "hand-built supervisor", REASONS["hand-built supervisor"]
            )
    jumps = [
        Expr(source, call)
        for name in ("Command", "Send")
        for word in source.words(name)
        if (call := call_of(word.parent if word.parent and member_name(word.parent) else word))
        and values.project.called(Expr(source, call)) == name
    ]
    for jump in jumps:
        keys = {
            entry_name(entry) for given in arguments(jump.node) for entry in given.named_children
        }
        if "graph" in keys or (
            "update" in keys and any(key in (jump.node.text or b"") for key in ACTIVE_AGENT)
        ):
            return Neighbour(jump.location, "handoffs", REASONS["handoffs"])
    for jump in jumps:
        if values.project.called(jump) == "Send" or b"goto" in (jump.node.text or b""):
            return Neighbour(jump.location, "router", REASONS["router"])
    return None
