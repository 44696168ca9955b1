"""Runs one turn of a scenario."""

from __future__ import annotations

import asyncio
import copy
import dataclasses
import inspect
from typing import TYPE_CHECKING, Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Command
from pydantic import BaseModel

from . import wire
from .channel import Json
from .registry import FirstCall
from .stage import Stage, StopLoading

if TYPE_CHECKING:
    from equivalence.protocol import Failure, RunRequest, RunResult

PASSED_ON = ("interrupt_before", "interrupt_after", "context")
HAS_DURABILITY = "durability" in inspect.signature(Pregel.invoke).parameters
OF_ONE_RUN = ("thread_id", "checkpoint_id", "checkpoint_ns", "checkpoint_map")


class CallersCallback(BaseCallbackHandler):
    """Stands for tracing and streaming: it must reach every model call that it reached before."""

    run_inline = ignore_llm = ignore_chat_model = ignore_chain = ignore_agent = True


class Runner:
    """Calls a graph as the app was about to, with the parent's input."""

    def __init__(self, stage: Stage, loop: asyncio.AbstractEventLoop) -> None:
        self._stage, self._loop = stage, loop
        self._messages: list[Any] = []

    def run(self, request: RunRequest) -> RunResult:
        stage = self._stage
        stage.registry.watching = False
        if request["fresh"]:
            stage.saver, self._messages = InMemorySaver(), []
        known = stage.registry.graphs[request["graph"]]
        graph = known.graph
        if request["memory"] and not graph.checkpointer:
            graph = graph.copy({"checkpointer": stage.saver})
        stage.root, stage.watched_config = graph, tuple(request["config"])
        try:
            return self._call(graph, known.first_call, request)
        except (Exception, SystemExit, StopLoading) as error:
            asked = isinstance(error, StopLoading)
            text = "the app asked for input" if asked else str(error)
            where = stage.app.origin_of(error)
            failure: Failure = {"type": wire.class_name(type(error)), "text": text, "where": where}
            return {"state": None, "error": failure, "interrupts": [], "paused": False}
        finally:
            stage.root = None

    def _call(self, graph: Any, first: FirstCall, request: RunRequest) -> RunResult:
        input, config = self._input(first, request), _config(first, request)
        if not (graph.config or {}).get("callbacks"):  # Ours would take the place of its own.
            config["callbacks"] = [CallersCallback()]
        options = {key: first.options[key] for key in PASSED_ON if first.options.get(key)}
        if request["context"] or "context" not in options:
            options.update(_context(graph, request["context"]))
        if request["brief"] and graph.checkpointer and HAS_DURABILITY:
            options["durability"] = "exit"  # Saving each step takes a fifth of the time.
        if request["mode"] == "sync":
            output = graph.invoke(input, config, **options)
        else:
            output = self._loop.run_until_complete(graph.ainvoke(input, config, **options))
        fields = wire.fields_of(output) or {}
        self._messages = list(fields.get("messages") or ())
        interrupts = [wire.plain(one.value) for one in fields.get("__interrupt__", ())]
        paused = bool(graph.checkpointer) and bool(interrupts or graph.get_state(config).next)
        state = wire.state(output)
        return {"state": state, "error": None, "interrupts": interrupts, "paused": paused}

    def _input(self, first: FirstCall, request: RunRequest) -> Any:
        if (resume := request["resume"]) is not None:
            added = {"messages": [HumanMessage(resume["user"])]} if "user" in resume else None
            return Command(resume=resume["value"], update=added)
        if request["user"] is None:
            return None
        own = first.input if isinstance(first.input, dict) and request["state"] else {}
        earlier = self._messages if request["carry"] else []
        messages = [*earlier, *request["history"], {"role": "user", "content": request["user"]}]
        return {
            **{k: copy.copy(v) for k, v in own.items()},
            **request["state"],
            "messages": messages,
        }


def _config(first: FirstCall, request: RunRequest) -> Json:
    own = (first.config or {}).get("configurable", {})
    kept = {k: v for k, v in own.items() if k not in OF_ONE_RUN and not k.startswith("__")}
    config: Json = {"configurable": {**kept, **request["config"], "thread_id": request["thread"]}}
    if request["limit"]:
        config["recursion_limit"] = request["limit"]
    return config


def _context(graph: Any, given: Json) -> Json:
    """Build the user's context, with a dummy for each further field that the schema requires."""
    schema = getattr(graph, "context_schema", None)
    if schema is None:
        return {"context": given} if given else {}
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        required = [name for name, field in schema.model_fields.items() if field.is_required()]
    elif dataclasses.is_dataclass(schema):
        required = [
            field.name
            for field in dataclasses.fields(schema)
            if field.default is field.default_factory is dataclasses.MISSING
        ]
    else:
        required = sorted(getattr(schema, "__required_keys__", ()))
    return {"context": {**dict.fromkeys(required, "1"), **given}}
