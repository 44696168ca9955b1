"""`--install` with the real uv, npm and tsc, on tiny packages from a folder. Nothing is fetched."""

import json
import os
import platform
import socket

import pytest

from equivalence import Verdict
from equivalence.discovery.distributions import provided_module
from migrate.check import check
from migrate.check.environments import NotInstalled
from migrate.check.install.node.environment import NodeRecipe, node_environment
from migrate.check.install.node.managers import Manager, manager_for
from migrate.check.install.node.typecheck import new_type_errors
from migrate.check.install.python.bytecode import imported_files
from migrate.check.install.python.imports import imported_names
from migrate.check.install.python.project import python_project
from migrate.check.install.python.version import search_path
from migrate.check.request import Request
from migrate.cli import main
from migrate.errors import UserError
from tests.migrate.check.install.wheels import TEAM, packages, wheel
from tests.migrate.check.samples import commit, program, snapshot, write
from tests.support import ROOT

RELEASES = {
    "langchain-0.3": [],
    "langchain-1.0": [],
    "langchain-1.5": [],
    "langgraph_supervisor-0.1": [],
    "tracer-2.0": ["langchain<1"],
    "pandas-1.0": [],
    "pandas-2.0": [],
    "plotly-1.0": [],
    "langgraph-1.1.3": ["langgraph-prebuilt"],
    "langgraph_prebuilt-1.0.8": [],
    "langgraph_prebuilt-1.0.13": [],
    "gradio-1.0": [],
    "gradio-2.0": ["langchain<1"],
    "mcp-1.0": [],
    "mcp-2.0": [],
}
OLD = "langgraph-supervisor\nlangchain==0.3\n"
PROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = %s\n'
LOCK = "".join(
    f'[[package]]\nname = "{name}"\nversion = "{version}"\n\n'
    for name, version in (("langchain", "0.3"), ("pandas", "1.0"))
)
POETRY = '[tool.poetry.dependencies]\npython = "^3.10"\npandas = "*"\nlangchain = "%s"\n'
SCRIPT = (
    'import { createSupervisor } from "@langchain/langgraph-supervisor";\ncreateSupervisor({});'
)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    for release, needs in RELEASES.items():
        (folder / f"{release}-py3-none-any.whl").write_bytes(wheel(release, needs))
    (folder / "uv.toml").write_text(f"no-index = true\nfind-links = [{json.dumps(str(folder))}]")
    return folder


@pytest.fixture(autouse=True)
def offline(index, own_caches, monkeypatch):
    monkeypatch.setenv("UV_CONFIG_FILE", str(index / "uv.toml"))


def test_each_side_gets_its_own_requirements_once(install, tmp_path, capsys):
    files = {"team.py": TEAM, "requirements.txt": OLD}
    old, new, result = install(
        files, {"requirements.txt": "langchain>=1", "team.py": "import langchain"}
    )
    assert packages(old) == {"langchain": "0.3", "langgraph_supervisor": "0.1"}
    assert packages(new) == {"langchain": "1.5"}
    assert result.notes == (f"Built on Python {platform.python_version()}.",)
    assert set(snapshot(tmp_path / "shop")) == set(files)
    assert list(new.python.parents[1].rglob("langchain/__pycache__/*.pyc"))

    (old.python.parent / "mark").touch()
    again, _, _ = install(files)
    assert (again.python.parent / "mark").exists()
    assert main(["check", "--clear-cache"]) == 0
    assert "Removed 3 environments" in capsys.readouterr().out and not old.python.exists()


def test_nothing_is_installed_for_an_app_that_does_not_parse(install, tmp_path):
    broken = f"def broken(:\n{TEAM}"
    with pytest.raises(NotInstalled) as refusal:
        install({"team.py": broken, "requirements.txt": OLD})
    failure = refusal.value.failure
    assert (failure.where, failure.verdict) == ("team.py:1", Verdict.UNCHECKED)
    assert failure.why.startswith("SyntaxError") and not (tmp_path / "cache").exists()

    old, _, _ = install({"other.py": TEAM})
    assert "langchain" in packages(old)


def test_the_new_side_keeps_what_the_lock_file_can_keep(install):
    files = {"team.py": TEAM, "pyproject.toml": POETRY % "*", "poetry.lock": LOCK}
    old, new, _ = install(files, {"pyproject.toml": POETRY % "^1"})
    assert packages(old).items() >= {"langchain": "0.3", "pandas": "1.0"}.items()
    assert packages(new).items() >= {"langchain": "1.5", "pandas": "1.0"}.items()


