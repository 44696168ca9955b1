"""A Python service's routes and pages are called on both sides, in one pair of processes."""

import pytest

from equivalence import (
    RequestScript,
    ScriptRequest,
    Settings,
    Verdict,
    compare_with_baseline,
    record,
)
from tests.equivalence.kit import TEAM, compare, only, write

GRAPH = '''
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import interrupt
from langgraph_supervisor import create_supervisor
from team import *

def pay(amount: int) -> str:
    """Pay a sum back."""
    request = {"kind": "approval", "question": f"Pay {amount}?", "amount": amount}
    raise RuntimeError(f"a real tool was called, and got {interrupt(request)}")

billing = create_agent(model, [pay], name="billing")
desk = create_supervisor([billing], model=model).compile(checkpointer=InMemorySaver())
shop = create_supervisor([orders], model=model).compile()

def answers(result):
    return [m.text for m in result["messages"] if m.type == "ai" and not m.tool_calls]
'''
FASTAPI = """
import contextlib, socket, uuid
from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Request
from fastapi.responses import StreamingResponse
from graph import answers, desk, shop
from langgraph.types import Command
from pydantic import BaseModel

class Question(BaseModel):
    message: str
    user_id: str
    model: str = "gpt-4o"

class Decision(BaseModel):
    conversation_id: str
    approved: bool

@contextlib.asynccontextmanager
async def lifespan(app):
    database = socket.create_connection(("127.0.0.1", 9))
    app.state.shop = shop
    yield

router = APIRouter(prefix="/v1")

def run(given, thread, **values):
    result = desk.invoke(given, {"configurable": {"thread_id": thread, **values}})
    if pauses := result.get("__interrupt__"):
        return {"thread": thread, "ask": "{amount:.2f} {question}".format(**pauses[0].value)}
    return {"thread": thread, "answers": answers(result)}

@router.post("/chat")
def chat(question: Question):
    values = {"user": question.user_id, "key": "swordfish", "trace": uuid.uuid4().hex}
    return run({"messages": question.message}, uuid.uuid4().hex, **values)

@router.post("/approve")
def approve(decision: Decision):
    return run(Command(resume=decision.approved), decision.conversation_id)

@router.get("/history/{thread}")
def history(thread: str):
    state = desk.get_state({"configurable": {"thread_id": thread}})
    return answers({"messages": [], **state.values})

@router.get("/stream", include_in_schema=False)
async def stream(q: str, request: Request):
    async def events(graph=request.app.state.shop):
        async for token, _ in graph.astream({"messages": q}, stream_mode="messages"):
            yield f"data: {token.text}\\n\\n"
    return StreamingResponse(events())

def staff(authorization: str = Header("")):
    if authorization != "Bearer issued":
        raise HTTPException(401)

@router.post("/admin", dependencies=[Depends(staff)])
def admin(payload: dict):
    return answers(shop.invoke({"messages": payload["order"]}))

@router.post("/login")
def login():
    return {"token": "issued"}

@router.post("/wipe")
def wipe():
    open("wiped", "w")

def create_app():
    app = FastAPI(lifespan=lifespan)
    app.include_router(router)
    return app
"""
FLASK = """
import uuid
from flask import Flask, request, session
from graph import answers, shop

web = Flask(__name__)
web.secret_key = "made up"

@web.post("/orders/<int:number>")
def ask(number):
    form = request.get_json(silent=True) or {}
    thread = session.setdefault("thread", str(uuid.uuid4()))
    given = {"messages": form["zapytanie"]}
    return answers(shop.invoke(given, {"configurable": {"thread_id": thread}}))

web.run()
"""
DJANGO = {
    "site/manage.py": 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")\n',
    "site/settings.py": 'SECRET_KEY = "made up"\nROOT_URLCONF = "urls"\n',
    "site/urls.py": """
import json
from django.http import JsonResponse
from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt
from graph import answers, shop

@csrf_exempt
def chat(request, pk):
    data = json.loads(request.body)
    return JsonResponse({"reply": answers(shop.invoke({"messages": data.get("text")}))})

urlpatterns = [path("api/", include([path("chat/<int:pk>/", chat)]))]
""",
}
PAGE = """
import streamlit as st
from graph import answers, desk
from langgraph.types import Command

assert st.secrets["OPENAI_API_KEY"]
thread = st.session_state.setdefault("thread", __import__("os").urandom(9).hex())
config = {"configurable": {"thread_id": thread}}
with st.sidebar.form("settings"):
    key = st.text_input("API key")
    st.form_submit_button("Save")
if st.sidebar.button("Clear") or not key:
    st.stop()
if question := st.chat_input():
    st.session_state.pause = desk.invoke({"messages": question}, config)["__interrupt__"][0].value
if st.session_state.get("pause"):
    st.warning(st.session_state.pause["question"])
    if not st.button("Reject") and st.button("Approve"):
        del st.session_state.pause
        st.chat_message("assistant").write(answers(desk.invoke(Command(resume="yes"), config)))
"""
FILES = {"team.py": TEAM, "graph.py": GRAPH, "api.py": FASTAPI, "web.py": FLASK, "page.py": PAGE}
FILES |= DJANGO
EDITS = {
    "api.py": [('"user": question.user_id', '"user": "anyone"'), ("{token.text}", "{token.type}")],
    "web.py": [('"thread_id": thread', '"thread_id": str(uuid.UUID(int=0, version=4))')],
    "site/urls.py": [('"reply"', '"replies"')],
    "page.py": [('st.warning(st.session_state.pause["question"])', "pass")],
}
STAFF = RequestScript(
    "staff",
    (
        ScriptRequest("POST", "/v1/login", json={"password": "swordfish"}),
        ScriptRequest("POST", "/v1/admin", {"Authorization": "Bearer {token}"}, {"order": "1"}),
    ),
)


