import os

import pytest

from migrate.errors import UserError
from migrate.project import find_project


def located(sandbox, *paths):
    project = find_project(paths)
    return os.path.relpath(project.root, sandbox.root), project.selected


def test_the_root_is_the_top_of_the_repository(sandbox, monkeypatch):
    sandbox.write({"api/pyproject.toml": "", "api/app.py": "", "ui/page.py": ""})
    sandbox.git("init")
    assert located(sandbox) == (".", ())
    assert located(sandbox, "api/app.py", "ui") == (".", ("api/app.py", "ui"))
    assert located(sandbox, "api", ".") == (".", ())
    monkeypatch.chdir("api")
    assert located(sandbox) == (".", ("api",))


def test_settings_pin_the_root_and_git_still_finds_the_paths(sandbox):
    sandbox.write({"api/pyproject.toml": "[tool.migrate]", "api/src/app.py": ""})
    sandbox.git("init")
    assert located(sandbox, "api/src") == ("api", ("src",))
    assert find_project(["api"]).outside_prefix() == "api/"


def test_a_project_in_an_ignored_folder_stands_alone(sandbox):
    sandbox.write({".gitignore": "build/", "pyproject.toml": "", "build/demo/app.py": ""})
    sandbox.git("init")
    assert located(sandbox, "build/demo") == ("build/demo", ())
    assert sandbox.tree("build/demo").paths() == ["app.py"]


def test_without_git_the_nearest_manifest_outside_a_package_decides(sandbox):
    names = ["requirements.txt", "pkg/__init__.py", "pkg/setup.py", "pkg/app.py"]
    sandbox.write({f"one/{name}": "" for name in names})
    assert located(sandbox, "one/pkg/app.py") == ("one", ("pkg/app.py",))


def test_with_no_marks_the_root_is_the_current_folder_or_above_its_package(sandbox, monkeypatch):
    sandbox.write({"pkg/__init__.py": "", "scripts/app.py": ""})
    assert located(sandbox, "scripts/app.py") == (".", ("scripts/app.py",))
    monkeypatch.chdir("pkg")
    assert located(sandbox) == (".", ("pkg",))


def test_a_manifest_or_repository_in_the_home_folder_is_not_a_root(sandbox):
    sandbox.write({"../package.json": "{}"})
    sandbox.git("init", "..")
    assert located(sandbox) == (".", ())


def test_a_named_link_selects_its_file(sandbox):
    sandbox.write({"app.py": ""})
    os.symlink("app.py", "link.py")
    assert located(sandbox, "link.py") == (".", ("app.py",))


def test_a_missing_path_is_named(sandbox):
    with pytest.raises(UserError, match="nowhere: no such file or folder"):
        find_project(["nowhere"])
