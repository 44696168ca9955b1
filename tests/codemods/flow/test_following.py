"""The graph is followed through the app's own code. `READ` needs a graph, once it is reached."""

from tests.codemods.flow.apps import app, cases, form

READ = '.invoke(q)["messages"][-3]'


ALSO_RUN = "app.invoke(q)\n"


@cases("""
# a factory: graph
def make():
    return app
make()READ
# a cached global: graph
_graph = None
async def get():
    global _graph
    if _graph is None:
        _graph = app
    return _graph
async def ask():
    return (await get())READ
# a context manager: graph
@asynccontextmanager
async def opened():
    yield app
async def ask():
    async with opened() as graph:
        return graphREAD
# an attribute: graph
class Desk:
    def __init__(self):
        self.graph = app
    def ask(self):
        return self.graphREAD
# a base class: graph
class Base:
    def ask(self):
        return self.build()READ
class Desk(Base):
    def build(self):
        return app
# a property: graph
class Desk:
    @property
    def graph(self):
        return app
Desk().graphREAD
# a dataclass: graph
@dataclass
class Entry:
    about: str
    graph: object
AGENTS = {"desk": Entry("The desk", app)}
AGENTS[key].graphREAD
# a tuple: graph
def make():
    return saver, app
saver, graph = make()
graphREAD
# the other half of a tuple: tools
def make():
    return other, app
first, graph = make()
firstREAD
# a web app's state: graph
server.state.graph = app
def route(request):
    return request.app.state.graphREAD
# a dependency: graph
def get():
    return app
def route(graph=Depends(get)):
    return graphREAD
# a thread: graph
async def ask():
    result = await asyncio.to_thread(app.invoke, q)
    return result["messages"][-3]
# a copy with settings: graph
app.with_config(recursion_limit=9)READ
# a chain: graph
chain = app | (lambda state: state["messages"][-3])
# a chain that ends in the graph: graph
(prepare | app)READ
# a batch: graph
answers = [result["messages"][-3] for result in app.batch(questions)]
# an outer graph: graph
outer = StateGraph(State)
outer.add_node("team", app)
outer.compile()READ
# the next node of an outer graph: graph
def review(state):
    return {"draft": state["messages"][-3]}
outer = StateGraph(State)
outer.add_node("team", app)
outer.add_node("review", review)
# the nodes of an outer graph: tools
outer = StateGraph(State)
outer.add_node("team", app)
for update in outer.compile(interrupt_before=["team"]).stream(q):
    if "team" in update:
        done()
# some other graph: tools
researchREAD
# a shared function that returns to its own caller: graph
def run(graph):
    return graph.invoke(q)
run(app)
run(research)["messages"][-3]
""")
def test_within_a_file(code, wanted):
    assert form(app(ALSO_RUN + code.replace("READ", READ))) == wanted


@cases("""
# a name: graph
from main import app as graph
graphREAD
# a module: graph
import main
main.appREAD
# a star: graph
from main import *
appREAD
# a local import: graph
def ask():
    from main import app
    return appREAD
# a context variable: graph
from main import app
current = ContextVar("graph")
current.set(app)
current.get()READ
# a test's fixture: graph
from main import app
@pytest.fixture
def graph():
    return app
def test_it(graph):
    assert graphREAD
# a namesake: tools
from elsewhere import app
appREAD
""")
def test_across_files(code, wanted):
    assert form(app(ALSO_RUN), reader=code.replace("READ", READ)) == wanted
