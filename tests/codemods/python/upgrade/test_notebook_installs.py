import json

import pytest

from tests.codemods.python.upgrade.apps import APP, HELD, LANGCHAIN, migrate


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("%pip install -U langgraph-supervisor rich", f'%pip install -U "{LANGCHAIN}" rich'),
        ("! pip install langchain langgraph_supervisor -q", f'! pip install "{LANGCHAIN}" -q'),
        (
            "%%capture\n!{sys.executable} -m pip -q install 'langchain<1' langgraph-supervisor",
            f"%%capture\n!{{sys.executable}} -m pip -q install '{LANGCHAIN},<2'",
        ),
        (
            "!uv pip install rich \\\n  langgraph-supervisor==0.0.29 \\\n  langchain > /dev/null",
            f'!uv pip install rich \\\n  "{LANGCHAIN}" > /dev/null',
        ),
        (
            "!pip install langgraph-supervisor -q\n!pip install langchain  # core",
            f'!pip install "{LANGCHAIN}"  # core',
        ),
        (
            "!pip install langchain\nif True:\n    %pip install langgraph-supervisor",
            f'!pip install "{LANGCHAIN}"\nif True:\n    pass',
        ),
        ("# !pip install langgraph-supervisor", "# !pip install langgraph-supervisor"),
    ],
)
def test_install_lines(before, after):
    cells = json.loads(migrate({"team.ipynb": notebook(before, APP)})["team.ipynb"])["cells"]
    assert "".join(cells[0]["source"]) == after
    assert "create_supervisor" not in json.dumps(cells[1:])


def test_a_notebook_that_pins_its_own_packages_is_a_project_of_its_own():
    old = notebook("%pip install langchain==0.2.1", "from langchain.schema import Document")
    result = migrate({"main.py": APP, "requirements.txt": HELD, "old.ipynb": old})
    assert "requirements.txt" in result.changed
    assert "old.ipynb" not in result.changed