def test_a_uv_lock_is_refreshed_in_the_copy_only(install, tmp_path):
    lock = 'version = 1\nrequires-python = ">=3.10"\n'
    files = {"team.py": TEAM, "pyproject.toml": PROJECT % '["langchain<1"]', "uv.lock": lock}
    _, new, _ = install(files, {"pyproject.toml": PROJECT % '["langchain>=1"]'})
    assert packages(new)["langchain"] == "1.5" and "shop" not in packages(new)
    assert "1.5" in (new.folder / "uv.lock").read_text()
    assert (tmp_path / "shop/uv.lock").read_text() == lock


def test_a_member_of_a_workspace_is_installed_from_the_whole_workspace(tmp_path):
    files = {"pnpm-workspace.yaml": "", "package.json": "{}", "apps/bot/package.json": "{}"}
    member = commit(write(tmp_path / "repo", files)) / "apps/bot"
    app = Request(member, install=True).app()
    assert (app.root, app.paths) == (tmp_path / "repo", ("apps/bot",))
    assert NodeRecipe(app.root, ["apps/bot/main.ts"]).root == ""


def test_an_omitted_import_is_added_but_not_one_that_the_migration_forgot(install):
    team = f"import pandas, mcp.server.fastmcp, not_in_the_index\n{TEAM}"
    files = {"team.py": team, "requirements.txt": OLD}
    _, new, result = install(files, {"team.py": f"import plotly\n{team}"})
    assert "pandas" in packages(new) and "plotly" not in packages(new)
    assert result.notes[1].endswith("Added: mcp, pandas.") and "not_in_the_index" in result.notes[2]
    assert packages(new)["mcp"] == "1.0"


def test_a_new_side_that_does_not_resolve_is_different_and_names_the_package(tmp_path):
    shop = commit(write(tmp_path / "shop", {"team.py": TEAM, "requirements.txt": f"{OLD}tracer"}))
    write(shop, {"requirements.txt": "langchain>=1\ntracer\n"})
    found = check(shop, against="HEAD", install=True)
    assert found.exit_status == 1 and "tracer" in found.result.failures[0].why


def test_old_requirements_that_do_not_resolve_are_installed_in_part_and_said_so(install):
    old, _, result = install({"team.py": TEAM, "requirements.txt": f"{OLD}gone==1\npandas==1.0"})
    assert packages(old) == {"langchain": "0.3", "langgraph_supervisor": "0.1", "pandas": "1.0"}
    assert result.not_checked[0].names == ("requirements.txt",) and "gone" in result.notes[1]


def test_a_list_that_was_frozen_on_windows_installs_whole(install):
    old, _, result = install({"team.py": TEAM, "requirements.txt": f"{OLD}pywin32==310\n"})
    assert packages(old)["langchain"] == "0.3" and not result.not_checked


def test_a_prebuilt_that_its_langgraph_cannot_import_is_held_back_unless_apply_brought_it(install):
    pinned = f"{OLD}langgraph==1.1.3\n"
    sides = install({"team.py": TEAM, "requirements.txt": pinned})[:2]
    assert [packages(side)["langgraph_prebuilt"] for side in sides] == ["1.0.8", "1.0.8"]
    new = install({"team.py": TEAM, "requirements.txt": OLD}, {"requirements.txt": pinned})[1]
    assert packages(new)["langgraph_prebuilt"] == "1.0.13"


def test_an_omitted_package_is_added_at_a_release_that_leaves_langchain_alone(install):
    files = {"team.py": f"import gradio\n{TEAM}", "requirements.txt": OLD.replace("==0.3", "")}
    assert packages(install(files)[0]).items() >= {"langchain": "1.5", "gradio": "1.0"}.items()


def test_a_notebook_that_installed_the_library_still_gets_its_packages_without_it(install):
    def notebook(packages, code):
        cells = [{"cell_type": "code", "source": s} for s in (f"%pip install {packages}", code)]
        return {"team.ipynb": json.dumps({"cells": cells, "nbformat": 4})}

    old = notebook("langgraph-supervisor langchain plotly", f"import langchain\n{TEAM}")
    new = install(old, notebook('"langchain>=1" plotly', "import langchain"))[1]
    assert packages(new) == {"langchain": "1.5", "plotly": "1.0"}


def test_unpinned_code_for_0_3_gets_0_3_on_the_old_side_only(install):
    team = f"from langchain.prompts import PromptTemplate\n{TEAM}"
    old, new, _ = install({"team.py": team, "requirements.txt": "langchain\nlanggraph-supervisor"})
    assert (packages(old)["langchain"], packages(new)["langchain"]) == ("0.3", "1.5")


