"""Reading the user's questions."""

import json
import sqlite3

import pytest

from equivalence.live.conversations import Question, StoredResult
from migrate.check.live import sources
from migrate.check.live.sources import read_source
from migrate.errors import UserError
from tests.migrate.threads.databases import Sqlite
from tests.migrate.threads.test_replaying import store_threads

CALL = {"id": "1", "type": "function", "function": {"name": "find", "arguments": '{"id": 7}'}}
BLOCKS = [{"type": "text", "text": "And\u2028this?"}, {"type": "image_url", "image_url": "x"}]
MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Where is it?"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "In Lyon."},
    {"role": "user", "content": BLOCKS},
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_text_file_has_a_question_on_each_line(tmp_path, encoding, end):
    (file := tmp_path / "q.txt").write_bytes(f"[urgent] Où?{end}{end} b {end}c".encode(encoding))
    conversations, notes = read_source(str(file), 2)
    assert [(one.label, one.questions) for one in conversations] == [
        ("line 1", [Question("[urgent] Où?")]),
        ("line 3", [Question("b")]),
    ]
    assert notes == ["Only the first 2 of 3 conversations; --live-conversations raises this."]


@pytest.mark.parametrize("line", [MESSAGES, {"messages": MESSAGES}])
def test_json_lines_give_user_turns_and_tool_results(tmp_path, line):
    (file := tmp_path / "export").write_text(json.dumps(line, ensure_ascii=False), "utf-8")
    [conversation], _ = read_source(str(file), 5)
    found = StoredResult("find", {"id": 7}, "In Lyon.")
    assert conversation.questions == [Question("Where is it?", [found]), Question(BLOCKS)]
    assert conversation.questions[1].text == "And\u2028this? [image_url]"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", 'id,question\n1,"Tides,\nplease."\n2,\n3,Why?'),
        ("q.csv", 'sep=;\r\nOur set\r\n\r\nUser; Question\r\nann;"Tides,\r\nplease."\r\n;Why?'),
        ("q.txt", 'user_query\tanswer\n"Tides,\nplease."\tHigh\nWhy?'),
        ("q.csv", 'Questions\n"Tides,\nplease."\nWhy?'),
    ],
)
def test_a_spreadsheet_gives_its_column_of_questions(tmp_path, name, text):
    (file := tmp_path / name).write_bytes(text.encode("utf-8-sig"))
    conversations, _ = read_source(str(file), 5)
    assert [one.questions[0].text for one in conversations] == ["Tides,\nplease.", "Why?"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,Why?", "no column is headed"),
        ("prompt,input\na,b", "'prompt' and 'input'"),
        ("id,question\n1,Tides, please", "line 2 has more cells"),
        ('id,question\n1,"Tides', "not valid CSV"),
    ],
)
def test_an_ambiguous_spreadsheet_is_refused(tmp_path, text, cause):
    (file := tmp_path / "q.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_source(str(file), 5)


def test_a_role_is_read_in_any_case(tmp_path):
    messages = [{"role": "user", "content": "a"}, {"role": "User ", "content": "b"}]
    (file := tmp_path / "q.jsonl").write_text(json.dumps(messages))
    assert read_source(str(file), 5).conversations[0].questions == [Question("a"), Question("b")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "no question"),
        (b"caf\xe9", "not UTF-8"),
        (b"a\0b\0", "not UTF-8"),
        (b'[{"role": "user", "content": "a"}]\n{"messages": [', "line 2 is not valid JSON"),
        (b'{"question": "a"}', "line 1 must be a list of messages"),
        (b'[{"role": "assistant", "tool_calls": 3}]', "line 1 has no message"),
        (b'[{"role": "customer", "content": "a"}]', "message 1 has the role 'customer'"),
        (b'[{"role": "user", "parts": ["a"]}]', "has no `content`"),
        (b"PK\x03\x04", "a workbook"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b"a" * (2 << 20), "1 MiB at most"),
        (b"SQLite format 3\0 and no more", "not a database"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, monkeypatch, data, cause):
    monkeypatch.setattr(sources, "MAX_MEBIBYTES", 1)
    (file := tmp_path / "questions").write_bytes(data)
    with pytest.raises(UserError, match=f"questions: .*{cause}"):
        read_source(str(file), 5)


def test_a_password_is_not_echoed():
    with pytest.raises(UserError) as raised:
        read_source("mysql://me:hunter2@localhost/db", 5)
    assert "hunter2" not in str(raised.value)


def test_a_store_that_is_encrypted_is_refused(tmp_path):
    with Sqlite(tmp_path / "threads.db") as database:
        store_threads(database.saver, {"1": ["a"]})
    with sqlite3.connect(database.location) as connection:
        connection.execute("UPDATE checkpoints SET type = 'msgpack+aes'")
    with pytest.raises(UserError, match="only the app can read"):
        read_source(database.location, 5)
