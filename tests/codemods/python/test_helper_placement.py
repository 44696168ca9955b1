"""Helpers can be imported however the file is run, and take no name or file of the user's."""

import json
import subprocess
import sys
from textwrap import indent

import pytest

from codemods.python.emit.parts import closure
from tests.codemods.python.runtime.kit import Side, ask
from tests.support import codes_of, migrated

SITE = (
    "from langgraph_supervisor import create_supervisor\n{}\n\n"
    "def build(a, llm):\n    return create_supervisor([a], model=llm)\n"
)
MAIN = "if __name__ == '__main__':\n    pass\n"
ALONE = {"Dockerfile": "COPY demos/app.py demos/plain.py .\n"}
SIBLING = {"shop/__init__.py": "", "shop/tools.py": "x = 1\n"}
# The file's own import, the other files, and where the helpers come from (None: inline).
CASES = {
    "script at the root": ("app.py", "", {}, "subagents"),
    "script in a folder": ("demos/app.py", "", {}, "subagents"),
    "run as a module": ("demos/app.py", "", {"README.md": "python -m demos.app"}, None),
    "served from a package": (
        "src/shop/app.py",
        "",
        {"src/shop/__init__.py": "", "langgraph.json": '{"graphs": {"a": "./src/shop/app.py:g"}}'},
        "shop.subagents",
    ),
    "with a neighbour": ("demos/app.py", "import tools", {"demos/tools.py": ""}, "subagents"),
    "in a package": ("shop/app.py", "from shop.tools import x", SIBLING, "shop.subagents"),
    "relative": ("shop/app.py", "from .tools import x", SIBLING, ".subagents"),
    "src layout": (
        "src/shop/app.py",
        "from shop.tools import x",
        {f"src/{path}": text for path, text in SIBLING.items()},
        "shop.subagents",
    ),
    "only ever imported": ("shop/app.py", "", {"main.py": "import shop.app\n"}, ".subagents"),
    "imported and run": ("shop/app.py", MAIN, {"main.py": "import shop.app\n"}, None),
    "beside an installed package": (
        "demos/app.py",
        "from shop.tools import x",
        SIBLING,
        "shop.subagents",
    ),
    "served by path": ("app.py", "", {"langgraph.json": '{"graphs": {"a": "./app.py:g"}}'}, None),
    "served with its folder": (
        "app.py",
        "",
        {"langgraph.json": '["./app.py:g", "."]'},
        "subagents",
    ),
    "copied alone": ("app.py", "", {"Dockerfile": "FROM python\nCOPY app.py .\n"}, None),
    "file name taken": ("app.py", "", {"subagents.py": "NAMES = []\n"}, "subagent_tools"),
    "package name taken": ("app.py", "", {"other.py": "import subagents\n"}, "subagent_tools"),
}


@pytest.mark.parametrize(("path", "own", "others", "source"), CASES.values(), ids=CASES)
def test_helpers_go_where_their_import_is_sure_to_work(path, own, others, source):
    plan, files = migrated({path: SITE.format(own), **others})
    assert ("SM135" in codes_of(plan)) == (source is None)
    assert {name: files[name] for name in others} == others
    if source is None:
        assert files.keys() == {path, *others}
        assert "def subagent_tool(" in files[path]
        assert "# They stand in this file because " in files[path]
    else:
        assert f"\nfrom {source} import SupervisorMiddleware, last_message," in files[path]
        (new,) = files.keys() - {path, *others}
        assert new.endswith(f"{source.lstrip('.').replace('.', '/')}.py")
        assert new.startswith(path.removesuffix("app.py")) or own


def test_one_package_shares_one_module():
    site = SITE.format("from shop.tools import x")
    _, files = migrated({"shop/a/app.py": site, "shop/b/app.py": site, **SIBLING})
    assert [path for path in files if "subagents" in path] == ["shop/subagents.py"]


def test_an_app_gets_only_the_parts_that_it_uses():
    _, files = migrated({"app.py": SITE.format("")})
    assert "class SupervisorMiddleware" in files["subagents.py"]
    assert not any(name in files["subagents.py"] for name in ("PreModelHook", "supervisor_graph"))


