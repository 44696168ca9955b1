"""Bad stores get a clear error, and no password is ever printed."""

import sqlite3
from contextlib import closing

import pytest

from tests.migrate.threads import stories
from tests.migrate.threads.server import PASSWORD
from tests.migrate.threads.stories import Thread, paused


def refused(sandbox, *arguments):
    result = sandbox.migrate("threads", *arguments)
    assert (result.status, result.out) == (2, "")
    assert "unexpected" not in result.err
    assert "hunter2" not in result.err
    assert "s3cret" not in result.err
    return result.err


def test_files_that_are_no_store(sandbox):
    sandbox.write({"notes.txt": "Not a database, and long enough to show it."})
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.execute("CREATE TABLE orders (id)")
    assert "gone.db: no such file" in refused(sandbox, "gone.db", "--convert")
    assert "notes.txt: file is not a database" in refused(sandbox, "notes.txt")
    assert "shop.db: this database has no LangGraph" in refused(sandbox, "shop.db")
    assert sorted(sandbox.files()) == ["notes.txt", "shop.db"]


@pytest.mark.parametrize("scheme", ["sqlite:///", "sqlite+aiosqlite:///"])
def test_a_sqlite_url(sqlite, sandbox, scheme):
    paused(sqlite)
    assert sandbox.migrate("threads", scheme + sqlite.location).status == 1


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg"])
def test_a_postgres_url(postgres, sandbox, scheme):
    paused(postgres)
    result = sandbox.migrate("threads", postgres.location.replace("postgresql", scheme, 1))
    assert result.status == 1
    assert "1 thread in postgresql://127.0.0.1:" in result.out
    assert PASSWORD not in result.out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (PASSWORD, "hunter2", "password authentication failed"),
        (PASSWORD, "hunter2@s3cret", "Percent-encode"),
        (PASSWORD, "hunter2/s3cret", "Percent-encode"),
        (PASSWORD, "hunter2?s3cret", "Percent-encode"),
        (PASSWORD, "hunter2%s3cret", "Percent-encode"),
        ("/postgres", "/nowhere", "does not exist"),
        ("/postgres", "/template1", "no LangGraph checkpoint tables"),
        ("/postgres", f"/postgres&password={PASSWORD}", "does not exist"),
        ("/postgres", f"/postgres?pasword={PASSWORD}", "not a valid PostgreSQL URL"),
    ],
)
def test_a_wrong_url(postgres_url, sandbox, old, new, cause):
    assert cause in refused(sandbox, postgres_url.replace(old, new))


def test_a_url_that_lacks_its_host(sandbox):
    assert "not a valid PostgreSQL URL" in refused(sandbox, f"postgresql://127.0.0.1:{PASSWORD}")


@pytest.mark.parametrize(
    "arguments",
    [
        ["mysql://app:hunter2@127.0.0.1/db"],
        ["app:hunter2@127.0.0.1/db"],
        ["host=127.0.0.1 password=hunter2"],
        ["host=127.0.0.1", "user=app", "password=hunter2"],
        ["STORE", "URL"],
        ["STORE", ".", "URL"],
        ["STORE", "--store=URL"],
        ["STORE", "--format", "URL"],
        ["STORE", "--thread", "URL"],
        ["STORE", "--convert", "--python", "URL"],
    ],
)
def test_a_url_in_the_wrong_place(sqlite, sandbox, arguments):
    url = f"postgresql://app:{PASSWORD}@127.0.0.1/db"
    assert refused(
        sandbox, *(a.replace("URL", url).replace("STORE", sqlite.location) for a in arguments)
    )


def test_a_password_in_a_stored_error(sqlite, threads):
    name = f"postgresql://app:{PASSWORD}@127.0.0.1/db"

    def story(cast):
        def connect():
            raise stories.OutageError(name)

        return cast.leading(cast.worker("booking", "connect", [stories.source("connect", connect)]))

    Thread(sqlite.saver).start(story)
    assert "postgresql://app:***@127.0.0.1/db" in threads(sqlite).out
