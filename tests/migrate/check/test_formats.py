import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from equivalence import Stopped, Verdict
from migrate.check.command import print_report
from migrate.reports.check.junit import junit
from migrate.reports.check.markdown import markdown
from tests.migrate.check.samples import (
    FAILURE,
    GROWTH,
    LOST,
    outcome,
    report,
    saying,
    scenario,
    supervisor,
)

PASSING_TEXT = """\
Old:    git revision main
New:    the files on disk
Python: /env/bin/python
Models: scripted; each answer is a digest of what that model was shown

app.py:7 boss: research
  same       research alone                               10 -> 4 messages  -60%
             both: 42

  What crossed each handoff, as messages/characters/state keys:
  handoff           old sent  arrived  new sent  arrived
  research -> boss   5/700/1   1/60/0   5/700/1   1/60/0

  all runs            old    new  change
  messages             20      8    -60%
  characters        2,000  2,000      0%
  tokens (approx.)    500    500      0%
  model calls           8      8      0%

Equivalent: 2 runs of 1 supervisor.
"""
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = st.lists(
    st.sampled_from([*"|`*_\n\\<&\x1b\x00\ud800é", "<b>", "[a](b)", "# ", "~~", "]]>", "a", " "])
).map(lambda parts: f"{''.join(parts)}x")


def test_text_of_a_pass():
    assert str(report(supervisor())) == PASSING_TEXT


def test_sync_and_async_get_a_row_each_when_they_went_differently():
    text = str(report(supervisor(scenario(), scenario(mode="async", differences=[LOST]))))
    assert "same       research alone (sync)" in text
    assert "different  research alone (async)" in text


def test_text_shows_both_answers_and_the_evidence_of_a_difference_once():
    runs = [scenario(name, [LOST], new=outcome(4, "41")) for name in ("one", "two")]
    text = str(report(supervisor(*runs)))
    assert text.count("old: 42") == text.count("new: 41") == text.count(LOST.text) == 2
    assert text.count("was: the question") == text.count("id:  research:lost") == 1


@pytest.mark.parametrize("columns", [60, 80, 200])
def test_a_scenario_keeps_to_one_line_on_a_terminal(columns, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", str(columns))
    print_report(report(supervisor()), "text", "always")
    lines = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out).splitlines()
    (line,) = (line for line in lines if "research alone" in line)
    assert line.endswith("10 -> 4 messages  -60%") and len(line) == min(columns, 80)


def test_the_same_error_from_another_line_is_shown_once():
    old, new = (replace(outcome(0), error=f"KeyError: 1 (app.py:{line})") for line in (3, 9))
    text = str(report(supervisor(scenario(differences=[LOST], old=old, new=new))))
    assert "both: raised KeyError: 1\n" in text


def test_long_answers_fit_the_terminal_and_keep_their_end():
    text = str(report(supervisor(scenario(new=outcome(4, f"start {'word ' * 500}finish")))))
    assert max(map(len, text.splitlines())) == 80
    assert "start" in text and "finish" in text


@pytest.mark.parametrize("form", ["text", "json", "junit", "markdown"])
def test_every_format_shows_what_a_pass_must_not_hide(form, capsys):
    run = scenario(differences=[replace(LOST, accepted=True)], new=outcome(4, lost=["key notes"]))
    stopped = (Stopped("new", "a connection", "db.py:9"),)
    team = supervisor(run, unreached=("billing",))
    print_report(report(team, failures=[FAILURE], stopped=stopped), form, "never")
    printed = capsys.readouterr().out
    for words in (LOST.text, "key notes", "billing", "db.py:3", "Give it a value", "db.py:9"):
        assert words in printed
    assert "env = { DSN" in printed


def test_a_terminal_gets_colour_and_no_markup_from_the_app(capsys):
    print_report(saying("[red]list[int]\x1b[2J"), "text", "always")
    printed = capsys.readouterr().out
    assert "\x1b[1;31m" in printed
    assert "[red]list[int]\\x1b[2J" in printed
    assert "\x1b[2J" not in printed


def test_json(capsys):
    print_report(report(supervisor(scenario(differences=[LOST])), growth=GROWTH), "json", "auto")
    document = json.loads(capsys.readouterr().out)
    assert (document["version"], document["verdict"], document["exit_status"]) == (
        1,
        "different",
        1,
    )
    assert document["totals"]["reduction_percent"]["messages"] == 60
    rows = [(r["tool_calls"], r["old_messages"], r["new_messages"]) for r in document["growth"]]
    assert rows == [(1, 9, 4), (3, 13, 4), (6, 19, 4)]
    (run,) = document["supervisors"][0]["scenarios"]
    assert run["differences"][0]["id"] == LOST.id
    assert run["new"]["handoffs"][0]["sent"] == {
        "messages": 5,
        "characters": 700,
        "keys": ["notes"],
    }


@pytest.mark.parametrize(
    ("checked", "counts"),
    [
        (report(supervisor()), (3, 0, 0, 0)),
        (report(supervisor(scenario(), scenario("b", verdict=Verdict.SKIPPED))), (3, 0, 0, 1)),
        (report(supervisor(scenario(differences=[LOST]))), (2, 2, 0, 0)),
        (report(supervisor(differences=(LOST,), verdict=Verdict.DIFFERENT)), (4, 2, 0, 0)),
        (report(supervisor(), min_reduction=99), (3, 1, 0, 0)),
        (report(supervisor(migrated=False)), (3, 0, 1, 0)),
        (report(failures=[FAILURE]), (2, 0, 2, 0)),
        (report(), (1, 0, 1, 0)),
    ],
    ids=lambda value: getattr(value, "summary", ""),
)
def test_junit_is_red_whenever_the_check_is(checked, counts):
    root = ElementTree.fromstring(junit(checked))
    assert tuple(int(root.get(n)) for n in ("tests", "failures", "errors", "skipped")) == counts


def structure(text):
    tokens = MARKDOWN.parse(text)
    return [part.type for token in tokens for part in (token, *(token.children or ()))]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(AWKWARD)
def test_text_from_the_app_stays_text(text):
    assert structure(markdown(saying(text))) == structure(markdown(saying("plain")))
    assert len(list(ElementTree.fromstring(junit(saying(text))).iter("testcase"))) == 3
    assert all(line.isprintable() for line in str(saying(text)).split("\n"))


def test_markdown_mentions_nobody():
    text = markdown(report(supervisor(), notes=("ask @team about #12",)))
    assert "@team" not in text and "#12" not in text


def test_markdown_of_a_huge_check_fits_a_comment_and_keeps_the_difference():
    text = markdown(report(*[supervisor()] * 400, supervisor(scenario(differences=[LOST]))))
    assert len(text) < 65_536
    assert LOST.text in text and "The report is cut here" in text
