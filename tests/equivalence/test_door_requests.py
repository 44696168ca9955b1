"""Finding doors, filling requests and judging visits. Nothing is run."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from equivalence import Settings
from equivalence.analysis import Edit, Reader
from equivalence.edge import readers
from equivalence.edge.doors.code import CodeIndex, definitions_in
from equivalence.edge.doors.filling import Effort, request_for
from equivalence.edge.doors.finding import doors_among
from equivalence.edge.doors.routes import described, reaching_a_graph
from equivalence.edge.doors.verdicts import compared, steady_visits
from equivalence.edge.drivers.doors import Doors
from equivalence.edge.scope import Scope
from equivalence.edge_record import Request, Run, Unreached, Visit

CHAT = [{"role": "user", "content": "{question}"}]


def routes_of(file, source, lines=(1,), users=(), **info):
    index = CodeIndex({file: source.encode()}, [file])
    places = [[{"file": file, "line": line}] for line in lines]
    infos = [
        {"method": "POST", "path": f"/{n}", "handlers": one, **info} for n, one in enumerate(places)
    ]
    return described(infos, index, users)


def project(files, importers=None):
    sources = {name: text.encode() for name, text in files.items()}
    return SimpleNamespace(sources=sources, importers=lambda file: (importers or {}).get(file, []))


Q = "{question}"
PYTHON_READS = {
    "request.json['frage']": {"frage": Q},
    "d = await request.json(); d.get('query'); d.get('top_k')": {"query": Q},
    "request.form.get('msg')": {"msg": Q},
    "(request.get_json() or {}).get('userId'), request.json['q']": {"userId": "{user}", "q": Q},
    "request.data['text'], request.data['history']": {"text": Q, "history": []},
}
SCRIPT_READS = {
    "const { messages, chatId: id } = await req.json();": {"messages": CHAT, "chatId": "{thread}"},
    "const b: Ask = req.body; go(b?.input, b.session_id)": {"input": Q, "session_id": "{thread}"},
    "go((req.body as Ask).topic)": {"topic": Q},
}


@pytest.mark.parametrize(
    ("file", "code", "body"),
    [("a.py", *read) for read in PYTHON_READS.items()]
    + [("a.ts", *read) for read in SCRIPT_READS.items()],
)
def test_a_body_is_filled_from_the_keys_that_the_handler_reads(file, code, body):
    source = f"async def view(): {code}" if file == "a.py" else f"async function v() {{ {code} }}"
    (route,) = routes_of(file, source)
    assert request_for(route, 1, 1, Effort.USUAL).body == body


def test_one_route_asks_or_resumes_by_the_fields_that_it_is_given():
    fields = {"message": {"type": "string"}, "action": {"enum": ["reject", "accept"]}, "k": {}}
    (route,) = routes_of("a.py", "def view(): pass", schemas={"json": {"properties": fields}})
    assert request_for(route, 1, 1, Effort.USUAL).body == {"message": "{question}"}
    assert request_for(route, 1, 1, Effort.USUAL, resumes=True).body == {"action": "accept"}


SCHEMAS = st.recursive(
    st.sampled_from([{}, {"type": "string"}, {"type": ["null", "integer"]}, {"$ref": "#/x"}, True]),
    lambda inner: st.one_of(
        st.builds(lambda item: {"type": "array", "items": item}, inner),
        st.builds(lambda one: {"anyOf": [{"type": "null"}, one]}, inner),
        st.dictionaries(st.sampled_from(["id", "messages", "decision", "x"]), inner).map(
            lambda fields: {"properties": fields, "required": list(fields)}
        ),
    ),
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(SCHEMAS, st.sampled_from(Effort), st.booleans())
def test_each_required_field_is_filled_whatever_its_schema(schema, effort, resumes):
    body = {"properties": {"own": schema}, "required": ["own"], "$defs": {"x": schema}}
    (route,) = routes_of("a.py", "def view(): pass", schemas={"json": body})
    assert "own" in request_for(route, 1, 1, effort, resumes=resumes).body


def test_the_analysis_picks_the_routes_unless_it_may_be_blind():
    source = "def chat(): go()\ndef title(): llm.invoke()\ndef health(): pass\n"
    routes = routes_of("a.py", source, (1, 2, 3), definitions_in("a.py", source.encode())[:1])
    assert [one.path for one in reaching_a_graph(routes, analysis_sees_all=True)] == ["/0"]
    assert [one.path for one in reaching_a_graph(routes, analysis_sees_all=False)] == ["/0", "/1"]


def test_an_app_is_found_where_its_routes_import_it():
    files = {
        "core.py": "app = FastAPI()",
        "other.py": "app = FastAPI()",
        "chat.py": "from core import app\n@app.post('/')\ndef chat(): ...",
        "web/pages/api/ask.ts": "",
        "web/pages/index.tsx": "",
        "app/src/app/api/route.ts": "",
    }
    doors = doors_among(list(files)[2:], project(files, {"core.py": ["chat.py"]}))
    assert [(one.name, one.files) for one in doors] == [
        ("core.py", ("core.py", "chat.py")),
        ("web/pages", ("web/pages/api/ask.ts",)),
        ("app/src/app", ("app/src/app/api/route.ts",)),
    ]


def test_a_value_that_the_old_side_makes_up_each_time_must_only_be_there():
    def run(*inputs):
        visits = (Visit(Request(1, 1, "POST", "/"), 200, inputs=(one,)) for one in inputs)
        return Run("a.py", "door", visits=tuple(visits))

    first, second, third = (run({"input": "a message", "thread": id}) for id in "abc")
    old = replace(first, visits=steady_visits(first.visits, second.visits))
    assert compared(old, third, Settings())[0] == []
    (lost,) = compared(old, run({"input": "a message"}), Settings())[0]
    assert lost.id == "a.py:POST /:input:thread"


@pytest.mark.parametrize(
    ("answer", "is_named"),
    [
        ({"status": 404}, True),
        ({"status": 200}, True),
        ({"status": 200, "called_model": True}, False),
    ],
)
def test_a_route_that_ran_no_supervisor_is_named_unless_it_ran_a_model(answer, is_named):
    def door(task, tour_of):
        place = {"file": "a.py", "line": 1}
        request = next(tour_of([{"method": "POST", "path": "/", "handlers": [place]}]))
        return replace(task, visits=(Visit(request, **answer),))

    scope = Scope(project({"a.py": HANDLERS}), {"a.py"}, Settings(), None)
    task = Run("a.py", "door", opens={"name": "a.py", "kind": "app", "files": ["a.py"]})
    assert bool(Doors().run(SimpleNamespace(door=door), task, scope).unreached) is is_named


def test_a_route_that_failed_before_it_ran_a_graph_may_now_work():
    request = Request(1, 1, "POST", "/")
    old = Run("a.py", "door", visits=(Visit(request, 500),))
    new = Run("a.py", "door", visits=(Visit(request, 200, inputs=({"input": "a message"},)),))
    assert compared(old, new, Settings())[0] == []
    assert [one.id for one in compared(new, old, Settings())[0]] == ["a.py:POST /:status"]


HANDLERS = "def admin():\n    return app.invoke(1)\ndef health():\n    return 1\n"


def scope_with(new, accept=()):
    analysis = SimpleNamespace(
        edits=lambda: [Edit("a.py", HANDLERS.encode(), HANDLERS.encode(), new.encode())],
        readers=lambda: [Reader("a.py", line, "a.py", "keep", "") for line in (2, 4)],
    )
    return Scope(project({"a.py": HANDLERS}), {"a.py"}, Settings(accept=accept), analysis)


def behind_a_login():
    (route,) = routes_of("a.py", HANDLERS)
    return Run("a.py", "door", unreached=(Unreached("POST /0", "status 401", "", route.code),))


@pytest.mark.parametrize(
    ("old", "new", "accept", "blocks"),
    [
        ("invoke(1)", "invoke(2)", (), True),
        ("invoke(1)", "invoke(2)", ("a.py:POST /0:unreached",), False),
        ("return 1", "return 2", (), False),
        ("    return app", "    # Staff only.\n    return app", (), False),
    ],
)
def test_a_route_out_of_reach_decides_the_verdict_only_if_it_was_edited(old, new, accept, blocks):
    (gap,) = Doors().gaps([behind_a_login()], {}, scope_with(HANDLERS.replace(old, new), accept))
    assert gap.blocks is blocks


@pytest.mark.parametrize(
    ("speakers", "named"),
    [
        (["billing", "lead"], []),
        (["", "lead"], []),
        (["lead"], [("a.py:2",)]),
        (["lead", "a hook"], [("a.py:2",)]),
    ],
)
def test_a_reader_that_was_turned_away_needs_the_workers_messages_kept(speakers, named):
    ran = {"a.py:admin", "a.py:health"}
    unrun = list(readers.needing_keep(scope_with(HANDLERS), [behind_a_login()], ran))
    said = [("assistant", "lead"), ("tool", "ask"), *(("assistant", name) for name in speakers)]
    messages = [SimpleNamespace(role=role, name=name) for role, name in said]
    scenario = SimpleNamespace(new=SimpleNamespace(conversation=messages, handoffs=[1]))
    supervisor = SimpleNamespace(
        label="a.py", path="a.py", line=1, workers=["billing"], scenarios=[scenario]
    )
    gaps = readers.lost_keep(unrun, [supervisor], Settings())
    assert [gap.names for gap in gaps if gap.blocks] == named
