"""Which calls of `create_react_agent` become `create_agent`, by what is done with the agent."""

import pytest

from tests.codemods.python.upgrade import apps as python
from tests.codemods.typescript import apps as typescript

PYTHON = """\
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import StateGraph
from langgraph.prebuilt import create_react_agent
from vendor import ask, postgres, send

def make(saver=None):
    return create_react_agent("openai:gpt-4o", [], checkpointer=saver)

"""
TYPESCRIPT = """\
import { MemorySaver, StateGraph } from "@langchain/langgraph";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { ask, postgres, send } from "vendor";

const make = (saver) => createReactAgent({ llm: new ChatOpenAI(), tools: [], checkpointer: saver });
"""
# What is done with the agent in each language, and words of the reason why it stays.
USES = {
    "answer": ("send(make().invoke(ask))", "send(await make().invoke(ask));", ""),
    "the word elsewhere": (
        'if make().invoke(ask)["messages"][-1].content == "agent": send(ask["agent"])',
        'if ((await make().invoke(ask)).messages.at(-1).content === "agent") send(ask["agent"]);',
        "",
    ),
    "updates without names": (
        "for chunk in make().stream(ask):\n    for update in chunk.values(): send(update)",
        "for await (const c of await make().stream(ask)) Object.values(c).forEach((u) => send(u));",
        "",
    ),
    "the tools' update": (
        'for chunk in make().stream(ask):\n    if "tools" in chunk: send(chunk["tools"])',
        "for await (const chunk of await make().stream(ask)) send(chunk.tools);",
        "",
    ),
    "an own graph's node of that name": (
        'graph = StateGraph(dict).add_node("agent", make()).compile()\n'
        'for chunk in graph.stream(ask): send(chunk["agent"])',
        'const graph = new StateGraph(ask).addNode("agent", make()).compile();\n'
        "for await (const chunk of await graph.stream(ask)) send(chunk.agent);",
        "",
    ),
    "threads in memory": (
        "make(InMemorySaver()).invoke(ask)",
        "await make(new MemorySaver()).invoke(ask);",
        "",
    ),
    "the model's update": (
        'for chunk in make().stream(ask): send(chunk["agent"])',
        "for await (const chunk of await make().stream(ask)) send(chunk.agent);",
        "names `agent`",
    ),
    "printed updates": (
        "for chunk in make().stream(ask): print(chunk)",
        "for await (const chunk of await make().stream(ask)) console.log(chunk);",
        "shows the names",
    ),
    "tokens by node": (
        'for token, about in make().stream(ask, stream_mode="messages"):\n'
        '    if about["langgraph_node"] == "agent": send(token)',
        'for await (const [token, about] of await make().stream(ask, { streamMode: "messages" }))\n'
        '  if (about.langgraph_node === "agent") send(token);',
        "names `agent`",
    ),
    "from inside an own graph": (
        'graph = StateGraph(dict).add_node("helper", make()).compile()\n'
        'for _, chunk in graph.stream(ask, subgraphs=True): send(chunk["agent"])',
        'const graph = new StateGraph(ask).addNode("helper", make()).compile();\n'
        "for await (const [, c] of await graph.stream(ask, { subgraphs: true })) send(c.agent);",
        "names `agent`",
    ),
    "unknown code": ("send(make())", "send(make());", "cannot be followed"),
    "stored threads": ("make(postgres).invoke(ask)", "await make(postgres).invoke(ask);", "stores"),
    "an own graph's stored threads": (
        'StateGraph(dict).add_node("helper", make()).compile(postgres).invoke(ask)',
        'await new StateGraph(ask).addNode("helper", make())\n'
        "  .compile({ checkpointer: postgres }).invoke(ask);",
        "stores",
    ),
    "a pause": (
        'make().invoke(ask, interrupt_before=["agent"])',
        'await make().invoke(ask, { interruptBefore: ["agent"] });',
        "an option",
    ),
}


def reasons(plan):
    return [finding.message for finding in plan.findings if finding.code.id == "SM330"]


@pytest.mark.parametrize(("code", "_", "reason"), USES.values(), ids=USES)
def test_a_python_agent_stays_only_if_its_node_would_be_missed(code, _, reason):
    files = {"main.py": python.APP, "solo.py": PYTHON + code, "requirements.txt": python.CURRENT}
    result = python.migrate(files)
    assert [reason in message for message in reasons(result.plan)] == [True] * bool(reason)
    assert ("create_react_agent" in result["solo.py"]) is bool(reason)


@pytest.mark.parametrize(("_", "code", "reason"), USES.values(), ids=USES)
def test_a_script_agent_stays_only_if_its_node_would_be_missed(_, code, reason):
    app = f"{typescript.HEAD}{typescript.TEAM};\n"
    plan, after = typescript.migrate({"app.ts": app, "solo.ts": TYPESCRIPT + code})
    assert [reason in message for message in reasons(plan)] == [True] * bool(reason)
    assert ("createReactAgent" in after["solo.ts"]) is bool(reason)


def test_a_served_agent_stays():
    served = '{"graphs": {"solo": "./solo.py:agent"}}'
    files = {"main.py": python.APP, "solo.py": f"{PYTHON}agent = make()", "langgraph.json": served}
    assert "serves it" in reasons(python.migrate(files).plan)[0]


def test_an_agent_outside_the_chosen_paths_is_left():
    files = {"main.py": python.APP, "solo.py": f"{PYTHON}make().invoke(ask)"}
    assert "solo.py" not in python.migrate(files, selected=("main.py",)).changed


def test_an_agent_that_may_inherit_a_limit_stays():
    solo = PYTHON.replace("[]", "[send]") + "make().invoke(ask)"
    limit = "app.invoke({}, {'recursion_limit': 5})"
    plan = python.migrate({"main.py": python.APP + limit, "solo.py": solo}).plan
    assert "would not inherit" in reasons(plan)[0]


def test_a_supervisor_that_keeps_its_inner_nodes_is_named():
    reader = 'for _, chunk in app.stream({}, subgraphs=True): print(chunk["agent"])'
    plan = python.migrate({"main.py": python.APP + reader}).plan
    assert ["`react_supervisor` runs on" in message for message in reasons(plan)] == [True]


def test_an_agent_whose_tool_goes_to_the_models_node_stays():
    solo = PYTHON.replace("[]", "[again]") + "make().invoke(ask)\n"
    solo += "from langgraph.types import Command\ndef again(): return Command(goto='agent')\n"
    assert "goes to" in reasons(python.migrate({"main.py": python.APP, "solo.py": solo}).plan)[0]


def test_an_agent_that_is_awaited_on_python_3_10_keeps_its_callbacks():
    files = {"main.py": python.APP, "solo.py": f"{PYTHON}make().ainvoke(ask)"}
    assert (
        "CallbacksOnPython310()" in python.migrate({**files, ".python-version": "3.10"})["solo.py"]
    )
    assert "middleware" not in python.migrate({**files, ".python-version": "3.11"})["solo.py"]
