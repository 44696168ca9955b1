import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from equivalence import Difference, ExpectedChange, NotChecked, Saving, Stopped, Verdict
from migrate.check.command import print_report
from migrate.reports.check.junit import junit
from migrate.reports.check.markdown import markdown
from migrate.reports.check.page import page
from migrate.reports.check.text import plain_text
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
Ran:    app.py:7 boss (1 worker)
Tokens sent to models: 500 -> 452 (-10%). Stored messages: 20 -> 8 (-60%).
Tokens could fall by about 25% with last_message.

Not checked
  - Real models.
  - Tool bodies: a, b, c, d, e and 2 more

Equivalent: 2 runs of 1 supervisor. More with --verbose.
"""
FOUND = {
    "not_checked": (
        NotChecked("models", "Real models."),
        NotChecked("tools", "Tool bodies.", tuple("abcdefg")),
    ),
    "savings": (Saving("last_message", 339),),
}
FOR_PEOPLE = {"text": str, "junit": junit, "markdown": markdown, "page": page}
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = st.lists(
    st.sampled_from([*"|`*_\n\\<&\x1b\x00\ud800é", "<b>", "[a](b)", "# ", "~~", "]]>", "a", " "])
).map(lambda parts: f"{''.join(parts)}x")


def in_full(checked):
    return plain_text(checked, verbose=True)


def test_text_of_a_pass():
    assert str(report(supervisor(), found=FOUND)) == PASSING_TEXT


def test_verbose_adds_the_scenarios_and_whole_lists():
    text = in_full(report(supervisor(), found=FOUND))
    assert "same: research alone, 10 -> 4 messages (-60%)\n    both: 42" in text
    assert "e, f, g" in text and "5/700/1" in text and "/env/bin/python" in text


def test_sync_and_async_get_a_row_each_when_they_went_differently():
    text = in_full(report(supervisor(scenario(), scenario(mode="async", differences=[LOST]))))
    assert "same: research alone (sync)" in text
    assert "different: research alone (async)" in text


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_failure_gives_the_root_cause_once_and_not_what_follows(form):
    root = Difference("checkpointer", "The checkpointer is gone")
    runs = [scenario(name, [replace(LOST, cause=root.id)]) for name in ("one", "two")]
    checked = report(supervisor(*runs, differences=(root,)))
    assert FOR_PEOPLE[form](checked).count(root.text) == 1
    assert LOST.text not in FOR_PEOPLE[form](checked)
    assert in_full(checked).count(LOST.text) == 1


def test_long_values_are_quoted_where_they_part():
    old, new = (f"{'word ' * 200}{number}{' more' * 200}" for number in ("seven", "eight"))
    text = str(report(supervisor(scenario(differences=[replace(LOST, old=old, new=new)]))))
    assert "word seven more" in text and "word eight more" in text and len(text) < 1200


@pytest.mark.parametrize("show", [*FOR_PEOPLE.values(), in_full])
def test_a_pass_says_what_was_not_checked_and_that_nothing_was_lost(show):
    left = outcome(4, lost=["key notes"])
    text = show(report(supervisor(scenario(old=left, new=left)), found=FOUND))
    assert "Not checked" in text and "Tool bodies: a, b" in text
    assert "lost" not in text.lower()


@pytest.mark.parametrize("show", [*FOR_PEOPLE.values(), in_full])
def test_no_saving_is_shown_for_runs_that_skipped_a_worker(show):
    run = scenario(differences=[LOST], skipped_workers=("research",))
    assert not re.search(r"-\d+%|could fall", show(report(supervisor(run), found=FOUND)))


def test_the_same_error_from_another_line_is_shown_once():
    old, new = (replace(outcome(0), error=f"KeyError: 1 (app.py:{line})") for line in (3, 9))
    text = in_full(report(supervisor(scenario(differences=[LOST], old=old, new=new))))
    assert "both: raised KeyError: 1\n" in text


@pytest.mark.parametrize("form", ["text", "json", "junit", "markdown"])
def test_every_format_shows_what_a_pass_must_not_hide(form, capsys):
    team = supervisor(scenario(differences=[replace(LOST, accepted=True)]), unreached=("billing",))
    stopped = (Stopped("new", "a connection", "db.py:9"),)
    found = {
        "expected_changes": (ExpectedChange("main.py", "@@ -1 +1 @@\n-7 messages\n+4 messages"),),
        "no_longer_crosses": ("earlier turns",),
    }
    print_report(report(team, failures=[FAILURE], stopped=stopped, found=found), form, "never")
    printed = capsys.readouterr().out
    for words in (LOST.text, "billing", "db.py:3", "Give it a value", "db.py:9", "env = { DSN"):
        assert words in printed
    assert "+4 messages" in printed and "earlier turns" in printed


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
        (report(supervisor(scenario(differences=[LOST]))), (3, 3, 0, 0)),
        (report(supervisor(differences=(LOST,), verdict=Verdict.DIFFERENT)), (4, 2, 0, 0)),
        (report(supervisor(), found={"differences": (LOST,)}), (4, 2, 0, 0)),
        (report(supervisor(), found=FOUND), (5, 0, 0, 2)),
        (report(supervisor(), min_reduction=99), (3, 1, 0, 0)),
        (report(supervisor(migrated=False)), (4, 0, 1, 1)),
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
    awkward, plain = (markdown(saying(words), verbose=True) for words in (text, "plain"))
    assert structure(awkward) == structure(plain)
    assert len(list(ElementTree.fromstring(junit(saying(text))).iter("testcase"))) == 6
    assert all(line.isprintable() for line in str(saying(text)).split("\n"))


def test_markdown_mentions_nobody():
    text = markdown(report(supervisor(), notes=("ask @team about #12",)))
    assert "@team" not in text and "#12" not in text


def test_markdown_of_a_huge_check_fits_a_comment_and_keeps_the_difference():
    huge = report(*[supervisor()] * 400, supervisor(scenario(differences=[LOST])))
    assert len(markdown(huge).splitlines()) < 30
    text = markdown(huge, verbose=True)
    assert len(text) < 65_536
    assert LOST.text in text and "The report is cut here" in text
