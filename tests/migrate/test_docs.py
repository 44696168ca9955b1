"""Runs each command and example of the docs on the bundled examples. Nothing is fetched."""

import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from migrate.check.install import cache
from tests.equivalence.kit import only, playing
from tests.manual import PAGES, keys_in, page, sections
from tests.migrate import stand_ins
from tests.migrate.check.samples import commit, program
from tests.migrate.threads import test_rollout
from tests.migrate.threads.databases import Sqlite
from tests.support import FIXTURES, ROOT, files_in

# The exit status of each command, and words from its output. A new command fails until it is here.
EXPECTED = {
    'pip install "git+REPOSITORY"': (0, "Would install supervisor-migrate"),
    'pip install "supervisor-migrate[postgres] @ git+REPOSITORY"': (0, "Would install"),
    "migrate scan": (1, "app.py:14"),
    "migrate scan --format github": (0, ""),
    "migrate explain SM221": (0, "outside-readers"),
    "migrate explain --all > docs/findings.md": (0, ""),
    "migrate diff": (0, "+app = create_agent("),
    "migrate apply": (0, "subagents.py"),
    "migrate apply --target tools": (0, "app.py"),
    "migrate apply --target graph": (0, "app.py"),
    "migrate apply --simplify": (0, "app.py"),
    "migrate apply --context task": (0, "SM112"),
    "migrate undo": (0, ".py"),
    "migrate check --install": (0, "Equivalent"),
    "migrate check --install --report review.html": (0, "Wrote review.html"),
    "migrate check --install --record --against main": (0, "Wrote migrate-baseline.json"),
    'migrate check --against main --run "python -m pytest"': (0, "Equivalent"),
    "migrate check --context task": (0, "accepted"),
    "migrate check --live questions.txt": (0, "It is big."),
    "migrate check --clear-cache": (0, "Removed"),
    "migrate threads checkpoints.db": (1, "paused in travel"),
    "migrate threads checkpoints.db --convert": (0, "converted"),
    "migrate threads checkpoints.db --revert": (0, "reverted"),
    "python -m tests.support research-team": (0, "research-team ['tools']"),
}
# Where a command gives something else, since the app is migrated by then.
EXPECTED_IN = {"6. Simplify": {"migrate scan": (0, "--simplify")}}
# What a reader has run before a section. The default is `migrate apply`.
EARLIER = {
    "supervisor-migrate": "",
    "1. Scan": "",
    "2. Apply": "",
    "`--context task`": "",
    "Adding a rule": "",
    "LangGraph Server and Studio": "",
    "A project that cannot move": "",
    "6. Simplify": "migrate apply --keep on",
    "Graph": "migrate apply --target graph",
    "Tools with `keep=`": "migrate apply --keep on",
}
SECTIONS = {
    heading: text.commands
    for path in PAGES
    if path.stem != "findings"
    for heading, text in sections(path.stem).items()
    if text.commands
}
OWN_FILES = {
    "questions.txt": "How big is Oslo?\n",
    "test_app.py": "from app import app\n\n\ndef test_it():\n"
    '    assert app.invoke({"messages": [("user", "Hello")]})["messages"][-1].text\n',
}
PIP_OFFLINE = "--dry-run --ignore-installed --no-deps --no-index --no-build-isolation"


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """The variables that lead to the stand-ins."""
    folder = tmp_path_factory.mktemp
    path = [stand_ins.npm(folder("npm")), os.path.dirname(sys.executable), os.environ["PATH"]]
    with stand_ins.Model() as model:
        yield model.environment | {
            "REPOSITORY": stand_ins.repository(folder("repository")),
            "PATH": os.pathsep.join(map(str, path)),
            "UV_CONFIG_FILE": str(stand_ins.python_index(folder("index"))),
            "UV_PYTHON_DOWNLOADS": "never",
        }


@pytest.fixture
def run(sandbox, outside, monkeypatch, tmp_path):
    """Runs a command line. The tool itself runs in this process, so it can play fewer scenarios."""
    for name, value in outside.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")

    def run(line):
        if line.startswith("migrate ") and ">" not in line:
            with only("chain", "script: population"):
                result = sandbox.migrate(*shlex.split(line)[1:])
            return result.status, result.out + result.err
        if line.startswith("pip "):
            line = f"python -m {line} {PIP_OFFLINE}".replace("REPOSITORY", outside["REPOSITORY"])
        done = subprocess.run(line, shell=True, capture_output=True, text=True, timeout=300)
        return done.returncode, done.stdout + done.stderr

    return run


def start(sandbox, fixture="research-team"):
    sandbox.write(files_in(FIXTURES / fixture / "before"))
    commit(sandbox.root)
    sandbox.git("branch", "-M", "main")


def pause_a_thread(sandbox):
    sandbox.write({"main.py": test_rollout.APP})
    with Sqlite(sandbox.root / "checkpoints.db") as database:
        app = runpy.run_path("main.py")["build"](database.saver)
        app.invoke({"messages": [("user", "Book it.")]}, test_rollout.THREAD)


