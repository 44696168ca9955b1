"""Readers in web frameworks, front ends and tests."""

from tests.codemods.flow.apps import app, cases, form


@cases(r"""
# a resource that a lifespan sets: graph
resources = {}
@asynccontextmanager
async def lifespan(server):
    resources["g"] = app
    yield
@server.post("/")
async def chat():
    return (await resources["g"].ainvoke(q))["messages"][-3]
# state that a lifespan yields: graph
@asynccontextmanager
async def lifespan(server):
    yield {"graph": app}
server = FastAPI(lifespan=lifespan)
@server.post("/")
async def chat(request):
    return (await request.state.graph.ainvoke(q))["messages"][-3]
# a dependency in a type alias: graph
from fastapi import Depends
def get():
    return app
G = Annotated[object, Depends(get)]
async def chat(g: G):
    return (await g.ainvoke(q))["messages"][-3]
# a service as a dependency: by_agent
from fastapi import Depends
class Service:
    def __init__(self):
        self.g = app
    async def events(self):
        async for u in self.g.astream(q):
            yield u
async def chat(s: Service = Depends()):
    async for u in s.events():
        if "supervisor" in u:
            yield u
# a cached resource in a session: by_agent
import streamlit as st
@st.cache_resource
def load():
    return app
if "g" not in st.session_state:
    st.session_state["g"] = load()
for u in st.session_state.g.stream(q):
    if "supervisor" in u:
        st.write(u)
# a history in a session: keep
import streamlit as st
st.session_state.messages = app.invoke(q)["messages"]
for m in st.session_state.messages:
    if m.name != "supervisor" and m.type == "ai":
        continue
    st.write(m.content)
# a chat bubble for each message: keep
import streamlit as st
for m in app.invoke(q)["messages"]:
    if isinstance(m, HumanMessage):
        st.chat_message("user").write(m.content)
    elif isinstance(m, AIMessage):
        with st.chat_message("assistant"):
            st.markdown(m.content)
# tokens written as they come: graph
import streamlit as st
def tokens():
    for m, meta in app.stream(q, stream_mode="messages"):
        if isinstance(m, AIMessageChunk):
            yield m.content
st.write_stream(tokens())
# a status line: by_agent
import streamlit as st
with st.status("working") as status:
    for u in app.stream(q):
        for node, v in u.items():
            status.update(label=f"{node} finished")
            st.write(v["messages"][-1].content)
# a graph in a user's session: graph
import chainlit as cl
async def start():
    cl.user_session.set("g", app)
async def on():
    g = cl.user_session.get("g")
    async for m, md in g.astream(q, stream_mode="messages"):
        if md["langgraph_node"] == "supervisor":
            await out.stream_token(m.content)
# node names on a socket: by_agent
async def ws(socket):
    async for u in app.astream(q):
        for node, v in u.items():
            await socket.send_json({"agent": node})
# authors in a response model: keep
class Reply(BaseModel):
    agent: str
@server.post("/")
def chat():
    m = app.invoke(q)["messages"]
    return [Reply(agent=x.name) for x in m]
# node names in an event model: by_agent
class Ev(BaseModel):
    agent: str
def gen():
    for u in app.stream(q):
        for node in u:
            yield f"data: {Ev(agent=node).model_dump_json()}"
# node names in a response: by_agent
@server.post("/")
def chat():
    for u in app.stream(q):
        path = list(u.keys())
    return {"path": path}
# the author of the answer: tools
@server.post("/")
def chat():
    m = app.invoke(q)["messages"][-1]
    return {"agent": m.name, "text": m.content}
# a singleton: graph
class M:
    _i = None
    @classmethod
    def get(cls):
        if cls._i is None:
            cls._i = cls()
        return cls._i
    async def init(self):
        self.g = app
def f():
    return M.get().g.invoke(q)["messages"][-3]
# a graph in an app's settings: graph
from flask import current_app
def make(server):
    server.config["G"] = app
def f():
    return current_app.config["G"].invoke(q)["messages"][-3]
# a registry that a decorator fills: graph
R = {}
def register(n):
    def d(f):
        R[n] = f
        return f
    return d
@register("a")
def build():
    return app
def f(n):
    return R[n]().invoke(q)["messages"][-3]
# a test of who spoke: keep
class T(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.g = app
    def test(self):
        names = [m.name for m in self.g.invoke(q)["messages"]]
        self.assertIn("math", names)
# a test of what was said: keep
def test():
    r = app.invoke(q)
    assert any(isinstance(m, AIMessage) for m in r["messages"])
    assert any("4" in m.content for m in r["messages"])
# the answer, checked for a word: tools
def f():
    for m in reversed(app.invoke(q)["messages"]):
        if isinstance(m, AIMessage):
            if "error" in m.content.lower():
                raise X()
            return m.content
# the answer, by a reversing slice: keep
def f():
    for m in app.invoke(q)["messages"][::-1]:
        if m.type == "ai" and len(m.content) > 0:
            return m.content
# the answer, by index: tools
def f():
    ms = app.invoke(q)["messages"]
    for i in range(len(ms) - 1, -1, -1):
        if ms[i].type == "ai":
            return ms[i].content
# the answer, after reversing in place: keep
def f():
    ms = app.invoke(q)["messages"]
    ms.reverse()
    for m in ms:
        if m.type == "ai":
            return m.content
# the answer, with its position: keep
def f():
    for i, m in reversed(list(enumerate(app.invoke(q)["messages"]))):
        if m.type == "ai":
            return m.content
# the answer, through a function: keep
def text(m):
    if isinstance(m, AIMessage):
        return m.content
    return None
def f():
    for m in reversed(app.invoke(q)["messages"]):
        if t := text(m):
            return t
# the answer, past other messages: tools
def f():
    for m in reversed(app.invoke(q)["messages"]):
        if not isinstance(m, AIMessage):
            continue
        return m.content
# the answer to each question: tools
def f(qs):
    out = []
    for x in qs:
        for m in reversed(app.invoke(x)["messages"]):
            if m.type == "ai":
                out.append(m.content)
                break
    return out
# tokens and tools as events: keep
async def gen():
    async for e in app.astream_events(q, version="v2"):
        kind = e["event"]
        if kind == "on_chat_model_stream":
            yield f"data: {json.dumps({'t': e['data']['chunk'].content})}"
        elif kind == "on_tool_start":
            yield f"data: {json.dumps({'tool': e['name']})}"
        elif kind == "on_tool_end":
            yield str(e["data"].get("output"))
# resuming until it ends: tools
r = app.invoke(q, cfg)
while "__interrupt__" in r:
    r = app.invoke(Command(resume=input(r["__interrupt__"][0].value)), cfg)
print(r["messages"][-1].content)
# a chat loop: tools
history = []
while True:
    history.append({"role": "user", "content": input()})
    r = app.invoke({"messages": history})
    history = r["messages"]
    print(history[-1].content)
# the agent of each token, sent on: graph
async def gen():
    async for ns, mode, data in app.astream(q, stream_mode=["messages"], subgraphs=True):
        agent = ns[0].split(":")[0] if ns else "supervisor"
        yield sse("token", agent=agent, text=data[0].content)
def sse(kind, **data):
    return f"event: {kind}\ndata: {json.dumps(data)}"
# stream options in a mapping: graph
OPTS = dict(stream_mode="messages")
def f():
    for m, md in app.stream(q, **OPTS):
        if md.get("langgraph_node") != "supervisor":
            continue
        yield m
# what a worker attaches to its message: keep
charts = [
    m.additional_kwargs["chart"]
    for m in app.invoke(q)["messages"]
    if "chart" in m.additional_kwargs
]
# the last AI message that parses: keep
def f():
    for m in reversed(app.invoke(q)["messages"]):
        if isinstance(m, AIMessage):
            try:
                return json.loads(m.content)
            except ValueError:
                continue
""")
def test_readers(code, wanted):
    assert form(app(f"app.invoke(q)\n{code}")) == wanted
