"""scripts/check_packages.py tests the facts behind these against the real packages."""

import pytest

from tests.codemods.python.upgrade.apps import APP, CURRENT, HELD, migrate

MCP = "from langchain_mcp_adapters.client import MultiServerMCPClient\nasync def load(stack):\n    "


@pytest.mark.parametrize(
    ("code", "blocks"),
    [
        ("from langfuse.callback import CallbackHandler", True),
        ("from langfuse.decorators import langfuse_context as c, observe", False),
        ("# from langfuse.callback import CallbackHandler", False),
        (MCP + "async with MultiServerMCPClient({}) as client: ...", True),
        (MCP + "client = MultiServerMCPClient({}); await client.__aenter__()", True),
        (MCP + "await stack.enter_async_context(MultiServerMCPClient({}))", True),
        (MCP + "async with MultiServerMCPClient({}).session('a') as session: ...", False),
    ],
)
def test_code_for_a_release_that_1x_breaks_leaves_the_project_as_it_is(code, blocks):
    files = {"main.py": APP, "more.py": code}
    result = migrate({**files, "requirements.txt": HELD})
    assert [finding.code.id for finding in result.plan.blockers] == ["SM309"] * blocks
    assert bool(result.changed) is not blocks
    assert not migrate({**files, "requirements.txt": CURRENT}).plan.blockers


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("import langfuse.langchain", "langfuse==3.3.4", "langfuse==3.8.0"),
        ("import langfuse.langchain", "langfuse>=3", "langfuse>=3.8.0"),
        ("import langfuse", "langfuse==2.60.9", "langfuse==2.60.9"),
        ("", "langchain-community", "langchain-community>=0.4"),
    ],
)
def test_a_package_that_resolves_and_then_fails_is_raised(code, before, after):
    result = migrate({"main.py": APP, "more.py": code, "requirements.txt": HELD + before})
    assert after in result["requirements.txt"].split()


def test_a_pin_that_the_lock_shows_to_build_on_langchain_is_named():
    lock = '[[package]]\nname = "kit"\ndependencies = [{ name = "langgraph" }]\n'
    files = {"main.py": APP, "requirements.txt": HELD + "kit==1\nrich==14\n", "uv.lock": lock}
    assert migrate(files).places("SM307") == ["requirements.txt:4"]


def test_an_exact_pin_that_the_lock_shows_to_exclude_1x_blocks():
    lock = '[[package]]\nname = "kit"\n[package.dependencies]\nlangchain = ">=0.3,<0.4"\n'
    result = migrate({"main.py": APP, "requirements.txt": HELD + "kit==1\n", "poetry.lock": lock})
    assert (result.places("SM309"), result.changed) == (["requirements.txt:4"], set())
