"""The rules `react-workers` and `changed-defaults`."""

import re

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.errors import GraphRecursionError

from tests.codemods.python.upgrade.apps import APP, CURRENT, HELD, migrate

TEAM = """\
from langchain_openai import ChatOpenAI
from langgraph.prebuilt import create_react_agent
from langgraph_supervisor import create_supervisor
from vendor import other, search

model = ChatOpenAI()
{before}
worker = create_react_agent({arguments})
app = create_supervisor([worker], model=model).compile({saver})
{after}
"""
PLAIN = 'model, [search], name="a"'


def team(arguments=PLAIN, before="", after="", saver="", files=(), requirements=CURRENT, **options):
    source = TEAM.format(arguments=arguments, before=before, after=after, saver=saver)
    return migrate({"main.py": source, "requirements.txt": requirements, **dict(files)}, **options)


def test_a_plain_worker_is_converted_with_its_comments():
    result = team(
        '\n    model,  # cheap\n    [search],\n    prompt=f"Be {other}.",\n    name="a"\n'
    )
    assert (
        "worker = create_agent(\n    model,  # cheap\n    [search],\n"
        '    system_prompt=f"Be {other}.",\n    name="a"\n)\n'
    ) in result["main.py"]
    assert "create_react_agent" not in result["main.py"]


def test_a_worker_without_tools_needs_no_middleware():
    result = team('"openai:gpt-4o", tools=[], name="a"', requirements=HELD)
    assert (
        'worker = create_agent("openai:gpt-4o", tools=[], name="a").with_config('
        in result["main.py"]
    )


FACTORY = """\
from langgraph.prebuilt import create_react_agent

def make(llm, text="Help."):
    return create_react_agent(llm, [], prompt=text, name="a")
"""


@pytest.mark.parametrize(
    ("arguments", "is_converted"),
    [
        ("model", True),
        ("model, text='Go.'", True),
        ("model.bind(stop='x')", False),
        ("model, other", False),
    ],
)
def test_a_factory_is_judged_by_what_its_callers_pass(arguments, is_converted):
    source = TEAM.replace("= create_react_agent", "= make").format(
        arguments=arguments, before="from factory import make", after="", saver=""
    )
    result = migrate({"main.py": source, "factory.py": FACTORY})
    assert ("system_prompt=text" in result["factory.py"]) is is_converted


TEMPLATE = "other.ChatPromptTemplate([])"
READER = "from main import worker\nfor update in worker.stream({}):\n    print(update['agent'])"
SERVED = '{"graphs": {"team": "./main.py:app"}}'


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"arguments": 'model.bind_tools([search]), [search], name="a"'}, "its model"),
        ({"arguments": 'other, [search], name="a"'}, "its model"),
        ({"before": "if other:\n    model = model.with_retry()"}, "its model"),
        ({"arguments": f"{PLAIN}, prompt=lambda state: []"}, "its prompt"),
        ({"arguments": f"{PLAIN}, prompt=other"}, "its prompt"),
        ({"arguments": f"{PLAIN}, state_schema=other"}, "`state_schema`"),
        ({"arguments": f"{PLAIN}, response_format=other"}, "`response_format`"),
        ({"arguments": f"{PLAIN}, pre_model_hook=other"}, "`pre_model_hook`"),
        ({"arguments": f"{PLAIN}, **other"}, "not written out"),
        (
            {
                "arguments": 'model, ToolNode([search]), name="a"',
                "before": "from langgraph.prebuilt import ToolNode",
            },
            "`ToolNode`",
        ),
        ({"target": "graph", "after": "print(*app.stream({}, subgraphs=True))"}, "main.py:10"),
        ({"target": "graph", "saver": "other"}, "stores its threads"),
        ({"target": "graph", "files": {"langgraph.json": SERVED}}, "langgraph.json"),
        (
            {"arguments": f"{PLAIN}, prompt=texts[0]", "before": f"texts = [{TEMPLATE}]"},
            "main.py:7",
        ),
        (
            {"arguments": 'models[0], [], name="a"', "before": "models = [model.bind()]"},
            "main.py:7",
        ),
        ({"arguments": f'{PLAIN}, version="v1"'}, "`version`"),
        ({"context": "task", "requirements": HELD}, "--context task"),
        ({"after": "worker.get_graph().draw_mermaid()"}, "main.py:10"),
        ({"files": {"ui.py": READER}}, "ui.py"),
        ({"before": "search = other(return_direct=True)"}, "main.py:7 sets `return_direct`"),
        ({"files": {"t.py": "patch('main.create_react_agent')"}}, "t.py:1 patches"),
    ],
)
def test_a_worker_that_may_differ_stays_with_a_note(options, reason):
    result = team(**options)
    assert "worker = create_react_agent(" in result["main.py"]
    (note,) = result.found("SM330")
    assert reason in note.message


