import json
import os
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import pytest

from migrate.commands import threads as command
from migrate.threads import app_script, changes
from migrate.threads.app import App
from tests.migrate.threads.databases import Postgres, Sqlite
from tests.migrate.threads.server import NoServerError, postgres_server


@pytest.fixture(scope="session")
def postgres_url():
    with ExitStack() as stack:
        try:
            url = stack.enter_context(postgres_server())
        except NoServerError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No PostgreSQL server: {error}")
        yield url


@pytest.fixture
def sqlite(tmp_path):
    with Sqlite(tmp_path / "threads.db") as database:
        yield database


@pytest.fixture
def postgres(postgres_url):
    with Postgres(postgres_url) as database:
        yield database


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def threads(sandbox, monkeypatch):
    """Runs the command, with the graphs in `apps` for those that it would load in a child."""

    def run(database, *flags, apps=()):
        def call(function, argument):
            given = json.loads(json.dumps(argument))
            return json.loads(json.dumps(getattr(app_script, function)(list(apps), given)))

        @contextmanager
        def loaded(path, python):
            yield App(call)

        monkeypatch.setattr(command, "_migrated_app", loaded)
        return sandbox.migrate("threads", database.location, "--format=json", *flags)

    return run


@pytest.fixture
def long_after(monkeypatch):
    """No thread can still be running."""
    monkeypatch.setattr(changes, "QUIET_TIME", timedelta(0))
