"""Reading output, and finding the files that matter. Nothing is run."""

from hypothesis import given, settings
from hypothesis import strategies as st

from equivalence.discovery.python_project import PythonFiles
from equivalence.edge import places
from equivalence.edge.gist import error_gist
from equivalence.edge.outputs import Legend, short_diff, with_output, without_noise
from equivalence.edge_record import Run
from tests.equivalence.kit import write

LABELS = {"mk00000001": "billing's answer", "mk00000002": "the user's question"}
AGENTS = {"supervisor", "Research Expert", "billing_agent"}


def read(text):
    return with_output(Run("main.py"), text, Legend(LABELS, AGENTS, "/copy/supervisor"))


def test_texts_and_names_are_found_however_they_are_dressed():
    run = read("\x1b[1mBillingAgent\x1b[0m: MK00000001 IS SCRIPTED.\n'x\\nresearch_expert'")
    assert (run.shown, run.names) == (("billing's answer",), ("Research Expert", "billing_agent"))
    assert run.lines[0] == "BillingAgent: <billing's answer>"


def test_only_harmless_words_are_kept():
    run = read('billing_agent: postgres://shop:hunter@db, 7 messages\n{"pin": 4711, "ok": "a b!$"}')
    assert run.lines == ("billing_agent: …, 7 messages", '{"pin": …, "ok": "a …"}')
    assert error_gist("ValueError: no such user: hunter") == "ValueError: no such user: …"
    assert error_gist("KeyError: 'billing'") == "KeyError: 'billing'"
    assert error_gist("KeyError: 'madeup0002password'") == "KeyError: '…'"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.from_regex(r"[b-z]{2}[0-9A-Z$%&/+-]{2,20}", fullmatch=True),
    st.text(" :=,\"'(m7", max_size=8),
)
def test_a_secret_is_never_kept_wherever_it_stands(secret, around):
    assert secret not in "".join(read(f"{around}{secret} {around}mk00000001").lines)


def test_notices_and_paths_name_no_agent():
    notices = [
        "Successfully transferred to Research Expert",
        "Transferring back to supervisor",
        "Name: transfer_back_to_supervisor",
        "/copy/supervisor/data and tests/test_billing_agent.py, with langgraph_supervisor",
    ]
    assert read("\n".join(notices)).names == ()


def test_what_varies_between_two_old_runs_is_left_out():
    old = without_noise(read("step 15\nmk00000001\n7 stored"), read("step 22\n7 stored"))
    assert (old.shown, old.shown_at_times) == ((), ("billing's answer",))
    assert short_diff(old.lines, read("step 31\n4 stored").lines) == "-7 stored\n+4 stored"
    assert short_diff(["id: 1", "id: <varies>"], ["id: 1"]) == "-id: <varies>"
    assert without_noise(Run("main.py"), Run("main.py", status=1)).failure


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(*[st.text("ab1 .*(\\", min_size=1, max_size=12)] * 2), max_size=1))
def test_an_old_run_never_differs_from_itself_once_the_noise_is_known(pairs):
    first, second = (Run("main.py", lines=tuple(pair[n] for pair in pairs)) for n in (0, 1))
    steady = without_noise(first, second).lines
    assert short_diff(steady, first.lines) == short_diff(steady, second.lines) == ""


def test_scripts_are_those_that_reach_the_supervisor(tmp_path):
    files = {
        "shop/desk/__init__.py": "from .graph import app",
        "shop/desk/graph.py": "app = build()",
        "shop/desk/cli.py": "from . import (\n  graph,  # it\n)\nif __name__ == '__main__': go()",
        "shop/main.py": "import os, desk as d\nfor part in d.app.stream(x): print(part)",
        "shop/routes.py": "from desk import app\ndef chat():\n    # app.stream()\n    app.invoke()",
        "shop/tests/test_desk.py": "import desk\ndesk.app.invoke()",
        "blog/graph.py": "",
        "blog/main.py": "import graph\ngraph.app.invoke()",
    }
    project = PythonFiles(write(tmp_path, files))
    users = places.users_of(project, {"shop/desk/graph.py"})
    assert places.scripts_among(users, project) == ["shop/desk/cli.py", "shop/main.py"]
    unread = places.calls_not_made(places.calls_in(users, project), {"shop/main.py:2"})
    assert unread == ("shop/routes.py:4",)
