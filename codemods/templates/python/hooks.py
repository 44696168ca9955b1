"""Prompts and hooks that are written as graph nodes."""

import sys
from dataclasses import replace
from inspect import signature
from typing import Annotated, Any

from langchain.agents.middleware import ModelRequest, hook_config
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import (
    AIMessage,
    AnyMessage,
    RemoveMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.runnables import RunnableConfig
from langgraph.channels import EphemeralValue
from langgraph.graph import StateGraph, add_messages
from langgraph.types import Command

from .history import _own_steps
from .middleware_parts import _OptionalMiddleware, _state_schema


class ModelInput(_OptionalMiddleware):
    """Show the model what `prompt` makes of the state. Text is put before the messages."""

    def __init__(self, prompt: Any) -> None:
        if isinstance(prompt, str | SystemMessage):
            system = SystemMessage(prompt) if isinstance(prompt, str) else prompt
            self.prompt = _Node(lambda state: [system, *state["messages"]])
        else:
            self.prompt = _Node(prompt, typed=False)
        parameters = signature(prompt).parameters if callable(prompt) else {}
        self.reads_run = bool({"config", "store", "runtime", "writer"} & set(parameters))

    def wrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        value = self.prompt.invoke({**request.state, "messages": list(request.messages)})
        return handler(request.override(messages=_model_messages(value)))

    async def awrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        if self.reads_run and sys.version_info < (3, 11):
            raise RuntimeError("An async run can give its config to a prompt from Python 3.11 on.")
        value = await self.prompt.ainvoke({**request.state, "messages": list(request.messages)})
        return await handler(request.override(messages=_model_messages(value)))


class PreModelHook(_OptionalMiddleware):
    """Run `hook` before each model call. What it trims is hidden from the model, not deleted.

    List it after any other middleware with a `before_model` step.
    """

    def __init__(self, hook: Any) -> None:
        self.hook = _Node(hook)
        fields = {
            "llm_input_messages": Annotated[Any, EphemeralValue, PrivateStateAttr],
            "trimmed_message_ids": Annotated[Any, PrivateStateAttr],
        }
        self.state_schema = _state_schema("HookState", fields)

    def before_model(self, state: Any, runtime: Any, config: RunnableConfig) -> Any:  # type: ignore[override]
        view = self._view(state)
        return self._apply(state, view, self.hook.invoke({**state, "messages": view[:]}, config))

    async def abefore_model(self, state: Any, runtime: Any, config: RunnableConfig) -> Any:  # type: ignore[override]
        view = self._view(state)
        output = await self.hook.ainvoke({**state, "messages": view[:]}, config)
        return self._apply(state, view, output)

    def wrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        return handler(self._prepare(request))

    async def awrap_model_call(self, request: ModelRequest, handler: Any) -> Any:
        return await handler(self._prepare(request))

    def _prepare(self, request: ModelRequest) -> ModelRequest:
        chosen = request.state.get("llm_input_messages")
        return request.override(messages=_model_messages(chosen)) if chosen else request

    def _view(self, state: Any) -> list[AnyMessage]:
        """The history as the hook left it, while only the supervisor has spoken since."""
        messages, trimmed = state["messages"], state.get("trimmed_message_ids")
        steps = _own_steps(messages)
        if trimmed and steps:
            by_id = {message.id: message for message in messages}
            since = messages[trimmed["of"] :]
            if 0 < len(since) <= len(steps):
                return [by_id[id_] for id_ in trimmed["kept"] if id_ in by_id] + list(since)
        return list(messages)

    def _apply(self, state: Any, view: list[AnyMessage], output: Any) -> Any:
        update = _update_of(output)
        view = _merged(view, update.pop("messages", []))
        if changes := _changes(state["messages"], view):
            update["messages"] = changes
        stored = _merged(state["messages"], changes)
        if view != stored:
            update["trimmed_message_ids"] = {"kept": [m.id for m in view], "of": len(stored)}
            update["llm_input_messages"] = update.get("llm_input_messages") or view
        elif state.get("trimmed_message_ids"):
            update["trimmed_message_ids"] = None
        return replace(output, update=update) if isinstance(output, Command) else update


class PostModelHook(_OptionalMiddleware):
    """Run `hook` after each model call. It may edit, answer or remove the model's tool calls."""

    def __init__(self, hook: Any) -> None:
        self.hook = _Node(hook)

    @hook_config(can_jump_to=["model", "end"])
    def after_model(self, state: Any, runtime: Any, config: RunnableConfig) -> Any:  # type: ignore[override]
        return self._apply(state["messages"], self.hook.invoke(state, config))

    async def aafter_model(self, state: Any, runtime: Any, config: RunnableConfig) -> Any:  # type: ignore[override]
        return self._apply(state["messages"], await self.hook.ainvoke(state, config))

    def _apply(self, messages: list[AnyMessage], output: Any) -> Any:
        if isinstance(output, Command) and output.graph:
            return output
        update = _update_of(output)
        view = _merged(messages, update.pop("messages", []))
        kept = {message.id for message in view}
        # Only the supervisor's latest steps can be removed: the rest is the stored conversation.
        latest = [*_own_steps(messages[:-1]), messages[-1]]
        removals = [RemoveMessage(str(m.id)) for m in latest if m.id not in kept]
        if changes := [*removals, *_changes(messages, view)]:
            update["messages"] = changes
        answered = {m.tool_call_id for m in view if isinstance(m, ToolMessage)}
        calls = next((m.tool_calls for m in reversed(view) if isinstance(m, AIMessage)), [])
        if all(call["id"] in answered for call in calls):
            update["jump_to"] = "model" if view and isinstance(view[-1], ToolMessage) else "end"
        return replace(output, update=update) if isinstance(output, Command) else update


class _Node:
    """Call a function as a graph would: with the config, store, writer or runtime it asks for."""

    def __init__(self, action: Any, typed: bool = True) -> None:
        graph: Any = StateGraph(dict)
        graph.add_node("node", action, input_schema=None if typed else dict)
        self.runnable, self.schema = graph.nodes["node"].runnable, graph.nodes["node"].input_schema
        self.keys = [] if self.schema is dict else list(graph.schemas[self.schema])

    def invoke(self, state: Any, config: RunnableConfig | None = None) -> Any:
        return self.runnable.invoke(self._input(state), config)

    async def ainvoke(self, state: Any, config: RunnableConfig | None = None) -> Any:
        return await self.runnable.ainvoke(self._input(state), config)

    def _input(self, state: Any) -> Any:
        """A function whose first parameter is annotated with a schema gets that type."""
        return self.schema(**{key: state[key] for key in self.keys or state if key in state})


def _update_of(output: Any) -> dict[str, Any]:
    return dict((output.update if isinstance(output, Command) else output) or {})


def _merged(messages: Any, update: Any) -> Any:
    return add_messages(list(messages), update)


def _changes(before: list[AnyMessage], after: list[AnyMessage]) -> list[AnyMessage]:
    known = {message.id: message for message in before}
    return [message for message in after if known.get(message.id) != message]


def _model_messages(value: Any) -> list[Any]:
    """Messages for a model. A subagent's answer stays valid even if its call was trimmed away."""
    messages = convert_to_messages([value] if isinstance(value, str) else value)
    calls = {call["id"] for message in messages for call in getattr(message, "tool_calls", ())}
    valid: list[Any] = []
    for message in messages:
        facts = message.response_metadata
        if "agent" not in facts or getattr(message, "tool_call_id", None) in calls:
            valid.append(message)
        elif "kept" not in facts:
            valid.append(AIMessage(message.content, name=facts["agent"]))
    return valid
