"""What `--smallest` tries and advises. The runs themselves are given."""

from argparse import Namespace
from dataclasses import replace

import pytest

from equivalence import NotChecked, Verdict
from migrate.check.app import find_app
from migrate.check.sides import natural_sides
from migrate.check.smallest import smaller_forms, why_not_advised
from migrate.cli import main
from tests.migrate.check.samples import APP, LOST, outcome, report, scenario, supervisor, write

READS_WORKERS = (
    APP + 'send([m for m in app.invoke({})["messages"] if m.name == "billing"][0].text)\n'
)
READS_POSITION = APP + 'print(app.invoke({})["messages"][-4].text)\n'
PASSED = report(supervisor(scenario(new=outcome(7))))


def tried(folder):
    app, trials = find_app(folder), []

    def check(comparisons):
        trials.append(comparisons.pairs[0].new)
        return report(supervisor(scenario()))

    comparisons = natural_sides(app, Namespace())
    return list(smaller_forms(app, comparisons, Namespace(), PASSED, check)), trials


@pytest.mark.parametrize("is_applied", [False, True])
@pytest.mark.parametrize(
    ("source", "flag"),
    [(READS_WORKERS, "--keep off"), (READS_POSITION, "--target tools")],
    ids=["keep", "graph"],
)
def test_the_command_writes_what_was_tried(tmp_path, monkeypatch, source, flag, is_applied):
    monkeypatch.chdir(write(tmp_path, {"app.py": source}))
    if is_applied:
        main(["apply"])
    before = (tmp_path / "app.py").read_bytes()
    (form,), (trial,) = tried(tmp_path)
    assert form.command == f"migrate apply app.py {flag}"
    assert (form.cost_now.messages, form.cost_then.messages) == (7, 4)
    assert form.command in str(replace(PASSED, smaller_forms=[form]))
    written = trial.read("app.py")
    main(form.command.split()[1:])
    assert (tmp_path / "app.py").read_bytes() == written != before


@pytest.mark.parametrize(
    "files",
    [
        {"app.py": READS_WORKERS, "langgraph.json": '{"graphs": {"desk": "./app.py:app"}}'},
        {"app.py": f"{READS_WORKERS}import server\nserver.mount(app)\n"},
    ],
    ids=["served", "handed on"],
)
def test_a_graph_with_clients_out_of_sight_is_not_even_tried(tmp_path, files):
    (form,), trials = tried(write(tmp_path, files))
    assert not form.command and "can be seen" in form.why_not and not trials


def test_the_plain_pattern_has_no_smaller_form(tmp_path):
    assert tried(write(tmp_path, {"app.py": APP})) == ([], [])


@pytest.mark.parametrize(
    ("trial", "words"),
    [
        (report(supervisor(scenario(differences=[LOST]))), "differs"),
        (report(supervisor(scenario(differences=[replace(LOST, accepted=True)]))), "differs"),
        (report(supervisor(), found={"readers_not_run": ("web.py:4",)}), "never ran: web.py:4"),
        (
            report(supervisor(), found={"not_checked": (NotChecked("routes", "", ("POST /a",)),)}),
            "not run: POST /a",
        ),
        (report(supervisor(verdict=Verdict.UNCHECKED)), "did not pass"),
    ],
)
def test_a_trial_that_proves_too_little_is_not_advised(trial, words):
    assert words in why_not_advised(trial, PASSED)
