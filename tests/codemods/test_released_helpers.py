"""Recognising helpers. `released/N/` holds what the real command of each release wrote."""

import subprocess
import sys
from pathlib import Path

import pytest

from codemods.helpers import helpers_in
from codemods.knowledge.helpers import HELPERS_VERSION, read_record
from scripts.record_helpers import definitions_in, today_python, today_typescript
from tests.support import FIXTURES

RELEASED = Path(__file__).parent / "released"
SAMPLES = sorted(path.relative_to(RELEASED).as_posix() for path in RELEASED.glob("*/*.txt"))


def text_of(sample):
    return (RELEASED / sample).read_text("utf-8")


def recognised(sample, text=None):
    return helpers_in(sample.removesuffix(".txt"), (text or text_of(sample)).encode())


def edited_in(sample, old, new):
    assert old in text_of(sample)
    written = recognised(sample, text_of(sample).replace(old, new, 1))
    return [helper.name for helper in written.edited]


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_releases_output_is_known_as_its_own_and_untouched(sample):
    version, written = int(sample[0]), recognised(sample)
    assert written.version == version
    assert len(written.helpers) >= 7
    assert all(helper.is_untouched and version in helper.versions for helper in written.helpers)
    is_pasted = "pasted" in sample or "notebook" in sample
    assert (written.is_helper_module, written.has_own_code) == (not is_pasted, is_pasted)


def test_todays_templates_are_in_the_record():
    records = {language: read_record(language) for language in ("python", "typescript")}
    missing = [
        definition.name
        for language, definition in definitions_in([*today_python(), *today_typescript()])
        if str(definition.fingerprint)
        not in records[language][str(HELPERS_VERSION)].get(definition.name, ())
    ]
    assert not missing, "Run `python -m scripts.record_helpers`."


def test_what_is_written_today_is_known():
    modules = list(FIXTURES.glob("*/after/**/subagents.*s")) + list(
        FIXTURES.glob("*/after/**/subagents.py")
    )
    assert len(modules) > 10
    for path in modules:
        written = helpers_in(path.name, path.read_bytes())
        assert written.is_helper_module and not written.has_own_code, path
        assert all(helper.is_untouched for helper in written.helpers), path


@pytest.mark.parametrize("sample", ["1/readers.py.txt", "2/readers.py.txt", "2/pasted.py.txt"])
def test_a_formatter_is_no_edit(sample):
    style = ["--line-length=50", "--config=format.quote-style='single'"]
    command = [sys.executable, "-m", "ruff", "format", "--isolated", *style, "-"]
    formatted = subprocess.check_output(command, input=text_of(sample), text=True)
    written = recognised(sample, formatted.replace("\n", "\r\n"))
    assert formatted != text_of(sample)
    assert len(written.helpers) == len(recognised(sample).helpers)
    assert all(helper.is_untouched for helper in written.helpers)


@pytest.mark.parametrize(
    ("sample", "old", "new", "name"),
    [
        ("2/tools.py.txt", '"No result."', '"None."', "_paired"),
        ("2/tools.py.txt", "len(messages) > 1", "len(messages) >= 1", "full_history"),
        ("2/tools.py.txt", "def last_message", "@masked\ndef last_message", "last_message"),
        ("2/tools.py.txt", "def _paired", "last_message = 1\ndef _paired", "last_message"),
        ("2/tools.py.txt", "def _paired", "SubagentError.x = 1\ndef _paired", "SubagentError"),
        ("2/pasted.py.txt", '"No result."', '"None."', "_paired"),
        ("2/tools.ts.txt", "Ask one agent at a time.", "Wait.", "subagentTool"),
        ("2/tools.ts.txt", "!== toolCallId", "=== toolCallId", "subagentTool"),
        ("2/tools.ts.txt", "await agent.invoke", "agent.invoke", "subagentTool"),
    ],
)
def test_an_edit_is_put_down_to_its_helper_alone(sample, old, new, name):
    assert set(edited_in(sample, old, new)) == {name}


def test_brackets_that_change_the_meaning_are_an_edit():
    old, new = "agent.description ?? ", "(agent.description ?? "
    text = text_of("2/tools.ts.txt").replace(old, new).replace('for help.", {', 'for help.", 0), {')
    assert [helper.name for helper in recognised("a.ts", text).edited] == ["subagentTool"]


@pytest.mark.parametrize("sample", ["2/tools.py.txt", "2/tools.ts.txt"])
def test_a_changed_comment_is_kept_apart_from_an_edit(sample):
    written = recognised(sample, text_of(sample).replace("the conversation, and", "all of it, and"))
    assert not written.edited
    assert sum(helper.is_reworded for helper in written.helpers) == 1


@pytest.mark.parametrize("sample", ["2/tools.py.txt", "2/tools.ts.txt"])
def test_helpers_are_known_without_their_header(sample):
    written = recognised(sample, text_of(sample).partition("\n")[2])
    assert written.version == 2
    assert written.is_helper_module and not written.edited


def test_the_owners_functions_of_the_same_names_are_not_ours():
    assert not helpers_in("app.py", b"def last_message(m): ...\ndef full_history(m): ...\n")
    assert not helpers_in("app.ts", b"function lastMessage() {}\nfunction fullHistory() {}\n")
    assert not helpers_in("app.py", b"def last_message(")
    pasted = recognised("2/pasted.py.txt")
    assert pasted.named("last_message") is None
    assert pasted.named("subagents_last_message").name == "last_message"


def test_a_helper_needs_what_it_mentions():
    needed = recognised("2/tools.py.txt").needed_by(["last_message"])
    assert [helper.name for helper in needed] == ["last_message", "full_history"]
