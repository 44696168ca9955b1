"""Which files, and which interpreter, each side gets."""

import sys
from argparse import Namespace

import pytest

from migrate.check.app import copy_app, find_app
from migrate.check.review import changes_between
from migrate.check.sides import named_sides, natural_sides
from migrate.check.versions import Version
from migrate.cli import main
from migrate.errors import UserError
from tests.migrate.check.samples import APP, commit, snapshot, write


def test_a_revision_is_its_files_and_the_ignored_ones_of_today(tmp_path):
    files = {"app.py": "old", "gone é.py": "gone", "same.py": "same", "requirements.txt": ""}
    write(tmp_path / "repo/apps/shop", files)
    repo = commit(write(tmp_path / "repo", {".gitignore": "local.py", "other.py": "old"}))
    shop = write(repo / "apps/shop", {"app.py": "new", "added.py": "new"})
    (shop / "gone é.py").unlink()
    commit(write(repo, {"other.py": "new"}))
    write(shop, {"untracked.py": "new", "local.py": "mine"})
    before = snapshot(repo)

    app = find_app(shop)
    copy = copy_app(app, named_sides(app, "HEAD~1").pairs[0].old, tmp_path / "scratch")

    assert copy.folder.name == "shop"
    assert snapshot(copy.folder) == {
        n: t.encode() for n, t in {**files, "local.py": "mine"}.items()
    }
    assert snapshot(repo) == before


@pytest.mark.parametrize(
    ("against", "words"),
    [
        ("nowhere", "no such revision in git"),
        ("--output=x", "no such revision in git"),
        (".", "the folder being checked"),
        ("gone.json", "cannot read the baseline"),
    ],
)
def test_a_bad_old_side_is_named(tmp_path, monkeypatch, against, words):
    monkeypatch.chdir(commit(write(tmp_path, {"app.py": ""})))
    with pytest.raises(UserError, match=words):
        named_sides(find_app("."), against)


def test_a_revision_needs_a_repository(tmp_path):
    with pytest.raises(UserError, match="no git history"):
        named_sides(find_app(tmp_path), "HEAD")


@pytest.mark.parametrize(
    ("extra", "root", "paths"),
    [
        ({}, ".", ("shop/src/pkg",)),
        ({"shop/pyproject.toml": ""}, "shop", ("src/pkg",)),
        ({"shop/src/pkg/requirements.txt": ""}, ".", ("shop/src/pkg",)),
        ({"shop/pyproject.toml": "", "migrate.toml": "check.timeout = 9"}, ".", ("shop/src/pkg",)),
    ],
)
def test_a_subfolder_runs_within_its_project(tmp_path, extra, root, paths):
    commit(write(tmp_path, {"shop/src/pkg/__init__.py": "", **extra}))
    app = find_app(tmp_path / "shop/src/pkg")
    assert (app.root, app.paths) == (tmp_path / root, paths)


def test_a_blocked_app_has_nothing_to_check_and_is_told_why(tmp_path):
    write(tmp_path, {"app.py": f"{APP}def ("})
    with pytest.raises(UserError, match=r"leave every supervisor as it is.\n  app.py:\d+: SM"):
        natural_sides(find_app(tmp_path), Namespace())


def test_the_reviewers_diff_has_code_and_manifests_and_no_configuration(tmp_path):
    names = ["app.py", "requirements.txt", ".env", "keys.json", "keys.txt"]
    old = write(tmp_path / "old", {**dict.fromkeys(names, "old"), "same.py": "", "gone.py": "x"})
    new = write(tmp_path / "new", {**dict.fromkeys(names, "new"), "same.py": "", "added.py": "x"})
    paths = [
        change.path for change in changes_between(Version(old), Version(new), lambda path: False)
    ]
    assert paths == ["added.py", "app.py", "gone.py", "requirements.txt"]


def environment(folder, package="langgraph"):
    write(folder, {"pyvenv.cfg": "", f"lib/python3.12/site-packages/{package}/a.py": ""})
    (folder / "bin").mkdir()
    (folder / "bin/python").symlink_to(sys.executable)
    return folder / "bin/python"


def test_the_interpreter_is_the_nearest_choice_that_has_langgraph(tmp_path, monkeypatch):
    project = write(tmp_path / "project", {"requirements.txt": ""})
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    environment(project / "docs-env", package="sphinx")
    assert str(find_app(project).interpreter(None)) == sys.executable

    active = environment(tmp_path / "active")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert find_app(project).interpreter(None) == active

    environment(tmp_path / "another-projects")
    assert find_app(project).interpreter(None) == active

    above = environment(tmp_path / ".venv")
    assert find_app(project).interpreter(None) == above

    own = environment(project / "any-name")
    assert find_app(project).interpreter(None) == own

    configured = environment(project / "envs/ci")
    write(project, {"migrate.toml": 'check.python = "envs/ci"'})
    assert find_app(project).interpreter(None) == configured

    monkeypatch.chdir(tmp_path)
    assert find_app(project).interpreter("active/bin/python") == active
    monkeypatch.setenv("PATH", str(own.parent))
    assert find_app(project).interpreter("python") == own
    with pytest.raises(UserError, match="--old-python: nowhere is neither an interpreter nor"):
        find_app(project).old_interpreter("nowhere")


def test_a_plan_is_not_blamed_for_an_environment_below_langchain_1(tmp_path, capsys):
    python = environment(write(tmp_path, {"app.py": APP}) / ".venv")
    write(tmp_path, {".venv/lib/python3.12/site-packages/langchain_core-0.3.86.dist-info/A": ""})
    assert main(["check", str(tmp_path)]) == 2
    printed = capsys.readouterr().err
    assert "has langchain-core 0.3.86" in printed and f"--old-python {python} --install" in printed
