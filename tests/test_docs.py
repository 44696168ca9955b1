"""Holds the docs to the code and the fixtures."""

import inspect
import re

import pytest
from langgraph_supervisor import create_supervisor

from codemods.catalog import ALL_CODES
from codemods.python.supervisor.library import HELPER_FOR, OPTIONS
from migrate.reports.explanation import findings_page
from tests.support import FIXTURES, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_findings_page_is_what_explain_prints():
    assert (ROOT / "docs/findings.md").read_text("utf-8") == findings_page()


def test_no_two_codes_share_an_id_or_a_name():
    assert len({c.id for c in ALL_CODES}) == len({c.name for c in ALL_CODES}) == len(ALL_CODES)


def test_every_option_and_export_of_the_library_has_a_row():
    rows = re.findall(r"(?m)^\|([^|]*)\|", (ROOT / "docs/options.md").read_text("utf-8"))
    listed = set(re.findall(r"`(\w+)", "".join(rows)))
    named = set(inspect.signature(create_supervisor).parameters) - {"deprecated_kwargs"}
    assert named <= set(OPTIONS) <= listed
    assert set(HELPER_FOR) <= listed


def test_the_readme_shows_the_bundled_example():
    shown = re.search(r"```diff\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)[1]
    for side, other_sign in (("before", "+"), ("after", "-")):
        lines = [line[1:] for line in shown.splitlines() if not line.startswith(other_sign)]
        assert "\n".join(lines) in (FIXTURES / "research-team" / side / "app.py").read_text("utf-8")


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@each_page
def test_only_real_codes_are_cited(page):
    cited = set(re.findall(r"\bSM\d{3}\b", page.read_text("utf-8")))
    assert cited <= {code.id for code in ALL_CODES}