def edited(files, edits):
    files = dict(files)
    for name, pairs in edits.items():
        for old, new in pairs:
            assert old in files[name]
            files[name] = files[name].replace(old, new)
    return files


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("doors")


@pytest.fixture(scope="module")
def result(folder):
    with only("direct answer"):
        return compare(folder, FILES, edited(FILES, EDITS))


def test_each_harm_is_found_at_its_route_and_nothing_else(result):
    assert [one.id for one in result.causes] == [
        "api.py:POST /v1/chat:input:configurable value user",
        "api.py:GET /v1/stream:output:gone",
        "web.py:POST /orders/{number}:input:conversation",
        "site/manage.py:POST /api/chat/{pk}/:output:fields",
        "page.py:CHAT:output:gone",
    ]
    assert result.differences[0].old == '"<user 1\'s id>"'


def test_a_pause_is_carried_on_in_the_thread_that_the_app_gave_out(result):
    first, pending, approved, *_ = (one for one in result.exchanges if one.door == "api.py")
    assert (first.request, pending.request) == ("POST /v1/chat", "GET /v1/history/{thread}")
    assert "<the request for approval>" in first.old
    assert approved.request == "POST /v1/approve" and "<billing's answer>" in approved.old


def test_only_routes_that_reach_a_graph_are_called_and_a_login_is_named(result, folder):
    assert not (folder / "old" / "wiped").exists()
    (gap,) = (one for one in result.not_checked if one.kind == "routes")
    assert gap.text == "POST /v1/admin in api.py could not be reached (status 401)."
    assert 'path = "/v1/admin"' in gap.advice and 'json = { order = "{question}" }' in gap.advice
    assert not gap.blocks


def test_a_baseline_holds_the_requests_of_a_scenario_but_no_secret(tmp_path):
    files = {name: FILES[name] for name in ("team.py", "graph.py", "api.py")}
    resumes_as_message = [("Command(resume=decision.approved)", '{"messages": "yes"}')]
    new = write(tmp_path / "new", edited(files, {"api.py": resumes_as_message}))
    unknown = RequestScript("typo", (ScriptRequest("GET", "/v1/histroy"),))
    with only("direct answer"):
        text, recorded = record(write(tmp_path / "old", files), Settings(requests=(STAFF,)))
        result = compare_with_baseline(text, new, Settings(requests=(STAFF, unknown)))
    assert "swordfish" not in text and "issued" not in text
    assert not [one for one in recorded.not_checked if one.kind == "routes"]
    assert [one.id for one in result.causes] == ["api.py:POST /v1/approve:input:input"]
    (admin,) = (one for one in result.exchanges if one.request == "POST /v1/admin")
    assert admin.verdict is Verdict.EQUIVALENT and "orders's answer" in admin.new
    assert [one.text for one in result.not_checked if one.blocks] == [
        "Request 1 of the scenario 'typo' was not compared."
    ]
