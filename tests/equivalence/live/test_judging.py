"""The rules of a live check that need no process."""

import pytest
from botocore.exceptions import ClientError
from hypothesis import given, settings
from hypothesis import strategies as st

from equivalence import Verdict
from equivalence.live.comparison import judge
from equivalence.live.conversations import NO_STORED_RESULT, Conversation, Question, StoredResult
from equivalence.live.keys import Keys, app_environment
from equivalence.live.meter import Limits, Meter
from equivalence.live.results import Attempt, LiveResult, QuestionResult
from equivalence.probes.python.live import _failure

A, B, FAILS = Attempt(("a",)), Attempt(("b",)), Attempt(error="ValueError")
REFUSED = Attempt(error="BadRequestError", refusal="HTTP 400")
SEEDED = settings(derandomize=True, max_examples=60, database=None, deadline=None)
RUNS = st.lists(st.sampled_from([A, B, FAILS]), min_size=3, max_size=3)


def finding(old, new):
    return judge(0, [(one,) for one in old], [(one,) for one in new])[0]


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ([Attempt(("a", "b"), ("t",), "Yes")], [Attempt(("b", "a"), ("t", "t"), "No")], "same"),
        ([A, A], [Attempt(("a", "a"))] * 2, "different"),
        ([A, A], [Attempt(("a",), ("refund",))] * 2, "different"),
        ([A, A, A], [B, A, FAILS], "different"),
        ([FAILS, FAILS], [A, A], "different"),
        ([A, A], [B, A], "inconclusive"),
        ([FAILS], [FAILS], "inconclusive"),
    ],
)
def test_findings(old, new, wanted):
    assert finding(old, new) == wanted


@SEEDED
@given(RUNS, RUNS)
def test_a_difference_needs_an_old_side_that_agrees_with_itself(old, new):
    assert finding(old, old) != "different"
    assert finding(old, new) != "different" or len(set(old)) == 1


def test_a_question_that_a_run_never_got_to_is_inconclusive():
    assert judge(1, [(A, A)], [(FAILS,)])[0] == "inconclusive"
    assert judge(1, [(A, A), (FAILS,)], [(A, B), (A, B)])[0] == "inconclusive"


@pytest.mark.parametrize(
    ("findings", "unfinished", "verdict"),
    [
        (["same", "inconclusive"], "", Verdict.EQUIVALENT),
        (["inconclusive"], "", Verdict.UNCHECKED),
        (["same"], "an outage", Verdict.UNCHECKED),
        (["same", "different"], "an outage", Verdict.DIFFERENT),
    ],
)
def test_verdicts(findings, unfinished, verdict):
    questions = tuple(QuestionResult("", "", 1, "", one, "", (A,), (A,)) for one in findings)
    assert LiveResult(questions, unfinished=unfinished).verdict is verdict


@pytest.mark.parametrize(
    ("old", "new"),
    [(FAILS, FAILS), (REFUSED, A), (REFUSED, FAILS), (Attempt(refusal="caught"), Attempt())],
)
def test_a_question_that_failed_on_the_old_side_is_no_pass(old, new):
    same = QuestionResult("", "", 1, "", "same", "", (A,), (A,))
    failed = QuestionResult("", "", 1, "", *judge(0, [(old,)], [(new,)]), (old,), (new,))
    assert LiveResult((same, failed)).verdict is Verdict.UNCHECKED


@pytest.mark.parametrize(
    ("status", "text", "halts"),
    [
        (400, "You have reached your specified API usage limits.", True),
        (400, "Your credit balance is too low", True),
        (413, "Request too large for model on tokens per minute (TPM): Limit 6000", True),
        (413, "Request exceeds the maximum size", False),
        (400, "tool_use ids were found without tool_result blocks", False),
    ],
)
def test_a_limit_of_the_account_is_no_fault_of_the_app(status, text, halts):
    meter = Meter(Limits(), print)
    meter.failed({"status": status, "kinds": ["APIStatusError"], "text": text})
    assert bool(meter.halted) == halts


def test_botocores_status_is_found():
    response = {
        "Error": {"Code": "ModelErrorException"},
        "ResponseMetadata": {"HTTPStatusCode": 424},
    }
    assert _failure(ClientError(response, "Converse"))["status"] == 424


def test_a_call_with_other_arguments_gets_the_result_in_its_place():
    results = [StoredResult("find", {"id": number}, f"order {number}") for number in (1, 2)]
    talk = Conversation("", [Question("a", results), Question("b")])
    assert [talk.result(0, "find", {}, n) for n in range(3)] == ["order 1", "order 2", "order 2"]
    assert talk.result(1, "find", {"id": 2}, 0) == "order 2"
    assert talk.result(0, "refund", {"id": 1}, 0) == NO_STORED_RESULT


def test_the_cap_on_calls_holds_and_a_late_model_is_announced():
    said = []
    meter = Meter(Limits(calls=2), said.append)
    assert [meter.permits(model) for model in "aab"] == [True, True, False]
    assert said == ["Also sending to a."]
    assert "--live-calls" in meter.halted


@pytest.mark.parametrize(
    ("status", "kind", "halts"),
    [
        (503, "InternalServerError", True),
        (404, "NotFoundError", True),
        (None, "APIConnectionError", True),
        (None, "ECONNREFUSED", True),
        (None, "ReadTimeout", True),
        (400, "BadRequestError", False),
        (None, "ValueError", False),
    ],
)
def test_an_outage_is_told_from_a_bad_request(status, kind, halts):
    meter = Meter(Limits(), print)
    meter.failed({"status": status, "kinds": [kind], "text": ""})
    assert bool(meter.halted) == halts


def test_the_app_gets_real_keys_and_no_database():
    own = {"API_KEY": "real", "MODE": "prod", "REDIS_URL": "redis://db.test", "PYTHONPATH": "/x"}
    given = app_environment(own, {"API_KEY": "placeholder", "MODE": "test", "X_TOKEN": "x"})
    assert given == {
        "API_KEY": "real",
        "MODE": "test",
        "X_TOKEN": "x",
        "REDIS_URL": "redis://localhost.invalid",
    }


@SEEDED
@given(st.text("abcXYZ019_-+/=", min_size=13, max_size=60), st.integers(12, 60), st.text())
def test_a_key_is_hidden_even_when_cut_short(key, length, around):
    keys = Keys({"MY_API_KEY": key, "HTTPS_PROXY": "http://me:open-sesame@proxy.test"})
    hidden = keys.hide(f"{around} {key[:length]} open-sesame")
    assert key[:12] not in hidden
    assert hidden.endswith("*** ***")