@pytest.mark.parametrize("path", ["app.py", "demos/app.py"], ids=["module", "inline"])
def test_a_later_apply_adds_what_is_missing_and_keeps_the_owners_edits(path, undefined_names):
    source = (
        SITE.format("")
        + "\n\ndef more(a, m, h):\n    return create_supervisor([a], model=m, pre_model_hook=h)\n"
    )
    later = migrated({path: source})[0].sites[1].location
    alone = ALONE if "/" in path else {}
    _, files = migrated({path: source, **alone}, declined=frozenset({later}))
    home = "subagents.py" if "subagents.py" in files else path
    files[home] = files[home].replace("Ask agent", "Please ask agent")
    _, files = migrated(files)
    assert len(files) == len({path, home, *alone})
    assert "Please ask agent" in files[home]
    assert files[home].count("def subagent_tool(") == files[home].count("class PreModelHook(") == 1
    assert not undefined_names(files[home]) | undefined_names(files[path])


def test_inline_helpers_and_the_users_names_do_not_meet():
    mine = "last_message = create_agent = Command = Any = json = list = _Subagent = 'mine'"
    source = SITE.format("") + f"\n\n{mine}\n"
    new = migrated({"demos/app.py": source, **ALONE}, keep="off")[1]["demos/app.py"]
    scope, side = {}, Side("tools")
    exec(new, scope)
    app = scope["build"](side.worker("research"), side.model("boss", "research")).compile()
    assert len(app.invoke(ask())["messages"]) == 4
    assert {scope[name] for name in mine.split(" = ")[:-1]} == {"mine"}


def test_a_local_variable_elsewhere_needs_no_alias():
    source = SITE.format("") + "\n\ndef show(result):\n    last_message = result[-1]\n"
    assert "returns=last_message," in migrated({"app.py": source})[1]["app.py"]


@pytest.mark.parametrize("target", ["tools", "graph"])
def test_emitted_code_passes_ruffs_default_rules(tmp_path, target):
    everything = SITE.format("").replace("model=llm", "**llm")
    sources = {"main.py": everything, "demos/app.py": everything, "demos/plain.py": SITE.format("")}
    sources |= ALONE
    (tmp_path / "demos").mkdir()
    for path, text in migrated(sources, target=target)[1].items():
        (tmp_path / path).write_text(text)
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_part_comes_after_those_that_its_definition_needs():
    names = [part.name for part in closure(["ModelInput"])]
    assert names.index("_OptionalMiddleware") < names.index("ModelInput")


@pytest.mark.parametrize(("metadata", "is_beside"), [({}, True), ({"colab": {}}, False)])
def test_a_notebook_imports_its_helpers_unless_it_runs_without_its_folder(metadata, is_beside):
    cell = {"cell_type": "code", "metadata": {}, "source": SITE.format("")}
    notebook = json.dumps({"cells": [cell], "metadata": metadata, "nbformat": 4})
    _, files = migrated({"lessons/one.ipynb": notebook})
    assert ("lessons/subagents.py" in files) == is_beside
    assert ("def subagent_tool(" in files["lessons/one.ipynb"]) != is_beside


@pytest.mark.parametrize("edit", ["Ask agent", "Please ask agent"])
def test_helpers_gain_a_feature_unless_the_owner_has_edited_them(edit, undefined_names):
    _, files = migrated({"app.py": SITE.format("")}, keep="off")
    assert "keep:" not in files["subagents.py"]
    files["subagents.py"] = earlier = files["subagents.py"].replace("Ask agent", edit)
    _, files = migrated({**files, "more.py": SITE.format("")}, keep="on", target="tools")
    home = "subagents.py" if edit == "Ask agent" else "subagent_tools.py"
    assert f"from {home[:-3]} import" in files["more.py"]
    assert (files["subagents.py"] == earlier) == (home != "subagents.py")
    assert (
        files[home].count("def subagent_tool(")
        == files[home].count("def _with_kept_as_results(")
        == 1
    )
    assert not undefined_names(files[home])


def test_a_plain_supervisor_gets_the_pattern_first_and_both_ways_to_return():
    source = SITE.format("").replace("model=llm)", "model=llm).compile()")
    helpers = migrated({"app.py": source}, keep="off")[1]["subagents.py"]
    assert helpers.index("\ndef ") == helpers.index("\ndef subagent_tool(")
    assert "def last_message(" in helpers and "def full_history(" in helpers


@pytest.mark.parametrize("is_built", [False, True])
def test_a_script_shares_the_helpers_of_the_package_that_it_uses(is_built):
    site = SITE.format("from shop.tools import x")
    build = {"pyproject.toml": "[build-system]\n"} if is_built else {}
    _, files = migrated({"app.py": site, "shop/app.py": site, **SIBLING, **build})
    assert [path for path in files if "subagents" in path] == ["shop/subagents.py"]


