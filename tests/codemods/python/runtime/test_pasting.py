"""The helpers work as one piece of text, wherever it is pasted."""

import ast
from collections import Counter
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langgraph.graph import MessagesState

from codemods.templates import python as runtime
from tests.codemods.python.runtime.kit import Side, ask

FILES = {path.stem: path.read_text("ascii") for path in Path(runtime.__file__).parent.glob("*.py")}


def pasted():
    """Every file's statements, each file after those it imports."""
    done, statements = set(), []

    def add(name):
        if name not in done:
            done.add(name)
            for node in ast.parse(FILES[name], feature_version=(3, 10)).body[1:]:
                if isinstance(node, ast.ImportFrom) and node.level:
                    add(node.module)
                else:
                    statements.append(node)

    for name in sorted(FILES):
        add(name)
    return statements


def test_top_level_names_are_unique():
    definitions = [node for node in pasted() if not isinstance(node, ast.Import | ast.ImportFrom)]
    names = Counter(getattr(node, "name", None) or node.targets[0].id for node in definitions)
    assert names.most_common(1)[0][1] == 1


@pytest.mark.parametrize("header", ["", "from __future__ import annotations\n"])
@pytest.mark.parametrize("style", ["sync", "async"])
def test_without_a_module_or_a_source_file(header, style):
    scope = {"__name__": "not_in_sys_modules"}
    exec(header + "\n".join(map(ast.unparse, pasted())), scope)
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
