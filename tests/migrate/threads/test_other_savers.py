"""Threads that JavaScript, or an early LangGraph, stored."""

import gzip
import subprocess
from pathlib import Path

import psycopg
import pytest

from migrate.check.live.sources import read_source
from tests.migrate.check.samples import program
from tests.migrate.threads.stories import paused, statuses

HERE = Path(__file__).parent
STOPPED = dict.fromkeys(("after_the_worker", "asks", "before_the_worker"), "paused")


def assert_listed_and_not_converted(sandbox, store):
    listed = sandbox.migrate("threads", store, "--format=json")
    assert (listed.status, listed.document["scanned"], statuses(listed)) == (1, 5, STOPPED)
    asks = listed.document["threads"][1]
    assert (asks["workers"], asks["waits_for"]) == (["booking"], 'an answer to "approve?"')
    assert "--convert" not in sandbox.migrate("threads", store).out
    assert sandbox.migrate("threads", store, "--thread=done", "--thread=done_twice").status == 0
    assert read_source(store, 1).conversations[0].questions[0].text == "Book it."


@pytest.mark.parametrize("sample", sorted(HERE.glob("samples/*.gz")), ids=lambda path: path.stem)
def test_sqlite(sample, tmp_path, sandbox):
    (store := tmp_path / "threads.db").write_bytes(gzip.decompress(sample.read_bytes()))
    assert_listed_and_not_converted(sandbox, str(store))


def test_javascripts_saver_for_postgres(postgres_url, sandbox):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE javascript")
    address, mark, options = postgres_url.partition("?")
    store = f"{address.rpartition('/')[0]}/javascript{mark}{options}"
    subprocess.run([program("node"), HERE / "javascript_threads.mjs", store], check=True)
    assert_listed_and_not_converted(sandbox, store)


def test_a_channel_of_an_unknown_kind_is_never_taken_for_finished(sqlite, threads):
    paused(sqlite)
    connection = sqlite.saver.conn
    connection.execute("DELETE FROM writes")
    for row, data in connection.execute("SELECT rowid, checkpoint FROM checkpoints").fetchall():
        renamed = data.replace(b"branch:to:", b"signal:to:")
        connection.execute("UPDATE checkpoints SET checkpoint = ? WHERE rowid = ?", (renamed, row))
    assert statuses(threads(sqlite)) == {"t": "unreadable"}
