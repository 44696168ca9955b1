"""The rule `deprecations`, and its tables beside the installed libraries."""

import ast
import importlib
import re
import warnings
from pathlib import Path

import langgraph.constants
import pytest

from codemods.knowledge.packages import deprecations as known
from tests.codemods.python.upgrade.apps import APP, CURRENT, HELD, migrate
from tests.codemods.typescript import apps as typescript

GRAPH = "from langgraph.graph import StateGraph\n"
SCRIPTS = Path(__file__).parents[2] / "node_modules/@langchain/langgraph/dist"


def upgraded(code, requirements=CURRENT, **options):
    return migrate({"main.py": APP, "x.py": code, "requirements.txt": requirements}, **options)


def installed_warnings():
    """The start of the message of each deprecation warning in langgraph's source."""
    for folder in langgraph.__path__:
        for path in Path(folder).rglob("*.py"):
            source = path.read_text("utf-8")
            for call in ast.walk(ast.parse(source)) if "DeprecatedSince" in source else ():
                if isinstance(call, ast.Call) and call.args:
                    is_warning = ast.unparse(call.func).endswith(("warn", "deprecated"))
                    if is_warning and "DeprecatedSince" in ast.unparse(call):
                        yield re.split(" is | has ", ast.unparse(call.args[0]))[0]


def test_every_warning_of_the_installed_langgraph_has_a_row():
    words = {*known.NAMES_THAT_STAY, *known.ATTRIBUTES_THAT_STAY, *known.MOVED_NAMES}
    words |= {*known.RENAMED_KEYWORDS, "checkpoint_during", "v3", "GraphOutput"}
    words |= {old for renamed in known.RENAMED_KEYWORDS.values() for old in renamed}
    subjects = set(installed_warnings())
    assert len(subjects) > 15
    assert [s for s in subjects if not words & set(re.findall(r"[\w.]+", s))] == []
    assert set(known.PUBLIC_CONSTANTS) == set(langgraph.constants.__all__)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_each_moved_name_is_the_same_object_in_its_new_home():
    new = importlib.import_module(known.NEW_HOME)
    for module, names in known.MOVED_NAMES.items():
        for name in names:
            assert getattr(importlib.import_module(module), name) is getattr(new, name)


def test_every_deprecated_export_of_the_installed_script_library_has_a_row():
    tagged = re.compile(r"@deprecated(?:(?!\*/).)*\*/\s*(?:function|var|const) (\w+)", re.DOTALL)
    found = {name for path in SCRIPTS.rglob("*.js") for name in tagged.findall(path.read_text())}
    exported = (SCRIPTS / "index.js").read_text() + (SCRIPTS / "prebuilt/index.js").read_text()
    public = {name for name in found if re.search(rf"\b{name}\b", exported)}
    assert public - set(known.SCRIPT_NAMES_THAT_STAY) == {"createReactAgent"}


def test_the_rewritten_code_builds_its_graph_without_a_warning():
    code = f"""{GRAPH}from langgraph.constants import START, Send
from langgraph.func import entrypoint, task
from langgraph.graph import MessagesState as State
from langgraph.pregel.types import RetryPolicy
from langgraph import constants

builder = StateGraph(State, config_schema=State, input=State, output=State)
builder.add_node("a", lambda state: {{}}, retry=RetryPolicy(), input=State)
builder.add_conditional_edges(START, lambda state: [Send("a", state), constants.Send("a", state)])
builder.compile().invoke({{"messages": []}}, checkpoint_during=False)
step = task(retry=RetryPolicy())(lambda: 1)
flow = entrypoint(config_schema=State, retry=RetryPolicy())(lambda start: 1)
"""
    result = upgraded(code)
    with warnings.catch_warnings():
        warnings.simplefilter("error", DeprecationWarning)
        warnings.simplefilter("ignore", UserWarning)
        exec(result["x.py"], {})
    assert 'durability="exit"' in result["x.py"] and not result.found("SM332")


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("from langgraph.errors import NodeInterrupt", "NodeInterrupt"),
        ("import langgraph.graph as g\ng.MessageGraph()", "MessageGraph"),
        ("from langgraph.prebuilt.chat_agent_executor import AgentState", "AgentState"),
        ("from langgraph.constants import CONFIG_KEY_STORE", "CONFIG_KEY_STORE"),
        ("from langgraph.pregel import types", "types"),
        (
            "from langgraph.prebuilt import create_react_agent as c\npartial(c)",
            "create_react_agent",
        ),
        (f"{GRAPH}def add(graph):\n    graph.add_node('a', a, retry=policy)", "retry="),
        (f"{GRAPH}StateGraph(S, input=A, input_schema=B)", "input="),
        (f"{GRAPH}app.stream(ask, checkpoint_during=is_safe)", "checkpoint_during="),
        (f"{GRAPH}app.astream_events(ask, version='v3')", 'version="v3"'),
        (f"{GRAPH}out = app.invoke(ask, version='v2')\nout['messages']", "result[key]"),
        (f"{GRAPH}app.step_timeout = 5", "step_timeout"),
        (f"{GRAPH}print(state.interrupts[0].interrupt_id)", "interrupt_id"),
    ],
)
def test_what_must_stay_is_named_as_a_task(code, name):
    result = upgraded(code)
    (finding,) = result.found("SM332")
    assert f"`{name}`" in finding.message and finding.is_task
    assert "x.py" not in result.changed


@pytest.mark.parametrize(
    "code",
    [
        "from langgraph.constants import END, START",
        "from langchain.agents import AgentState",
        f"{GRAPH}chain.invoke(input=ask)\nrequest.interrupt_id\nrun(retry=3)",
        "import networkx\nnetworkx.Graph().add_node(1, input=2)",
    ],
)
def test_names_that_only_look_alike_are_left(code):
    result = upgraded(code)
    assert "x.py" not in result.changed and not result.found("SM332")


def test_a_project_that_keeps_its_versions_keeps_its_old_names():
    code = f"{GRAPH}StateGraph(State, config_schema=Settings)\n"
    assert upgraded(code, HELD + "langgraph-codeact\n")["x.py"] == code
    assert upgraded(code, skip=["deprecations"])["x.py"] == code


def test_a_script_gets_its_edges_and_its_deprecated_imports_are_named():
    head = 'import { StateGraph } from "@langchain/langgraph";\n'
    head += 'import { ToolExecutor } from "@langchain/langgraph/prebuilt";\n'
    code = head + 'new StateGraph(State).setEntryPoint("a").setFinishPoint("b");\n'
    app = f"{typescript.HEAD}{typescript.TEAM};\n"
    plan, after = typescript.migrate({"app.ts": app, "x.ts": code})
    edges = '.addEdge("__start__", "a").addEdge("b", "__end__")'
    assert after["x.ts"] == f"{head}new StateGraph(State){edges};\n"
    assert [str(f.location) for f in plan.findings if f.code.id == "SM332"] == ["x.ts:2"]
