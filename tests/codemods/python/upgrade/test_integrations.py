"""scripts/check_packages.py tests the facts behind these against the real packages."""

import pytest

from tests.codemods.python.upgrade.apps import APP, HELD, migrate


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
