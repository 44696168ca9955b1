"""From the STORE argument to an open store. The argument may hold a password: never echo it."""

import os
import re
from contextlib import AbstractContextManager
from pathlib import Path

from migrate.errors import UserError
from migrate.threads.passwords import MAY_HOLD_PASSWORD
from migrate.threads.sqlite import open_sqlite
from migrate.threads.store import Store

POSTGRES_SCHEME = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)


def open_store(location: str, *, writable: bool) -> AbstractContextManager[Store]:
    if scheme := POSTGRES_SCHEME.match(location):
        try:
            from migrate.threads.postgres import open_postgres
        except ImportError as error:
            raise UserError("PostgreSQL needs a driver: pip install 'psycopg[binary]'") from error
        return open_postgres("postgresql://" + location[scheme.end() :], writable=writable)
    path = re.sub(r"^sqlite(\+\w+)?:///", "", location)
    if MAY_HOLD_PASSWORD.search(path) and not os.path.isfile(path):
        raise UserError("STORE must be a SQLite file or a postgresql:// URL")
    return open_sqlite(Path(path), writable=writable)
