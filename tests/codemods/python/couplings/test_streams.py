"""Readers of streams. A heading without a code is a reader that works as tools."""

from tests.codemods.python.couplings.apps import app, cases, ids, readers


@cases("""
# a worker among the keys: SM201
for update in app.stream(q):
    if "math" in update:
        done()
# the supervisor's update: SM201
for update in app.stream(q):
    answer = update.get("supervisor")
# a node in a list: SM201
WORKERS = ["research", "math"]
async def run():
    async for update in app.astream(q):
        for node, values in update.items():
            if node in WORKERS:
                yield values
# the first key: SM201
for update in app.stream(q):
    node = next(iter(update))
    if node != "supervisor":
        count += 1
# the first key of a list: SM201
for update in app.stream(q):
    if list(update.keys())[0] == "math":
        count += 1
# a match statement: SM201
for update in app.stream(q):
    match update:
        case {"math": values}:
            use(values)
# a table of labels: SM201
LABELS = {"math": "Adding up"}
for update in app.stream(q):
    for node in update:
        bar.text = LABELS.get(node, "")
# a part of a name: SM201
for update in app.stream(q):
    for node in update:
        if node.lower().startswith("res"):
            searching()
# a name that is known at run time: SM201
def wait_for(wanted):
    return [update for update in app.stream(q) if wanted in update]
# a name that only tools have: SM201
for update in app.stream(q):
    if "tools" in update:
        continue
    send(update)
# node names sent to a client: SM201
def events():
    for update in app.stream(q):
        for node, values in update.items():
            yield json.dumps({"agent": node})
# node names in a line for a client: SM201
def events():
    for update in app.stream(q):
        for node, values in update.items():
            yield f"event: {node}"
# the path that was taken: SM201
path = []
for update in app.stream(q):
    path.extend(update.keys())
# an update as the whole history: SM201
def history():
    for update in app.stream(q):
        for values in update.values():
            session.history = values["messages"]
# printing what an update adds to those seen: SM204
for update in app.stream(q):
    for values in update.values():
        for m in values["messages"][seen:]:
            print(m)
# tokens by node: SM201
for token, meta in app.stream(q, stream_mode="messages"):
    if meta["langgraph_node"] == "supervisor":
        send(token)
# tokens by the inner node: SM212
for token, meta in app.stream(q, stream_mode="messages"):
    if meta.get("langgraph_node") == "agent":
        send(token)
# tokens by either name of the inner node:
for token, meta in app.stream(q, stream_mode="messages"):
    if meta.get("langgraph_node") in ("agent", "model"):
        send(token)
# tokens by namespace: SM201
for token, meta in app.stream(q, stream_mode="messages"):
    if meta["checkpoint_ns"].split(":")[0] == "math":
        send(token)
# several modes: SM201
for mode, chunk in app.stream(q, stream_mode=["updates", "custom"]):
    if mode == "updates" and "math" in chunk:
        done()
# the mode alone:
for mode, chunk in app.stream(q, stream_mode=["updates", "custom"]):
    if mode == "custom":
        send(chunk)
# a namespace by name: SM201
for namespace, update in app.stream(q, subgraphs=True):
    if namespace and namespace[0].startswith("math"):
        send(update)
# only the top level: SM201
for namespace, update in app.stream(q, subgraphs=True):
    if not namespace:
        send(update)
# typed parts: SM201
for part in app.stream(q, stream_mode="updates", version="v2"):
    if "math" in part["data"]:
        done()
# events by name: SM201
async def run():
    async for event in app.astream_events(q, version="v2"):
        if event["event"] == "on_chain_end" and event["name"] == "supervisor":
            yield event["data"]["output"]
# events by the default name of the graph: SM214
async def run():
    async for event in app.astream_events(q, version="v2"):
        if event["name"] == "LangGraph":
            yield event["data"]["output"]
# events by type:
async def run():
    async for event in app.astream_events(q, version="v2"):
        if event["event"] == "on_chat_model_stream":
            yield event["data"]["chunk"].content
        elif event["name"] == "web_search":
            yield "Searching"
# interrupts:
for update in app.stream(q):
    if "__interrupt__" in update:
        ask(update["__interrupt__"])
# printing whatever arrives:
for update in app.stream(q):
    for node, values in update.items():
        print(f"Update from {node}")
        values["messages"][-1].pretty_print()
# printing with namespaces:
for namespace, update in app.stream(q, subgraphs=True):
    if len(namespace) > 0:
        print(namespace[-1].split(":")[0])
    print(update)
# printing only below the top level, where the supervisor no longer is: SM201
for namespace, update in app.stream(q, subgraphs=True):
    if len(namespace) == 0:
        continue
    print(update)
# a heading when the node changes:
previous = None
for token, meta in app.stream(q, stream_mode="messages"):
    node = meta["langgraph_node"]
    if node != previous:
        print(node)
    previous = node
# a heading when the node changes, in the branch for another mode:
def show(mode="messages"):
    previous = None
    for token, meta in app.stream(q, stream_mode="messages"):
        previous = meta["langgraph_node"]
    for node in other_updates:
        if node != previous:
            print(node)
        previous = node
# the last state:
for state in app.stream(q, stream_mode="values"):
    answer = state["messages"][-1].content
""")
def test_stream_readers(code, wanted):
    assert ids(readers(app(code))) == wanted


PRINTS_MESSAGES = """
for update in app.stream(q):
    for node, values in update.items():
        print(values["messages"][-1])
"""


def test_a_hook_adds_updates_without_messages():
    assert ids(readers(app(PRINTS_MESSAGES, "pre_model_hook=trim"))) == "SM201"


def test_printing_gets_a_note():
    assert [note.code.id for note in readers(app(PRINTS_MESSAGES)).notes] == ["SM220"]


def test_the_evidence_quotes_the_reader_at_its_place():
    source = app("from ui import show\nshow(app.stream(q))")
    (coupling,) = readers(
        source, ui="def show(updates):\n    return [u for u in updates if 'math' in u]"
    ).couplings
    assert str(coupling.location) == "ui.py:2"
    assert coupling.evidence == "`'math' in u` tests for `math`"