@pytest.mark.parametrize(
    "options",
    [
        {"target": "graph"},
        {"arguments": f'{PLAIN}, version="v2"'},
        {"saver": "other", "files": {"langgraph.json": "{}"}},
        {"files": {"t.py": "patch('elsewhere.create_react_agent')"}},
        {"after": "for update in other.stream({}):\n    print(update['agent'])"},
        {"files": {"t.py": "import langchain\nTool(return_direct=True)"}},
        {"files": {"ui.py": 'avatars = ["user", "agent"]\nstream()'}},
        {"arguments": f"{PLAIN}, prompt=texts[0]", "before": "texts = [open('a').read()]"},
        {"arguments": 'models[0], [], name="a"', "before": "models = [model]"},
    ],
)
def test_a_worker_does_not_stay_for_what_is_not_found(options):
    result = team(**options)
    assert "create_react_agent(" not in result["main.py"].partition("app =")[0]
    assert not result.found("SM330")


def lock(version):
    return {"uv.lock": f'[[package]]\nname = "langgraph"\nversion = "{version}"\n'}


OUTER = """\
from langgraph.graph import StateGraph
from main import app
inner = StateGraph(dict).add_node(app).compile()
builder = StateGraph(dict).add_node("inner", inner)
outer = builder.compile()
"""
LIMIT = ".with_config(recursion_limit=25)"


@pytest.mark.parametrize(("version", "held"), [("1.0.5", True), ("1.0.6", False)])
def test_the_step_limit_is_kept_around_a_supervisor_and_reported_apart_from_it(version, held):
    files = {**lock(version), "outer.py": OUTER, "apart.py": OUTER.replace("main", "vendor")}
    result = team(files=files)
    assert result["outer.py"] == (
        OUTER.replace("builder.compile()", f"builder.compile(){LIMIT}") if held else OUTER
    )
    assert (f"[AnswerAtStepLimit()]){LIMIT}" in result["main.py"]) is held
    assert result.places("SM322") == ["apart.py:5"] * held


def test_a_converted_worker_follows_a_limit_from_the_environment():
    source = team(files={".env": "LANGGRAPH_DEFAULT_RECURSION_LIMIT=40"})["main.py"]
    assert "[AnswerAtStepLimit()]).with_config(recursion_limit=RECURSION_LIMIT)" in source


@pytest.mark.parametrize("files", [{}, {"langgraph.json": "{}"}, {"x.py": "recursion_limit = 9"}])
def test_the_apology_is_kept_where_a_limit_can_be_reached_and_else_named(files):
    result = team(files=files)
    assert ("AnswerAtStepLimit" in result["main.py"]) is bool(files)
    assert result.places("SM331") == ([] if files else ["main.py:8"])


@pytest.mark.parametrize("after", ["", "worker.stream({})"])
def test_a_worker_that_stays_is_given_the_limit_if_it_also_runs_alone(after):
    source = team('other, [search], name="a"', after=after, files=lock("1.0.5"))["main.py"]
    assert (f'name="a"){LIMIT}' in source) is bool(after)


def test_skipping_the_rule_leaves_workers_without_a_word():
    result = team(skip=["react-workers"])
    assert f"worker = create_react_agent({PLAIN})" in result["main.py"]
    assert not result.found("SM330")


