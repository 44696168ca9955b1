"""A project that cannot be shown to move to 1.x leaves the library, and keeps its versions."""

import re

import pytest

from tests.codemods.python.upgrade.apps import APP, CURRENT, HELD, NEWEST, migrate

KEPT = HELD.replace("langgraph-supervisor==0.0.29\n", "")
MCP = "from langchain_mcp_adapters.client import MultiServerMCPClient\nasync def load(stack):\n    "
LANGFUSE = "from langfuse.callback import CallbackHandler\n"
MOVED = "from langchain.text_splitter import CharacterTextSplitter\nCharacterTextSplitter()\n"
POETRY_LOCK = '[[package]]\nname = "kit"\n[package.dependencies]\nlangchain = "RANGE"\n'
PDM_LOCK = '[[package]]\nname = "kit"\ndependencies = ["langchainRANGE"]\n'
UV_LOCK = '[[package]]\nname = "kit"\ndependencies = [{ name = "langgraph" }]\n'


def targets(result):
    return [site.target for site in result.plan.sites]


@pytest.mark.parametrize(
    ("pin", "files", "place", "forced"),
    [
        ("", {"more.py": LANGFUSE}, "more.py:1", "SM309"),
        ("", {"more.py": MCP + "async with MultiServerMCPClient({}): ..."}, "more.py:3", "SM309"),
        ("", {"more.py": MCP + "await MultiServerMCPClient().__aenter__()"}, "more.py:3", "SM309"),
        ("", {"more.py": "from langgraph.graph import Graph\nGraph()"}, "more.py:1", "SM310"),
        ("", {"setup.py": "setup(install_requires=['langchain<0.4'])"}, "setup.py:1", "SM306"),
        ("langgraph-codeact", {}, "requirements.txt:4", "SM309"),
        ("langchain-acme==0.1.0", {}, "requirements.txt:4", "SM307"),
        ("langchain-acme", {}, "requirements.txt:4", "SM307"),
        ("langserve==0.3.1", {}, "requirements.txt:4", "SM307"),
        ("kit==1", {"uv.lock": UV_LOCK}, "requirements.txt:4", "SM307"),
        ("kit==1", {"pdm.lock": PDM_LOCK.replace("RANGE", "<1")}, "requirements.txt:4", "SM309"),
        (
            "kit==1",
            {"poetry.lock": POETRY_LOCK.replace("RANGE", "^0.3")},
            "requirements.txt:4",
            "SM309",
        ),
    ],
)
def test_what_holds_a_project_is_named_and_its_versions_stay(pin, files, place, forced):
    files = {"main.py": APP, "split.py": MOVED, "requirements.txt": HELD + pin, **files}
    result = migrate(files)
    assert (targets(result), result.places("SM402"), result.plan.blockers) == (
        ["graph"],
        [place],
        [],
    )
    assert (result["requirements.txt"], result["split.py"]) == (KEPT + pin, MOVED)
    written = result["main.py"] + result["subagents.py"]
    assert "langgraph_supervisor" not in result["main.py"] and "from langchain." not in written
    assert migrate(files, target="tools").found(forced)


@pytest.mark.parametrize(
    ("pin", "files"),
    [
        ("", {"more.py": "from langfuse.decorators import langfuse_context, observe"}),
        ("", {"more.py": f"# {LANGFUSE}"}),
        ("", {"more.py": MCP + "async with MultiServerMCPClient({}).session('a') as session: ..."}),
        ("", {"more.py": "from langgraph.graph import Graph\n"}),
        ("langchainhub==0.1.21\nlanggraph-cli==0.3.3\nlangserve>=0.3\nrich==14", {}),
        ("kit==1", {"poetry.lock": POETRY_LOCK.replace("RANGE", ">=0.3,<2")}),
    ],
)
def test_nothing_else_holds_it(pin, files):
    result = migrate({"main.py": APP, "requirements.txt": HELD + pin, **files})
    assert (targets(result), result.found("SM402")) == (["tools"], [])


def test_nothing_holds_a_project_that_is_on_1_x():
    result = migrate({"main.py": APP, "more.py": LANGFUSE, "requirements.txt": CURRENT})
    assert (targets(result), result.plan.blockers) == (["tools"], [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("langgraph-supervisor\n", "langgraph\n"),
        ("langchain\nlanggraph-supervisor==0.0.29\n", "langchain\nlanggraph<1\n"),
        ("langgraph>=0.4\nlanggraph-supervisor==0.0.29\n", "langgraph>=0.4,<1\n"),
        (
            "langgraph==0.4.3\nlanggraph-supervisor==0.0.21\n",
            "langgraph==0.4.3\nlanggraph-prebuilt<0.2\n",
        ),
        (
            "langgraph-prebuilt\nlanggraph-supervisor==0.0.21\n",
            "langgraph<1\nlanggraph-prebuilt<0.2\n",
        ),
    ],
)
def test_langgraph_stays_where_the_library_kept_it(before, after):
    result = migrate({"main.py": APP, "more.py": LANGFUSE, "requirements.txt": before})
    assert (result["requirements.txt"], result.found("SM301")) == (after, [])


