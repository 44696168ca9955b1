"""The HTML report, as a real browser lays it out."""

import html
import json
import os
import re
import subprocess
from dataclasses import replace

import pytest

from codemods.model.findings import Code, Location
from codemods.model.workspace import FileChange
from migrate.reports.check.page import page
from tests.migrate.check.samples import (
    GROWTH,
    LOST,
    outcome,
    program,
    report,
    saying,
    scenario,
    supervisor,
)

AWKWARD = '</pre><img src="x.png"><script>document.title = "ran"</script>'
# The pages forbid scripts, so a page around them takes the measurements.
MEASURER = """<!doctype html><pre id="out"></pre>%s<script>
const measure = ({contentDocument: page}) => {
  const all = (selector) => [...page.querySelectorAll(selector)];
  const boxes = (selector) => all(selector).map((one) => one.getBoundingClientRect().toJSON());
  return {
    text: page.body.innerText,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    loading: all("script, img, link, iframe, [src]").length,
    deadLinks: all("a").filter((a) => !page.querySelector(a.getAttribute("href"))).length,
    conversations: boxes(".rows > details[open] ol"),
    bars: {old: boxes("rect.old"), new: boxes("rect.new")},
    added: all(".added").map((row) => getComputedStyle(row).backgroundColor),
  };
};
onload = () => out.textContent = JSON.stringify(Object.fromEntries(
  [...document.querySelectorAll("iframe")].map((frame) => [frame.name, measure(frame)])));
</script>"""


def reviewed():
    padded = outcome(4, f"The answer is {'filler ' * 50}its end")
    finding = Code("SM900", "a", "note", "Handoffs leave the history.", "Use tracing.")
    return report(
        supervisor(scenario("direct"), scenario("chain", [LOST], new=padded)),
        growth=GROWTH,
        findings=[finding.at(Location("app.py", 7))],
        changes=[FileChange("app.py", b"a = old()\n", b"a = new()\n")],
    )


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    awkward = replace(saying(AWKWARD), changes=[FileChange(AWKWARD, b"", AWKWARD.encode() * 20)])
    pages = {"wide": (reviewed(), 1200), "narrow": (reviewed(), 390), "awkward": (awkward, 800)}
    frames = "".join(
        f'<iframe name="{name}" width="{width}" srcdoc="{html.escape(page(shown))}"></iframe>'
        for name, (shown, width) in pages.items()
    )
    (folder / "measure.html").write_text(MEASURER % frames, encoding="utf-8-sig")
    command = [
        program("chromium", "chromium-browser", "google-chrome"),
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        "--host-resolver-rules=MAP * ~NOTFOUND",
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        f"--user-data-dir={folder / 'profile'}",
        "--dump-dom",
        (folder / "measure.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=180).stdout.decode()
    return json.loads(html.unescape(re.search('<pre id="out">(.*?)</pre>', dom, re.S)[1]))


def test_verdict_difference_finding_and_diff_are_visible_without_a_click(seen):
    for words in ("seen in 1 of 2 runs", LOST.text, "Use tracing.", "a = old()", "a = new()"):
        assert words in seen["wide"]["text"]
    assert seen["wide"]["added"] == ["rgb(220, 248, 227)"]


def test_conversations_are_side_by_side_and_stack_on_a_phone(seen):
    old, new = seen["wide"]["conversations"]
    assert old["top"] == new["top"] and old["right"] < new["left"]
    old, new = seen["narrow"]["conversations"]
    assert old["left"] == new["left"] and old["bottom"] < new["top"]


def test_filler_is_folded_away(seen):
    assert "The answer is" in seen["wide"]["text"] and "its end" not in seen["wide"]["text"]


def test_bars_are_as_high_as_their_counts(seen):
    bars = seen["wide"]["bars"]
    unit = bars["old"][-1]["height"] / 19
    heights = [round(bar["height"] / unit) for bar in bars["old"] + bars["new"]]
    assert heights == [9, 13, 19, 4, 4, 4]


@pytest.mark.parametrize("name", ["wide", "narrow", "awkward"])
def test_page_is_self_contained_and_fits_its_window(seen, name):
    assert [seen[name][key] for key in ("loading", "deadLinks", "overflow")] == [0, 0, 0]


def test_text_from_the_app_stays_text(seen):
    assert AWKWARD in seen["awkward"]["text"]


def test_a_huge_diff_is_cut_and_says_so():
    change = FileChange("big.py", None, b"line\n" * 2500)
    assert "500 more lines are not shown" in page(report(supervisor(), changes=[change]))


def test_each_cause_is_listed_once_ahead_of_the_scenarios():
    later = replace(LOST, id="boss:prompt", text="boss has another prompt")
    runs = scenario("one", [LOST]), scenario("two", [LOST, later])
    top = page(report(supervisor(*runs))).partition('id="scenarios"')[0]
    assert top.count(html.escape(LOST.text)) == top.count(later.text) == 1


def test_the_diff_numbers_both_files():
    change = FileChange("app.py", b"a\nb\nc\n", b"x\ny\na\nc\n")
    rows = re.findall("<td>(.*?)</td>" * 4, page(report(supervisor(), changes=[change])))
    assert ["|".join(row) for row in rows[-5:]] == [
        *("|1|+|x", "|2|+|y", "1|3| |a", "2||-|b", "3|4| |c")
    ]
