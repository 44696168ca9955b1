"""Verdicts against real runs: a reader is a coupling exactly if tools change what it returns."""

import asyncio
import inspect

from tests.codemods.python.couplings.apps import app, cases, ids, readers
from tests.codemods.python.runtime.kit import Side, ask

IMPORTS = """
import asyncio, json, queue, re, threading
from concurrent.futures import ThreadPoolExecutor
from langchain_core.messages import AIMessage, ToolMessage, filter_messages, messages_to_dict
from pydantic import BaseModel
"""


def result_on(target, code):
    side = Side(target)
    team = side.team([side.worker("research"), side.worker("math")], "to_math")
    names = {"app": team, "q": ask()}
    exec(IMPORTS + code, names)
    result = names["read"]()
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def survives_tools(code):
    expected = result_on("library", code)
    assert expected
    try:
        return result_on("tools", code) == expected
    except AttributeError:
        return False


@cases(r"""
# the output of the tool node: SM201
async def read():
    out = []
    async for e in app.astream_events(q, version="v2"):
        if e["event"] == "on_chain_end" and e["name"] == "tools":
            out += [m.content for m in e["data"]["output"].get("messages", [])]
    return out
# events by depth: SM201
async def read():
    return [
        e["name"]
        async for e in app.astream_events(q)
        if e["event"] == "on_chat_model_end" and len(e["parent_ids"]) > 2
    ]
# the output of the root run:
async def read():
    async for e in app.astream_events(q):
        if e["event"] == "on_chain_end" and not e["parent_ids"]:
            return e["data"]["output"]["messages"][-1].content
# the root run, by its number of parents:
async def read():
    async for e in app.astream_events(q):
        if e["event"] == "on_chain_end" and len(e["parent_ids"]) == 0:
            return e["data"]["output"]["messages"][-1].content
# events that are filtered by name: SM201
async def read():
    return [e["event"] async for e in app.astream_events(q, include_names=["supervisor"])]
# the names of tools, sent on:
async def gen():
    async for e in app.astream_events(q):
        if e["event"] == "on_tool_start":
            yield json.dumps({"type": "tool", "name": e["name"]})
async def read():
    return [x async for x in gen()]
# what every model says:
async def read():
    return [
        e["data"]["output"].content
        async for e in app.astream_events(q)
        if e["event"] == "on_chat_model_end"
    ]
# tokens by the depth of their namespace: SM201
def read():
    return [
        m.content
        for m, md in (c for _, c in app.stream(q, stream_mode="messages", subgraphs=True))
        if "|" in md["langgraph_checkpoint_ns"]
    ]
# the AI message before the answer: SM213
def read():
    r = app.invoke(q)
    for m in reversed(r["messages"][:-1]):
        if isinstance(m, AIMessage) and m.content and not m.tool_calls:
            return m.content
# the first AI message: SM213
def read():
    for m in app.invoke(q)["messages"]:
        if isinstance(m, AIMessage) and m.content:
            return m.content
# the first AI message, by next: SM213
def read():
    return next(m.content for m in app.invoke(q)["messages"] if m.type == "ai" and m.content)
# the longest AI message: SM213
def read():
    best = ""
    for m in app.invoke(q)["messages"]:
        if m.type == "ai" and len(m.content) > len(best):
            best = m.content
    return best
# the last AI message with a word in it: SM213
def read():
    for m in reversed(app.invoke(q)["messages"]):
        if isinstance(m, AIMessage) and "#math" in m.content:
            return m.content
# any AI message with a word in it: SM213
def read():
    return any("#math" in m.content for m in app.invoke(q)["messages"] if isinstance(m, AIMessage))
# the name of the class: SM213
def read():
    return [m.content for m in app.invoke(q)["messages"] if type(m).__name__ == "AIMessage"]
# the class itself: SM213
def read():
    return [m.content for m in app.invoke(q)["messages"] if type(m) is AIMessage]
# a filter by type: SM213
def read():
    return [m.content for m in filter_messages(app.invoke(q)["messages"], include_types="ai")]
# a filter by a lambda: SM213
def read():
    return [
        m.content for m in filter(lambda m: isinstance(m, AIMessage), app.invoke(q)["messages"])
    ]
# a predicate: SM213
def is_ai(m):
    return isinstance(m, AIMessage)
def read():
    return [m.content for m in app.invoke(q)["messages"] if is_ai(m)]
# a pattern on the type: SM213
def read():
    out = []
    for m in app.invoke(q)["messages"]:
        match m:
            case AIMessage(content=text):
                out.append(text)
    return out
# all but tool messages: SM213
def read():
    return [m.content for m in app.invoke(q)["messages"] if not isinstance(m, ToolMessage)]
# serialised messages: SM202
def read():
    return [
        d["data"]["content"]
        for d in messages_to_dict(app.invoke(q)["messages"])
        if d["data"]["name"] == "math"
    ]
# the fields of a message: SM202
def read():
    return [m.content for m in app.invoke(q)["messages"] if m.__dict__.get("name") == "math"]
# the last two, unpacked: SM204
def read():
    *_, before, final = app.invoke(q)["messages"]
    return before.content
# the last one, unpacked:
def read():
    *_, final = app.invoke(q)["messages"]
    return final.content
# an offset into the reversed history: SM204
def read():
    return app.invoke(q)["messages"][::-1][1].content
# the answer in the last update, whatever its node:
def read():
    chunks = list(app.stream(q))
    return list(chunks[-1].values())[0]["messages"][-1].content
# the first message of an update: SM204
def read():
    for u in app.stream(q):
        for v in u.values():
            first = v["messages"][0].content
    return first
# new AI messages of each state: SM213
def read():
    seen = 0
    out = []
    for s in app.stream(q, stream_mode="values"):
        for m in s["messages"][seen:]:
            if m.type == "ai" and m.content:
                out.append(m.content)
        seen = len(s["messages"])
    return out
# whole AI messages of a stream: SM213
def read():
    text = ""
    for m, _ in app.stream(q, stream_mode="messages"):
        if isinstance(m, AIMessage):
            text += m.content
    return text
# tokens by the name of their agent: SM202
def read():
    return [
        m.content
        for m, md in app.stream(q, stream_mode="messages")
        if md.get("lc_agent_name") == "math"
    ]
# updates through a queue: SM201
def read():
    box = queue.Queue()
    def work():
        for u in app.stream(q):
            box.put(u)
        box.put(None)
    t = threading.Thread(target=work)
    t.start()
    t.join()
    out = []
    while (u := box.get()) is not None:
        if "math" in u:
            out.append(1)
    return out
# the wording in the printed state: SM203
def read():
    return "transfer_back" in str(app.invoke(q))
# nodes in a set: SM201
def read():
    return [bool(u.keys() & {"math", "research"}) for u in app.stream(q)]
# nodes outside a set: SM201
def read():
    return [{"math"}.isdisjoint(u) for u in app.stream(q)]
# a method for each node: SM201
class H:
    def on_math(self):
        return 1
def read():
    return [getattr(H(), f"on_{n}", lambda: 0)() for u in app.stream(q) for n in u]
# a key that is made of a node: SM201
T = {"math_done": 1}
def read():
    return [T.get(f"{n}_done") for u in app.stream(q) for n in u]
# the state as a model: SM204
class R(BaseModel):
    messages: list
def read():
    return R.model_validate(app.invoke(q)).messages[-3].content
# a pattern for the wording: SM203
def read():
    return [
        x
        for m in app.invoke(q)["messages"]
        for x in re.findall(r"[Tt]ransferred to (\w+)", m.content)
    ]
# the first word of the wording: SM203
def read():
    return [m.content for m in app.invoke(q)["messages"] if m.content.startswith("Successfully")]
# runs as they end: SM204
async def read():
    for f in asyncio.as_completed([app.ainvoke(q)]):
        return (await f)["messages"][-3].content
# runs in a pool: SM204
def read():
    with ThreadPoolExecutor() as p:
        return [r["messages"][-3].content for r in p.map(app.invoke, [q])]
# only the messages: SM204
def read():
    return app.invoke(q, output_keys="messages")[-3].content
# a piped function: SM204
def read():
    return app.pipe(lambda s: s["messages"][-3].content).invoke(q)
# a batch as it ends: SM204
def read():
    return [r["messages"][-3].content for _, r in app.batch_as_completed([q])]
# each message and the next: SM204
def read():
    ms = app.invoke(q)["messages"]
    return [b.content for a, b in zip(ms, ms[1:]) if a.type == "tool" and b.type == "ai"]
# the last message that is no tool's:
def read():
    return next(
        m.content for m in reversed(app.invoke(q)["messages"]) if not isinstance(m, ToolMessage)
    )
# the last AI message of a stream:
def read():
    for u in app.stream(q):
        for v in u.values():
            for m in v["messages"]:
                if isinstance(m, AIMessage) and m.content:
                    answer = m.content
    return answer
""")
def test_readers(code, wanted):
    assert ids(readers(app(f"{IMPORTS}{code}print(read())"))) == wanted
    assert survives_tools(code) == (not wanted)