def test_a_project_that_shares_its_pins_with_a_held_one_is_held():
    result = migrate(
        {
            "base.txt": HELD,
            **{f"{name}/requirements.txt": "-r ../base.txt\n" for name in "ab"},
            "a/main.py": APP,
            "b/main.py": APP + LANGFUSE,
        }
    )
    assert (targets(result), result["base.txt"]) == (["graph", "graph"], KEPT)


@pytest.mark.parametrize(("tools", "target"), [("", "tools"), (", tools=[vendor.clock]", "graph")])
def test_a_later_apply_upgrades_once_the_hold_is_gone(tools, target):
    app = "import vendor\n" + APP.replace("model=model", f"model=model{tools}")
    files = {"main.py": app, "split.py": MOVED, "requirements.txt": HELD}
    held = migrate({**files, "more.py": LANGFUSE})
    result = migrate({**held.files, "more.py": ""})
    assert targets(result) == [target]
    assert result["requirements.txt"] == migrate(files)["requirements.txt"]
    assert NEWEST["langchain"] in result["requirements.txt"] and result["split.py"] != MOVED
    assert result["main.py"].count("recursion_limit=25") == 1
    assert ("tool_errors_to_model=True" in result["main.py"]) is bool(tools)


@pytest.mark.parametrize(("needs", "target"), [("langchain<0.4", "graph"), ("langchain", "tools")])
def test_a_package_of_the_same_repository_is_judged_by_its_own_manifest(needs, target):
    own = f'[project]\nname = "langchain_kit"\ndependencies = ["{needs}"]\n'
    files = {"app/main.py": APP, "app/requirements.txt": f"{HELD}langchain-kit\n"}
    assert targets(migrate({**files, "kit/pyproject.toml": own, "kit/kit.py": ""})) == [target]


def test_an_early_langgraph_prebuilt_does_not_make_a_project_on_1_x_one_to_hold():
    lock = '[[package]]\nname = "langgraph-prebuilt"\nversion = "1.0.1"\n'
    files = {"main.py": APP, "requirements.txt": f"{CURRENT}langchain-acme\n", "uv.lock": lock}
    assert targets(migrate(files)) == ["tools"]


TOKENS = APP + 'for chunk in app.stream(question, stream_mode="messages"):\n    print(chunk)\n'
EARLY = HELD.replace("0.6.6", "0.4.3")


def test_a_stream_that_the_upgrade_would_thin_holds_the_project_until_it_asks_for_subgraphs():
    held = migrate({"main.py": TOKENS, "requirements.txt": EARLY})
    assert held.places("SM402") == ["main.py:5"] and "langgraph==0.4.3" in held["requirements.txt"]
    mended = held["main.py"].replace('"messages"', '"messages", subgraphs=True')
    later = migrate(held.files | {"main.py": mended})
    assert not later.found("SM402") and "langgraph==0.4.3" not in later["requirements.txt"]


def test_an_early_library_shows_that_langgraph_was_early_too():
    held = migrate({"main.py": TOKENS, "requirements.txt": "langgraph-supervisor==0.0.21\n"})
    assert held.places("SM402") == ["main.py:5"]


def test_a_forced_upgrade_names_the_stream_that_it_thins():
    forced = migrate({"main.py": TOKENS, "requirements.txt": EARLY}, target="tools")
    assert "main.py:5" in forced.places("SM323")


def test_a_stream_that_was_thin_already_holds_nothing():
    assert not migrate({"main.py": TOKENS, "requirements.txt": HELD}).found("SM402")


OPTIONAL = """
try:
    from langgraph_supervisor import create_supervisor
except ImportError:
    create_supervisor = None

def build(worker, model):
    if create_supervisor is not None:
        return create_supervisor([worker], model=model).compile()
"""
ANNOTATED = APP + "def build() -> create_supervisor: ...\n"
PROBED = APP + 'import importlib.util\nREADY = importlib.util.find_spec("langgraph_supervisor")\n'


@pytest.mark.parametrize("source", [OPTIONAL, ANNOTATED, PROBED])
def test_what_names_the_library_in_a_held_project_names_nothing_of_1_x(source):
    result = migrate({"main.py": source, "more.py": LANGFUSE, "requirements.txt": HELD})
    assert not re.search("create_supervisor|langgraph_supervisor|langchain", result["main.py"])
