"""The tables of langgraph-checkpoint-sqlite, which are the same in Python and JavaScript."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from migrate.errors import UserError
from migrate.threads.encoding import DAMAGED, JSON, UnreadableError, pack, unpack
from migrate.threads.snapshots import Key, Snapshot, Write
from migrate.threads.store import Head

AT_KEY = "WHERE thread_id = ? AND checkpoint_ns = ? AND checkpoint_id = ?"
LOCK_SECONDS = 10
PARTS = ("channel_values", "channel_versions", "versions_seen")


@contextmanager
def open_sqlite(path: Path, *, writable: bool) -> Iterator["SqliteStore"]:
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    uri = f"{path.resolve().as_uri()}?mode={'rw' if writable else 'ro'}"
    try:
        connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=LOCK_SECONDS)
        with closing(connection):
            yield SqliteStore(str(path), connection)
    except sqlite3.Error as error:
        raise UserError(f"{path}: {error}") from error


class SqliteStore:
    def __init__(self, name: str, connection: sqlite3.Connection) -> None:
        self.name, self._connection = name, connection
        columns = {row[1] for row in connection.execute("PRAGMA table_info(writes)")}
        if "checkpoint_id" not in columns:
            raise UserError(f"{name}: this database has no LangGraph checkpoint tables")
        path = ["task_path"] if "task_path" in columns else []
        self._write_columns = ["task_id", "idx", "channel", "type", "value", *path]

    def roots(self, after: str | None, limit: int) -> list[Key]:
        rows = self._connection.execute(
            "SELECT thread_id, '', max(checkpoint_id) FROM checkpoints"
            f" WHERE thread_id {'>=' if after is None else '>'} ? AND checkpoint_ns = ''"
            " GROUP BY thread_id ORDER BY thread_id LIMIT ?",
            (after or "", limit),
        )
        return [Key(*row) for row in rows]

    def heads(self, threads: Sequence[str]) -> list[Head]:
        query = (
            "SELECT thread_id, checkpoint_ns, max(checkpoint_id), metadata FROM checkpoints"
            " WHERE thread_id = ? GROUP BY checkpoint_ns"
        )
        return [
            Head(Key(*key), _metadata(metadata).get("parents") or {})
            for thread in threads
            for *key, metadata in self._connection.execute(query, (thread,))
        ]

    def read(self, keys: Sequence[Key], *, state: bool = True) -> dict[Key, Snapshot]:
        checkpoints = "SELECT parent_checkpoint_id, type, checkpoint, metadata FROM checkpoints"
        writes = f"SELECT {', '.join(self._write_columns)} FROM writes {AT_KEY} ORDER BY 1, 2"
        found = {}
        for key in keys:
            for parent, kind, data, meta in self._connection.execute(
                f"{checkpoints} {AT_KEY}", key
            ):
                pending = [Write(*row) for row in self._connection.execute(writes, key)]
                found[key] = snapshot = Snapshot(key, parent, {}, _metadata(meta), pending)
                snapshot.holds_json = kind == JSON
                try:
                    snapshot.checkpoint = _checkpoint(kind, data, state)
                except UnreadableError as error:
                    snapshot.unreadable = str(error)
        return found

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:  # commits, or rolls back
            yield

    def add(self, snapshot: Snapshot) -> None:
        metadata = json.dumps(snapshot.metadata, ensure_ascii=False).encode()
        self._connection.execute(
            "INSERT INTO checkpoints (thread_id, checkpoint_ns, checkpoint_id,"
            " parent_checkpoint_id, type, checkpoint, metadata) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*snapshot.key, snapshot.parent_id, "msgpack", pack(snapshot.checkpoint), metadata),
        )
        columns = self._write_columns
        self._connection.executemany(
            f"INSERT OR REPLACE INTO writes (thread_id, checkpoint_ns, checkpoint_id,"
            f" {', '.join(columns)}) VALUES (?, ?, ?{', ?' * len(columns)})",
            [(*snapshot.key, *write[: len(columns)]) for write in snapshot.writes],
        )

    def remove(self, key: Key) -> None:
        self._connection.execute(f"DELETE FROM checkpoints {AT_KEY}", key)
        self._connection.execute(f"DELETE FROM writes {AT_KEY}", key)


def _checkpoint(kind: str, data: bytes, state: bool) -> dict[str, Any]:
    checkpoint = unpack(kind, data)
    if not isinstance(checkpoint, dict) or not all(_is_named(checkpoint.get(p)) for p in PARTS):
        raise UnreadableError(DAMAGED)
    if not all(map(_is_named, checkpoint["versions_seen"].values())):
        raise UnreadableError(DAMAGED)
    if not state:  # a page of long conversations would not fit in memory
        checkpoint["channel_values"].pop("messages", None)
    return checkpoint


def _is_named(part: Any) -> bool:
    return isinstance(part, dict) and all(isinstance(name, str) for name in part)


def _metadata(data: bytes | str | None) -> dict[str, Any]:
    try:
        metadata = json.loads(data or "{}")
    except ValueError:
        return {}
    return metadata if isinstance(metadata, dict) else {}
