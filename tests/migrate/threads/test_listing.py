import random
from datetime import datetime, timezone
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.types import interrupt

from migrate.threads import listing
from tests.codemods.python.runtime.kit import ask, node_worker, react_agent
from tests.migrate.threads import stories
from tests.migrate.threads.stories import YES, Thread, paused, statuses


def asking(question):
    def work(state):
        return {"messages": [AIMessage(interrupt(question))]}

    return lambda cast: cast.leading(node_worker("booking", work))


def test_what_is_listed(database, threads):
    began = datetime.now(timezone.utc)
    paused(database, "asks")
    paused(database, "failed", stories.failed_tool)
    paused(database, "held", stories.pause_before_tools)
    for name, story in [("done", stories.one_worker), ("paid", stories.react_worker_model_fails)]:
        thread = Thread(database.saver, name)
        thread.send(thread.start(story), YES)
    rows, result = database.rows(), threads(database)
    document = result.document
    assert (result.status, document["version"], document["scanned"]) == (1, 1, 5)
    assert [(one["id"], one["workers"], one["waits_for"]) for one in document["threads"]] == [
        ("asks", ["booking"], 'an answer to "approve?"'),
        ("failed", ["booking"], "a retry after OutageError('receipt is down')"),
        ("held", ["booking"], "its next step"),
        ("paid", ["booking"], "a retry after OutageError('booking is down')"),
    ]
    assert all(datetime.fromisoformat(one["since"]) >= began for one in document["threads"])
    assert database.rows() == rows


def test_as_text(sqlite, sandbox):
    assert sandbox.migrate("threads", sqlite.location).out.endswith(": nothing to do.\n")
    paused(sqlite, "t\x1b[2J", stories.nested_teams)
    first, total, advice = sandbox.migrate("threads", sqlite.location).out.splitlines()
    assert ': paused in office > travel > booking, waits for an answer to "approve?" since' in first
    assert "\x1b" not in first
    assert total == f"1 thread in {sqlite.location}: 1 paused."
    assert "--convert" in advice


def test_a_long_question_is_cut(sqlite, threads):
    paused(sqlite, story=asking({"text": "x" * 5000}))
    assert len(threads(sqlite).document["threads"][0]["waits_for"]) == listing.LONGEST_SUMMARY


def test_pauses_of_other_graphs_are_not_listed(sqlite, threads):
    def plain_agent(cast):
        return react_agent(cast.model("agent", "pay"), cast.booking_tools(), **cast.saved)

    Thread(sqlite.saver, "agent").start(plain_agent)
    for story in (stories.nested_teams, stories.inside_a_router, stories.post_model_hook):
        thread = Thread(sqlite.saver, story.__name__)
        assert "__interrupt__" in thread.send(thread.build(story, "tools"), ask())
    result = threads(sqlite)
    assert (result.status, statuses(result)) == (0, {})


def test_pages_and_odd_ids(database, threads, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    names = ["'; DROP TABLE checkpoints; --", "%s", "../up", "a|b:c", "é{}"]
    new = [paused(database, name)[1] for name in names][-1]
    assert statuses(threads(database)) == dict.fromkeys(names, "paused")
    chosen = threads(database, "--convert", "--thread", names[0], "--thread=../up", apps=[new])
    assert statuses(chosen) == {names[0]: "converted", "../up": "converted"}
    assert sorted(statuses(threads(database))) == ["%s", "a|b:c", "é{}"]
    missing = threads(database, "--thread", "nobody")
    assert (missing.status, "has no thread nobody" in missing.err) == (2, True)


def test_the_file_is_not_written(sqlite, threads):
    paused(sqlite)
    sqlite.saver.conn.close()
    before = Path(sqlite.location).read_bytes()
    assert statuses(threads(sqlite)) == {"t": "paused"}
    assert Path(sqlite.location).read_bytes() == before


class Reversed(JsonPlusSerializer):
    """Names its format as EncryptedSerializer does."""

    def dumps_typed(self, obj):
        kind, data = super().dumps_typed(obj)
        return f"{kind}+aes", data[::-1]

    def loads_typed(self, data):
        return super().loads_typed((data[0].removesuffix("+aes"), data[1][::-1]))


def test_an_encrypted_store_is_not_taken_for_an_idle_one(database, threads):
    database.saver.serde = Reversed()
    _, new = paused(database)
    rows = database.rows()
    for flags in ([], ["--convert"]):
        result = threads(database, *flags, apps=[new])
        assert (result.status, database.rows()) == (1, rows)
        assert "only the app can read" in result.document["threads"][0]["reason"]


@pytest.mark.usefixtures("long_after")
def test_a_damaged_thread_does_not_hide_the_others(sqlite, threads):
    _, new = paused(sqlite, "damaged")
    paused(sqlite, "sound")
    chance, connection = random.Random(8), sqlite.saver.conn
    place, whole = connection.execute(
        "SELECT rowid, checkpoint FROM checkpoints WHERE thread_id = 'damaged'"
        " AND checkpoint_ns = '' ORDER BY checkpoint_id DESC"
    ).fetchone()
    for _ in range(150):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        connection.execute("UPDATE checkpoints SET checkpoint = ? WHERE rowid = ?", (data, place))
        result = threads(sqlite)
        assert result.err == ""
        assert statuses(result)["sound"] == "paused"
    connection.execute("UPDATE checkpoints SET checkpoint = ? WHERE rowid = ?", (whole[:99], place))
    result = threads(sqlite, "--convert", apps=[new])
    assert statuses(result) == {"damaged": "unreadable", "sound": "converted"}
