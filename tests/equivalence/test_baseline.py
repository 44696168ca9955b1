"""Baselines. `python -m tests.equivalence.test_baseline` records the sample of a new version."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from equivalence import CheckError, Script, ScriptTurn, Settings, Verdict, baseline
from equivalence import compare_with_baseline as compare
from equivalence import record as record_side
from tests.equivalence.by_hand import AFTER, BEFORE
from tests.equivalence.kit import Variant, differences, only, write

SAMPLES = Path(__file__).parent / "samples"
SAMPLE = SAMPLES / f"baseline-{baseline.VERSION}.json"


def record(folder, files=BEFORE):
    return record_side(write(folder, files))[0]


@pytest.fixture
def sample():
    return SAMPLE.read_text("utf-8")


def test_recorded_elsewhere_with_one_other_word_it_differs_in_that_line(tmp_path, sample):
    """If scenarios or markers changed, users' baselines no longer match: raise the version."""
    text = record(tmp_path, Variant("You run the desk.", "You manage the desk.").of(BEFORE))
    pairs = zip(sample.splitlines(), text.splitlines(), strict=True)
    checksum, prompt = (new.strip() for old, new in pairs if old != new)
    assert checksum.startswith('"checksum"') and prompt == '"You manage the desk."'
    assert len(text) < 100_000


@pytest.mark.parametrize("version", baseline.READERS)
def test_each_version_passes_the_migrated_app_without_the_library(tmp_path, version):
    new = write(tmp_path, {**AFTER, "langgraph_supervisor.py": "raise ImportError"})
    result = compare((SAMPLES / f"baseline-{version}.json").read_text("utf-8"), new)
    assert result.verdict is Verdict.EQUIVALENT, result.causes
    assert any(gap.kind == "baseline" for gap in result.not_checked) == (version == 1)
    old_cost, new_cost = result.costs
    assert old_cost.messages > new_cost.messages > 0
    assert new_cost.tokens == pytest.approx(old_cost.tokens, rel=0.1)


@pytest.mark.parametrize(
    ("version", "also"), [(1, set()), (2, {"orders:code:find_order"})], ids=["1", "2"]
)
def test_each_version_fails_the_edits_that_it_can_see(tmp_path, version, also):
    edited = Variant("You track orders.", "You lose orders.").of(AFTER)
    edited = write(tmp_path, Variant("a real tool was called", "edited").of(edited))
    later = Settings(scripts=(Script("later", (ScriptTurn("Hello"),)),))
    with only("orders alone", "script: later"):
        text = (SAMPLES / f"baseline-{version}.json").read_text("utf-8")
        (supervisor,) = compare(text, edited, later).supervisors
    assert set(differences(supervisor)) == {"orders:changed:prompt", *also}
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


def test_a_value_of_the_wrong_type_is_named(sample):
    (recording,) = baseline.loads(sample)
    with pytest.raises(CheckError, match=r"damaged: 0\.language: Input should be a valid string"):
        baseline.loads(baseline.dumps([replace(recording, language=7)]))


def test_a_lone_surrogate_survives(sample):
    recordings = [replace(baseline.loads(sample)[0], language="\ud800")]
    assert baseline.loads(baseline.dumps(recordings)) == recordings


def test_another_version_is_refused_by_its_number(sample):
    with pytest.raises(CheckError, match="has version 99, and this release reads versions 1 to"):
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
