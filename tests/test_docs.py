"""Holds the docs to the code. tests/migrate/test_docs.py runs their commands and examples."""

import inspect
import re
import subprocess

import pytest
from langgraph_supervisor import create_supervisor

from codemods.catalog import ALL_CODES
from codemods.knowledge.options import OPTIONS
from codemods.knowledge.packages.npm import FLOORS, dotted
from codemods.knowledge.packages.pypi import HELPER_FLOORS
from equivalence import Stopped
from migrate.check import check
from migrate.cli import main
from migrate.reports.check.document import check_fields
from migrate.reports.explanation import findings_page
from migrate.settings.schema import CHECK, SCENARIO, SETTINGS
from tests.manual import PAGES, Text, keys_in, page, sections
from tests.migrate.check import samples
from tests.support import FIXTURES, ROOT, files_in, migrated

each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)


def test_the_findings_page_is_what_explain_prints():
    assert page("findings").markdown == findings_page()


def test_no_two_codes_share_an_id_or_a_name():
    assert len({c.id for c in ALL_CODES}) == len({c.name for c in ALL_CODES}) == len(ALL_CODES)


def test_the_table_of_options_is_the_one_that_apply_uses():
    rows = sections("code")["Options"].rows
    assert [row[:2] for row in rows] == [[o.name or "", o.typescript or ""] for o in OPTIONS]
    for option, (*_, becomes) in zip(OPTIONS, rows, strict=True):
        assert option.becomes in becomes and (option.middleware or "") in becomes
    named = set(inspect.signature(create_supervisor).parameters) - {"deprecated_kwargs"}
    assert named <= {option.name for option in OPTIONS}


def test_the_versions_given_are_those_that_apply_writes():
    versions = f"{HELPER_FLOORS['langchain']} (TypeScript: {dotted(FLOORS['langchain'])})"
    assert versions in page("code").prose


def test_the_readme_shows_what_apply_writes():
    (shown,) = page("README").blocks("diff")
    before = files_in(FIXTURES / "research-team/before")
    before = {path: data.decode() for path, data in before.items()}
    for files, other_sign in ((before, "+"), (migrated(before)[1], "-")):
        lines = [line[1:] for line in shown.splitlines() if not line.startswith(other_sign)]
        assert "\n".join(lines) in files["app.py"]


def test_the_forms_shown_are_what_apply_writes():
    kept, reader, task = page("code").blocks("python")
    app = (
        "from langchain.agents import create_agent\n"
        "from langgraph_supervisor import create_supervisor\n"
        'flights = create_agent("openai:gpt-4o", name="flights")\n'
        "app = create_supervisor([flights], model=model).compile()\n"
    )
    written = migrated({"app.py": app + reader.replace("by_agent(app)", "app")})[1]["app.py"]
    assert kept.strip() in written and reader in written
    assert (
        task in migrated({"app.py": app.replace("flights", "orders")}, context="task")[1]["app.py"]
    )


def test_the_rule_shown_is_the_whole_rule():
    shown = page("architecture").blocks("python")[-1]
    source = (ROOT / "codemods/rules/graph_name.py").read_text("utf-8")
    assert shown == source[source.index("CODE =") :]


def help_of(capsys, *command):
    with pytest.raises(SystemExit):
        raise SystemExit(main([*command, "--help"]))
    return capsys.readouterr().out


def test_every_command_and_flag_is_listed_and_no_other(capsys):
    commands = re.findall(r"(?m)^    (\w+)  ", help_of(capsys))
    assert set(commands) == {row[0].split()[0] for row in sections("reference")["Commands"].rows}
    helps = " ".join(help_of(capsys, command) for command in commands)
    flags = set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", helps)) - {"--help"}
    assert flags <= page("reference").names | sections("check")["With real models"].names
    written = [page(path.stem) for path in PAGES if path.stem != "findings"]
    named = {name for text in written for name in text.names if name.startswith("--")}
    assert named <= flags | {"--from"}  # That one is uvx's.


def test_every_setting_and_argument_is_listed():
    (settings,) = sections("reference")["Settings"].blocks("toml")
    assert set(re.findall(r"(?m)^\w+", settings)) == set(SETTINGS) - {"check"}
    assert set(CHECK) <= sections("check")["Settings"].names
    scenarios = sections("check")["Your own scenarios"]
    assert set(SCENARIO) <= scenarios.names | set(scenarios.blocks("toml")[0].split())
    assert set(inspect.signature(check).parameters) <= sections("reference")["From Python"].names


def test_every_json_key_of_check_is_listed():
    full = samples.report(
        samples.supervisor(samples.scenario("chain", [samples.LOST])),
        failures=[samples.FAILURE],
        growth=samples.GROWTH,
        stopped=(Stopped("old", "a connection", "db.py:3"),),
    )
    keys = {re.sub("^(old|new)_", "", key) for key in keys_in(check_fields(full))}
    assert keys <= sections("reference")["JSON"].names


@pytest.mark.parametrize("workflow", page("guide").blocks("yaml"), ids=["python", "typescript"])
def test_the_workflows_pass_actionlint(workflow):
    command = [samples.program("actionlint"), "-"]
    linted = subprocess.run(command, input=workflow, capture_output=True, text=True, timeout=120)
    assert linted.returncode == 0, linted.stdout + linted.stderr


def test_the_readme_lists_every_page():
    readme = page("README").markdown
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []


def test_the_files_and_make_targets_that_contributors_are_sent_to_exist():
    prose = page("architecture").prose + page("README").prose
    paths = re.findall(r"`([\w.]+/[\w./]*)`", prose)
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []
    targets = re.findall(r"(?m)^(\w+):", (ROOT / "Makefile").read_text("utf-8"))
    assert set(re.findall(r"`make (\w+)", prose)) == set(targets)


@each_page
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page(path.stem).prose):
        target = path.parent / (file or path.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", Text(target.read_text("utf-8")).prose)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@each_page
def test_only_real_codes_are_cited(path):
    cited = set(re.findall(r"\bSM\d{3}\b", path.read_text("utf-8")))
    assert cited <= {code.id for code in ALL_CODES}
