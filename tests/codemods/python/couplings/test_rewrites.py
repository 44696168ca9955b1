"""The reader of the last update is changed only where that is certain."""

import pytest

from tests.codemods.python.couplings.apps import WORKERS, all_readers, app, cases, ids, readers
from tests.support import migrated

LOOP = "for update in app.stream(q):\n    print(update)\n"
ANSWER = "answer = update['supervisor']['messages'][-1]\n"


def test_the_key_is_changed_and_the_site_takes_tools():
    plan, files = migrated({"main.py": app(), "ask.py": f"from main import app\n{LOOP}{ANSWER}"})
    assert [site.target for site in plan.sites] == ["tools"]
    assert files["ask.py"].endswith("answer = update['model']['messages'][-1]\n")


def test_the_key_stays_on_the_graph_target():
    _, files = migrated({"main.py": app(LOOP + ANSWER)}, target="graph")
    assert files["main.py"].endswith(ANSWER)


@cases("""
# inside the loop: SM201
for update in app.stream(q):
    ANSWER
# after a break: SM201
for update in app.stream(q):
    break
ANSWER
# the whole history: SM201
LOOP
history = update['supervisor']['messages']
# beside another coupling: SM201 SM204
LOOP
ANSWER
app.invoke(q)['messages'][-3]
# a graph that may be another: SM201
app = app if ours else other
LOOP
ANSWER
""")
def test_an_uncertain_reader_stays_a_coupling(code, wanted):
    found = readers(app(code.replace("LOOP", LOOP).replace("ANSWER", ANSWER)))
    assert (ids(found), found.rewrites) == (wanted, [])


@pytest.mark.parametrize("option", ["tools=[lookup]", "post_model_hook=hook", "response_format=R"])
def test_another_node_may_end_the_run(option):
    found = readers(app(LOOP + ANSWER, option))
    assert (ids(found), found.rewrites) == ("SM201", [])


def test_a_reader_of_two_supervisors_is_not_changed():
    teams = (
        "one = create_supervisor([math], model=model)\n"
        "two = create_supervisor([research], model=model)\n"
        "app = (one if small else two).compile()\n"
    )
    found = all_readers({"main.py": WORKERS + teams + LOOP + ANSWER})
    assert [(ids(team), team.rewrites) for team in found] == [("SM201", [])] * 2