def clone_this_repository(sandbox):
    shutil.copytree(FIXTURES / "research-team", sandbox.root / "fixtures/research-team")
    sandbox.write({"tests/support.py": (ROOT / "tests/support.py").read_bytes(), "docs/.keep": ""})


@pytest.mark.parametrize("heading", SECTIONS)
def test_the_commands_of_a_section(sandbox, run, heading):
    sandbox.write(OWN_FILES)
    {"5. Deploy": pause_a_thread, "Adding a rule": clone_this_repository}.get(heading, start)(
        sandbox
    )
    if earlier := EARLIER.get(heading, "migrate apply"):
        assert run(earlier)[0] == 0
    for command in SECTIONS[heading]:
        status, output = run(command)
        wanted_status, words = (EXPECTED | EXPECTED_IN.get(heading, {}))[command]
        assert (status, words in output) == (wanted_status, True), output


@pytest.mark.parametrize(
    ("number", "fixture", "file", "word"),
    [(0, "research-team", "app.py", "You lead"), (1, "ts-research-team", "src/team.ts", "Send")],
    ids=["python", "typescript"],
)
def test_a_workflow_passes_and_then_logs_why_it_fails(sandbox, run, number, fixture, file, word):
    if file.endswith(".ts"):
        program("node")
    steps = yaml.safe_load(page("guide").blocks("yaml")[number])["jobs"]["check"]["steps"]
    install, check = [step["run"] for step in steps if "run" in step]
    assert install in SECTIONS["supervisor-migrate"]
    start(sandbox, fixture)
    for command in ("migrate apply", SECTIONS["4. Keep it checked"][0]):
        assert run(command)[0] == 0
    shutil.rmtree(".migrate")  # A checkout has no journal.

    status, log = run(check)
    assert status == 0, log
    sandbox.write({file: (sandbox.root / file).read_text().replace(word, "Never mind")})
    status, log = run(check)
    assert status == 1 and f"{file}:supervisor:changed:prompt" in log and "Never mind" in log, log


@pytest.mark.parametrize(
    ("language", "fixture", "file", "runner", "tool"),
    [
        ("python", "research-team", "audit.py", "python", "search"),
        ("typescript", "ts-research-team", "audit.ts", "node --import tsx", "look_up"),
    ],
    ids=["python", "typescript"],
)
def test_the_audit_trail_has_each_delegation(sandbox, run, language, fixture, file, runner, tool):
    start(sandbox, fixture)
    assert run("migrate apply")[0] == 0
    if language == "typescript":
        program("node")
        assert run("npm install")[0] == 0
    sandbox.write({file: sections("guide")["The audit trail"].blocks(language)[0]})

    status, output = run(f"{runner} {file}")
    assert status == 0, output
    asked, looked, found, answered = map(json.loads, output.splitlines())
    assert (asked["tool"], asked["thread"]) == ("transfer_to_researcher", "t1")
    assert (looked["tool"], looked["thread"]) == (tool, "t1") and "Oslo" in looked["input"]
    assert found["run"] == looked["run"] and "Oslo" in str(found["output"])
    assert answered["run"] == asked["run"] and "It is big." in str(answered["output"])


def test_the_settings_and_the_scenario_shown_work_and_accept_a_new_prompt(sandbox, run):
    (general,) = sections("reference")["Settings"].blocks("toml")
    settings, scenarios, _ = page("check").blocks("toml")
    start(sandbox)
    sandbox.write({"migrate.toml": general + settings, "scenarios.toml": scenarios})
    assert run("migrate apply")[0] == 0
    sandbox.write({"app.py": (sandbox.root / "app.py").read_text().replace("You lead", "You run")})
    status, output = run("migrate check --verbose")
    assert status == 0 and "1 accepted difference" in output and "population" in output, output


def test_every_json_key_of_the_other_commands_is_listed(sandbox):
    start(sandbox)
    for command in ("scan", "apply", "undo"):
        document = sandbox.migrate(command, "--format", "json").document
        for supervisor in document.get("sites", ()):
            supervisor["options"] = {}  # Its keys are the app's.
        assert keys_in(document) <= sections("reference")["JSON"].names


def test_the_test_shown_passes(sandbox, run):
    start(sandbox)
    assert run("migrate check --record")[0] == run("migrate apply")[0] == 0
    names = {}
    exec(sections("reference")["From Python"].blocks("python")[0], names)
    with only("chain"):
        names["test_agents_behave_as_recorded"]()


@pytest.mark.parametrize("row", sections("README")["Figures"].rows, ids=lambda r: " ".join(r[:2]))
def test_the_readme_has_the_measured_messages_and_tokens(sandbox, row):
    mode, flags, *figures = row
    start(sandbox)
    sandbox.write({"app.py": (sandbox.root / "app.py").read_text().replace("full_history", mode)})
    played = ("direct answer", "growth: turns 1", "growth: turns 4")
    with playing(lambda _, name: name in played, scripts=False):
        result = sandbox.migrate("check", "--growth", "--format", "json", *flags.split())
    assert figures == [
        f"{grown[f'old_{measure}']:,} → {grown[f'new_{measure}']:,}"
        for grown in result.document["growth"]
        for measure in ("messages", "tokens")
    ]
