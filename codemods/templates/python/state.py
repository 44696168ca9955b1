"""Custom state: the supervisor's schema, and the keys it shares with subagents."""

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

from .middleware_parts import _state_schema


class _LastWrite(LastValue[Any]):
    """A plain key that parallel subagents may both write: the later call wins."""

    def update(self, values: Sequence[Any]) -> bool:
        return super().update(values[-1:])


def agent_state(schema: Any) -> Any:
    """Derive the state schema that create_agent takes from a graph's schema."""
    if schema is None:
        return None
    graph = StateGraph(schema)
    fields = get_type_hints(AgentState, include_extras=True)
    for key, hint in get_type_hints(schema, include_extras=True).items():
        while get_origin(hint) in (typing_extensions.Required, typing_extensions.NotRequired):
            hint = get_args(hint)[0]
        channel = graph.channels.get(key)
        if key in graph.managed:  # such as remaining_steps: readable, but no input or output
            fields[key] = Annotated[Any, PrivateStateAttr, graph.managed[key]]
        elif key == "messages":
            # create_agent's own reducer adds the message ids that these two don't.
            if type(channel) is not LastValue and getattr(channel, "operator", 0) != operator.add:
                fields[key] = hint
        else:
            fields[key] = Annotated[hint, _LastWrite] if type(channel) is LastValue else hint
    return _state_schema(schema.__name__, fields)


def shared_state(schema: Any) -> Any:
    """Share the keys of `schema` with a subagent, in both directions."""
    return None if schema is None else _SharedState(schema)


class _SharedState:
    def __init__(self, schema: Any) -> None:
        graph = StateGraph(schema)
        self.channels = {key: value for key, value in graph.channels.items() if key != "messages"}
        self.keys = [*self.channels, *graph.managed]

    def send(self, current: dict[str, Any]) -> dict[str, Any]:
        return {key: deepcopy(current[key]) for key in self.keys if key in current}

    def receive(self, agent: Any, current: dict[str, Any], result: Any) -> dict[str, Any]:
        """The update that brings the agent's changes into the supervisor's state."""
        update = {}
        for key, channel in self.channels.items():
            if key not in result or (key in current and _same(current[key], result[key])):
                continue
            update[key] = result[key]
            if key in current and isinstance(channel, BinaryOperatorAggregate):
                update[key] = _addition(
                    channel.operator, current[key], result[key], _accumulates(agent, key)
                )
        return update


def _accumulates(agent: Any, key: str) -> bool:
    """Whether the agent reduces its writes into the value that it was sent."""
    builder = getattr(agent, "builder", None)
    inputs = builder.schemas[builder.input_schema] if builder else {}
    return key in inputs and isinstance(agent.channels[key], BinaryOperatorAggregate)


def _addition(reducer: Any, before: Any, after: Any, accumulated: bool) -> Any:
    """What to give `reducer` so that the part of `after` that was `before` isn't added twice."""
    candidates = [after]
    if isinstance(before, list | tuple | str) and isinstance(after, list | tuple | str):
        candidates.insert(0, after[len(before) :])
    elif isinstance(before, dict) and isinstance(after, dict):
        changed = {k: v for k, v in after.items() if k not in before or not _same(before[k], v)}
        candidates.insert(0, changed)
    elif accumulated and isinstance(before, int | float) and isinstance(after, int | float):
        candidates.append(after - before)
    for candidate in candidates:
        if _same(reducer(deepcopy(before), deepcopy(candidate)), after):
            return candidate
    return Overwrite(after) if accumulated else after


def _same(one: Any, other: Any) -> bool:
    try:
        return type(one) is type(other) and bool(one == other)
    except (TypeError, ValueError):  # arrays and data frames have no truth value
        return False
