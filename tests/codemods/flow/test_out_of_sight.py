"""What unknown code is given may come back, and code inside a team may need to be a node."""

import pytest

from tests.codemods.flow.apps import WORKERS, app, cases, form, forms
from tests.codemods.rules import apps
from tests.support import migrated

RUN = "result = app.invoke(q)\nhistory = result['messages']\n"


@cases("""
# a wait: graph
done, _ = wait([result])
send(done.pop().result()["messages"][-4])
# a future of the history: graph
future = loop.create_future()
future.set_result(history)
send(future.result()[-4])
# a callback of a future: graph
pool.submit(lambda: history).add_done_callback(lambda future: send(future.result()[-4]))
# an emitter: graph
bus = Emitter()
bus.on("done", lambda said: send(said[-4]))
bus.emit("done", history)
# another emitter: keep
bus, clock = Emitter(), Emitter()
clock.on("tick", lambda times: send(times[-4]))
bus.emit("done", history)
# a getter: graph
send(pick("messages")(result)[-4] if old else wrap(result).get("messages")[-4])
# a copy through text: graph
send(json.loads(json.dumps(history))[-4])
# a copy of a holder: graph
send(clone({"said": history})["said"][-4])
# a callback beside it: graph
later(lambda said: send(said[-4]), delay=1, payload=history)
# a model's reply: keep
send(model.invoke(history).content.split()[3])
# another agent's messages: keep
send(result)
send(research.invoke(q)["messages"][-4])
# unknown messages, while ours stay in sight: tools
send(request.messages[-4])
""")
def test_positions_behind_unknown_code(code, wanted):
    assert form(app(RUN + code)) == wanted


@pytest.mark.parametrize(
    "code",
    [
        "send((await new Promise((resolve) => resolve(history))).at(-4));",
        'const bus = new Bus(); bus.on("x", (said) => send(said.at(-4))); bus.emit("x", history);',
        "send(JSON.parse(JSON.stringify({ history })).history.at(-4));",
        "await app.pipe((state) => state.messages.at(-4)).invoke(ask);",
    ],
)
def test_positions_behind_unknown_scripts(code):
    run = "const history = (await app.invoke(ask)).messages;\n"
    assert apps.form("typescript", run + code) == "graph"


@pytest.mark.parametrize(
    ("shared", "writer", "reader"),
    [
        ("box = {}", "box['g'] = app", "box['g'].invoke(q)['messages'][-4]"),
        ("box = Emitter()", "box.emit(result)", "box.on(lambda state: state['messages'][-4])"),
    ],
)
def test_a_reader_that_imports_only_a_shared_object(shared, writer, reader):
    source = app(f"from shared import box\n{RUN}{writer}")
    assert form(source, shared=shared, reader=f"from shared import box\n{reader}") == "graph"


BOOKS = """
books = StateGraph(State).add_node(post).compile(name="books")
app = create_supervisor([books], model=model).compile()
"""


@cases("""
# a connection: graph
db = sqlite3.connect(path)
def post(state):
    db.execute(sql)
# a connection that a library is given: graph
db = sqlite3.connect(path)
def post(state):
    read_sql(sql, db)
# a connection that is kept for the next call: graph
db = None
def connection():
    global db
    db = db or sqlite3.connect(path)
    return db
def post(state):
    connection().execute(sql)
# a connection of its own: tools
def post(state):
    with sqlite3.connect(path) as db:
        db.execute(sql)
# a connection for any thread: tools
db = sqlite3.connect(path, check_same_thread=False)
def post(state):
    db.execute(sql)
# a tenant: graph
request = threading.local()
def post(state):
    bill(getattr(request, "tenant", "default"))
# a tenant with a default in its class: graph
class Request(threading.local):
    tenant = "default"
request = Request()
def post(state):
    bill(request.tenant)
# a model of Django's: graph
from django.db import models
class Entry(models.Model):
    pass
def post(state):
    Entry.objects.create()
# Streamlit's session: graph
import streamlit as st
def post(state):
    bill(st.session_state.user)
""")
def test_a_node_that_needs_the_callers_thread(code, wanted):
    source = f"import sqlite3, threading\n{WORKERS}{code}{BOOKS}"
    assert form(f"{source}app.invoke(q)") == wanted
    assert form(f"{source}asyncio.run(app.ainvoke(q))") == "tools"


def test_a_tool_never_had_the_callers_thread():
    code = """import threading
local = threading.local()
def look():
    return local.tenant
create_supervisor([create_agent(model, [look], name="a")], model=model).compile().invoke(q)
"""
    assert form(WORKERS + code) == "tools"


SAVED = """from langgraph.checkpoint.postgres import PostgresSaver
saver = PostgresSaver(url)
builder.compile(checkpointer=saver).invoke(q)
"""


@cases("""
# the ids of threads: tools
send([saved.config["configurable"]["thread_id"] for saved in saver.list(None)])
# the stored answer: tools
send(saver.get(thread)["channel_values"]["messages"][-1])
# the stored history: keep
send(saver.get_tuple(thread).checkpoint["channel_values"]["messages"])
# a whole checkpoint: keep
send(saver.get(thread))
# a namespace: graph
send([saved.config["configurable"]["checkpoint_ns"] for saved in saver.list(thread)])
# the ids of threads, by SQL: tools
run("SELECT thread_id, COUNT(*) FROM checkpoints GROUP BY 1")
""")
def test_readers_of_the_checkpointer(code, wanted):
    assert form(app(SAVED + code)) == wanted


def test_a_reader_of_the_store_that_imports_nothing():
    audit = "send(load(thread)['channel_values']['messages'][-4])"
    assert forms({"main.py": app(SAVED), "audit.py": audit}) == ["graph"]


@pytest.mark.parametrize(
    ("use", "wanted"),
    [
        ("send(meta['langgraph_node'])", True),
        ("send(meta)", True),
        ("stop(meta['langgraph_node'] == 'math')", False),
        ("send(meta['checkpoint_ns'])", False),
    ],
)
def test_the_graph_keeps_the_inner_names_that_a_reader_may_see(use, wanted):
    code = f"for _, (_, meta) in app.stream(q, stream_mode='messages', subgraphs=True): {use}"
    (site,) = migrated({"main.py": app(code)})[0].sites
    assert (site.target, site.reads_inner_nodes) == ("graph", wanted)
