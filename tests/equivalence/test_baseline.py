"""Baselines. `python -m tests.equivalence.test_baseline` records the sample of a new version."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from equivalence import CheckError, Script, ScriptTurn, Settings, Verdict, baseline
from equivalence import compare_with_baseline as compare
from equivalence import record as record_side
from tests.equivalence.by_hand import AFTER, BEFORE
from tests.equivalence.kit import Variant, differences, only, write

SAMPLE = Path(__file__).parent / "samples" / f"baseline-{baseline.VERSION}.json"


def record(folder, files=BEFORE):
    return record_side(write(folder, files))[0]


@pytest.fixture
def sample():
    return SAMPLE.read_text("utf-8")


def test_recording_again_elsewhere_gives_the_same_small_text(tmp_path):
    text = record(tmp_path / "here")
    assert record(tmp_path / "another place") == text
    assert len(text) < 100_000


def test_the_sample_passes_the_migrated_app_without_the_library(tmp_path, sample):
    """If scenarios or markers changed, users' baselines no longer match: raise the version."""
    new = write(tmp_path, {**AFTER, "langgraph_supervisor.py": "raise ImportError"})
    result = compare(sample, new)
    assert result.verdict is Verdict.EQUIVALENT
    old_cost, new_cost = result.costs
    assert old_cost.messages > new_cost.messages > 0


def test_the_sample_fails_a_later_edit_and_misses_a_later_script(tmp_path, sample):
    edited = write(tmp_path, Variant("You track orders.", "You lose orders.").of(AFTER))
    later = Settings(scripts=(Script("later", (ScriptTurn("Hello"),)),))
    with only("orders alone", "script: later"):
        (supervisor,) = compare(sample, edited, later).supervisors
    assert set(differences(supervisor)) == {"orders:changed:prompt"}
    assert supervisor.scenarios[-1].verdict is Verdict.UNCHECKED
    assert "record it again" in supervisor.scenarios[-1].reason


def test_a_migrated_app_can_be_recorded_and_held_to_that(tmp_path):
    with only("chain"):
        text = record(tmp_path / "then", AFTER)
        cut = Variant("return text\n", "return text[:200]\n").of(AFTER)
        assert compare(text, write(tmp_path / "same", AFTER)).verdict is Verdict.EQUIVALENT
        assert compare(text, write(tmp_path / "cut", cut)).verdict is Verdict.DIFFERENT


def test_nothing_is_recorded_of_an_app_that_does_not_load(tmp_path):
    assert record(tmp_path, {**BEFORE, "team.py": "import no_such_package"}) is None


def test_line_ends_a_byte_order_mark_and_a_formatter_do_no_damage(sample):
    recordings = baseline.loads(sample)
    assert baseline.dumps(recordings) == sample
    for text in ("\ufeff" + sample.replace("\n", "\r\n"), json.dumps(json.loads(sample), indent=2)):
        assert baseline.loads(text) == recordings


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", "null", '{"format": "x", "version": 1}', "[" * 9999]
)
def test_another_kind_of_file_is_refused(text):
    with pytest.raises(CheckError, match="The baseline is damaged"):
        baseline.loads(text)


def test_another_version_is_refused_by_its_number(sample):
    with pytest.raises(CheckError, match="has version 99, and this release reads version"):
        baseline.loads(json.dumps({**json.loads(sample), "version": 99}))


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 300), st.sampled_from(["", "0", "x", '"']))
def test_no_damage_changes_what_is_read(place, length, patch):
    sample = SAMPLE.read_text("utf-8")
    start = int(place * len(sample))
    try:
        read = baseline.loads(sample[:start] + patch + sample[start + length :])
    except CheckError:
        return
    assert read == baseline.loads(sample)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        SAMPLE.write_text(record(Path(scratch)), "utf-8")