def test_an_outage_is_no_difference(install, monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    with socket.socket() as closed, pytest.raises(UserError, match="could not finish"):
        closed.bind(("127.0.0.1", 0))
        wheel = f"pandas @ http://127.0.0.1:{closed.getsockname()[1]}/pandas-1.0-py3-none-any.whl"
        install({"team.py": TEAM, "requirements.txt": OLD}, {"requirements.txt": wheel})


@pytest.mark.parametrize(
    ("files", "manifest", "fits", "unfit"),
    [
        (
            {"requirements.txt": OLD, ".python-version": "3.12.1"},
            "requirements.txt",
            "3.12",
            "3.13",
        ),
        (
            {"pyproject.toml": POETRY.replace("3.10", "3.13") % "*"},
            "pyproject.toml",
            "3.14",
            "3.12",
        ),
        (
            {"pyproject.toml": PROJECT % "[]", "requirements.txt": OLD},
            "requirements.txt",
            "3.10",
            "3.9",
        ),
        (
            {"Pipfile": '[packages]\nlangchain = "*"\n[requires]\npython_version = "3.11"'},
            "Pipfile",
            "3.11",
            "3.12",
        ),
        (
            {
                "requirements.txt": OLD,
                ".python-version": "3.12",
                "Dockerfile": "ARG V=3.10.4\nFROM node:20 AS web\nFROM python:${V}-slim",
            },
            "requirements.txt",
            "3.10",
            "3.12",
        ),
    ],
)
def test_the_manifest_and_the_python_that_a_project_means(tmp_path, files, manifest, fits, unfit):
    project = python_project(write(tmp_path, {"app/team.py": TEAM, **files}), ["app/team.py"])
    versions = project.python.versions
    assert project.manifest == manifest and fits in versions and unfit not in versions


def test_the_pythons_of_a_version_manager_come_before_its_shims(tmp_path, monkeypatch):
    found = ["own", "pyenv/versions/3.12.1/bin", "pyenv/versions/3.13.0/bin", "pyenv/shims"]
    for folder in (*found, "pyenv/versions/2.7.18/bin"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setenv("PATH", f"{tmp_path / 'own'}{os.pathsep}{tmp_path / 'pyenv/shims'}")
    assert search_path().split(os.pathsep) == [str(tmp_path / folder) for folder in found]


def test_only_imports_that_the_app_needs_from_the_index_count(tmp_path):
    files = {
        "src/shop/team.py": "import os, yaml, config\nfrom . import db\nfrom shop.ui import page\n"
        "try:\n  import ujson\nexcept ImportError:\n  pass\nmodel = 'groq:llama'",
        "src/shop/db.py": "from langgraph.checkpoint.sqlite import SqliteSaver",
        "src/shop/ui/page.py": "def show():\n  from google.cloud import storage",
        "experiment.py": "import torch",
    }
    names = imported_names(write(tmp_path, files), ["src/shop/team.py"])
    assert set(map(provided_module, names)) == {
        *("yaml", "langgraph.checkpoint.sqlite", "google.cloud.storage"),
        *("langchain", "langchain_groq"),
    }


def test_a_django_app_needs_what_its_settings_import(tmp_path):
    write(tmp_path, {"team.py": "import django", "site/settings.py": "import decouple"})
    assert imported_names(tmp_path, ["team.py"]) == {"django", "decouple"}


def test_only_what_is_imported_is_compiled(tmp_path):
    files = {
        "big/__init__.py": "from .core import (\n    engine,\n)\nif TYPING:\n    import unused",
        "big/core/__init__.py": "",
        "big/core/engine.py": "try:\n    import small\nexcept ImportError:\n    pass",
        "big/tools/search.py": "from ..core import engine",
        "big/tools/other.py": "",
        "small.py": "",
        "unused.py": "",
    }
    found = imported_files(write(tmp_path, files), ["big.tools.search.Search"])
    assert set(found) == files.keys() - {"big/tools/other.py", "unused.py"}


def node_app(**more):
    names = ("@langchain/langgraph-supervisor", "tsx")
    manifest = {
        "dependencies": {name: f"file:vendor/{name}" for name in names} | more,
        "scripts": {"postinstall": "exit 1"},
    }
    vendored = {
        f"vendor/{n}/package.json": json.dumps({"name": n, "version": "1.0.0"}) for n in names
    }
    return {"package.json": json.dumps(manifest), "main.js": SCRIPT, **vendored}


def test_node_packages_come_without_scripts_and_a_missing_one_is_named(install, tmp_path):
    program("npm")
    with pytest.raises(NotInstalled) as raised:
        install(node_app(), node_app(absent="file:absent.tgz"))
    assert (
        raised.value.failure.verdict is Verdict.DIFFERENT and "absent" in raised.value.failure.why
    )
    old, new, _ = install(node_app())
    assert old.origin == new.origin and (new.folder / "node_modules/tsx/package.json").is_file()
    assert set(snapshot(tmp_path / "shop")) == set(node_app())


def test_a_node_package_is_never_guessed_from_an_import(install):
    program("npm")
    _, _, result = install({**node_app(), "main.js": f'import "shop-ledger";\n{SCRIPT}'})
    assert "imports shop-ledger," in result.notes[0] and "`packages`" in result.notes[0]


def test_yarns_settings_in_the_folders_above_come_along_and_are_not_kept(tmp_path, monkeypatch):
    program("npm")
    files = {".yarnrc.yml": "far", "shop/.yarnrc.yml": "near", "shop/bot/package.json": "{}"}
    shop = write(tmp_path, {**files, "shop/bot/main.js": ""}) / "shop"
    seen = []

    def look_around(self, folder, tell, may_unlock):
        above = [one / ".yarnrc.yml" for one in folder.parents]
        seen.extend(file.read_text() for file in above if file.exists())
        (folder / "node_modules/tsx").mkdir(parents=True)

    monkeypatch.setattr(Manager, "install", look_around)
    node_environment(NodeRecipe(shop, ["bot/main.js"], around=[tmp_path]), print)
    assert seen[:2] == ["near", "far"] and not list((tmp_path / "cache").rglob(".yarnrc.yml"))


@pytest.mark.parametrize(
    ("files", "named", "words"),
    [
        ({"package-lock.json": ""}, None, {"--ignore-scripts"}),
        (
            {"pnpm-lock.yaml": "lockfileVersion: '6.0'"},
            None,
            {"--package=pnpm@8", "--ignore-scripts"},
        ),
        ({"package-lock.json": ""}, "pnpm@9.3.0+sha1.f", {"--package=pnpm@9.3.0"}),
        ({"yarn.lock": ""}, None, {"--package=yarn@1", "--ignore-scripts"}),
        (
            {"yarn.lock": "__metadata:"},
            None,
            {"--package=@yarnpkg/cli-dist@4", "--mode=skip-build"},
        ),
        ({"bun.lockb": ""}, None, {"--package=bun@1", "--ignore-scripts"}),
    ],
)
def test_the_package_manager_is_the_projects(tmp_path, files, named, words):
    program("npm")
    manager = manager_for(write(tmp_path, files), {"packageManager": named}, strict_peers=True)
    assert words <= {*manager.program, *manager.options}


def test_only_a_new_type_error_is_a_difference(tmp_path):
    program("node")
    config = '{"compilerOptions": {"types": [], "lib": ["es5"], "skipLibCheck": true}}'
    known = "let a: number = 'one';\n"
    old, new = (
        write(tmp_path.resolve() / name, {"tsconfig.json": config, "main.ts": source})
        for name, source in (("old", known), ("new", f"\n{known}missing();"))
    )
    assert new_type_errors(old, new, ["main.ts"], print)[1][0].names == ("main.ts",)
    for folder in (old, new):
        (folder / "node_modules").symlink_to(ROOT / "node_modules")
    (error,), gaps = new_type_errors(old, new, ["main.ts"], print)
    assert (error.id, gaps) == ("main.ts:tsc:TS2304", []) and "main.ts:3" in error.text


def test_types_are_checked_under_project_references(tmp_path):
    program("node")
    options = {"types": [], "lib": ["es5"], "skipLibCheck": True, "composite": True}

    def config(*references, **more):
        return json.dumps({"references": [{"path": one} for one in references], **more})

    files = {
        "tsconfig.json": config("./tsconfig.app.json", files=[]),
        "tsconfig.app.json": config("./lib", include=["src"], compilerOptions=options),
        "lib/tsconfig.json": config(compilerOptions=options),
        "lib/price.ts": "export const price = 1;",
    }
    source = 'import { price } from "../lib/price";\nexport const total: %s = price;'
    old, new = (
        write(tmp_path.resolve() / name, {**files, "src/main.ts": source % kind})
        for name, kind in (("old", "number"), ("new", "string"))
    )
    for folder in (old, new):
        (folder / "node_modules").symlink_to(ROOT / "node_modules")
    (error,), gaps = new_type_errors(old, new, ["src/main.ts"], print)
    assert (error.id, gaps) == ("src/main.ts:tsc:TS2322", [])
