"""Uses are found by their imports, and what cannot be followed is reported."""

import pytest

from tests.support import codes_of, migrated

TEAM = "a = b = llm = None\n"


def app(imports, callee="create_supervisor"):
    return f"{imports}\nfrom team import a, llm\n\napp = {callee}([a], model=llm).compile()\n"


IMPORT = "from langgraph_supervisor import create_supervisor"
FOUND = {
    "plain": app(IMPORT),
    "alias": app(f"{IMPORT} as lead", "lead"),
    "submodule": app("from langgraph_supervisor.supervisor import create_supervisor"),
    "module": app("import langgraph_supervisor", "langgraph_supervisor.create_supervisor"),
    "dotted": app(
        "import langgraph_supervisor.supervisor",
        "langgraph_supervisor.supervisor.create_supervisor",
    ),
    "module from package": app(
        "from langgraph_supervisor import supervisor as s", "s.create_supervisor"
    ),
    "one of several modules": app(
        "import os, langgraph_supervisor as s, sys", "s.create_supervisor"
    ),
    "star": app("from langgraph_supervisor import *"),
    "assigned": app(f"{IMPORT}\nmake = create_supervisor", "make"),
    "after a semicolon": app(f"import os; {IMPORT}"),
    "in brackets": app("from langgraph_supervisor import (\n    create_supervisor,  # why\n)"),
    "continued": app("from langgraph_supervisor import \\\n    create_supervisor"),
    "guarded on one line": app(f"try: {IMPORT}\nexcept ImportError: raise SystemExit(1)"),
    "two homes": app(
        f"try:\n    {IMPORT}\nexcept ImportError:\n"
        "    from langgraph_supervisor.supervisor import create_supervisor"
    ),
    "local": f"def build(a, llm):\n    {IMPORT}\n    return create_supervisor([a], model=llm)\n",
    "annotation": f"{IMPORT}\ndef build(a, m) -> create_supervisor:\n"
    "    return create_supervisor([a], model=m)\n",
}


@pytest.mark.parametrize("source", FOUND.values(), ids=FOUND)
def test_every_way_to_import_it_is_migrated(source, undefined_names):
    plan, files = migrated({"app.py": source, "team.py": TEAM})
    assert [site.target for site in plan.sites] == ["tools"]
    assert not plan.blockers
    assert "langgraph_supervisor" not in files["app.py"]
    assert "create_supervisor" not in files["app.py"]
    assert not undefined_names(files["app.py"])


LEFT_ALONE = {
    "own function": {"app.py": app("import langgraph\ndef create_supervisor(*a, **k): ...")},
    "own module": {
        "app.py": app(IMPORT),
        "langgraph_supervisor.py": "def create_supervisor(*a, **k): ...\n",
    },
    "own package": {
        "app.py": app(IMPORT),
        "src/langgraph_supervisor/__init__.py": "def create_supervisor(*a, **k): ...\n",
    },
    "relative": {"p/app.py": app("from .langgraph_supervisor import create_supervisor")},
    "text": {"app.py": f'# {IMPORT}\nHELP = "{IMPORT}"\n'},
    "broken, with a comment only": {"app.py": f"# {IMPORT}\ndef (:\n"},
}


