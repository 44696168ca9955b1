"""The task form, the written-out graph and its way on to tools, and the step limit."""

import asyncio
from textwrap import dedent

import pytest
from langchain_core.tools import StructuredTool

from codemods.model.forms import Form
from tests.codemods.python.runtime.kit import Side, ask, outline
from tests.support import ROOT, codes_of, migrated

APP = """\
from langchain.agents import create_agent
from langgraph_supervisor import create_supervisor

math = create_agent(solver, TOOLS, name="Math Expert")

# The team.
workflow = create_supervisor(
    [math],  # for sums
    model=llm,
    prompt="Lead.",  # be brief
    output_mode="full_history",
)
app = workflow.compile()
"""
# The first release's helpers and call, as far as the rewrite reads them.
RELEASED = {
    "subagents.py": (ROOT / "tests/codemods/released/1/readers.py.txt").read_text("utf-8"),
    "app.py": dedent(
        """\
        from langchain.agents import create_agent

        from subagents import SupervisorMiddleware, handoff_tools, supervisor_graph

        agents = [a, b]
        app = supervisor_graph(
            create_agent(
                tools=handoff_tools(agents, prefix="ask_"),
                model=llm,  # the big one
                middleware=[SupervisorMiddleware()],
                name="supervisor",
            ),
            agents,
            output_mode="full_history",
        ).compile()
        """
    ),
}


def on_graph():
    return migrated({"app.py": APP}, target="graph")[1]


@pytest.mark.parametrize("agents", ["[math]", "list(TEAM or [math])"], ids=["named", "listed"])
@pytest.mark.parametrize("style", ["sync", "async", "both"])
def test_the_task_form_is_plain_functions_that_work(agents, style):
    async def fetch():
        return "#fetched"

    signs = {"sync": "", "async": "async def f(): ...", "both": "async def f(): y.invoke(z)"}
    sources = {"app.py": APP.replace("[math]", agents), "other.py": f"{signs[style]}\n"}
    _, files = migrated(sources, context="task", target="tools", keep="off")
    assert files.keys() == sources.keys()
    side = Side("tools")
    only = {"func": lambda: "#fetched"} if style == "sync" else {"coroutine": fetch}
    scope = {
        "solver": side.model("math", "fetch"),
        "llm": side.model("boss", "transfer_to_math_expert:request=#job"),
        "TOOLS": [StructuredTool.from_function(name="fetch", description="Fetch.", **only)],
        "TEAM": None,
    }
    exec(files["app.py"], scope)
    app = scope["app"]
    result = app.invoke(ask()) if style == "sync" else asyncio.run(app.ainvoke(ask()))
    assert outline(side.calls["math"][0]["messages"]) == [("human", None, "#job", [])]
    assert "#fetched" in result["messages"][2].text
    assert "\n\n\n# The team.\napp = create_agent(" in files["app.py"]


def test_a_graph_goes_on_to_tools_with_the_owners_edits(undefined_names):
    files = on_graph()
    assert "workflow.add_edge(agent.get_name(), supervisor.get_name())\n" in files["app.py"]
    files["app.py"] = (
        files["app.py"]
        .replace("Lead.", "Lead well.")
        .replace("SupervisorMiddleware()]", "SupervisorMiddleware(), audit]")
        .replace('name="supervisor",', 'name="supervisor",\n    debug=True,')
    )
    plan, files = migrated(files, target="tools", keep="off")
    new = files["app.py"]
    assert [(site.current, site.target) for site in plan.sites] == [(Form.GRAPH, "tools")]
    assert not plan.library_users
    for kept in ('"Lead well.",  # be brief', "audit]", "debug=True", "# for sums", "# The team."):
        assert kept in new
    assert "subagent_tool(agent, returns=full_history) for agent in agents" in new
    assert not any(word in new for word in ("StateGraph", "AgentNode", "handoff_tools", "END"))
    assert undefined_names(new) == {"solver", "TOOLS", "llm", "audit"}
    assert files.keys() == {"app.py", "subagents.py"}


@pytest.mark.parametrize("target", ["auto", "graph"])
def test_a_graph_stays_unless_tools_are_asked_for(target):
    plan = migrated(on_graph(), target=target)[0]
    assert not (plan.changes or plan.blockers or plan.library_users)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("app = ", "workflow.add_node(review)\napp = "),
        ("(agent.get_name(), supervisor.get_name())", "(agent.name, END)"),
        ("app = ", "print(supervisor)\napp = "),
        ("handoff_tools(agents)", "handoff_tools(agents[:1])"),
    ],
)
def test_a_graph_whose_shape_was_changed_stays(old, new):
    files = on_graph()
    files["app.py"] = files["app.py"].replace(old, new)
    plan = migrated(files, target="tools")[0]
    assert "SM130" in codes_of(plan)
    assert not plan.changes


def test_the_first_releases_graph_goes_on_to_tools_and_leaves_no_helper_behind():
    _, files = migrated(RELEASED, target="tools", keep="off")
    new = files["app.py"]
    (helpers,) = [text for path, text in files.items() if path != "app.py" and text]
    assert "def subagent_tool(" in helpers and "supervisor_graph" not in helpers + new
    assert 'subagent_tool(agent, returns=full_history, prefix="ask_")' in new
    assert "middleware=[SupervisorMiddleware()]" in new
    assert "model=llm,  # the big one" in new


@pytest.mark.parametrize("form", [{"target": "tools"}, {"target": "graph"}, {"context": "task"}])
@pytest.mark.parametrize("between", ["", "print(workflow)\n"])
def test_the_limit_of_25_steps_is_bound_once_where_it_held(form, between):
    source = APP.replace("app = ", f"{between}app = ")
    files = migrated({"app.py": source, "requirements.txt": "langgraph==0.6.6\n"}, **form)[1]
    assert files["app.py"].endswith(").with_config(recursion_limit=25)\n")
    assert files["app.py"].partition("# The team.")[2].count("with_config") == 1


def test_a_failed_import_leaves_the_users_create_agent_alone():
    guarded = "try:\n    from langgraph_supervisor import create_supervisor\n"
    guarded += "except ImportError:\n    create_supervisor = None\n"
    source = APP.replace("from langgraph_supervisor import create_supervisor\n", guarded)
    new = migrated({"app.py": source})[1]["app.py"]
    assert "    optional_create_agent = None\n" in new
    assert "math = create_agent(" in new
