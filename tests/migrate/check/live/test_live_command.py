"""`migrate check --live`, and its part of each report."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from equivalence.live.results import LOOP, Attempt, LiveResult, QuestionResult, Usage
from migrate.check.command import print_report
from migrate.check.live.kept import KeptFile
from migrate.reports.check.page import page
from tests.equivalence.kit import only
from tests.equivalence.live.endpoint import KEY, Endpoint
from tests.migrate.check.samples import report as passing_report

APP = """\
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph_supervisor import create_supervisor


def look_up(topic: str) -> str:
    \"\"\"Look a topic up.\"\"\"
    raise RuntimeError("a real tool was called")


model = ChatOpenAI(model="gpt-4o", max_retries=0)
sales = create_agent(model, [look_up], name="sales")
app = create_supervisor([sales], model=model).compile()
"""
ANSWERED = Attempt(("sales",), ("look_up",), "It ships today", usage=Usage(4, 4321, 40, 0, 1.5))
LOOPED = Attempt(("sales",) * 3, error=LOOP, error_text="no answer", usage=Usage(6, 8765, 60))
QUESTION = QuestionResult(
    "app.py", "line 1", 1, "<b>Where</b> is it\x1b", "different", "it loops", (ANSWERED,), (LOOPED,)
)


def test_a_rate_limit_is_could_not_check_and_the_next_run_goes_on(sandbox, monkeypatch):
    def check():
        with only("direct answer"):
            return sandbox.migrate("check", "--live", "q.txt", "--format", "json")

    with Endpoint() as endpoint:
        variables = "".join(f"{name}={value}\r\n" for name, value in endpoint.environment.items())
        for name in endpoint.environment:
            monkeypatch.delenv(name, raising=False)
        sandbox.write({"app.py": APP, "q.txt": f"first {KEY}\nsecond\n", ".env": variables})
        kept, endpoint.limited = sandbox.root / ".migrate" / "live.json", "second"
        stopped = check()
        assert (stopped.status, stopped.document["live"]["counts"]["unasked"]) == (2, 1)
        assert "Could not check with real models" in stopped.document["summary"]
        assert "Sending 2 conversations" in stopped.err
        assert KEY not in stopped.out + stopped.err + kept.read_text()

        endpoint.limited, endpoint.requests = "", []
        finished = check()
    assert (finished.status, endpoint.questions) == (0, {"second"})
    assert finished.document["live"]["counts"]["same"] == 2
    assert finished.document["live"]["totals"]["old"]["input_tokens"] == 800
    assert not kept.exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--live", "missing.txt"], "missing.txt: No such file"),
        (["--live", ""], "--live is empty"),
        (["--live-calls", "9"], "--live-calls needs --live"),
        (["--live", "q.txt", "--live-repeats", "0"], "1 or more"),
        (["--live", "q.txt", "--record"], "does not go with --record"),
        (["--live", "q.txt", "--shard", "1/2"], "does not go with --shard"),
        (["--live", "q.txt", "--against", "old.json"], "Name a git revision or a folder"),
    ],
)
def test_what_cannot_work_is_refused(sandbox, flags, cause):
    sandbox.write({"app.py": APP, "q.txt": "Hello", "old.json": "{}"})
    done = sandbox.migrate("check", *flags)
    assert done.status == 2
    assert cause in done.err


@pytest.mark.parametrize("form", ["text", "markdown", "junit", "json", "page"])
def test_each_format_has_the_question_both_endings_the_totals_and_advice(form, capsys):
    report = replace(passing_report(), live=LiveResult((QUESTION,), ("gpt-4o",), 2))
    assert report.exit_status == 1
    print(page(report)) if form == "page" else print_report(report, form, "never")
    text = capsys.readouterr().out
    words = " ".join(text.replace("4,321", "4321").split())
    for wanted in ("Where", "It ships today", "no answer", "4321", "--target graph"):
        assert wanted in words
    assert "\x1b" not in text
    if form == "junit":
        failed = [one.get("message") for one in ElementTree.fromstring(text).iter("failure")]
        assert "line 1: it loops" in failed
    elif form in ("markdown", "page"):
        assert "<b>Where" not in text.replace("` <b>", "").replace("\\<b>", "")


def test_kept_runs_come_back_whole_and_other_files_count_as_none(tmp_path):
    KeptFile(tmp_path).put("key", (ANSWERED, LOOPED))
    assert KeptFile(tmp_path).get("key") == (ANSWERED, LOOPED)
    file = tmp_path / ".migrate" / "live.json"
    for text in (json.dumps({**json.loads(file.read_text()), "version": 2}), "[]", "{"):
        file.write_text(text)
        assert KeptFile(tmp_path).get("key") is None
