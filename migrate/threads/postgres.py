"""The tables of langgraph-checkpoint-postgres, which are the same in Python and JavaScript."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import Jsonb

from migrate.errors import UserError
from migrate.threads.encoding import JSON, UnreadableError, pack, unpack
from migrate.threads.passwords import without_passwords
from migrate.threads.snapshots import BRANCH, SENDS, Key, Snapshot, Write
from migrate.threads.store import Head

AT_KEY = "thread_id = %s AND checkpoint_ns = %s AND checkpoint_id = %s"
# OFFSET 0 keeps the planner on one index look-up for each key, whatever its statistics say.
KEYS = "unnest(%s::text[], %s::text[], %s::text[]) AS k(thread, namespace, id)"
AT_EACH_KEY = "thread_id = k.thread AND checkpoint_ns = k.namespace AND checkpoint_id = k.id"
CONNECT_SECONDS = 10
BAD_URL = "STORE is not a valid PostgreSQL URL. Percent-encode @ / ? # and % in its password."


@contextmanager
def open_postgres(url: str, *, writable: bool) -> Iterator["PostgresStore"]:
    settings = _settings(url)
    address = ":".join(str(settings[part]) for part in ("host", "port") if part in settings)
    name = without_passwords(f"postgresql://{address}/{settings.get('dbname', '')}")
    try:
        with psycopg.connect(**settings, autocommit=True, prepare_threshold=None) as connection:
            connection.read_only = not writable
            yield PostgresStore(name, connection)
    except psycopg.errors.UndefinedTable:
        raise UserError(f"{name}: this database has no LangGraph checkpoint tables") from None
    except psycopg.errors.UndefinedColumn:
        raise UserError(f"{name}: its tables are not those of PostgresSaver") from None
    except psycopg.Error as error:
        message = without_passwords(str(error))
        for secret in filter(None, [settings.get("password"), os.environ.get("PGPASSWORD")]):
            message = message.replace(secret, "***")
        raise UserError(f"{name}: {message}") from None


def _settings(url: str) -> dict[str, Any]:
    """Parse the URL, or refuse it without quoting it.

    The driver's own complaints quote the URL, and a misread password would become the host.
    """
    rest = url.partition("://")[2]
    if rest.count("@") > 1 or ("@" in rest and any(c in rest.partition("@")[0] for c in "/?")):
        raise UserError(BAD_URL)
    try:
        settings = conninfo_to_dict(url)
    except (psycopg.Error, ValueError):
        raise UserError(BAD_URL) from None
    if not re.fullmatch(r"[\d,]*", str(settings.get("port", ""))):  # user:password, with no @host
        raise UserError(BAD_URL)
    return {"connect_timeout": CONNECT_SECONDS, **settings}


class PostgresStore:
    def __init__(self, name: str, connection: psycopg.Connection[Any]) -> None:
        self.name, self._connection = name, connection
        described = connection.execute("SELECT * FROM checkpoint_writes LIMIT 0").description or []
        path = [column.name for column in described if column.name == "task_path"]
        self._write_columns = ["task_id", "idx", "channel", "type", "blob", *path]

    def _rows(self, query: str, parameters: Sequence[Any]) -> list[Any]:
        with self._connection.transaction():
            # On large tables the server would compile each query, which takes longer than its run.
            self._connection.execute("SET LOCAL jit = off")
            return self._connection.execute(query.encode(), parameters, binary=True).fetchall()

    def roots(self, after: str | None, limit: int) -> list[Key]:
        # Hops from thread to thread through the index, however many checkpoints each has.
        first = (
            "SELECT thread_id FROM checkpoints WHERE checkpoint_ns = '' AND thread_id {}"
            " ORDER BY thread_id LIMIT 1"
        )
        rows = self._rows(
            f"WITH RECURSIVE t(id) AS (({first.format('>= %s' if after is None else '> %s')})"
            f" UNION ALL SELECT ({first.format('> t.id')}) FROM t WHERE id IS NOT NULL)"
            " SELECT id, (SELECT checkpoint_id FROM checkpoints WHERE thread_id = t.id"
            " AND checkpoint_ns = '' ORDER BY checkpoint_id DESC LIMIT 1)"
            " FROM t WHERE id IS NOT NULL LIMIT %s",
            (after or "", limit),
        )
        return [Key(thread, "", newest) for thread, newest in rows]

    def heads(self, threads: Sequence[str]) -> list[Head]:
        rows = self._rows(
            "SELECT k.thread, h.* FROM unnest(%s::text[]) AS k(thread), LATERAL ("
            " SELECT DISTINCT ON (checkpoint_ns) checkpoint_ns, checkpoint_id,"
            " metadata -> 'parents' FROM checkpoints WHERE thread_id = k.thread"
            " ORDER BY checkpoint_ns DESC, checkpoint_id DESC) AS h",
            (list(threads),),
        )
        return [Head(Key(*key), parents or {}) for *key, parents in rows]

    def read(self, keys: Sequence[Key], *, state: bool = True) -> dict[Key, Snapshot]:
        if not keys:
            return {}
        columns = [list(column) for column in zip(*keys, strict=True)]
        found = {}
        for *key, parent, checkpoint, metadata, blobs in self._rows(
            "SELECT k.*, c.parent_checkpoint_id, c.checkpoint, c.metadata, ARRAY("
            " SELECT (SELECT ARRAY[convert_to(channel, 'UTF8'), convert_to(type, 'UTF8'), blob]"
            " FROM checkpoint_blobs WHERE thread_id = k.thread AND checkpoint_ns = k.namespace"
            " AND channel = v.key AND version = v.value"
            " UNION ALL SELECT '{NULL,NULL,NULL}' LIMIT 1)"
            " FROM jsonb_each_text(c.checkpoint -> 'channel_versions') AS v"
            f" WHERE %s OR v.key = %s OR starts_with(v.key, %s)) FROM {KEYS},"
            f" LATERAL (SELECT * FROM checkpoints WHERE {AT_EACH_KEY} OFFSET 0) AS c",
            (state, SENDS, BRANCH, *columns),
        ):
            found[Key(*key)] = snapshot = Snapshot(Key(*key), parent, checkpoint, metadata)
            values = checkpoint.setdefault("channel_values", {})
            for channel, kind, data in blobs:
                snapshot.holds_json |= kind == JSON.encode()
                try:
                    if kind not in (None, b"empty"):
                        values[channel.decode()] = unpack(kind.decode(), data)
                except UnreadableError as error:
                    snapshot.unreadable = str(error)
        for row in self._rows(
            f"SELECT k.*, w.* FROM {KEYS}, LATERAL (SELECT {', '.join(self._write_columns)}"
            f" FROM checkpoint_writes WHERE {AT_EACH_KEY} ORDER BY task_id, idx OFFSET 0) AS w",
            columns,
        ):
            if owner := found.get(Key(*row[:3])):
                owner.writes.append(Write(*row[3:]))
        return found

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with self._connection.transaction():
            self._connection.execute("SET LOCAL lock_timeout = '10s'")
            self._connection.execute(
                "LOCK checkpoint_blobs, checkpoints, checkpoint_writes IN SHARE ROW EXCLUSIVE MODE"
            )
            yield

    def add(self, snapshot: Snapshot) -> None:
        key, versions, inline = snapshot.key, snapshot.checkpoint["channel_versions"], {}
        for channel, value in snapshot.values.items():
            if value is None or isinstance(value, str | int | float):
                inline[channel] = value
            elif channel in versions:
                self._connection.execute(
                    "INSERT INTO checkpoint_blobs (thread_id, checkpoint_ns, channel, version,"
                    " type, blob) VALUES (%s, %s, %s, %s, 'msgpack', %s) ON CONFLICT DO NOTHING",
                    (key.thread, key.namespace, channel, versions[channel], pack(value)),
                )
        checkpoint = Jsonb({**snapshot.checkpoint, "channel_values": inline})
        self._connection.execute(
            "INSERT INTO checkpoints (thread_id, checkpoint_ns, checkpoint_id,"
            " parent_checkpoint_id, checkpoint, metadata) VALUES (%s, %s, %s, %s, %s, %s)",
            (*key, snapshot.parent_id, checkpoint, Jsonb(snapshot.metadata)),
        )
        columns = self._write_columns
        insert = (
            f"INSERT INTO checkpoint_writes (thread_id, checkpoint_ns, checkpoint_id,"
            f" {', '.join(columns)}) VALUES (%s, %s, %s{', %s' * len(columns)})"
            " ON CONFLICT DO NOTHING"
        )
        for write in snapshot.writes:
            self._connection.execute(insert.encode(), (*key, *write[: len(columns)]))

    def remove(self, key: Key) -> None:
        self._connection.execute(
            "DELETE FROM checkpoint_blobs AS b WHERE thread_id = %s AND checkpoint_ns = %s"
            " AND ARRAY[%s::text] = ARRAY(SELECT checkpoint_id FROM checkpoints AS c"
            " WHERE c.thread_id = b.thread_id AND c.checkpoint_ns = b.checkpoint_ns"
            " AND c.checkpoint -> 'channel_versions' ->> b.channel = b.version)",
            key,
        )
        self._connection.execute(f"DELETE FROM checkpoints WHERE {AT_KEY}", key)
        self._connection.execute(f"DELETE FROM checkpoint_writes WHERE {AT_KEY}", key)
