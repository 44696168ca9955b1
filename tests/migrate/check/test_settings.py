from dataclasses import replace

import pytest

from equivalence import Script, ScriptTurn, Settings
from migrate.check.app import find_app
from migrate.errors import UserError
from tests.migrate.check.samples import write

EVERYTHING = """
entry = './src\\app.py:build("a\\\\b")'
setup = "import django"
env = { DSN = "sqlite://", PORT = 8000, DEBUG = true }
stub = ["pinecone", "app.db:client"]
mcp = { files = ["read", "write"], web = "search" }
state = { user = { id = 1 } }
context = { tenant = "t" }
config = { locale = "fr" }
resume = [{ approved = true }, "yes"]
accept = "research:*"
timeout = 5
run = "python -m pytest"
real-tools = ["refund"]
old-python = ".venv-old"
baseline = "ci/baseline.json"
"""
SCENARIOS = """
version = 1

[[scenario]]
name = "refund"
user = "Refund me."
route = "billing"
expect = "Refunded"
tool_arguments = { refund = { amount = 500 } }

[[scenario]]
name = "two turns"
supervisor = "app.py"
[[scenario.turn]]
user = "Hello."
[[scenario.turn]]
user = "Look it up."
route = ["team/research"]
answers = { research = "Found." }
tool-results = { search = "A page." }
"""


@pytest.mark.parametrize(
    ("name", "header"), [("migrate.toml", "[check]"), ("pyproject.toml", "[tool.migrate.check]")]
)
def test_every_setting_reaches_the_engine(tmp_path, name, header):
    settings = find_app(write(tmp_path, {name: header + EVERYTHING})).settings
    assert settings.engine == Settings(
        entry=('src/app.py:build("a\\\\b")',),
        setup="import django",
        env={"DSN": "sqlite://", "PORT": "8000", "DEBUG": "true"},
        stub=("pinecone", "app.db:client"),
        mcp={"files": ("read", "write"), "web": ("search",)},
        state={"user": {"id": 1}},
        context={"tenant": "t"},
        config={"locale": "fr"},
        resume=({"approved": True}, "yes"),
        accept=("research:*",),
        timeout=5,
        run=("python -m pytest",),
        real_tools=("refund",),
    )
    assert (settings.header, settings.old_python) == (header, ".venv-old")
    assert settings.baseline == tmp_path / "ci/baseline.json"


def test_no_settings_means_the_defaults(tmp_path):
    assert find_app(tmp_path).settings.engine == Settings()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("stubs = []", "in `check`: unknown key `stubs`. Did you mean `stub`?"),
        ("entry = 3", "`check.entry` must be a string"),
        ('stub = [""]', "`check.stub` holds an empty string"),
        ('env = "A=1"', "`check.env` must be a table"),
        ('env = { "A=B" = "1" }', "`check.env` holds 'A=B'"),
        ("mcp = { files = [1] }", "`check.mcp.files` must be a string"),
        ("state = { day = 2024-01-02 }", "`check.state.day` is 2024-01-02, which JSON cannot"),
        ("resume = [nan]", "`check.resume` is nan"),
        (f"state = {{ a = {'[' * 40}{']' * 40} }}", "`check.state.a` is nested more than 32 deep"),
        ('timeout = "60"', "`check.timeout` must be a number"),
        ("timeout = true", "`check.timeout` must be a number"),
        ("timeout = 0", "`check.timeout` is in seconds, and must be more than 0"),
        ("timeout = 1e30", "`check.timeout` is in seconds"),
        ('baseline = "app.py"', "`check.baseline` must name a .json file"),
        ('python = ""', "`check.python` holds an empty string"),
        ('old_python = "a"\nold-python = "b"', "`check.old_python` is given twice"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(tmp_path, line, words):
    with pytest.raises(UserError) as raised:
        find_app(write(tmp_path, {"migrate.toml": f"[check]\n{line}"}))
    assert f"migrate.toml: {words}" in str(raised.value)


def scripts(folder, text):
    write(folder, {"migrate.toml": '[check]\nscenarios = "mine.toml"', "mine.toml": text})
    return find_app(folder).settings.engine.scripts


@pytest.mark.parametrize("text", [SCENARIOS, "\ufeff" + SCENARIOS.replace("\n", "\r\n")])
def test_scenario_file(tmp_path, text):
    refund = ScriptTurn("Refund me.", ("billing",), expect="Refunded")
    lookup = ScriptTurn(
        "Look it up.", ("team/research",), {"research": "Found."}, {"search": "A page."}
    )
    assert scripts(tmp_path, text) == (
        Script("refund", (replace(refund, tool_arguments={"refund": {"amount": 500}}),)),
        Script("two turns", (ScriptTurn("Hello."), lookup), "app.py"),
    )


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("version = 1", "version = 2", "`version` is 2, and this release reads version 1"),
        ("version = 1", 'version = "1"', "`version` must be a whole number without quotes"),
        ('name = "refund"', "", "`scenario[1].name` is missing"),
        ('"two turns"', '"refund"', "`scenario[2].name` is 'refund', as an earlier"),
        ('user = "Hello."', "", "`scenario[2].turn[1].user` is missing"),
        ('"Refunded"', '""', "`scenario[1].expect` holds an empty string"),
        ("expect", "expected", "in `scenario[1]`: unknown key `expected`. Did you mean `expect`?"),
        ('supervisor = "app.py"', 'expect = "x"', "`scenario[2].expect` belongs in a"),
        ("{ amount = 500 }", "500", "`scenario[1].tool_arguments.refund` must be a table"),
        ('"Hello."', '"Hello.', "not valid TOML"),
        (SCENARIOS, "", "there is no [[scenario]] in it"),
    ],
)
def test_a_bad_scenario_is_named_with_its_file(tmp_path, right, wrong, words):
    with pytest.raises(UserError) as raised:
        scripts(tmp_path, SCENARIOS.replace(right, wrong))
    assert f"mine.toml: {words}" in str(raised.value)


def test_a_missing_scenario_file_is_an_error(tmp_path):
    with pytest.raises(UserError, match=r"gone\.toml: No such file"):
        find_app(write(tmp_path, {"migrate.toml": '[check]\nscenarios = "gone.toml"'}))
