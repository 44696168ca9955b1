from dataclasses import replace

import pytest

from codemods.knowledge.codes.upgrade import TABLES_CHANGE
from codemods.model.findings import Location
from equivalence import NotChecked, Verdict
from tests.migrate.check.samples import FAILURE, LOST, report, scenario, supervisor

DIFFERS = supervisor(scenario(), scenario("chain", [LOST]))
LEFT = supervisor(migrated=False)
GAP = NotChecked("files", "Old files.", id="a:old-files", blocks=True)
STEP = TABLES_CHANGE.at(Location("package.json"))
CASES = [
    (report(supervisor(), found={"not_checked": (GAP,)}), 2, "1 part could not be compared"),
    (report(supervisor(), is_identical=True), 0, "Identical: the sides have the same files"),
    (report(supervisor(scenarios=()), shard=(9, 9)), 0, "Nothing to do: shard 9 of 9"),
    (report(supervisor(), before_deploying=[STEP]), 0, "Before you deploy, run setup()"),
    (report(supervisor()), 0, "Equivalent: 2 runs of 1 supervisor."),
    (report(supervisor(), LEFT), 0, "Equivalent: 4 runs of 2 supervisors, 1 still on the library."),
    (
        report(supervisor(scenario(differences=[replace(LOST, accepted=True)]))),
        0,
        "Equivalent: 1 run of 1 supervisor, with 1 accepted difference.",
    ),
    (report(supervisor(), min_reduction=60), 0, "Equivalent"),
    (report(LEFT, new=None), 0, "Recorded 2 runs of 1 supervisor."),
    (report(supervisor(), min_reduction=60.5), 1, "fell by 60.0%, and 60.5% is required"),
    (report(DIFFERS), 1, "Different: 1 cause, seen in 1 of 2 runs."),
    (report(DIFFERS, failures=[FAILURE]), 1, "Different"),
    (report(failures=[replace(FAILURE, verdict=Verdict.DIFFERENT)]), 1, "the new one does not"),
    (report(), 2, "Could not check: no supervisor was found."),
    (report(min_reduction=30), 2, "Could not check"),
    (report(LEFT), 2, "still uses the library for every supervisor"),
    (report(failures=[FAILURE]), 2, "Could not check: the app did not load."),
    (report(supervisor(), failures=[FAILURE]), 2, "part of the app did not load"),
    (report(supervisor(), supervisor(verdict=Verdict.UNCHECKED)), 2, "1 of 2 supervisors did not"),
]


@pytest.mark.parametrize(("outcome", "status", "words"), CASES, ids=[case[2] for case in CASES])
def test_exit_status_and_summary(outcome, status, words):
    assert outcome.exit_status == status
    assert words in outcome.summary
    assert outcome.passed is bool(outcome) is (status == 0)
