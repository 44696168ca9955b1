import io
import re

import pytest

from codemods.knowledge.codes.sites import INDIRECT_USE
from codemods.model.findings import Location
from codemods.model.forms import Form
from codemods.model.sites import Site
from codemods.model.workspace import FileChange
from codemods.site_rules.history_shrinks import CODE as HISTORY_SHRINKS
from migrate.reports.output import Output
from migrate.reports.review import Review
from migrate.reports.summary import print_report

FILLER = "".join(f"line_{number} = {number}\n" for number in range(20))
BEFORE = f"first = 1\n{FILLER}last = 1\n"
AFTER = f'first: list[int] = ["[bold]a[/bold] :smile:", "{"long " * 30}end"]\n{FILLER}last = 2\n'
CHANGE = FileChange("app.py", BEFORE.encode(), AFTER.encode())


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def colour_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.delenv("NO_COLOR", raising=False)


def reviewed(change, findings=(), color="auto"):
    terminal = Terminal()
    assert Review(Output(terminal, color)).print_changes([change], findings) == []
    return terminal.getvalue()


def test_the_diff_is_coloured_and_highlighted():
    shown = reviewed(CHANGE)
    assert "\x1b[31mfirst = 1" in shown
    assert re.search(r"\x1b\[\d+mlist\x1b", shown)


def test_no_color_leaves_no_escape_and_code_is_not_markup(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    shown = reviewed(CHANGE)
    assert "\x1b" not in shown
    assert 'list[int] = ["[bold]a[/bold] :smile:"' in shown


def test_each_finding_follows_its_own_hunk():
    findings = [HISTORY_SHRINKS.at(Location("app.py", n), f"about {n}.") for n in (1, 11, 22)]
    shown = reviewed(CHANGE, findings, "never")
    order = ["first = 1", "about 1.", "about 11.", "last = 2", "about 22."]
    assert sorted(order, key=shown.index) == order
    assert shown.count("help:") == 1


@pytest.mark.parametrize("columns", [24, 40, 80])
def test_a_narrow_terminal_loses_no_text(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    shown = reviewed(CHANGE, [HISTORY_SHRINKS.at(Location("app.py"))], "never")
    assert max(map(len, shown.splitlines())) <= columns
    assert shown.count("long") == 30
    assert 'end"]' in shown


def test_control_characters_are_spelled_out():
    change = FileChange("a\x1b[2J.py", None, "x = '\x1b]0;title\x07\u202e\r\x9b'\n".encode())
    shown = reviewed(change, [INDIRECT_USE.at(Location(change.path), "b\x1b[1m\n")], "never")
    assert shown.replace("\n", "").isprintable()
    assert r"'\x1b]0;title\x07\u202e\r\x9b'" in shown


@pytest.mark.parametrize(
    ("header", "encoding"), [("", "utf-16"), ("", "utf-8-sig"), ("# coding: cp1251\r\n", "cp1251")]
)
def test_a_file_is_shown_in_its_own_encoding(header, encoding):
    before, after = (f"{header}x = '{word}'\r\n".encode(encoding) for word in ("да", "нет"))
    assert "+ x = 'нет'\n" in reviewed(FileChange("a.py", before, after), color="never")


def test_tasks_lead_then_a_line_for_each_site_then_each_note_once():
    pipe = io.StringIO()
    site = Site(Location("a", 3), "python", wanted=Form.KEEP, reason="b:1 reads them.")
    findings = [c.at(Location(p), "Said.") for c in (HISTORY_SHRINKS, INDIRECT_USE) for p in "ab"]
    print_report(Output(pipe), [site], findings)
    assert pipe.getvalue().splitlines() == [
        "To do or decide",
        "  a:1:1: SM102 blocker: Said.",
        "  b:1:1: SM102 blocker: Said.",
        f"    help: {INDIRECT_USE.remedy}",
        "",
        "1 supervisor",
        "  a:3: tools, with keep= (b:1 reads them)",
        "",
        "Notes",
        "  a:1:1: SM115 note: Said.",
        "    also at b:1",
        f"    help: {HISTORY_SHRINKS.remedy}",
    ]
