"""Follows graphs as they start and end, and stops the app's own runs while it loads."""

import sys
from collections.abc import AsyncIterator, Iterator
from types import ModuleType
from typing import Any

from langgraph.config import get_config
from langgraph.pregel import Pregel

from . import wire
from .channel import Json
from .describe import state_channels, tools_of
from .hooks import after_import
from .models import answer_from
from .registry import FirstCall
from .stage import Stage, StopLoading

_END = object()


def follow_graphs(stage: Stage) -> None:
    _follow_streams(stage)
    _follow_results(stage)
    after_import("langgraph.pregel.remote", lambda module: _script_remote_graphs(stage, module))


def _enter(stage: Stage, graph: Any, input: Any, config: Any, options: Json) -> tuple[Any, ...]:
    if stage.inspecting:
        return ()
    if stage.root is None:
        if known := stage.registry.find(graph):
            known.first_call = FirstCall(input, config, options)
        raise StopLoading
    stage.isolate(graph)
    merge = sys.modules[Pregel.__module__].ensure_config  # LangChain's has other defaults.
    stage.configs[id(graph)] = merge(getattr(graph, "config", None), config)
    stack = _stack_with(stage, graph)
    tools, keys = list(tools_of(graph)), list(state_channels(graph))
    stage.channel.send(stage.event("enter", stack, state=wire.state(input), tools=tools, keys=keys))
    return stack


def _stack_with(stage: Stage, graph: Any) -> tuple[Any, ...]:
    outermost = graph is stage.root and not stage.running.get()
    return (graph,) if outermost else (*stage.stack(), graph)


def _follow_streams(stage: Stage) -> None:
    stream: Any = Pregel.stream
    astream: Any = Pregel.astream

    # The stack is set around each step only: between steps, the caller's code runs.
    def followed(graph: Any, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
        stack = _enter(stage, graph, input, config, options)
        chunks, last = stream(graph, input, config, **options), None
        by_app = _streams_values(options)
        while True:
            token = stage.running.set(stack)
            try:
                chunk = next(chunks, _END)
            finally:
                stage.running.reset(token)
            if chunk is _END:
                break
            yield (last := chunk)
        if by_app and isinstance(last, dict):
            last.update(_exit(stage, graph, last))

    async def afollowed(
        graph: Any, input: Any, config: Any = None, **options: Any
    ) -> AsyncIterator[Any]:
        stack = _enter(stage, graph, input, config, options)
        chunks, last = astream(graph, input, config, **options), None
        by_app = _streams_values(options)
        while True:
            token = stage.running.set(stack)
            try:
                chunk = await anext(chunks, _END)
            finally:
                stage.running.reset(token)
            if chunk is _END:
                break
            yield (last := chunk)
        if by_app and isinstance(last, dict):
            last.update(_exit(stage, graph, last))

    Pregel.stream = followed  # type: ignore[assignment,method-assign]
    Pregel.astream = afollowed  # type: ignore[assignment,method-assign]


def _streams_values(options: Json) -> bool:
    """Whether the caller is not `invoke`, and takes the last chunk for the graph's result."""
    caller = sys._getframe(2).f_globals.get("__name__")
    return options.get("stream_mode") == "values" and caller != Pregel.__module__


def _follow_results(stage: Stage) -> None:
    invoke: Any = Pregel.invoke
    ainvoke: Any = Pregel.ainvoke

    def followed(graph: Any, *args: Any, **options: Any) -> Any:
        return _exit(stage, graph, invoke(graph, *args, **options))

    async def afollowed(graph: Any, *args: Any, **options: Any) -> Any:
        return _exit(stage, graph, await ainvoke(graph, *args, **options))

    Pregel.invoke = followed  # type: ignore[assignment,method-assign]
    Pregel.ainvoke = afollowed  # type: ignore[assignment,method-assign]


def _exit(stage: Stage, graph: Any, output: Any) -> Any:
    if stage.root is None or graph is stage.root or not isinstance(output, dict):
        return output
    event = stage.event("exit", _stack_with(stage, graph), state=wire.state(output))
    written = dict(output)
    for key, value in stage.channel.ask(event).get("set", {}).items():
        before = output.get(key)
        if isinstance(before, list) and isinstance(value, list):
            value = [*before, *value]
        elif isinstance(before, dict) and isinstance(value, dict):
            value = {**before, **value}
        written[key] = value
    return written


def _script_remote_graphs(stage: Stage, module: ModuleType) -> None:
    """Have the parent play each remote graph like a model, whose settings hold its thread id."""

    def invoke(graph: Any, input: Any, config: Any = None, **options: Any) -> Any:
        stage.refuse_if_inspecting("A remote graph")
        stack = _enter(stage, graph, input, config, options)
        thread = (config or get_config()).get("configurable", {}).get("thread_id")
        sent = wire.state(input) or {"messages": [], "values": {}}
        token = stage.running.set(stack)
        try:
            answer = answer_from(
                stage,
                model=f"RemoteGraph {graph.assistant_id}",
                messages=sent["messages"],
                tools=[],
                settings={"thread_id": thread, "state": sent["values"]},
                options={},
                schema=None,
            )
        finally:
            stage.running.reset(token)
        messages = [*input["messages"], answer]
        as_json = [one.model_dump() if hasattr(one, "model_dump") else one for one in messages]
        return _exit(stage, graph, {"messages": as_json})

    async def ainvoke(graph: Any, input: Any, config: Any = None, **options: Any) -> Any:
        return invoke(graph, input, config, **options)

    module.RemoteGraph.invoke, module.RemoteGraph.ainvoke = invoke, ainvoke
