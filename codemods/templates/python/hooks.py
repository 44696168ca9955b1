"""Prompts and hooks that are written as graph nodes."""

from dataclasses import replace
from typing import Annotated, Any

from langchain.agents.middleware import ModelRequest, hook_config
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import (
    AIMessage,
    RemoveMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.runnables import RunnableConfig
from langgraph.channels import EphemeralValue
from langgraph.graph import StateGraph, add_messages
from langgraph.types import Command

from .conversation import Messages, _own_steps
from .middleware_parts import _OptionalMiddleware, _state_schema
from .supervisor import Handler


class ModelInput(_OptionalMiddleware):
    """Shows the model what `prompt` makes of the state.

    A function or a template makes the whole input. Text goes before the messages.
    """

    def __init__(self, prompt: Any) -> None:
        if isinstance(prompt, str):
            prompt = SystemMessage(prompt)
        if isinstance(prompt, SystemMessage):
            self.prompt = _Node(lambda state: [prompt, *state["messages"]])
        else:
            self.prompt = _Node(prompt, input_schema=dict)

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        state = {**request.state, "messages": list(request.messages)}
        messages = _model_messages(self.prompt.invoke(state))
        return handler(request.override(messages=messages))

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        state = {**request.state, "messages": list(request.messages)}
        messages = _model_messages(await self.prompt.ainvoke(state))
        return await handler(request.override(messages=messages))


class PreModelHook(_OptionalMiddleware):
    """Runs `hook` before each model call. What it trims is hidden, but stays stored.

    List it after any other middleware with a `before_model` step.
    """

    def __init__(self, hook: Any) -> None:
        self.hook = _Node(hook)
        fields = {
            "llm_input_messages": Annotated[Any, EphemeralValue, PrivateStateAttr],
            "trimmed_message_ids": Annotated[Any, PrivateStateAttr],
        }
        self.state_schema = _state_schema("HookState", fields)

    # LangGraph passes `config` to a step that asks for it. The base class does not.
    def before_model(  # type: ignore[override]
        self, state: Any, runtime: Any, config: RunnableConfig
    ) -> Any:
        visible = self._visible_messages(state)
        output = self.hook.invoke({**state, "messages": list(visible)}, config)
        return self._update(state, visible, output)

    async def abefore_model(  # type: ignore[override]
        self, state: Any, runtime: Any, config: RunnableConfig
    ) -> Any:
        visible = self._visible_messages(state)
        output = await self.hook.ainvoke({**state, "messages": list(visible)}, config)
        return self._update(state, visible, output)

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return handler(self._with_chosen_messages(request))

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> Any:
        return await handler(self._with_chosen_messages(request))

    def _with_chosen_messages(self, request: ModelRequest) -> ModelRequest:
        if chosen := request.state.get("llm_input_messages"):
            return request.override(messages=_model_messages(chosen))
        return request

    def _visible_messages(self, state: Any) -> Messages:
        """Return the history as the hook left it, until another agent speaks."""
        messages: Messages = state["messages"]
        trimmed = state.get("trimmed_message_ids")
        if not trimmed:
            return messages
        added_since = messages[trimmed["of"] :]
        if not 0 < len(added_since) <= len(_own_steps(messages)):
            return messages
        by_id = {message.id: message for message in messages}
        kept = [by_id[key] for key in trimmed["kept"] if key in by_id]
        return [*kept, *added_since]

    def _update(self, state: Any, visible: Messages, output: Any) -> Any:
        """Store the hook's edits and additions, and only remember its removals."""
        update = _update_of(output)
        visible = _merged(visible, update.pop("messages", []))
        if changes := _changes(state["messages"], visible):
            update["messages"] = changes

        stored = _merged(state["messages"], changes)
        if visible != stored:
            kept_ids = [message.id for message in visible]
            update["trimmed_message_ids"] = {"kept": kept_ids, "of": len(stored)}
            update["llm_input_messages"] = update.get("llm_input_messages") or visible
        elif state.get("trimmed_message_ids"):
            update["trimmed_message_ids"] = None
        return _with_update(output, update)


class PostModelHook(_OptionalMiddleware):
    """Runs `hook` after each model call. It may edit, answer or remove tool calls."""

    def __init__(self, hook: Any) -> None:
        self.hook = _Node(hook)

    # LangGraph passes `config` to a step that asks for it. The base class does not.
    @hook_config(can_jump_to=["model", "end"])
    def after_model(  # type: ignore[override]
        self, state: Any, runtime: Any, config: RunnableConfig
    ) -> Any:
        return self._update(state["messages"], self.hook.invoke(state, config))

    async def aafter_model(  # type: ignore[override]
        self, state: Any, runtime: Any, config: RunnableConfig
    ) -> Any:
        return self._update(state["messages"], await self.hook.ainvoke(state, config))

    def _update(self, before: Messages, output: Any) -> Any:
        if isinstance(output, Command) and output.graph:
            return output
        update = _update_of(output)
        after = _merged(before, update.pop("messages", []))

        # Only the supervisor's latest steps can be removed. The rest stays stored.
        remaining_ids = {message.id for message in after}
        removals = [
            RemoveMessage(str(step.id))
            for step in [*_own_steps(before[:-1]), before[-1]]
            if step.id not in remaining_ids
        ]
        if changes := [*removals, *_changes(before, after)]:
            update["messages"] = changes

        if not self._has_open_calls(after):
            hook_answered = bool(after) and isinstance(after[-1], ToolMessage)
            update["jump_to"] = "model" if hook_answered else "end"
        return _with_update(output, update)

    def _has_open_calls(self, messages: Messages) -> bool:
        answered = {getattr(message, "tool_call_id", None) for message in messages}
        for message in reversed(messages):
            if isinstance(message, AIMessage):
                return any(call["id"] not in answered for call in message.tool_calls)
        return False


class _Node:
    """Calls a function as a graph would, with the config or store that it asks for."""

    def __init__(self, action: Any, input_schema: Any = None) -> None:
        graph: Any = StateGraph(dict)
        graph.add_node("node", action, input_schema=input_schema)
        self.runnable = graph.nodes["node"].runnable
        self.schema = graph.nodes["node"].input_schema
        self.keys = [] if self.schema is dict else list(graph.schemas[self.schema])

    def invoke(self, state: Any, config: RunnableConfig | None = None) -> Any:
        return self.runnable.invoke(self._input(state), config)

    async def ainvoke(self, state: Any, config: RunnableConfig | None = None) -> Any:
        return await self.runnable.ainvoke(self._input(state), config)

    def _input(self, state: Any) -> Any:
        """Give the state the type that the function's first parameter declares."""
        keys = self.keys or state
        return self.schema(**{key: state[key] for key in keys if key in state})


def _update_of(output: Any) -> dict[str, Any]:
    update = output.update if isinstance(output, Command) else output
    return dict(update or {})


def _with_update(output: Any, update: dict[str, Any]) -> Any:
    return replace(output, update=update) if isinstance(output, Command) else update


def _merged(messages: Any, update: Any) -> Any:
    return add_messages(list(messages), update)


def _changes(before: Messages, after: Messages) -> Messages:
    """Return the messages that are new or edited."""
    known = {message.id: message for message in before}
    return [message for message in after if known.get(message.id) != message]


def _model_messages(value: Any) -> list[Any]:
    """Turn what a prompt or a hook returned into messages that a model accepts.

    An agent's result whose call was trimmed away becomes a message from that agent.
    """
    messages = convert_to_messages([value] if isinstance(value, str) else value)
    call_ids: set[str] = set()
    valid: list[Any] = []
    for message in messages:
        call_ids.update(call["id"] for call in getattr(message, "tool_calls", []))
        metadata = message.response_metadata
        has_call = getattr(message, "tool_call_id", None) in call_ids
        if "agent" not in metadata or has_call:
            valid.append(message)
        elif "kept" not in metadata:
            valid.append(AIMessage(message.content, name=metadata["agent"]))
    return valid
