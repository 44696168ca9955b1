"""Folders, repositories and constructed results for the tests of `check`."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from equivalence import (
    CheckResult,
    Cost,
    Difference,
    ExpectedChange,
    GrowthRow,
    Handoff,
    LoadFailure,
    Message,
    NotChecked,
    Outcome,
    Payload,
    ScenarioResult,
    SupervisorResult,
    Verdict,
)
from migrate.check.report import Report
from migrate.reports.check.report import SideOrigin

APP = """\
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph_supervisor import create_supervisor


def look_up(topic: str) -> str:
    \"\"\"Look a topic up.\"\"\"
    return topic


model = ChatOpenAI(model="gpt-4o")
research = create_agent(model, [look_up], name="research")
app = create_supervisor(
    [research], model=model, prompt="Be brief.", output_mode="full_history"
).compile()
"""
LOST = Difference("research:lost", "research lost the user's message", "the question", "")
FAILURE = LoadFailure(
    "old", "app.py", "db.py:3", "KeyError: 'DSN'", "Give it a value.", ('env = { DSN = "x" }',)
)
GROWTH = tuple(
    GrowthRow("app.py", "tool_calls", calls, 1, 1, 1, Cost(old, 90, 40, 4), Cost(4, 80, 30, 4))
    for calls, old in ((1, 9), (3, 13), (6, 19))
)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def commit(folder):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "-A"], [*who, "commit", "-qm", "state"]):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)
    return folder


def program(*names):
    """A tool that a developer may lack, and CI may not."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    if os.environ.get("CI") == "true":
        pytest.fail(f"{names[0]} is not on PATH, and CI must run this test")
    pytest.skip(f"{names[0]} is not on PATH")


def outcome(messages, answer="42", lost=()):
    handoff = Handoff(
        "research", "boss", Payload(5, 700, ("notes",)), Payload(1, 60, ()), tuple(lost)
    )
    conversation = (Message("user", "", "Why?"), Message("assistant", "boss", answer, ("ask",)))
    return Outcome(
        answer, None, Cost(messages, 1000, 210 + 4 * messages, 4), (handoff,), conversation
    )


def scenario(name="research alone", differences=(), **changes):
    verdict = Verdict.EQUIVALENT if all(d.accepted for d in differences) else Verdict.DIFFERENT
    run = ScenarioResult(name, "sync", verdict, outcome(10), outcome(4), tuple(differences))
    return replace(run, **changes)


def supervisor(*runs, **changes):
    runs = runs or (scenario(), scenario(mode="async"))
    differs = any(run.verdict is Verdict.DIFFERENT for run in runs)
    verdict = Verdict.DIFFERENT if differs else Verdict.EQUIVALENT
    found = SupervisorResult("app.py", "boss", "app.py", 7, ("research",), verdict, runs)
    return replace(found, **changes)


def report(*supervisors, failures=(), growth=(), stopped=(), found=None, **changes):
    result = CheckResult(supervisors, tuple(failures), growth, stopped, **found or {})
    python = Path("/env/bin/python")
    sides = SideOrigin("git revision main", python), SideOrigin("the files on disk", python)
    return replace(Report(result, Path("/shop"), *sides), **changes)


def saying(text):
    """A report with `text` in every place that the app or its owner can fill."""
    difference = Difference(text, text, text, text)
    said = outcome(4, text, [text])
    run = scenario(text, [difference], old=said, new=said)
    team = supervisor(run, label=text, name=text, path=text, workers=(text,), unreached=(text,))
    quoted = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    failure = LoadFailure("new", text, text, text, text, (f"stub = [{quoted}]",))
    found = {
        "not_checked": (NotChecked("tools", text, (text,)),),
        "expected_changes": (ExpectedChange(text, f"-a{text}\n+```"),),
        "no_longer_crosses": (text,),
    }
    return report(team, failures=[failure], found=found, notes=(text,), old=SideOrigin(text))
