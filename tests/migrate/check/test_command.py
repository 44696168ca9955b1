"""The command from end to end, on a real app. Each run costs seconds, so each shows a lot."""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from migrate.check import check, command
from migrate.check.request import Request
from migrate.cli import main
from tests.migrate.check.samples import APP, commit, report, snapshot, supervisor, write
from tests.support import ROOT

WRITES_A_DATABASE = """
import os, sqlite3
assert not os.path.exists(".env")
sqlite3.connect("shop.db").execute("create table orders (id)")
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "shop", {"app.py": APP}))
    return tmp_path / "shop"


def change_prompt(project):
    source = (project / "app.py").read_text()
    write(project, {"app.py": source.replace("Be brief.", "Be thorough.")})


def test_before_apply_it_checks_the_plan_and_changes_nothing(project, tmp_path, capsys):
    write(project, {"app.py": APP + WRITES_A_DATABASE, ".env": "KEY=1", "shop.db": ""})
    before = snapshot(project)
    page = tmp_path / "review.html"

    status = main(["check", "--format", "json", "--min-reduction", "99", "--report", str(page)])

    document = json.loads(capsys.readouterr().out)
    assert (status, document["verdict"]) == (1, "equivalent")
    rows = {(r["tool_calls"], r["old_messages"], r["new_messages"]) for r in document["growth"]}
    assert rows >= {(1, 9, 4), (3, 13, 4), (6, 19, 4)}
    assert all(words in page.read_text() for words in ("subagent_tool(", "<svg", "Too little"))
    assert snapshot(project) == before


def test_a_baseline_outlives_the_old_code_and_changes_only_on_request(project, capsys):
    assert main(["check", "--record"]) == 0
    recorded = (project / "migrate-baseline.json").read_bytes()
    assert main(["apply"]) == 0
    shutil.rmtree(project / ".migrate")
    assert main(["check"]) == 0
    assert "Old:    the baseline migrate-baseline.json" in capsys.readouterr().out

    change_prompt(project)
    assert main(["check", "--shard", "2/2"]) == 1
    assert (project / "migrate-baseline.json").read_bytes() == recorded


def test_a_difference_from_a_revision_fails_until_it_is_accepted(project):
    commit(project)
    assert main(["apply"]) == 0
    change_prompt(project)
    first = check(against="HEAD")
    assert first.exit_status == 1

    ids = {d.id for run in first.result.supervisors[0].scenarios for d in run.differences}
    write(project, {"migrate.toml": f"check.accept = {json.dumps(sorted(ids))}"})
    second = check(against="HEAD")
    assert second, second
    assert "accepted" in second.summary


def test_an_app_that_still_uses_the_library_does_not_pass(project, tmp_path):
    found = check(project, against=shutil.copytree(project, tmp_path / "old"))
    assert found.exit_status == 2
    assert "still uses the library" in found.summary


def test_supervisors_that_entry_leaves_out_are_named(project):
    write(project, {"other.py": APP, "migrate.toml": 'check.entry = "app.py"'})
    assert "`entry` leaves out, unless they ran as nested teams: other.py" in str(
        check(shard=(1, 99))
    )


@pytest.mark.parametrize(
    ("flags", "run", "task"),
    [
        ({}, ("make test",), True),
        ({"run": ("a", "b"), "context": "conversation"}, ("a", "b"), False),
    ],
)
def test_a_flag_replaces_its_setting(project, flags, run, task):
    write(project, {"migrate.toml": 'context = "task"\ncheck.run = "make test"'})
    engine = Request(**flags).app().settings.engine
    assert (engine.run, engine.task_context) == (run, task)


def test_sigterm_leaves_no_scratch_copy(project, tmp_path):
    write(project, {"app.py": f"open('started', 'w').close()\nwhile True: pass\n{APP}"})
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    env = {**os.environ, "TMPDIR": str(scratch), "PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, "-m", "migrate", "check"], env=env) as process:
        while not any(scratch.glob("*/old/shop/started")):
            assert process.poll() is None
            time.sleep(0.1)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert not list(scratch.iterdir())


def test_the_page_is_written_even_if_nobody_reads_the_output(tmp_path, monkeypatch):
    def closed_pipe(*arguments, **options):
        raise BrokenPipeError

    monkeypatch.setattr(command, "run_check", lambda request: report(supervisor()))
    monkeypatch.setattr(command, "print_report", closed_pipe)
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    with pytest.raises(BrokenPipeError):
        command.run(parser.parse_args(["--report", str(tmp_path / "review.html")]))
    assert "Equivalent" in (tmp_path / "review.html").read_text("utf-8")


@pytest.mark.parametrize("damage", [b"", b'{"version": 1', b"[]", b"\xff\xfe", b'{"version": 99}'])
def test_a_damaged_baseline_is_exit_2(project, damage, capsys):
    write(project, {"app.py": "import langgraph"})
    (project / "migrate-baseline.json").write_bytes(damage)
    assert main(["check"]) == 2
    assert "migrate-baseline.json" in capsys.readouterr().err


def test_a_failed_recording_keeps_the_baseline(project):
    write(project, {"app.py": "print('no agents')", "migrate-baseline.json": "earlier"})
    assert main(["check", "--record"]) == 2
    assert (project / "migrate-baseline.json").read_text() == "earlier"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "nothing to check"),
        (["missing"], "no such file or folder"),
        (["--against", ""], "--against is empty"),
        (["--run", " "], "--run is empty"),
        (["--record", "--growth"], "--growth does not go with --record"),
        (["--against", "HEAD", "--keep", "on"], "--keep does not go with --against"),
        (["--shard", "0/2"], "between 1 and N"),
        (["--min-reduction", "nan"], "0 to 100"),
        (["--report", "app.py"], "must end in .html"),
        (["--report", "no/page.html"], "there is no folder"),
        (["--record", "--shard", "1/2"], "--shard does not go with --record"),
        (["--against", "HEAD", "--target", "graph"], "--target does not go with --against"),
    ],
)
def test_a_bad_call_is_exit_2_with_the_cause(project, capsys, words, message):
    write(project, {"app.py": "print('no agents')"})
    assert main(["check", *words]) == 2
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out
