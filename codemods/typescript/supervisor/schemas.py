"""Reads the state schemas of a supervisor and its workers, for the rules on sites."""

import re

from codemods.model.calls import Schema, StateKey
from codemods.model.files import bytes_of
from codemods.typescript.calls import Call, worker_makers
from codemods.typescript.project import Expr
from codemods.typescript.supervisor.limits import appending_keys, nodes_behind
from codemods.typescript.supervisor.state import state_keys
from codemods.typescript.supervisor.workers import AGENT_MAKERS
from codemods.typescript.syntax import arguments, entry_name
from codemods.typescript.values import Values


def state_of(values: Values, call: Call) -> Schema:
    """The keys of the supervisor's own state."""
    schema = call.value("stateSchema")
    return _keys(values, schema) if schema else {}


def worker_states(values: Values, call: Call) -> dict[str, Schema]:
    """The keys of each worker's state, by the worker's name or else by its code."""
    states = {}
    for agent, worker in zip(call.agents, call.workers, strict=True):
        makers = worker_makers(values, agent)
        if len(makers) == 1:
            states[worker.name or worker.expression] = _worker_keys(values, makers[0])
    return states


def _worker_keys(values: Values, maker: Expr) -> Schema:
    called, given = values.project.called, arguments(maker.node)
    if called(maker) in AGENT_MAKERS and given and given[0].type == "object":
        options = maker.at(given[0])
        if values.option(options, "middleware"):
            return None  # Middleware may bring keys of its own.
        schemas = values.option(options, "stateSchema")
        return _keys(values, schemas[-1]) if schemas else {}
    graphs = [
        found
        for found in nodes_behind(values, maker, stop_at_teams=True)
        if found.node.type == "new_expression" and called(found) == "StateGraph"
    ]
    if len(graphs) == 1 and (given := arguments(graphs[0].node)):
        return _keys(values, graphs[0].at(given[0]))
    return None


def _keys(values: Values, schema: Expr) -> Schema:
    appending = dict(appending_keys(values, schema))
    keys = {}
    for entry in state_keys(values, schema):
        name = entry_name(entry.node) if entry else None
        if entry is None or name is None:
            return None
        keys[name] = StateKey(entry.location, name in appending)
    return keys


def is_written(values: Values, name: str) -> bool:
    """Whether an object that is no schema has an entry of this name, or the key is assigned."""
    key = re.escape(name)
    entry = rf"""[{{,]\s*["']?{key}["']?\s*(?:[,}}]|:(?!\s*(?:Annotation|z\.|new \w+Value)))"""
    setting = re.compile(rf"{entry}|\.{key}\s*=[^=]".encode())
    project = values.project
    return any(setting.search(bytes_of(project.tree, path)) for path in project.mentioning(name))
