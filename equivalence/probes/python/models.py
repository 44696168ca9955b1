"""Has the parent answer for every chat model, whatever its provider."""

import asyncio
import re
import sys
import uuid
from collections.abc import Mapping
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables.config import ensure_config
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.types import interrupt
from pydantic import BaseModel, TypeAdapter

from . import wire
from .channel import NOT_PASSED_ON, Json
from .describe import tools_of
from .model_settings import name_of, options_of, settings_of, watch_constructors
from .stage import Stage

ANSWER_WHILE_LOADING = "A scripted answer."
NO_LIMIT = 1000  # LangChain has used 1,000, 9,999 and 10,000 to mean none.
OWN_TAG = re.compile(r"(seq|graph):step:|map:key:|langsmith:hidden")
SCHEMA_OPTIONS = ("response_format", "response_json_schema", "response_schema", "format")


class PlainModel(BaseChatModel):
    """A model of no provider, for the self-test and for factories that want one."""

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        raise RuntimeError("a model call was not intercepted")

    def _stream(self, *args: Any, **kwargs: Any) -> Any:
        raise RuntimeError("a streaming model call was not intercepted")

    def bind_tools(self, tools: Any, *, parallel_tool_calls: Any = None, **options: Any) -> Any:
        specs = [convert_to_openai_tool(tool) for tool in tools]
        return self.bind(tools=specs, parallel_tool_calls=parallel_tool_calls, **options)


def script_models(stage: Stage) -> None:
    def generate(
        model: Any, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        stage.refuse_if_inspecting("A model")
        if stage.root is None:
            answer = AIMessage(ANSWER_WHILE_LOADING)
        else:
            request = _request(stage, model, messages, {"stop": stop, **options})
            answer = answer_from(stage, run_manager, **request)
        return ChatResult(generations=[ChatGeneration(message=answer)])

    async def agenerate(model: Any, *args: Any, **options: Any) -> ChatResult:
        return generate(model, *args, **options)

    watch_constructors()
    base: Any = BaseChatModel
    base._generate_with_cache, base._agenerate_with_cache = generate, agenerate
    base._should_stream = lambda *args, **options: False


def self_test(loop: asyncio.AbstractEventLoop) -> None:
    """Make sure that each way to call a model reaches the patched methods, which are private."""
    model = PlainModel()

    async def call_async() -> list[BaseMessage]:
        return [await model.ainvoke("?"), *[chunk async for chunk in model.astream("?")]]

    answers = [model.invoke("?"), *model.stream("?"), *loop.run_until_complete(call_async())]
    if [answer.content for answer in answers] != [ANSWER_WHILE_LOADING] * 4:
        raise RuntimeError("a model call did not get the scripted answer")


def answer_from(stage: Stage, run_manager: Any = None, **request: Any) -> AIMessage:
    """Put one model call to the parent."""
    request["ambient"] = {**_ambient(stage), **_listeners(run_manager)}
    if _is_cut_off(stage, run_manager):
        request["ambient"]["callbacks"] = NOT_PASSED_ON
    request["node"] = ensure_config().get("metadata", {}).get("langgraph_node", "")
    reply = stage.ask("model", **request)
    if "interrupt" in reply:
        reply = stage.ask("model", **request, resumed=wire.plain(interrupt(reply["interrupt"])))
    raise_if_told(reply)
    return AIMessage(
        reply["content"],
        tool_calls=reply["tool_calls"],
        additional_kwargs={"parsed": reply["parsed"]} if "parsed" in reply else {},
        id=str(uuid.uuid4()),
    )


def raise_if_told(reply: Json) -> None:
    if reply.get("raise") == "validation":
        TypeAdapter(int).validate_python(reply["text"])
    if "raise" in reply:
        raise RuntimeError(reply["text"])


def _request(stage: Stage, model: Any, messages: list[BaseMessage], options: Json) -> Json:
    tools = options.pop("tools", None) or []
    if not tools and not _binds_tools(stage, model):
        tools = list(tools_of(stage.stack()[-1]).values())
    schemas = [_schema(options.pop(key)) for key in SCHEMA_OPTIONS if options.get(key)]
    given = {key: value for key, value in options.items() if value is not None}
    return {
        "model": f"{wire.class_name(type(model))} {name_of(model)}",
        "messages": [wire.message(message) for message in messages],
        "tools": [spec for tool in tools for spec in wire.tool_specs(tool)],
        "settings": {
            key: wire.plain(value)
            for key, value in {**settings_of(model), **given}.items()
            if value not in (None, {}, []) and not key.startswith("ls_")
        },
        "options": options_of(model),
        "schema": schemas[0] if schemas else None,
    }


def _binds_tools(stage: Stage, model: Any) -> bool:
    """Whether the model really binds tools. An app's own fake usually ignores `bind_tools`."""
    code = getattr(type(model).bind_tools, "__code__", None)
    return code is None or not stage.app.holds(code.co_filename) or "bind" in code.co_names


def _schema(response_format: Any) -> Json:
    if isinstance(response_format, type) and issubclass(response_format, BaseModel):
        return response_format.model_json_schema()
    if not isinstance(response_format, Mapping):
        return {"type": "object"}
    inner = response_format.get("json_schema", response_format)
    return dict(wire.plain(inner.get("schema", inner)))


def _ambient(stage: Stage) -> Json:
    """Collect what the run's caller passed, as far as it reaches the graph that makes this call."""
    config = stage.configs.get(id(stage.stack()[-1]), {})
    configurable, limit = config.get("configurable", {}), config.get("recursion_limit", 0)
    runtime = ensure_config().get("configurable", {}).get("__pregel_runtime")
    context = getattr(runtime, "context", None)
    return {
        "limit": limit if 0 < limit < NO_LIMIT else None,
        "thread": configurable.get("thread_id"),
        "config": {key: wire.plain(configurable.get(key)) for key in stage.watched_config},
        "context": None
        if context is None
        else {wire.class_name(type(context)): wire.plain(context)},
    }


def _listeners(run_manager: Any) -> Json:
    """List the callbacks and tags of this call, apart from LangGraph's own."""
    kinds = {type(handler) for handler in getattr(run_manager, "handlers", ())}
    callbacks = sorted(
        wire.class_name(k) for k in kinds if not k.__module__.startswith("langgraph.")
    )
    tags = sorted({tag for tag in getattr(run_manager, "tags", ()) if not OWN_TAG.match(tag)})
    return {"callbacks": callbacks or None, "tags": tags or None}


def _is_cut_off(stage: Stage, run_manager: Any) -> bool:
    """Whether the model is called outside the run, as by an async `create_agent` before 3.11."""
    if sys.version_info >= (3, 11) or getattr(run_manager, "parent_run_id", None):
        return False
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return "model" in getattr(stage.stack()[-1], "nodes", ())
