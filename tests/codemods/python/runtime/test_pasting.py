"""The helpers work as one piece of text, wherever it is pasted."""

import pytest
from langchain.agents import create_agent
from langgraph.graph import MessagesState

from codemods.python.editing.style import Style
from codemods.python.emit.parts import new_module
from tests.codemods.python.runtime.kit import PUBLIC_NAMES, Side, ask


@pytest.mark.parametrize("header", ["", "from __future__ import annotations\n"])
@pytest.mark.parametrize("style", ["sync", "async"])
def test_without_a_module_or_a_source_file(header, style):
    scope = {"__name__": "not_in_sys_modules"}
    exec(header + new_module(frozenset(PUBLIC_NAMES), frozenset(), Style()).decode(), scope)
    side, seen = Side("tools", style), []

    def hook(state, config):
        seen.append(config["configurable"]["tenant"])

    def options(script):
        tools = [scope["create_forward_message_tool"]()]
        hooks = {"pre_model_hook": hook, "post_model_hook": hook, "state_schema": MessagesState}
        return {"model": side.model(script[:4], script), "tools": tools, **hooks}

    agents, arguments = [side.worker("a")], scope["supervisor_arguments"]
    graph = scope["supervisor_graph_from"](agents, **options("to_a forward:from_agent=a")).compile()
    tools = create_agent(**arguments(agents, **options("_to_a forward:from_agent=a")))
    tasks = options("r_to_a:request=#job forward:from_agent=a")
    for app in (graph, tools, create_agent(**arguments(agents, wrap=scope["task_tool"], **tasks))):
        assert side.answer(app, ask(), {"configurable": {"tenant": "t"}}).startswith("#a_")
    assert seen == ["t"] * 12
    assert [name for name, _ in graph.get_subgraphs()] == ["supervisor", "a"]
