import re
from pathlib import Path

from tests.migrate.sandbox import APP

BROKEN = f"{APP}def (:\n"


def test_scan_is_a_gate(sandbox):
    sandbox.write({"app.py": APP})
    found = sandbox.migrate("scan")
    assert found.status == 1
    assert "app.py:5: tools" in found.out
    assert sandbox.files() == {"app.py": APP.encode()}
    sandbox.migrate("apply")
    assert sandbox.migrate("scan").status == 0


def test_only_the_named_paths_count(sandbox):
    sandbox.write({"old/app.py": APP, "old/bad.py": BROKEN, "new/app.py": "import langgraph"})
    assert sandbox.migrate("scan", "new").status == 0
    document = sandbox.migrate("scan", "new", "old/app.py", "--format", "json").document
    assert document["library_users"] == ["old/app.py"]
    assert "blocker" not in {finding["severity"] for finding in document["findings"]}


def test_a_reader_outside_the_named_paths_decides_the_target(sandbox):
    reader = 'from app import app\napp.invoke({}, interrupt_before=["a"])\n'
    sandbox.write({"app.py": APP, "run.py": reader})
    (site,) = sandbox.migrate("scan", "app.py", "--format", "json").document["sites"]
    assert site["target"] == "graph"
    assert "run.py:2" in site["reason"]


def test_json_describes_each_site(sandbox):
    sandbox.write({"app.py": APP, ".venv/pyvenv.cfg": ""})
    document = sandbox.migrate("scan", "--format", "json").document
    assert (document["version"], document["root"]) == (1, str(sandbox.root))
    (site,) = document["sites"]
    assert (site["path"], site["line"], site["target"]) == ("app.py", 5, "tools")
    assert [worker["expression"] for worker in site["workers"]] == ["a", "b"]
    assert site["options"]["model"] == "llm"
    assert document["not_searched"] == [{"path": ".venv", "reason": "virtual environment"}]


def test_a_swarm_is_named_and_passes_the_gate(sandbox):
    swarm = "from langgraph_swarm import create_swarm\ncreate_swarm([], default_active_agent='a')\n"
    sandbox.write({"app.py": swarm})
    result = sandbox.migrate("scan")
    assert result.status == 0
    assert "swarm at app.py:2" in result.out


def test_an_ignored_user_is_named_and_passes_the_gate(sandbox):
    sandbox.write({".gitignore": "scratch/", "scratch/app.py": APP})
    result = sandbox.migrate("scan")
    assert result.status == 0
    assert "scratch/app.py:1:1: SM501 note" in result.out


def test_sarif_paths_are_uris_from_the_top_of_the_repository(sandbox):
    sandbox.write({"api/migrate.toml": "", "api/é 1.py": APP, "api/bad.py": BROKEN})
    sandbox.git("init")
    result = sandbox.migrate("scan", "api", "--format", "sarif")
    assert (result.status, result.document["version"]) == (1, "2.1.0")
    (run,) = result.document["runs"]
    errors = {
        entry["ruleId"]: entry["locations"][0]["physicalLocation"]
        for entry in run["results"]
        if entry["level"] == "error"
    }
    assert errors["library-use"]["artifactLocation"] == {"uri": "api/%C3%A9%201.py"}
    assert errors["library-use"]["region"]["startLine"] == 5
    assert errors["SM101"]["artifactLocation"] == {"uri": "api/bad.py"}
    rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert rules == {entry["ruleId"] for entry in run["results"]}


def test_a_file_name_cannot_break_out_of_an_annotation(sandbox):
    sandbox.write({"a,b%\n::c.py": APP})
    lines = sandbox.migrate("scan", "--format", "github").out.splitlines()
    assert lines[0].startswith("::error file=a%2Cb%25%0A%3A%3Ac.py,line=5,")
    assert all(line.startswith(("::error ", "::notice ")) for line in lines)


def test_the_pre_commit_hook_is_given_every_kind_of_source():
    from migrate.files.skipped import SOURCE_ENDINGS

    hooks = (Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text()
    pattern = re.search(r"files: (.*)", hooks)[1]
    assert all(re.search(pattern, f"app{ending}") for ending in SOURCE_ENDINGS)
