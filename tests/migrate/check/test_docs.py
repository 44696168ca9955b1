"""Holds docs/check.md to the command, and runs its examples."""

import argparse
import inspect
import re
import shlex
import shutil
import subprocess

import pytest

from equivalence import Stopped
from migrate.check import check, command
from migrate.check.app import find_app
from migrate.reports.check.document import check_fields
from migrate.settings.schema import CHECK, SCENARIO
from tests.migrate.check.samples import (
    FAILURE,
    GROWTH,
    LOST,
    program,
    report,
    scenario,
    supervisor,
    write,
)
from tests.support import FIXTURES, ROOT

PAGE = (ROOT / "docs/check.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGE)


def named_under(heading):
    section = re.search(rf"(?s)#+ {heading}\n(.*?)(\n#+ |$)", PAGE)[1]
    return set(re.findall(r"`([\w-]+)", re.sub(r"(?s)```.*?```", "", section)))


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


@pytest.fixture
def parser():
    parser = argparse.ArgumentParser(add_help=False)
    command.add_arguments(parser)
    return parser


def test_the_workflow_passes_actionlint():
    (workflow,) = blocks("yaml")
    linted = subprocess.run(
        [program("actionlint"), "-"], input=workflow, capture_output=True, text=True, timeout=120
    )
    assert linted.returncode == 0, linted.stdout + linted.stderr


def test_the_commands_shown_are_valid(parser):
    workflow = re.sub(r"\$\{\{.*?\}\}", "1", blocks("yaml")[0]).replace("\n          --", " --")
    shown = re.findall(r"migrate check([^\n#>]*)", "".join([*blocks("sh"), workflow]))
    assert any(parser.parse_args(shlex.split(words)).shard for words in shown)
    assert all(parser.parse_args(shlex.split(words)).path == "." for words in shown)


def test_every_flag_setting_and_argument_is_listed(parser):
    assert set(re.findall(r"--[\w-]+", parser.format_usage())) <= named_under("Flags")
    assert set(CHECK) <= named_under("Settings")
    assert set(SCENARIO) <= named_under("Your own scripts")
    assert set(inspect.signature(check).parameters) <= named_under("From pytest")


def test_every_json_key_is_listed():
    full = report(
        supervisor(scenario("chain", [LOST])),
        failures=[FAILURE],
        growth=GROWTH,
        stopped=(Stopped("old", "a connection", "db.py:3"),),
    )
    assert keys_in(check_fields(full)) <= named_under("JSON")


def test_the_settings_shown_are_read(tmp_path):
    write(tmp_path, {"migrate.toml": blocks("toml")[0]})
    assert find_app(tmp_path).settings.engine.stub == ("pinecone", "shop.db:connect")


def test_the_scripts_pass_and_the_id_shown_accepts_a_new_prompt(tmp_path):
    _, own_scripts, accepting = blocks("toml")
    new = shutil.copytree(FIXTURES / "research-team/after", tmp_path / "new")
    files = {
        "app.py": (new / "app.py").read_text().replace("You lead", "You run"),
        "migrate.toml": f'{accepting}scenarios = "scenarios.toml"',
        "scenarios.toml": own_scripts,
    }
    found = check(write(new, files), against=FIXTURES / "research-team/before")
    assert found and "1 accepted difference" in found.summary, found
    played = {run.name for run in found.result.supervisors[0].scenarios}
    assert {"script: population", "script: follow-up"} <= played