TEAM = SITE.format("").replace("[a]", "[math]").replace("model=llm)", "model=llm).compile()")
LOOP = "for update in build(1, 2).stream(ask):\n    for node in update:\n        print(node)\n"
READERS = {
    "at the top": f'"""Reads."""\n\nimport os\n\nfrom app import build\n\n{LOOP}',
    "in a function": '"""Reads."""\n\n\ndef main():\n'
    + indent(f"from app import build\n{LOOP}", "    "),
}


@pytest.mark.parametrize("reader", READERS.values(), ids=READERS)
@pytest.mark.parametrize("path", ["read.py", "read.ipynb"])
def test_a_reader_in_another_file_imports_its_wrapper(path, reader, undefined_names):
    cell = {"cell_type": "code", "metadata": {}, "source": reader}
    source = reader if path == "read.py" else json.dumps({"cells": [cell], "nbformat": 4})
    _, files = migrated({"app.py": TEAM, path: source})
    new = (
        files[path] if path == "read.py" else "".join(json.loads(files[path])["cells"][0]["source"])
    )
    assert new.startswith('"""Reads."""\n')
    assert "\nfrom subagents import by_agent\n" in new
    assert "in by_agent(build(1, 2)" in new
    assert undefined_names(new) == {"ask"}
    assert "def by_agent(" in files["subagents.py"]


def test_a_package_with_the_helpers_name_is_not_taken_for_a_file_that_cannot_be_read():
    files = {
        "app.py": SITE.format(""),
        "subagents/__init__.py": "",
        "requirements.txt": "langgraph",
    }
    plan, after = migrated(files)
    assert "subagent_tools.py" in after
    assert not [finding for finding in plan.findings if finding.code.id == "SM502"]


LAYERED = {
    "agents/orders.py": "def orders(model): ...\n",
    "team/lead.py": SITE.format(""),
    "service/chat.py": "from team.lead import build\n",
    "web/app.py": SITE.format("from agents.orders import orders\nimport service.chat"),
    "tests/test_team.py": SITE.format("from team.lead import build as other"),
}


def test_files_that_import_a_team_share_its_helpers():
    _, files = migrated(LAYERED)
    assert files.keys() - LAYERED.keys() == {"team/subagents.py"}
    for path in ("web/app.py", "tests/test_team.py"):
        assert "\nfrom team.subagents import " in files[path]


def test_a_file_that_is_copied_alone_imports_from_the_package_that_it_uses():
    sources = {"app.py": SITE.format("from shop.tools import x"), **SIBLING}
    _, files = migrated({**sources, "Dockerfile": "COPY app.py .\nCOPY shop shop\n"})
    assert "\nfrom shop.subagents import " in files["app.py"]


SERVED = {
    "agent.py": SITE.format(""),
    "langgraph.json": '{"dependencies": ["."], "graphs": {"desk": "./agent.py:build"}}',
}
PYPROJECT = '[project]\nname = "desk"\nversion = "1"\n'
LISTED = '\n[tool.setuptools]\npy-modules = ["agent", "subagents"]\n'


@pytest.mark.parametrize(
    ("pyproject", "others", "added"),
    [
        (PYPROJECT, {}, LISTED),
        (PYPROJECT, {"tests/test_it.py": "", "conftest.py": ""}, LISTED),
        (PYPROJECT, {"shop/__init__.py": ""}, ""),
        (PYPROJECT + '[build-system]\nbuild-backend = "hatchling.build"\n', {}, ""),
    ],
)
def test_a_served_project_gets_a_module_and_can_still_be_built(pyproject, others, added):
    _, files = migrated({**SERVED, "pyproject.toml": pyproject, **others})
    assert "\nfrom subagents import " in files["agent.py"]
    assert files["pyproject.toml"] == pyproject + added


def test_a_file_uses_the_route_that_its_neighbour_shows_from_the_same_root():
    sources = {
        "config/llm.py": "model = 1\n",
        "team/tools.py": "x = 1\n",
        "team/lead.py": SITE.format("from team.tools import x\nfrom other import build as b"),
        "team/other.py": SITE.format("from config.llm import model") + MAIN,
        "main.py": "import team.other\n",
    }
    assert migrated(sources)[1].keys() - sources.keys() == {"team/subagents.py"}
