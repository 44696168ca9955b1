"""Readers of streams."""

from tests.codemods.flow.apps import app, cases, form


@cases("""
# a worker among the keys: by_agent
for update in app.stream(q):
    if "math" in update:
        done()
# the supervisor's update: by_agent
for update in app.stream(q):
    answer = update.get("supervisor")
# a node in a list: by_agent
WORKERS = ["research", "math"]
async def run():
    async for update in app.astream(q):
        for node, values in update.items():
            if node in WORKERS:
                yield values
# the first key: by_agent
for update in app.stream(q):
    node = next(iter(update))
    if node != "supervisor":
        count += 1
# the first key of a list: by_agent
for update in app.stream(q):
    if list(update.keys())[0] == "math":
        count += 1
# a match statement: by_agent
for update in app.stream(q):
    match update:
        case {"math": values}:
            use(values)
# a table of labels: by_agent
LABELS = {"math": "Adding up"}
for update in app.stream(q):
    for node in update:
        bar.text = LABELS.get(node, "")
# a part of a name: by_agent
for update in app.stream(q):
    for node in update:
        if node.lower().startswith("res"):
            searching()
# a name that is known at run time: by_agent
def wait_for(wanted):
    return [update for update in app.stream(q) if wanted in update]
# a name that only tools have: by_agent
for update in app.stream(q):
    if "tools" in update:
        continue
    send(update)
# node names sent to a client: by_agent
def events():
    for update in app.stream(q):
        for node, values in update.items():
            yield json.dumps({"agent": node})
# node names in a line for a client: by_agent
def events():
    for update in app.stream(q):
        for node, values in update.items():
            yield f"event: {node}"
# the path that was taken: by_agent
path = []
for update in app.stream(q):
    path.extend(update.keys())
print(path)
# an update as the whole history: by_agent
def history():
    for update in app.stream(q):
        for values in update.values():
            session.history = values["messages"]
# printing what an update adds to those seen: by_agent
for update in app.stream(q):
    for values in update.values():
        for m in values["messages"][seen:]:
            print(m)
# tokens by node: graph
for token, meta in app.stream(q, stream_mode="messages"):
    if meta["langgraph_node"] == "supervisor":
        send(token)
# tokens by the inner node: graph
for token, meta in app.stream(q, stream_mode="messages"):
    if meta.get("langgraph_node") == "agent":
        send(token)
# tokens by either name of the inner node: graph
for token, meta in app.stream(q, stream_mode="messages"):
    if meta.get("langgraph_node") in ("agent", "model"):
        send(token)
# tokens by namespace: graph
for token, meta in app.stream(q, stream_mode="messages"):
    if meta["checkpoint_ns"].split(":")[0] == "math":
        send(token)
# several modes: graph
for mode, chunk in app.stream(q, stream_mode=["updates", "custom"]):
    if mode == "updates" and "math" in chunk:
        done()
# the mode alone: graph
for mode, chunk in app.stream(q, stream_mode=["updates", "custom"]):
    if mode == "custom":
        send(chunk)
# a namespace by name: graph
for namespace, update in app.stream(q, subgraphs=True):
    if namespace and namespace[0].startswith("math"):
        send(update)
# only the top level: graph
for namespace, update in app.stream(q, subgraphs=True):
    if not namespace:
        send(update)
# typed parts: graph
for part in app.stream(q, stream_mode="updates", version="v2"):
    if "math" in part["data"]:
        done()
# events by name: graph
async def run():
    async for event in app.astream_events(q, version="v2"):
        if event["event"] == "on_chain_end" and event["name"] == "supervisor":
            yield event["data"]["output"]
# events by the default name of the graph: graph
async def run():
    async for event in app.astream_events(q, version="v2"):
        if event["name"] == "LangGraph":
            yield event["data"]["output"]
# events by type: keep
async def run():
    async for event in app.astream_events(q, version="v2"):
        if event["event"] == "on_chat_model_stream":
            yield event["data"]["chunk"].content
        elif event["name"] == "web_search":
            yield "Searching"
# interrupts: tools
for update in app.stream(q):
    if "__interrupt__" in update:
        ask(update["__interrupt__"])
# printing whatever arrives: tools
for update in app.stream(q):
    for node, values in update.items():
        print(f"Update from {node}")
        values["messages"][-1].pretty_print()
# printing with namespaces: graph
for namespace, update in app.stream(q, subgraphs=True):
    if len(namespace) > 0:
        print(namespace[-1].split(":")[0])
    print(update)
# printing only below the top level, where the supervisor no longer is: graph
for namespace, update in app.stream(q, subgraphs=True):
    if len(namespace) == 0:
        continue
    print(update)
# a heading when the node changes: graph
previous = None
for token, meta in app.stream(q, stream_mode="messages"):
    node = meta["langgraph_node"]
    if node != previous:
        print(node)
    previous = node
# a heading when the node changes, in the branch for another mode: graph
def show(mode="messages"):
    previous = None
    for token, meta in app.stream(q, stream_mode="messages"):
        previous = meta["langgraph_node"]
    for node in other_updates:
        if node != previous:
            print(node)
        previous = node
# the last state: tools
for state in app.stream(q, stream_mode="values"):
    answer = state["messages"][-1].content
send(answer)
""")
def test_stream_readers(code, wanted):
    assert form(app(code)) == wanted


def test_one_step_among_the_printed_is_no_dump():
    code = "steps = [s['messages'][-1] for s in app.stream(q, stream_mode='values')]\n"
    assert form(app(f"{code}print(steps)")) == "tools"
    assert form(app(f"{code}print(steps[-2])")) == "by_agent"
