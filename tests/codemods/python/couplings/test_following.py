"""The ways by which a graph, or what it gives, reaches its reader."""

import json

import pytest

from codemods.python.couplings import find_readers, search
from tests.codemods.python.couplings.apps import (
    WORKERS,
    all_readers,
    app,
    calls_in,
    cases,
    ids,
    project_of,
    readers,
)

# An offset names no worker, so only following the graph can find it.
READ = '.invoke(q)["messages"][-3]'
ALSO_RUN = "app.invoke(q)\n"


@cases("""
# a factory: SM204
def make():
    return app
make()READ
# a cached global: SM204
_graph = None
async def get():
    global _graph
    if _graph is None:
        _graph = app
    return _graph
async def ask():
    return (await get())READ
# a context manager: SM204
@asynccontextmanager
async def opened():
    yield app
async def ask():
    async with opened() as graph:
        return graphREAD
# an attribute: SM204
class Desk:
    def __init__(self):
        self.graph = app
    def ask(self):
        return self.graphREAD
# a base class: SM204
class Base:
    def ask(self):
        return self.build()READ
class Desk(Base):
    def build(self):
        return app
# a property: SM204
class Desk:
    @property
    def graph(self):
        return app
Desk().graphREAD
# a dataclass: SM204
@dataclass
class Entry:
    about: str
    graph: object
AGENTS = {"desk": Entry("The desk", app)}
AGENTS[key].graphREAD
# a tuple: SM204
def make():
    return saver, app
saver, graph = make()
graphREAD
# the other half of a tuple:
def make():
    return other, app
first, graph = make()
firstREAD
# a web app's state: SM204
server.state.graph = app
def route(request):
    return request.app.state.graphREAD
# a dependency: SM204
def get():
    return app
def route(graph=Depends(get)):
    return graphREAD
# a thread: SM204
async def ask():
    result = await asyncio.to_thread(app.invoke, q)
    return result["messages"][-3]
# a copy with settings: SM204
app.with_config(recursion_limit=9)READ
# a chain: SM204
chain = app | (lambda state: state["messages"][-3])
# a chain that ends in the graph: SM204
(prepare | app)READ
# a batch: SM204
answers = [result["messages"][-3] for result in app.batch(questions)]
# an outer graph: SM204
outer = StateGraph(State)
outer.add_node("team", app)
outer.compile()READ
# the next node of an outer graph: SM204
def review(state):
    return {"draft": state["messages"][-3]}
outer = StateGraph(State)
outer.add_node("team", app)
outer.add_node("review", review)
# the nodes of an outer graph:
outer = StateGraph(State)
outer.add_node("team", app)
for update in outer.compile(interrupt_before=["team"]).stream(q):
    if "team" in update:
        done()
# some other graph:
researchREAD
# a shared function that returns to its own caller:
def run(graph):
    return graph.invoke(q)
run(app)
run(research)["messages"][-3]
""")
def test_within_a_file(code, wanted):
    assert ids(readers(app(ALSO_RUN + code.replace("READ", READ)))) == wanted


@cases("""
# a name: SM204
from main import app as graph
graphREAD
# a module: SM204
import main
main.appREAD
# a star: SM204
from main import *
appREAD
# a local import: SM204
def ask():
    from main import app
    return appREAD
# a context variable: SM204
from main import app
current = ContextVar("graph")
current.set(app)
current.get()READ
# a test's fixture: SM204
from main import app
@pytest.fixture
def graph():
    return app
def test_it(graph):
    assert graphREAD
# a namesake:
from elsewhere import app
appREAD
""")
def test_across_files(code, wanted):
    assert ids(readers(app(ALSO_RUN), reader=code.replace("READ", READ))) == wanted


@cases("""
# a graph that is loaded by name: SM201
graph = importlib.import_module(name).app
for update in graph.stream({"messages": []}):
    if "math" in update:
        done()
# a client of the server: SM201
from langgraph_sdk import get_client
async def ask():
    async for part in get_client().runs.stream(thread, "desk", stream_mode="updates"):
        if "math" in part.data:
            done()
# a client that waits for the result: SM204
from langgraph_sdk import get_client
async def ask():
    result = await get_client().runs.wait(None, "desk", input={"messages": []})
    return result["messages"][-3]
# stored messages: SM202
def render(messages):
    return [message.content for message in messages if message.name == "math"]
# stored handoffs: SM203
def render(rows):
    return [row for row in rows if not row.startswith("Successfully transferred")]
# a callback: SM201
class Progress(BaseCallbackHandler):
    def on_chain_start(self, serialized, inputs, metadata):
        if metadata["langgraph_node"] == "math":
            done()
# another graph with the same node:
from langgraph.graph import StateGraph
graph = StateGraph(State).add_node("math", add).compile()
for update in graph.stream({"messages": []}):
    if "math" in update:
        done()
""")
def test_readers_that_no_trail_reaches(code, wanted):
    assert ids(readers(app(), client=code)) == wanted


