"""Async runs where the project does not rule out Python 3.10."""

import pytest

from tests.support import codes_of, migrated

APP = """\
from langgraph_supervisor import create_supervisor

app = create_supervisor([a], model=m).compile()
"""


@pytest.mark.parametrize(
    ("path", "text", "run", "is_noted"),
    [
        (".python-version", "3.10.14\n", "ainvoke", True),
        (".python-version", "3.10\n", "invoke", True),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.10"\n', "invoke", False),
        (".python-version", "3.12.10\n", "ainvoke", False),
        ("src/Dockerfile", "FROM python:3.10-slim\n", "ainvoke", True),
        ("other/Dockerfile", "FROM python:3.12-slim\n", "ainvoke", True),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.10"\n', "ainvoke", True),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.11"\n', "ainvoke", False),
    ],
)
def test_it_takes_a_deployment_on_3_10_or_an_async_run_that_may_be_on_it(path, text, run, is_noted):
    plan, files = migrated({"src/app.py": f"{APP}app.{run}(question)\n", path: text})
    assert ("SM126" in codes_of(plan)) is is_noted
    assert ("[CallbacksOnPython310(), " in files["src/app.py"]) is is_noted
