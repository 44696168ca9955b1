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


@pytest.mark.parametrize(("now", "is_accepted"), [(NOT_PASSED_ON, True), (None, False)])
def test_lost_callbacks_are_accepted_only_where_python_310_is_the_cause(now, is_accepted):
    (found,) = between(call_heard_by(["Tracer"]), call_heard_by(now))
    assert found.accepted is is_accepted
    assert ("Python 3.10" in found.text) is is_accepted


def test_the_loss_of_the_old_default_limit_is_not_accepted():
    (found,) = between(call_with({"the run's limit": "25"}), call_with({}))
    assert (found.id, found.accepted) == ("supervisor:setting:run-limit", False)
