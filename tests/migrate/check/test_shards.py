"""A shard gives its own verdict only where the other shards' scenarios could not change it."""

from dataclasses import replace

import pytest

from equivalence import Difference, Verdict
from migrate.check import check, run
from tests.migrate.check.samples import APP, FAILURE, LOST, report, scenario, supervisor, write

SKIPPED = scenario(verdict=Verdict.SKIPPED)
IDLE = Difference("app.py:function:idle:guard", "It no longer runs.")
WHOLE = report(supervisor(verdict=Verdict.UNCHECKED))
SHARES = {
    "a pass": (report(supervisor(scenario(), SKIPPED)), True),
    "no share": (report(supervisor(scenarios=())), True),
    "a run differs": (report(supervisor(scenario(differences=[LOST]))), True),
    "no load": (report(failures=[FAILURE]), True),
    "nothing ran": (report(supervisor(), supervisor(SKIPPED)), False),
    "unreached": (report(supervisor(verdict=Verdict.UNCHECKED)), False),
    "idle": (report(supervisor(verdict=Verdict.DIFFERENT, differences=(IDLE,))), False),
}


@pytest.mark.parametrize(("share", "is_settled"), SHARES.values(), ids=SHARES)
def test_a_share_that_settles_nothing_is_followed_by_the_whole(
    tmp_path, monkeypatch, share, is_settled
):
    def outcome(request, *sides):
        return replace(WHOLE if request.shard == (1, 1) else share, shard=request.shard)

    monkeypatch.setattr(run, "_check_pairs", outcome)
    found = check(write(tmp_path / "new", {"app.py": APP}), against=tmp_path, shard=(2, 5))
    assert found.result == (share if is_settled else WHOLE).result
    assert found.shard == (2, 5) and (run.WHOLE_SHARD in found.notes) is not is_settled
