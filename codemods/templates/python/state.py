"""Custom state: the supervisor's schema, and the keys that it shares with subagents."""

import operator
from collections.abc import Sequence
from copy import deepcopy
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import typing_extensions
from langchain.agents import AgentState
from langchain.agents.middleware.types import PrivateStateAttr
from langgraph.channels import BinaryOperatorAggregate, LastValue
from langgraph.graph import StateGraph
from langgraph.types import Overwrite

from .delegation import SharedState, Values
from .middleware_parts import _state_schema


def agent_state(schema: Any) -> Any:
    """Derive the state schema that `create_agent` takes from a graph's schema."""
    if schema is None:
        return None
    markers = (typing_extensions.Required, typing_extensions.NotRequired)
    graph = StateGraph(schema)
    fields = get_type_hints(AgentState, include_extras=True)
    for key, hint in get_type_hints(schema, include_extras=True).items():
        while get_origin(hint) in markers:
            hint = get_args(hint)[0]
        channel = graph.channels.get(key)
        is_plain = type(channel) is LastValue
        if key in graph.managed:
            # Such a key, like `remaining_steps`, can be read but is no input or output.
            fields[key] = Annotated[Any, PrivateStateAttr, graph.managed[key]]
        elif key != "messages":
            fields[key] = Annotated[hint, _LastWrite] if is_plain else hint
        elif not is_plain and getattr(channel, "operator", None) != operator.add:
            # Those two would give messages no ids, so they yield to the usual reducer.
            fields[key] = hint
    return _state_schema(schema.__name__, fields)


def shared_state(schema: Any) -> SharedState | None:
    """Share the keys of `schema` with a subagent, in both directions."""
    return None if schema is None else _SchemaKeys(schema)


class _LastWrite(LastValue[Any]):
    """A plain key that two tools may write in one step. The later call wins."""

    def update(self, values: Sequence[Any]) -> bool:
        return super().update(values[-1:])


class _SchemaKeys:
    """Sends a schema's keys to an agent, and writes back only what it changed."""

    def __init__(self, schema: Any) -> None:
        graph = StateGraph(schema)
        self.channels = dict(graph.channels)
        self.channels.pop("messages", None)
        self.keys = [*self.channels, *graph.managed]

    def send(self, current: Values) -> Values:
        return {key: deepcopy(current[key]) for key in self.keys if key in current}

    def receive(self, agent: Any, current: Values, output: Values) -> Values:
        update = {}
        for key, channel in self.channels.items():
            if key not in output:
                continue
            if key not in current:
                update[key] = output[key]
            elif _same(current[key], output[key]):
                continue
            elif isinstance(channel, BinaryOperatorAggregate):
                reducer, accumulated = channel.operator, _accumulates(agent, key)
                update[key] = _addition(reducer, current[key], output[key], accumulated)
            else:
                update[key] = output[key]
        return update


def _accumulates(agent: Any, key: str) -> bool:
    """Tell whether the agent reduces its writes into the value that it was sent."""
    builder = getattr(agent, "builder", None)
    if builder is None or key not in builder.schemas[builder.input_schema]:
        return False
    return isinstance(agent.channels[key], BinaryOperatorAggregate)


def _addition(reducer: Any, before: Any, after: Any, accumulated: bool) -> Any:
    """Find what to give `reducer` so that `before` becomes `after`.

    Giving it all of `after` would add the part that was there already a second time.
    """
    candidates = [after]
    sequence, number = (list, tuple, str), (int, float)
    if isinstance(before, sequence) and isinstance(after, sequence):
        candidates.insert(0, after[len(before) :])
    elif isinstance(before, dict) and isinstance(after, dict):
        changed = {
            key: value
            for key, value in after.items()
            if key not in before or not _same(before[key], value)
        }
        candidates.insert(0, changed)
    elif accumulated and isinstance(before, number) and isinstance(after, number):
        candidates.append(after - before)

    for candidate in candidates:
        if _same(reducer(deepcopy(before), deepcopy(candidate)), after):
            return candidate
    return Overwrite(after) if accumulated else after


def _same(one: Any, other: Any) -> bool:
    try:
        return type(one) is type(other) and bool(one == other)
    except (TypeError, ValueError):  # Arrays and data frames have no truth value.
        return False
