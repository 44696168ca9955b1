import io
import itertools
import re
import sys

import pytest

from tests.migrate.sandbox import APP

PROJECT = {
    "one.py": APP,
    "two.py": APP + "other = create_supervisor([b], model=llm).compile()\n",
    "requirements.txt": "langgraph-supervisor\n",
}


@pytest.fixture
def answering(monkeypatch):
    return lambda *answers: monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(answers)))


@pytest.mark.parametrize("folder", [".", "api"])
def test_the_piped_diff_is_what_apply_writes(sandbox, monkeypatch, folder):
    sandbox.write({f"api/{name}": text.replace("\n", "\r\n") for name, text in PROJECT.items()})
    sandbox.write({"api/migrate.toml": "", "api/bad.py": f"{APP}def (:"})
    sandbox.git("init")
    monkeypatch.chdir(folder)
    old = sandbox.files()
    diff = sandbox.migrate("diff", str(sandbox.root / "api"))
    assert (diff.status, sandbox.files()) == (1, old)
    assert "bad.py" in diff.err and "bad.py" not in diff.out
    assert sandbox.migrate("apply", str(sandbox.root / "api")).status == 1
    new = sandbox.files()
    assert sandbox.migrate("undo", str(sandbox.root / "api")).status == 0
    assert sandbox.files() == old != new
    sandbox.git("apply", given=diff.raw)
    assert sandbox.files() == new


def test_apply_leads_with_what_to_do_and_ends_with_what_is_next(sandbox):
    sandbox.write({"app.py": APP, "bad.py": f"{APP}def (:"})
    said = sandbox.migrate("apply").out
    order = ["SM101 blocker", "1 supervisor", "modified app.py", "Left for you", "migrate check"]
    assert sorted(order, key=said.index) == order


def test_apply_points_at_the_lines_of_the_files_as_they_now_are(sandbox):
    sandbox.write({"app.py": f"{APP}\n\nprint(app.invoke({{}})['messages'][-3])\n"})
    said = sandbox.migrate("apply", "--target", "tools").out
    lines = sandbox.files()["app.py"].decode().splitlines()
    reader, site = re.search(r"(?s)app.py:(\d+):\d+: SM204 .*app.py:(\d+): tools", said).groups()
    assert lines[int(reader) - 1].startswith("print(app.invoke")
    assert lines[int(site) - 1].startswith("app = create_agent(")


def test_a_flag_replaces_the_setting(sandbox):
    sandbox.write({**PROJECT, "migrate.toml": 'target = "graph"\nskip = ["manifests"]'})

    def planned(*flags):
        document = sandbox.migrate("diff", "--format", "json", *flags).document
        paths = [change["path"] for change in document["changes"]]
        return {site["target"] for site in document["sites"]}, "requirements.txt" in paths

    assert planned() == ({"graph"}, False)
    assert planned("--target", "auto", "--skip", "moved-imports") == ({"tools"}, True)
    assert planned("--only", "react-workers") == ({None}, False)


def test_the_next_command_keeps_the_paths_and_the_choices(sandbox):
    sandbox.write({"my app.py": APP})
    said = sandbox.migrate("diff", "my app.py", "--context", "task").err
    assert "SM112" in said
    assert "migrate apply 'my app.py' --context task" in said


def test_a_new_module_that_git_would_ignore_is_pointed_out(sandbox):
    sandbox.write(PROJECT)
    sandbox.git("init")
    sandbox.git("add", ".")
    sandbox.write({".gitignore": "*.py"})
    document = sandbox.migrate("apply", "--format", "json").document
    (added,) = [change["path"] for change in document["changes"] if change["status"] == "added"]
    assert f"git add --force -- {added}" in document["commands"]


@pytest.mark.parametrize("answers", list(itertools.product("yn", repeat=3)), ids="".join)
def test_any_answers_migrate_just_those_supervisors(sandbox, answering, answers):
    sandbox.write(PROJECT)
    answering(*answers)
    result = sandbox.migrate("apply", "--interactive", "--format", "json")
    assert result.status == 0
    targets = [site["target"] for site in result.document["sites"]]
    assert targets == ["tools" if answer == "y" else None for answer in answers]
    files = sandbox.files()
    assert (files["one.py"] + files["two.py"]).count(b"create_supervisor(") == answers.count("n")
    assert (b"langgraph_supervisor" in files["two.py"]) == ("n" in answers[1:])
    assert (b"langgraph-supervisor" in files["requirements.txt"]) == ("n" in answers)
    assert sandbox.migrate("apply").status == 0
    assert sandbox.migrate("scan").status == 0


def test_each_preview_shows_only_what_a_yes_adds(sandbox, answering):
    sandbox.write(PROJECT)
    answering("y", "y", "y")
    first, second, third, _ = sandbox.migrate("apply", "-i").out.split("Migrate supervisor")
    assert "one.py  +" in first and "two.py  +" not in first
    assert "one.py  +" not in second and "two.py  +" in second
    assert "- langgraph-supervisor" in third


@pytest.mark.parametrize(
    ("answers", "status", "migrated"),
    [
        (["n", "", "what", "ALL"], 0, 2),
        (["yes", "done"], 0, 1),
        (["y", "q"], 0, 0),
        (["y"], 2, 0),
    ],
)
def test_the_other_answers(sandbox, answering, answers, status, migrated):
    sandbox.write(PROJECT)
    old = sandbox.files()
    answering(*answers)
    assert sandbox.migrate("apply", "-i").status == status
    new = sandbox.files()
    assert (new["one.py"] + new["two.py"]).count(b"create_supervisor(") == 3 - migrated
    assert (new == old) == (not migrated)


@pytest.mark.parametrize(
    ("more", "flags"),
    [("from langgraph.errors import NodeInterrupt", []), ("", ["--skip=deprecations"])],
)
def test_nothing_is_left_only_when_nothing_is_deprecated(sandbox, more, flags):
    sandbox.write({"app.py": f"{APP}\napp.invoke({{}})\n{more}\n"})
    said = sandbox.migrate("apply", *flags).out
    assert "Changed" in said and "Nothing is left" not in said


def test_nothing_is_left_only_when_every_reader_was_seen(sandbox):
    sandbox.write({"app.py": f"{APP}\napp.invoke({{}})\n"})
    assert "Nothing is left" in sandbox.migrate("apply").out
    sandbox.write({"served.py": f"{APP}\nserve(app)\n"})
    said = sandbox.migrate("apply").out
    assert "Nothing is left" not in said
    assert said.index("SM221") < said.index("tools, with keep=")


def test_a_graph_is_listed_with_what_holds_it_and_goes_on_once_that_is_gone(sandbox):
    reader = "print(app.invoke({})['messages'][-3])"
    sandbox.write({"app.py": f"{APP}\n{reader}\n"})
    sandbox.migrate("apply")
    scanned = sandbox.migrate("scan")
    assert scanned.status == 0
    assert "Other patterns" not in scanned.out
    assert re.search(r"already a graph .*by its position", scanned.out)
    sandbox.write({"app.py": sandbox.files()["app.py"].decode().replace("[-3]", "[-1]")})
    assert "nothing holds it" in sandbox.migrate("scan").out
    assert sandbox.migrate("apply", "--target", "tools").status == 0
    assert "subagent_tool(" in sandbox.files()["app.py"].decode()