class Looping(GenericFakeChatModel):
    def bind_tools(self, tools, **settings):
        return self


def run_worker(result, limit):
    """The contents of the messages, when the model calls a failing tool for ever."""

    def search() -> str:
        """Search."""
        raise KeyError("gone")

    calls = (
        AIMessage("", tool_calls=[{"name": "search", "args": {}, "id": str(n)}]) for n in range(9)
    )
    names = {"search": search, "model": Looping(messages=calls)}
    exec(result["subagents.py"], names)
    exec("from langchain.agents import create_agent\nfrom langgraph.prebuilt import *", names)
    exec(re.search(r"(?s)\nworker = .*(?=\napp = )", result["main.py"])[0], names)
    seen = []
    try:
        run = names["worker"].stream(
            {"messages": ["hi"]}, {"recursion_limit": limit}, stream_mode="values"
        )
        for state in run:
            seen = [message.content for message in state["messages"]]
    except GraphRecursionError:
        return seen, "raised"
    return seen, "returned"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("limit", [4, 5])
def test_both_forms_keep_tool_errors_and_the_answer_at_the_step_limit(limit):
    converted, left = team(requirements=HELD), team(requirements=HELD, skip=["react-workers"])
    assert "create_react_agent" not in converted["main.py"]
    assert "ToolNode([search], handle_tool_errors=True)" in left["main.py"]
    messages, ending = run_worker(converted, limit)
    assert (messages, ending) == run_worker(left, limit)
    assert messages[2] == "Error: KeyError('gone')\n Please fix your mistakes."
    assert messages[-1] == "Sorry, need more steps to process this request."


def test_on_1x_tool_errors_are_left_as_they_are():
    result = team(skip=["react-workers"])
    assert "handle_tool_errors" not in result["main.py"]
    assert not result.found("SM322")


NODE = "from langgraph.prebuilt import ToolNode\nnode = ToolNode({})"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[search]", "[search], handle_tool_errors=True"),
        ("[search], handle_tool_errors=False", "[search], handle_tool_errors=False"),
    ],
)
def test_a_tool_node_keeps_its_handling(before, after):
    source = team('model, node, name="a"', NODE.format(before), requirements=HELD)["main.py"]
    assert f"node = ToolNode({after})\n" in source
    assert 'create_react_agent(model, node, name="a")' in source


def test_a_long_call_is_broken_as_a_formatter_would():
    arguments = '\n    other,\n    tools=[\n        search,  # web\n    ],\n    name="a",\n'
    assert (
        "    tools=ToolNode(\n        [\n            search,  # web\n        ],\n"
        "        handle_tool_errors=True,\n    ),\n"
    ) in team(arguments, requirements=HELD)["main.py"]


def test_a_call_without_a_last_comma_gains_none():
    arguments = '\n    other,\n    tools=[search],\n    name="a"\n'
    assert 'True),\n    name="a"\n)' in team(arguments, requirements=HELD)["main.py"]


def test_tools_that_no_tool_node_takes_are_reported():
    result = team('other, [search, {"type": "web_search"}], name="a"', requirements=HELD)
    assert result.places("SM321") == ["main.py:8"]
    assert "ToolNode" not in result["main.py"]


def test_agents_outside_the_app_are_reported_and_not_edited():
    result = team(files={"demo.py": NODE.format("tools")}, requirements=HELD)
    assert result.places("SM321") == ["demo.py:2"]
    assert "demo.py" not in result.changed


def test_a_supervisor_that_stays_and_has_tools_is_reported():
    source = APP.replace("model=model", "model=model, tools=tools")
    files = {"main.py": source, "requirements.txt": HELD}
    assert migrate(files, skip=["supervisor"]).places("SM321") == ["main.py:4"]
    assert not migrate(files).found("SM321")