@pytest.mark.parametrize("files", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_namesakes_are_left_alone(files):
    plan, _ = migrated(files)
    assert (plan.sites, plan.changes, plan.findings, plan.library_users) == ([], [], [], [])


def test_a_file_named_after_the_library_still_uses_it():
    plan, _ = migrated({"examples/langgraph_supervisor.py": app(IMPORT)})
    assert [site.target for site in plan.sites] == ["tools"]


def test_a_parameter_hides_the_import():
    source = app(IMPORT) + "\n\ndef f(create_supervisor):\n    return create_supervisor(1)\n"
    plan, files = migrated({"app.py": source})
    assert len(plan.sites) == 1
    assert files["app.py"].endswith("    return create_supervisor(1)\n")


@pytest.mark.parametrize(
    ("imports", "callee"),
    [
        ("from shop import create_supervisor", "create_supervisor"),
        ("from shop import *", "create_supervisor"),
        ("import shop", "shop.create_supervisor"),
        ("from shop.compat import create_supervisor as lead", "lead"),
    ],
)
def test_re_exports_are_followed_and_removed(imports, callee):
    plan, files = migrated(
        {
            "app.py": app(imports, callee),
            "shop/__init__.py": "from .compat import create_supervisor\n",
            "shop/compat.py": f"{IMPORT}\n\nVERSION = 1\n",
        }
    )
    assert [site.target for site in plan.sites] == ["tools"]
    assert not any("create_supervisor" in text for text in files.values())
    assert files["shop/compat.py"] == "VERSION = 1\n"


def test_a_re_exporting_module_that_acts_on_import_stays_imported():
    compat = f"import dotenv\n{IMPORT}\n\ndotenv.load_dotenv()\n"
    _, files = migrated(
        {"app.py": app("from compat import create_supervisor"), "compat.py": compat}
    )
    assert "import compat  # noqa: F401\n" in files["app.py"]


def test_a_re_export_stays_while_a_declined_site_needs_it():
    caller = app("from compat import create_supervisor")
    sources = {"a.py": caller, "b.py": caller, "compat.py": f"{IMPORT}\n"}
    first, _ = migrated(sources)
    _, files = migrated(sources, declined=frozenset({first.sites[0].location}))
    assert (files["a.py"], files["compat.py"]) == (caller, sources["compat.py"])
    assert "create_agent(" in files["b.py"]


BLOCKED = {
    "partial": (f"{IMPORT}\nmake = partial(create_supervisor)\n", "SM102"),
    "getattr": ("import langgraph_supervisor as s\nmake = getattr(s, name)\n", "SM102"),
    "replaced": ("import langgraph_supervisor as s\ns.create_supervisor = fake\n", "SM102"),
    "in an f-string": (f"{IMPORT}\nf'{{create_supervisor([a], model=m)}}'\n", "SM102"),
    "by string": ("s = importlib.import_module('langgraph_supervisor')\n", "SM102"),
    "own fallback": (
        app(f"try:\n    {IMPORT}\nexcept ImportError:\n    def create_supervisor(*a, **k): ..."),
        "SM102",
    ),
    "model by position": (f"{IMPORT}\ncreate_supervisor([a], llm)\n", "SM103"),
    "unknown mode": (f"{IMPORT}\ncreate_supervisor([a], model=m, output_mode='all')\n", "SM103"),
    "two workers of one name": (
        f"{IMPORT}\ncreate_supervisor([g.compile(name='a'), h.compile(name='a')], model=m)\n",
        "SM103",
    ),
    "private": ("from langgraph_supervisor.supervisor import _OuterState\n", "SM104"),
    "unparsable": (f"{IMPORT}\ndef (:\n", "SM101"),
    "too deep": (f"{IMPORT}\nx = {'[' * 5000}{']' * 5000}\n", "SM101"),
    "null byte": (f"{IMPORT}\n\0", "SM101"),
}


@pytest.mark.parametrize(("source", "code"), BLOCKED.values(), ids=BLOCKED)
def test_what_cannot_be_migrated_stays_with_a_blocker(source, code):
    plan, files = migrated({"app.py": source})
    assert [finding.code.id for finding in plan.blockers] == [code]
    assert files == {"app.py": source}
    assert plan.library_users == ["app.py"]


@pytest.mark.parametrize(
    "line",
    [
        "patch('app.create_supervisor')",
        "patch('langgraph_supervisor.create_supervisor')",
        "patch.object(app, 'create_supervisor')",
        "monkeypatch.setattr(app, 'create_supervisor', fake)",
    ],
)
def test_a_test_that_patches_the_function_is_reported(line):
    plan, _ = migrated({"app.py": app(IMPORT), "test_app.py": f"import app\n{line}\n"})
    assert [(str(f.location), f.code.id) for f in plan.blockers] == [("test_app.py:2", "SM121")]


def test_a_test_does_not_start_skipping_once_the_library_is_gone():
    test = "import pytest\npytest.importorskip('langgraph_supervisor')\n"
    _, files = migrated({"app.py": app(IMPORT), "test_app.py": test})
    assert files["test_app.py"] == "import pytest\npytest.importorskip('langchain')\n"


def test_other_names_come_from_the_helpers_or_their_real_home():
    source = (
        "import team\n"
        "from langgraph_supervisor.handoff import METADATA_KEY_IS_HANDOFF_BACK as BACK\n"
        "from langgraph_supervisor.supervisor import AgentState, OutputMode\n"
    )
    plan, files = migrated({"app.py": source, "team.py": TEAM})
    assert codes_of(plan) == []
    assert (
        "from subagents import METADATA_KEY_IS_HANDOFF_BACK as BACK, OutputMode\n"
        in files["app.py"]
    )
    assert "from langgraph.prebuilt.chat_agent_executor import AgentState\n" in files["app.py"]
    assert "def " not in files["subagents.py"]


def test_a_query_of_the_librarys_version_is_a_blocker():
    query = "from importlib.metadata import version\nprint(version('langgraph-supervisor'))\n"
    plan, _ = migrated({"app.py": app(IMPORT), "about.py": query})
    assert [(str(f.location), f.code.id) for f in plan.blockers] == [("about.py:2", "SM102")]
