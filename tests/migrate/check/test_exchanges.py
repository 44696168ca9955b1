"""Scenarios give requests, and the reports show what users got."""

from dataclasses import replace

import pytest

from equivalence import Exchange, NotChecked, ScriptRequest, Verdict
from migrate.check.scripts import read_scripts
from migrate.errors import UserError
from migrate.reports.check.page import page
from migrate.reports.check.text import plain_text
from tests.migrate.check import samples


def scenarios(tmp_path, text):
    (tmp_path / "scenarios.toml").write_text(f'[[scenario]]\nname = "staff"\n{text}')
    return read_scripts(tmp_path / "scenarios.toml")


def test_a_requests_method_follows_from_its_body(tmp_path):
    turns, (staff,) = scenarios(tmp_path, 'request = [{ path = "/a" }, { path = "/b", json = 1 }]')
    assert not turns
    assert staff.requests == (ScriptRequest("GET", "/a"), ScriptRequest("POST", "/b", json=1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('request = [{ path = "http://localhost/a" }]', "must start with /"),
        ('request = [{ method = "GET" }]', "is missing"),
        ('request = [{ path = "/", json = 1, form = {} }]', "together with `json`"),
        ('user = "Hi"\nrequest = [{ path = "/" }]', "belongs in another scenario"),
    ],
)
def test_a_request_that_cannot_be_sent_is_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        scenarios(tmp_path, text)


def test_the_old_answer_stands_beside_the_new():
    same = Exchange("api.py", "GET /a", "user 1", 1, "<hello>", "<hello>", Verdict.EQUIVALENT)
    lost = Exchange("api.py", "POST /b", "user 1", 2, "<an answer>", "[]", Verdict.DIFFERENT)
    report = samples.report(samples.supervisor(samples.scenario("chain", [])))
    report = replace(report, result=replace(report.result, exchanges=(same, lost)))
    brief, html = plain_text(report), page(report)
    assert "was: <an answer>\n    now: []" in brief and "<hello>" not in brief
    assert "was: <hello>" in plain_text(report, verbose=True)
    assert html.index("&lt;an answer&gt;") < html.index("<pre>[]</pre>")


def test_many_routes_out_of_reach_are_all_listed_only_on_request():
    gaps = tuple(NotChecked("routes", f"GET /page{number} was locked.") for number in range(9))
    report = samples.report(samples.supervisor(samples.scenario("chain", [])))
    report = replace(report, result=replace(report.result, not_checked=gaps))
    assert plain_text(report).count("was locked") == 5 and "and 4 more" in plain_text(report)
    assert plain_text(report, verbose=True).count("was locked") == 9
