"""A supervisor from options that are known only at run time."""

from collections.abc import Iterable
from typing import Any

from langchain.agents import create_agent
from langgraph.graph import StateGraph

from .forwarding import EndOnForward
from .graph import supervisor_graph
from .hooks import ModelInput, PostModelHook, PreModelHook
from .inline_names import InlineAgentNames
from .results import returns_for
from .state import agent_state, shared_state
from .step_limit import AnswerAtStepLimit
from .structured import StructuredResponse
from .subagents import subagent_tool
from .supervisor import SupervisorMiddleware
from .tool_errors import ToolErrorsToModel, ToolNodeErrors, _sets_error_handling
from .toolsets import handoff_tools, with_subagents


def supervisor_arguments(agents: Iterable[Any], **options: Any) -> dict[str, Any]:
    """Translate supervisor options into the arguments of create_agent, with agents as tools."""
    arguments, mode = _agent_arguments(options), options.get("output_mode", "last_message")
    tools = with_subagents(
        options.get("tools"),
        agents,
        returns=returns_for(mode),
        prefix=options.get("handoff_tool_prefix"),
        handoff_messages=options.get("add_handoff_messages", True),
        state=shared_state(options.get("state_schema")),
        wrap=options.get("wrap", subagent_tool),
        # if: keep
        keep=options.get("keep") and ("steps" if mode == "full_history" else "answer"),
    )
    if any("forwards" in (tool.metadata or {}) for tool in tools):
        arguments["middleware"].insert(0, EndOnForward())
    return {**arguments, "tools": tools}


def supervisor_graph_from(agents: Iterable[Any], **options: Any) -> StateGraph[Any, Any, Any, Any]:
    """Translate supervisor options into a graph, with agents as nodes."""
    agents, arguments = list(agents), _agent_arguments(options)
    arguments["middleware"].append(AnswerAtStepLimit())
    visible = options.get("add_handoff_messages", True)
    back = options.get("add_handoff_back_messages")
    prefix = options.get("handoff_tool_prefix")
    tools = handoff_tools(agents, options.get("tools"), prefix=prefix, handoff_messages=visible)
    return supervisor_graph(
        create_agent(**arguments, tools=tools),
        agents,
        output_mode=options.get("output_mode", "last_message"),
        handoff_back_messages=visible if back is None else back,
        state_schema=options.get("state_schema"),
        context_schema=arguments["context_schema"],
    )


def _agent_arguments(options: dict[str, Any]) -> dict[str, Any]:
    model, tools = options["model"], options.get("tools")
    middleware: list[Any] = [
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
        "context_schema": options.get("config_schema") or options.get("context_schema"),
        "name": options.get("supervisor_name", "supervisor"),
    }