def test_only_the_supervisor_that_is_read_is_coupled():
    files = {"a.py": app(f"app{READ}"), "b.py": app(ALSO_RUN)}
    assert [ids(found) for found in all_readers(files)] == ["SM204", ""]


NESTED = """
inner = create_supervisor([math], model=model).compile(name="sums")
outer = create_supervisor([inner, research], model=model, output_mode={mode!r}).compile()
answers = [m for m in outer.invoke(q)["messages"] if m.name == "math"]
"""


def test_a_reader_of_the_full_history_sees_into_a_nested_team():
    found = all_readers({"main.py": WORKERS + NESTED.format(mode="full_history")})
    assert [ids(team) for team in found] == ["SM202", "SM202"]


def test_a_nested_team_that_gives_only_its_answer_is_not_read():
    inner, _ = all_readers({"main.py": WORKERS + NESTED.format(mode="last_message")})
    assert not inner.couplings


def test_a_notebook_is_followed_across_cells():
    sources = (app(), f"%time app.invoke(q)\napp{READ}")
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    (found,) = all_readers({"demo.ipynb": json.dumps({"cells": cells, "nbformat": 4}, indent=1)})
    assert ids(found) == "SM204"


def test_a_graph_that_goes_to_a_library_gets_a_note():
    found = readers(app("from langserve import add_routes\nadd_routes(server, app)"))
    assert (ids(found), [note.code.id for note in found.notes]) == ("", ["SM221"])


def test_a_search_that_is_cut_short_keeps_the_graph(monkeypatch):
    monkeypatch.setattr(search, "MAX_FACTS", 2)
    (coupling,) = readers(app(ALSO_RUN)).couplings
    assert "more code than the search follows" in coupling.evidence


def test_values_that_feed_themselves_end():
    code = """
        def wrap(value):
            return wrap([value, {"again": wrap(value)}])
        wrap(app.invoke(q))
    """
    assert ids(readers(app(code))) == ""


def test_an_unknown_graph_that_is_read_by_the_supervisors_node():
    reader = (
        "def show(graph):\n    return [u['supervisor'] for u in graph.stream({'messages': []})]"
    )
    assert ids(readers(app(ALSO_RUN), client=reader)) == "SM201"


@pytest.mark.parametrize(
    "words",
    [
        *("transfer_back_to_supervisor", "Transferring back", "transferred back to"),
        *("Successfully transferred", "successfully transferred to ", "Transferring to "),
        *("transferred", "[Transferring]", "__is_handoff_back"),
    ],
)
def test_the_byte_search_finds_each_wording(words):
    reader = f"def keep(rows):\n    return [row for row in rows if {words!r} not in row]"
    assert ids(readers(app(), client=reader)) == "SM203"


def test_files_that_only_share_words_with_readers_are_not_parsed():
    bystander = """
        # The content of each message is transferred to the stream.
        def copy(form, ready):
            ready.wait()
            return open_stream(form.name), read_state(), PROXY_PARENT
    """
    project = project_of({"main.py": app(), "bystander.py": bystander})
    find_readers(project, calls_in(project))
    assert [module.path for module in project.parsed_modules()] == ["main.py"]


def test_a_global_that_another_module_sets():
    routes = f"graph = None\ndef ask():\n    return graph{READ}"
    assert (
        ids(readers(app(f"{ALSO_RUN}import routes\nroutes.graph = app"), routes=routes)) == "SM204"
    )


@pytest.mark.parametrize(("guard", "wanted"), [("__name__ == '__main__'", "SM204"), ("ready", "")])
def test_a_demonstration_does_not_explain_who_runs_the_graph(guard, wanted):
    loader = f"importlib.import_module(name).app{READ}"
    assert ids(readers(app(f"if {guard}:\n    {ALSO_RUN}"), loader=loader)) == wanted
