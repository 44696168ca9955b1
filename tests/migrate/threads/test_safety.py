"""Whatever happens during or after a conversion, nothing is lost."""

import os
import signal
import sqlite3
import stat
import warnings
from itertools import count

import psycopg
import pytest

from migrate.threads.backups import Backups
from tests.migrate.threads import stories
from tests.migrate.threads.stories import YES, Thread, paused, statuses

STEPS = ["reserve", "pay"]


def finishes(thread, app):
    thread.send(app, YES)
    return thread.done in (STEPS, ["greet", *STEPS]) and not app.get_state(thread.config).next


def test_it_only_adds_and_a_second_run_changes_nothing(database, threads):
    thread, new = paused(database)
    before = database.rows()
    threads(database, "--convert", apps=[new])
    converted = database.rows()
    assert before < converted
    for flags in (["--convert"], []):
        result = threads(database, *flags, apps=[new])
        assert (result.status, statuses(result), database.rows()) == (0, {}, converted)
    assert finishes(thread, new)


@pytest.mark.parametrize(
    "story", [stories.nested_teams, stories.inside_a_router, stories.supervisors_own_tool]
)
def test_revert_restores_every_row(database, threads, story):
    thread, new = paused(database, story=story)
    before = database.rows()
    threads(database, "--convert", apps=[new])
    result = threads(database, "--revert")
    assert (result.status, statuses(result), database.rows()) == (0, {"t": "reverted"}, before)
    assert statuses(threads(database, "--revert")) == {}
    assert finishes(thread, thread.build(story, "library"))


def test_convert_again_after_a_revert(database, threads):
    thread, new = paused(database)
    for flag in ("--convert", "--revert", "--convert"):
        assert threads(database, flag, apps=[new]).status == 0
    assert finishes(thread, new)


def test_revert_keeps_what_the_new_app_did(database, threads):
    thread, new = paused(database, story=stories.two_approvals)
    threads(database, "--convert", apps=[new])
    thread.send(new, YES)
    rows = database.rows()
    result = threads(database, "--revert")
    assert (result.status, statuses(result), database.rows()) == (1, {"t": "left"}, rows)
    assert finishes(thread, new)


def converted_and_pruned(database, threads):
    """A job that keeps only the newest checkpoints has dropped all of the old app's."""
    thread, new = paused(database)
    old = [one.config["configurable"] for one in database.saver.list(thread.config)]
    keys = tuple(key["checkpoint_ns"] + key["checkpoint_id"] for key in old)
    threads(database, "--convert", apps=[new])
    for table in database.tables[:2]:
        database.execute(f"DELETE FROM {table} WHERE checkpoint_ns || checkpoint_id IN {keys}")
    return thread


def test_revert_from_the_backup(database, threads, sandbox):
    thread = converted_and_pruned(database, threads)
    assert stat.S_IMODE((sandbox.root / ".migrate/threads").stat().st_mode) == 0o700
    assert statuses(threads(database, "--revert")) == {"t": "reverted"}
    assert finishes(thread, thread.build(stories.one_worker, "library"))


@pytest.mark.parametrize(("backup", "status"), [(None, 1), (b"\xc1", 2), (b"\x81\xa7version\2", 2)])
def test_no_revert_without_a_sound_backup(sqlite, threads, sandbox, backup, status):
    converted_and_pruned(sqlite, threads)
    (path,) = (sandbox.root / ".migrate/threads").iterdir()
    path.write_bytes(backup) if backup else path.unlink()
    rows, result = sqlite.rows(), threads(sqlite, "--revert")
    assert (result.status, sqlite.rows()) == (status, rows)
    assert ".migrate/threads" in result.out + result.err


def test_nothing_changes_unless_it_was_saved_first(database, threads, sandbox):
    _, new = paused(database)
    sandbox.write({".migrate/threads": "a file in the folder's place"})
    rows, result = database.rows(), threads(database, "--convert", apps=[new])
    assert (result.status, result.out, database.rows()) == (2, "", rows)
    assert ".migrate/threads" in result.err


@pytest.mark.parametrize(
    "story", [stories.one_worker, stories.two_approvals, stories.two_questions]
)
def test_a_thread_that_moves_meanwhile_is_skipped(database, threads, monkeypatch, story):
    thread = Thread(database.saver)
    old, save, rows = thread.start(story), Backups.save, set()

    def save_while_the_old_app_runs(self, snapshots):
        save(self, snapshots)
        thread.send(old, YES)
        rows.update(database.rows())

    monkeypatch.setattr(Backups, "save", save_while_the_old_app_runs)
    result = threads(database, "--convert", apps=[thread.build(story, "tools")])
    assert (result.status, database.rows()) == (1, rows)
    assert "moved on meanwhile" in result.document["threads"][0]["reason"]


def test_a_run_of_the_old_app_that_outlasts_the_conversion_is_noticed(database, threads):
    thread = Thread(database.saver)
    old, new = thread.start(stories.two_approvals), thread.build(stories.two_approvals, "tools")
    loaded_before = old.get_state(thread.config).config
    threads(database, "--convert", apps=[new])
    old.invoke(YES, loaded_before)
    assert "--revert" in threads(database).document["threads"][0]["reason"]
    assert statuses(threads(database, "--revert")) == {"t": "reverted"}
    assert statuses(threads(database, "--convert", apps=[new])) == {"t": "converted"}
    assert finishes(thread, new)


def kill_before_write(number):
    """This process dies before its nth write: a statement, a commit, or the backup's rename."""
    writes, reading = count(1), ("SELECT", "WITH", "PRAGMA", "SET LOCAL jit")

    def step(statement):
        if not statement.startswith(reading) and next(writes) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    def connect(*args, real=sqlite3.connect, **options):
        connection = real(*args, **options)
        connection.set_trace_callback(step)
        return connection

    def execute(self, query, *args, real=psycopg.Connection.execute, **options):
        cursor = real(self, query, *args, **options)
        step(os.fsdecode(query))  # afterwards, to cover the moment before the commit
        return cursor

    def replace(*paths, real=os.replace):
        step("rename")
        real(*paths)

    sqlite3.connect, psycopg.Connection.execute, os.replace = connect, execute, replace


def is_killed(database, number, command):
    database.saver.conn.close()  # a connection must not cross a fork
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child == 0:
        try:
            kill_before_write(number)
            os._exit(command().status)
        finally:
            os._exit(99)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    database.connect()
    assert status in (0, -signal.SIGKILL)
    return status != 0


@pytest.mark.parametrize("flag", ["--convert", "--revert"])
def test_killed_at_every_write(database, threads, flag):
    (first, new), (second, _) = paused(database, "a"), paused(database, "b")

    def run(flag):
        return threads(database, flag, apps=[new])

    def rows():
        return [database.rows("a"), database.rows("b")]

    old = rows()
    run("--convert")
    converted = rows()
    start, end = (old, converted) if flag == "--convert" else (converted, old)
    opposite = "--revert" if flag == "--convert" else "--convert"
    seen = []
    for number in count(1):
        run(opposite)
        assert rows() == start
        if not is_killed(database, number, lambda: run(flag)):
            break
        seen.append([start, [end[0], start[1]]].index(rows()))  # each is wholly one or the other
        assert run(flag).status == 0
        assert rows() == end
    assert min(seen.count(0), seen.count(1)) >= 4
    for thread in (first, second):
        thread.saver = database.saver
        app = thread.build(stories.one_worker, "tools" if flag == "--convert" else "library")
        assert finishes(thread, app)
