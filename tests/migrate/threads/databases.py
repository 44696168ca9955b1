"""Real stores, written by the real savers."""

import sqlite3
from contextlib import AbstractContextManager

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from psycopg.rows import dict_row


class Database(AbstractContextManager):
    def __enter__(self):
        self.connect()
        self.saver.setup()
        for table in self.tables:
            self.execute(f"DELETE FROM {table}")
        return self

    def __exit__(self, *error):
        self.saver.conn.close()

    def execute(self, statement):
        return self.saver.conn.execute(statement)

    def rows(self, thread=None):
        """Every row of the store, or of one thread."""
        where = f"WHERE thread_id = '{thread}'" if thread else ""
        return {
            (table, repr(row))
            for table in self.tables
            for row in self.execute(f"SELECT * FROM {table} {where}").fetchall()
        }


class Sqlite(Database):
    tables = ("checkpoints", "writes")

    def __init__(self, path):
        self.location = str(path)

    def connect(self):
        connection = sqlite3.connect(self.location, check_same_thread=False, isolation_level=None)
        connection.execute("PRAGMA synchronous = OFF")
        self.saver = SqliteSaver(connection)


class Postgres(Database):
    tables = ("checkpoints", "checkpoint_writes", "checkpoint_blobs")

    def __init__(self, url):
        self.location = url

    def connect(self):
        connection = psycopg.connect(self.location, autocommit=True, row_factory=dict_row)
        self.saver = PostgresSaver(connection)
