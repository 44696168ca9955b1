"""Several supervisors, graphs that go out of sight, and the limits of the analysis."""

import json
import random

import pytest

from codemods.flow import teams
from tests.codemods.flow.apps import WORKERS, app, form, forms
from tests.support import migrated

RUN = "app.invoke(q)\n"
READ = '.invoke(q)["messages"][-3]\n'
NESTED = """
inner = create_supervisor([math], model=model, {inner}).compile(name="inner")
outer = create_supervisor([inner, research], model=model, {outer}).compile()
"""
BY_NAME = 'print([m for m in outer.invoke(q)["messages"] if m.name == "math"])'


def test_only_the_supervisor_that_is_read_is_held():
    assert forms({"a.py": app(f"app{READ}"), "b.py": app(RUN)}) == ["graph", "tools"]


@pytest.mark.parametrize(
    ("inner", "outer", "reader", "wanted"),
    [
        ("", "", BY_NAME, ["tools", "keep"]),
        ("", "output_mode='full_history'", BY_NAME, ["keep", "keep"]),
        ("", "output_mode='full_history'", f"outer{READ}", ["graph", "graph"]),
        ("pre_model_hook=tidy", "", "outer.invoke(q)", ["keep", "keep"]),
        ("", "", "for path, _ in outer.stream(q, subgraphs=True): print(path)", ["graph", "graph"]),
        ("", "", "for m, _ in outer.stream(q, stream_mode='messages'): send(m)", ["keep", "graph"]),
        ("", "", "for update in outer.stream(q): print(*update)", ["tools", "by_agent"]),
    ],
)
def test_nested_teams(inner, outer, reader, wanted):
    assert forms({"main.py": WORKERS + NESTED.format(inner=inner, outer=outer) + reader}) == wanted


@pytest.mark.parametrize(
    ("node", "wanted"),
    [
        ("lambda state: {'messages': [ask(state['messages'][-1].text)]}", "tools"),
        ("lambda state: {'messages': [ask(state['messages'])]}", "keep"),
        ("lambda state: {'messages': [ask(state['messages'][-3])]}", "graph"),
        ("prompt | model", "keep"),
        ("research", "tools"),
    ],
)
def test_a_worker_of_the_apps_own_is_judged_by_its_nodes(node, wanted):
    worker = f"StateGraph(State).add_node('n', {node}).compile(name='own')"
    assert (
        form(f"{WORKERS}create_supervisor([{worker}], model=model).compile().invoke(q)") == wanted
    )


def test_supervisors_that_share_a_loop_must_agree_on_its_wrap():
    source = f"""{WORKERS}
first = create_supervisor([math], model=model).compile()
second = create_supervisor([math], model=model).compile()
third = create_supervisor([math], model=model, supervisor_name="boss").compile()
for graph in (first, second, third):
    for update in graph.stream(q):
        print(*update)
"""
    plan, files = migrated({"main.py": source})
    assert [site.target for site in plan.sites] == ["tools", "tools", "graph"]
    assert files["main.py"].count("by_agent(graph).stream(q)") == 1


def test_a_stream_of_the_call_itself_is_not_wrapped():
    source = (
        f"{WORKERS}for u in create_supervisor([math], model=model).compile().stream(q): print(*u)"
    )
    assert form(source) == "graph"


@pytest.mark.parametrize(
    "stream",
    [
        "app.with_retry().stream(q)",
        "traced(app).stream(q)",
        "(app | tidy).stream(q)",
        "app.stream(q, version='v2')",
        "app.stream(q, output_keys=['messages'])",
    ],
)
def test_a_stream_that_by_agent_would_not_keep_takes_the_graph(stream):
    assert form(app(f"for update in {stream}:\n    send(update['math'])")) == "graph"


@pytest.mark.parametrize(
    ("options", "code", "wanted"),
    [
        ("", "for m, _ in app.stream(q, stream_mode='messages'): send(m.text)", "graph"),
        ("", "for n, _ in enumerate(app.stream(q)): stop(n == 2)", "by_agent"),
        ("", "for s in app.get_state_history(t): send(s.values['messages'][-1])", "graph"),
        ("parallel_tool_calls=True", "for u in app.stream(q): send(u)", "graph"),
        ("response_format=Form", "for u in app.stream(q): send(u)", "by_agent"),
        ("response_format=Form", "for u in app.stream(q, subgraphs=True): send(u)", "graph"),
    ],
)
def test_readers_of_steps(options, code, wanted):
    assert form(app(code, options)) == wanted


def test_a_notebook_is_followed_across_cells_and_may_use_a_name_twice():
    sources = (app(), f"%time app.invoke(q)\napp{READ}", app(RUN))
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    assert forms({"demo.ipynb": json.dumps({"cells": cells, "nbformat": 4}, indent=1)}) == [
        "graph",
        "tools",
    ]


def test_a_fixture_in_conftest_reaches_the_tests():
    files = {
        "main.py": app(RUN),
        "tests/conftest.py": "from main import app\n@pytest.fixture\ndef graph():\n    yield app\n",
        "tests/test_it.py": f"def test_it(graph):\n    assert graph{READ}",
    }
    assert forms(files) == ["graph"]


