import importlib
import warnings

import pytest

from codemods.knowledge.packages.python_moves import table
from tests.codemods.python.upgrade.apps import APP, CURRENT, HELD, migrate


def lifted(source, requirements=HELD, **options):
    return migrate({"main.py": APP, "x.py": source, "requirements.txt": requirements}, **options)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "from langchain.prompts import PromptTemplate as P  # why\n",
            "from langchain_core.prompts import PromptTemplate as P  # why\n",
        ),
        (
            "from langchain.schema import Document, HumanMessage\n",
            "from langchain_core.documents import Document\n"
            "from langchain_core.messages import HumanMessage\n",
        ),
        (
            "from langchain.tools import Tool, tool\n",
            "from langchain.tools import tool\nfrom langchain_core.tools import Tool\n",
        ),
        (
            "def f():\n    from langchain import hub\n",
            "def f():\n    from langchain_classic import hub\n",
        ),
        ("from langchain.chains import *\n", "from langchain_classic.chains import *\n"),
        ("from langchain_core.pydantic_v1 import Field\n", "from pydantic.v1 import Field\n"),
        (
            "from langgraph.graph.graph import CompiledGraph\n\nx: CompiledGraph\n",
            "from langgraph.graph.state import CompiledStateGraph\n\nx: CompiledStateGraph\n",
        ),
        (
            "from langgraph.graph.graph import CompiledGraph\n\nx: 'CompiledGraph'\n",
            "from langgraph.graph.state import CompiledStateGraph as CompiledGraph\n\n"
            "x: 'CompiledGraph'\n",
        ),
        ("from langgraph.graph import END, Graph\n", "from langgraph.graph import END\n"),
        ("import langchain.chains as c\n", "import langchain_classic.chains as c\n"),
        (
            "import langchain.hub\n\nlangchain.hub.pull('a')\n",
            "import langchain_classic.hub\n\nlangchain_classic.hub.pull('a')\n",
        ),
        (
            "import langchain.hub\n\nlangchain.hub.pull(langchain.__version__)\n",
            "import langchain, langchain_classic.hub\n\n"
            "langchain_classic.hub.pull(langchain.__version__)\n",
        ),
        (
            "from langchain import agents\n\nagents.AgentExecutor()\n",
            "from langchain_classic.agents import AgentExecutor\n\nAgentExecutor()\n",
        ),
        (
            "try:\n    from langchain.schema import Document\nexcept ImportError:\n    pass\n",
            "try:\n    from langchain_core.documents import Document\n"
            "except ImportError:\n    pass\n",
        ),
    ],
)
def test_moved(before, after):
    assert lifted(before)["x.py"] == after


@pytest.mark.parametrize(
    "source",
    [
        "from langchain.chat_models import init_chat_model\n",
        "from .langchain.schema import Document\n",
        "text = 'from langchain.schema import Document'\n",
        "try:\n    from langchain_core.documents import Document\n"
        "except ImportError:\n    from langchain.schema import Document\n",
    ],
)
def test_unchanged(source):
    assert lifted(source)["x.py"] == source


def test_a_project_that_is_on_1x_or_a_skipped_rule_leaves_imports_alone():
    source = "from langchain.schema import Document\n"
    assert lifted(source, CURRENT)["x.py"] == source
    assert lifted(source, skip=["moved-imports"])["x.py"] == source


def test_the_packages_of_the_new_homes_are_added():
    source = "from langchain.chains import RetrievalQA\nfrom langchain.vectorstores import FAISS\n"
    requirements = lifted(source)["requirements.txt"]
    assert "langchain-classic==" in requirements
    assert "langchain-community==" in requirements
    assert "splitters" not in requirements


def test_a_name_with_no_new_home_blocks_a_forced_upgrade():
    result = lifted("from langgraph.graph import END, Graph\n\nGraph()\n", target="tools")
    assert [(f.code.id, str(f.location)) for f in result.plan.blockers] == [("SM310", "x.py:1")]


def test_it_is_a_note_where_the_import_never_runs():
    result = lifted("if TYPE_CHECKING:\n    from langgraph.graph import Graph\n\nx: 'Graph'\n")
    assert result.places("SM310") == ["x.py:2"]
    assert not result.plan.blockers


def test_an_old_path_in_a_patch_is_reported():
    (finding,) = lifted("patch('langchain.chains.LLMChain')\n").found("SM311")
    assert "langchain_classic.chains" in finding.remedy


def test_a_file_that_cannot_be_parsed_is_reported():
    assert lifted("from langchain.schema import Document\ndef\n").places("SM311") == ["x.py:2"]


def destinations():
    for entry in table().values():
        if entry.get("module"):
            yield entry["module"], "__name__"
        for home, names in entry.get("names", {}).items():
            yield from ((home, name.rpartition("=")[2]) for name in names if home)


def test_every_destination_imports():
    with warnings.catch_warnings(record=True):
        found = {(m, n): hasattr(importlib.import_module(m), n) for m, n in destinations()}
    assert len(found) > 2000
    assert [pair for pair, exists in found.items() if not exists] == []
