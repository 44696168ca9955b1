import subprocess
import sys

import pytest

from migrate.cli import COMMANDS
from migrate.commands import scan


def test_help_lists_every_command(sandbox):
    result = sandbox.migrate("--help")
    assert result.status == 0
    assert all(f"    {name} " in result.out for name in COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "usage: migrate"),
        (("scna",), "invalid choice"),
        (("scan", "missing\x1b[2J"), r"missing\x1b[2J: no such file"),
        (("scan", "--only", "manifest"), "Did you mean `manifests`?"),
        (("apply", "--skip", "supervisor,zzz"), "--skip: unknown rule `zzz`"),
        (("diff", "--target", "agents"), "invalid choice"),
    ],
)
def test_a_bad_call_exits_2_and_says_why(sandbox, arguments, said):
    result = sandbox.migrate(*arguments)
    assert (result.status, result.out) == (2, "")
    assert said in result.err


def test_an_unexpected_error_is_short_unless_debugging(sandbox, monkeypatch):
    monkeypatch.setattr(scan, "run", lambda args: 1 / 0)
    result = sandbox.migrate("scan")
    assert result.status == 2
    assert result.err.startswith("migrate: unexpected ZeroDivisionError")
    monkeypatch.setenv("MIGRATE_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        sandbox.migrate("scan")


def test_a_scan_of_an_unrelated_tree_imports_no_heavy_module(sandbox):
    sandbox.write({"app.py": "print(1)", "pyproject.toml": "[project]"})
    code = "import sys, migrate.cli; migrate.cli.main(['scan']); print(*sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert said.startswith("No use of the supervisor library found.")
    assert not {"codemods.plan", "dataclasses", "libcst", "rich", "subprocess"} & set(said.split())