@pytest.mark.parametrize(
    ("path", "data", "reason"),
    [
        ("langgraph.json", b'{"graphs": {"desk": "./main.py:app"}}', "serves the graph"),
        ("loader.py", b'importlib.import_module("main")', "may load the graph by name"),
        ("screen.py", b"from main import app\ndef (:\n", "cannot be read"),
        ("screen.py", b"from main import app\n# caf\xe9\n", "cannot be read"),
    ],
)
def test_a_graph_that_goes_out_of_sight_keeps_its_messages(path, data, reason):
    (site,) = migrated({"main.py": app(RUN), path: data})[0].sites
    assert site.keep
    assert site.reason.startswith(path)
    assert reason in site.reason


@pytest.mark.parametrize("path", ["pyproject.toml", "Dockerfile", "__init__.py", "server.py"])
def test_a_graph_that_nothing_here_runs_is_run_from_elsewhere(path):
    assert forms({"main.py": app(), path: "import main" * (path == "server.py")}) == ["keep"]
    assert form(app()) == "tools"


def test_an_analysis_that_is_cut_short_takes_the_graph(monkeypatch):
    monkeypatch.setattr(teams, "MAX_STEPS", 5)
    assert form(app(RUN)) == "graph"


def test_distant_files_are_out_of_sight_where_there_are_too_many(monkeypatch):
    chain = {f"m{n}": f"from m{n + 1} import f as g\ndef f(x):\n    g(x)\n" for n in range(200)}
    source = app("from m0 import f\nf(app.invoke(q))")
    assert form(source, **chain, m200="def f(x): ...") == "tools"
    monkeypatch.setattr(teams, "MAX_STEPS", 1000)
    assert form(source, **chain, m200="def f(x): ...") == "keep"


def test_values_that_feed_themselves_end():
    code = "def wrap(value):\n    return wrap([value, {'again': value}])\nwrap(app.invoke(q))\n"
    assert form(app(code)) == "tools"


@pytest.mark.parametrize(
    "code",
    [
        "hooks = {}\nhooks['done'](result)",
        "sink = None\nsink.write(result)",
        "sink = None\nsink.latest = result",
        "class Desk:\n    def run(self):\n        self.on_done(result)\nDesk().run()",
        "class Row(Model):\n    pass\nRow(data=result).save()",
        "class Failed(Exception):\n    pass\nraise Failed(result)",
        "send('<p>TEXT</p>'.replace('TEXT', str(result)))",
        "assert result == expected",
        "if 'math' in str(result):\n    send()",
        "send({**result})",
        "for key, value in result.items():\n    send(value)",
        "send(result[key])",
        "send(vars(app.get_state(thread)))",
        "saver = InMemorySaver()\nbuilder.compile(saver).invoke(q)\nsend(saver.get(thread))",
    ],
)
def test_no_way_out_of_sight_counts_as_harmless(code):
    imports = "from langgraph.checkpoint.memory import InMemorySaver\n"
    assert form(app(f"{imports}result = app.invoke(q)\n{code}")) == "keep"


CARRIERS = [
    "{new} = {old}",
    "{new} = [{old}][0]",
    "{new} = {{'k': {old}}}.get('k')",
    "{new} = (lambda value: value)({old})",
    "_, {new} = 1, {old}",
    "{new} = {old} if ready else None",
    "{new} = next(item for item in [{old}])",
    "def give_{new}():\n    return {old}\n{new} = give_{new}()",
    "class Box{new}:\n    def __init__(self, it):\n        self.it = it\n"
    "{new} = Box{new}({old}).it",
    "held_{new} = []\nheld_{new}.append({old})\n{new} = held_{new}[-1]",
    "def take_{new}(**given):\n    return given['it']\n{new} = take_{new}(it={old})",
]


@pytest.mark.parametrize("seed", range(30))
def test_a_reader_is_found_behind_any_chain_of_plain_code(seed):
    chosen = random.Random(seed).choices(CARRIERS, k=5)
    steps = "\n".join(step.format(old=f"v{n}", new=f"v{n + 1}") for n, step in enumerate(chosen))
    start = f"v0 = app.invoke(q)\n{steps}\n"
    assert form(app(f"{start}send(v5['messages'][-1])")) == "tools"
    assert form(app(f"{start}send(v5['messages'])")) == "keep"
    assert form(app(f"{start}send(v5['messages'][-3])")) == "graph"


@pytest.mark.parametrize(
    ("more", "wanted"), [("", "tools"), ("tidy", "graph"), ("*extra", "graph")]
)
def test_handoff_tools_take_no_more_steps_than_before(more, wanted):
    code = f"""
from langgraph_supervisor import create_handoff_tool
from shop import extra, tidy
tools = [create_handoff_tool(agent_name="math"), {more}]
app = create_supervisor([math], model=model, tools=tools).compile()
app.invoke(q, {{"recursion_limit": 20}})
"""
    assert form(WORKERS + code) == wanted


def test_each_connected_group_has_its_own_budget(monkeypatch):
    monkeypatch.setattr(teams, "MAX_STEPS", 500)
    small = {f"small{n}.py": app(RUN) for n in range(20)}
    assert forms({"large.py": app(RUN * 200), **small}) == ["graph", *["tools"] * 20]
