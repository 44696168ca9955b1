"""Every fixture: its expected output, a second apply, and equivalence."""

import pytest

from migrate.check import check
from tests.support import ROOT, all_fixtures, copied, files_in

FIXTURES = all_fixtures()
CHECKED = [fixture for fixture in FIXTURES if "unchecked" not in fixture.settings]


def each(fixtures):
    return pytest.mark.parametrize("fixture", fixtures, ids=lambda fixture: fixture.name)


@each(FIXTURES)
def test_apply_writes_the_expected_files(fixture):
    with fixture.applied() as (copy, document):
        assert files_in(copy) == files_in(fixture.after)
    assert [site["target"] or "none" for site in document["sites"]] == fixture.settings["targets"]
    assert {finding["code"] for finding in document["findings"]} == set(
        fixture.settings["findings"]
    )


@each(FIXTURES)
def test_a_second_apply_changes_nothing(fixture, tmp_path):
    copy = copied(fixture.after, tmp_path)
    fixture.apply(copy)
    assert files_in(copy) == files_in(fixture.after)


@each(CHECKED)
def test_the_migrated_app_behaves_the_same(fixture, tmp_path):
    old, new = copied(fixture.before, tmp_path / "old"), copied(fixture.after, tmp_path / "new")
    for side in (old, new):
        (side / "node_modules").symlink_to(ROOT / "node_modules")
    report = check(new, against=old)
    found = [cause.id for cause in report.result.causes]
    expected = fixture.settings.get("differences", [])
    assert (report.passed, found) == (not expected, expected), str(report)
