"""Differences that only another interpreter would show, on traces that are written out."""

import json

import pytest

from equivalence.compare.differences import between
from equivalence.probes.python.channel import NOT_PASSED_ON
from equivalence.scenarios.trace import Setup, Step, Trace


def call_with(settings):
    return Trace((Step("supervisor", "model call", Setup("model", "", {}, settings)),))


def call_heard_by(callbacks):
    return call_with({"the run's callbacks": json.dumps(callbacks)} if callbacks else {})


@pytest.mark.parametrize("now", [NOT_PASSED_ON, None])
def test_lost_callbacks_fail_and_python_310_is_named_where_it_is_the_cause(now):
    (found,) = between(call_heard_by(["Tracer"]), call_heard_by(now))
    assert not found.accepted
    assert ("Python 3.10" in found.text) is (now == NOT_PASSED_ON)


def test_callbacks_that_python_310_used_to_lose_may_now_arrive():
    assert not between(call_heard_by(NOT_PASSED_ON), call_heard_by(["Tracer"]))


def test_the_loss_of_the_old_default_limit_is_not_accepted():
    (found,) = between(call_with({"the run's limit": "25"}), call_with({}))
    assert (found.id, found.accepted) == ("supervisor:setting:run-limit", False)
