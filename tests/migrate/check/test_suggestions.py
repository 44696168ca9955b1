"""Advice about settings, as a user pastes it."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from migrate.check import check
from migrate.reports.check.suggestions import suggested_lines, suggestion
from migrate.settings import parse_toml
from tests.migrate.check.samples import APP, FAILURE, report, write


def advising(*lines):
    return [replace(FAILURE, settings=(line,)) for line in lines]


def test_each_key_is_given_once_with_what_the_user_has():
    failures = advising('stub = ["b"]', 'stub = ["c", "a"]', 'env = { B = "x" }', "timeout = 300")
    lines = suggested_lines(failures, {"stub": "a", "env": {"A": 1}, "timeout": 900})
    assert lines == ['stub = ["a", "b", "c"]', 'env = { A = 1, B = "x" }']


def test_the_header_is_given_only_where_it_is_missing():
    failed = report(failures=advising('stub = ["b"]'))
    assert suggestion(failed) == ("Try this in migrate.toml:", ["[check]", 'stub = ["b"]'])
    introduction, lines = suggestion(replace(failed, settings_written={"stub": ["a"]}))
    assert "in place of the same keys" in introduction and lines == ['stub = ["a", "b"]']


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.dictionaries(st.text(), st.text() | st.booleans() | st.lists(st.integers(0, 9))))
def test_the_users_values_survive_being_written_again(env):
    (line,) = suggested_lines(advising('env = { ADVISED = "x" }'), {"env": env})
    assert parse_toml(line) == {"env": {**env, "ADVISED": "x"}}


def test_pasting_the_printed_lines_mends_a_failure_to_load(tmp_path):
    source = APP.replace('"Be brief."', "str(vector_vault.PROMPT)")
    write(tmp_path, {"app.py": f"import vector_vault\n{source}"})
    failed = check(tmp_path, shard=(1, 99))
    assert failed.exit_status == 2 and "app.py:1\n    why: ModuleNotFoundError" in str(failed)

    printed = str(failed).partition("Try this in migrate.toml:\n")[2].partition("\n\n")[0]
    write(tmp_path, {"migrate.toml": printed})
    assert check(tmp_path, shard=(1, 99))
