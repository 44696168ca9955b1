"""A supervisor from options that are known only at run time."""

from collections.abc import Iterable
from typing import Any

from langchain.agents import create_agent
from langchain_core.tools import BaseTool
from langgraph.graph import StateGraph

from .agents import Agent
from .forwarding import EndOnForward
from .graph import supervisor_graph
from .hooks import ModelInput, PostModelHook, PreModelHook
from .inline_names import InlineAgentNames
from .old_python import CallbacksOnPython310
from .react import react_supervisor
from .results import returns_for
from .state import agent_state, shared_state
from .step_limit import AnswerAtStepLimit
from .structured import StructuredResponse
from .subagents import subagent_tool
from .tool_errors import ToolErrorsToModel, ToolNodeErrors, _sets_error_handling
from .toolsets import handoff_tools, with_subagents
from .variants.parallel_calls import SupervisorMiddleware


def supervisor_arguments(agents: Iterable[Agent], **options: Any) -> dict[str, Any]:
    """Translate a supervisor's options for `create_agent`, with agents as tools."""
    output_mode = options.get("output_mode", "last_message")
    keep = "steps" if output_mode == "full_history" else "answer"
    tools = with_subagents(
        options.get("tools"),
        agents,
        returns=returns_for(output_mode),
        keep=keep if options.get("keep") else None,
        prefix=options.get("handoff_tool_prefix"),
        handoff_messages=options.get("add_handoff_messages", True),
        state=shared_state(options.get("state_schema")),
        wrap=options.get("wrap", subagent_tool),
    )
    arguments = _agent_arguments(options)
    if any("forwards" in (tool.metadata or {}) for tool in tools):
        arguments["middleware"].insert(0, EndOnForward())
    return {**arguments, "tools": tools}


def supervisor_graph_from(
    agents: Iterable[Agent], **options: Any
) -> "StateGraph[Any, Any, Any, Any]":
    """Translate a supervisor's options into a graph, with agents as nodes."""
    agents = list(agents)
    arguments = _agent_arguments(options)
    arguments["middleware"].append(AnswerAtStepLimit())
    supervisor = create_agent(**arguments, tools=_handoffs_from(agents, options))
    return _graph_around(supervisor, agents, options)


def react_supervisor_graph_from(
    agents: Iterable[Agent], **options: Any
) -> "StateGraph[Any, Any, Any, Any]":
    """Translate a supervisor's options into a graph, on `create_react_agent`."""
    agents = list(agents)
    passed_on = (
        "model",
        "prompt",
        "pre_model_hook",
        "post_model_hook",
        "response_format",
        "state_schema",
        "parallel_tool_calls",
        "include_agent_name",
        "tool_errors_to_model",
    )
    supervisor = react_supervisor(
        tools=_handoffs_from(agents, options),
        tool_node=options.get("tools"),
        name=options.get("supervisor_name", "supervisor"),
        **{key: options[key] for key in passed_on if options.get(key) is not None},
    )
    return _graph_around(supervisor, agents, options)


def _handoffs_from(agents: list[Agent], options: dict[str, Any]) -> list[BaseTool]:
    return handoff_tools(
        agents,
        options.get("tools"),
        prefix=options.get("handoff_tool_prefix"),
        handoff_messages=options.get("add_handoff_messages", True),
    )


def _graph_around(
    supervisor: Agent, agents: list[Agent], options: dict[str, Any]
) -> "StateGraph[Any, Any, Any, Any]":
    handoff_back_messages = options.get("add_handoff_back_messages")
    if handoff_back_messages is None:
        handoff_back_messages = options.get("add_handoff_messages", True)
    return supervisor_graph(
        supervisor,
        agents,
        output_mode=options.get("output_mode", "last_message"),
        handoff_back_messages=handoff_back_messages,
        state_schema=options.get("state_schema"),
        context_schema=_context_schema(options),
    )


def _agent_arguments(options: dict[str, Any]) -> dict[str, Any]:
    model, tools = options["model"], options.get("tools")
    middleware: list[Any] = [
        CallbacksOnPython310(),
        PreModelHook(options.get("pre_model_hook")),
        ModelInput(options.get("prompt")),
        SupervisorMiddleware(options.get("parallel_tool_calls", False)),
        InlineAgentNames(options.get("include_agent_name")),
        PostModelHook(options.get("post_model_hook")),
        StructuredResponse(options.get("response_format"), model),
    ]
    if options.get("tool_errors_to_model") and not _sets_error_handling(tools):
        middleware.append(ToolErrorsToModel())
    return {
        "model": model,
        "middleware": [*middleware, ToolNodeErrors(tools)],
        "state_schema": agent_state(options.get("state_schema")),
        "context_schema": _context_schema(options),
        "name": options.get("supervisor_name", "supervisor"),
    }


def _context_schema(options: dict[str, Any]) -> Any:
    return options.get("config_schema") or options.get("context_schema")