def test_workers_that_are_passed_in_keep_their_tool_errors():
    files = {
        "team.py": APP.replace(", worker", "").replace("app =", "def team(worker):\n    return"),
        "main.py": "import team, worker\nteam.team(*worker.load())\n",
        "worker.py": NODE.format("tools"),
        "requirements.txt": HELD,
    }
    assert "ToolNode(tools, handle_tool_errors=True)" in migrate(files)["worker.py"]


def test_the_old_defaults_are_not_warned_of_where_they_are_kept():
    requirements = "langchain>=0.3\nlanggraph-supervisor\n"
    for files, warned in ((lock("0.3.25"), False), ({}, True)):
        (raised,) = team(files=files, requirements=requirements).found("SM301")
        assert ("now ends the run" in raised.remedy) is warned


TOOL = "from langchain_core.tools import Tool, tool\n@tool\ndef find(q): ...\n"
MODEL = "from langchain_openai import ChatOpenAI\nllm = ChatOpenAI()\n"


def test_a_tool_that_another_file_calls_is_invoked():
    files = {"x.py": TOOL, "y.py": "import x\nx.find('q')\n"}
    assert team(files=files, requirements=HELD)["y.py"] == "import x\nx.find.invoke('q')\n"


def test_a_function_that_may_be_another_files_tool_is_reported():
    wrapper = "from langchain_core.tools import Tool\nTool(name=n, func=globals()[n])\n"
    assert team(files={"x.py": TOOL, "y.py": wrapper}, requirements=HELD).places("SM324") == [
        "y.py:2"
    ]
    assert not team(files={"y.py": wrapper}, requirements=HELD).found("SM324")


def lifted(source):
    return team(files={"x.py": f"import langchain\n{source}\n"}, requirements=HELD)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("r.get_relevant_documents('q')", "r.invoke('q')"),
        (f"{TOOL}find('q')", f"{TOOL}find.invoke('q')"),
        (f"{MODEL}llm([hello]).content", f"{MODEL}llm.invoke([hello]).content"),
        ("r.aget_relevant_documents(query=q)", "r.ainvoke(input=q)"),
        (
            "from langgraph.prebuilt import create_react_agent as c\nc(m, [], state_modifier=p)",
            "from langgraph.prebuilt import create_react_agent as c\nc(m, [], prompt=p)",
        ),
        (
            "from langchain_anthropic import ChatAnthropic as C\nC(model=m)",
            "from langchain_anthropic import ChatAnthropic as C\nC(model=m, max_tokens=1024)",
        ),
        (
            "from langchain_openai import ChatOpenAI as C\nC(reasoning=r)",
            'from langchain_openai import ChatOpenAI as C\nC(reasoning=r, output_version="v0")',
        ),
    ],
)
def test_renamed_calls_are_followed_and_a_models_defaults_kept(before, after):
    assert lifted(before)["x.py"] == f"import langchain\n{after}\n"


@pytest.mark.parametrize(
    ("source", "codes"),
    [
        ("from langchain_anthropic import ChatAnthropic\nChatAnthropic(**more)", ["SM323"]),
        ("from langchain_anthropic import ChatAnthropic\nChatAnthropic(max_tokens=9)", []),
        ("from langchain_core.load import loads\nloads(text)", ["SM323"]),
        ("from langchain_openai import ChatOpenAI\nChatOpenAI().predict('q')", ["SM324"]),
        ("classifier.predict(rows)", []),
        (f"{MODEL}llm([hello], ['stop'])", ["SM324"]),
        (f"{MODEL}if quick:\n    llm = print\nllm(hello)", []),
        (f"{TOOL}Tool(name='a', func=find)", ["SM324"]),
        (f"{TOOL}Tool(name='a', func=lambda q: q)", []),
        ("r.get_relevant_documents('q', tags=[])", ["SM324"]),
        ("def get_relevant_documents(q): ...\nr.get_relevant_documents('q')", ["SM324"]),
        ("langchain.debug = True", ["SM324"]),
    ],
)
def test_other_changes_are_reported(source, codes):
    result = lifted(source)
    assert [f.code.id for f in result.plan.findings if f.location.path == "x.py"] == codes
    assert "x.py" not in result.changed
