"""Time `migrate threads` on stores of two sizes, and print the table.

Run `python -m benchmarks.threads` at the top of the repository, with the dev extra installed.
"""

import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from typing import Any

import psycopg
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command, interrupt
from langgraph_supervisor import create_supervisor

from benchmarks.timing import Cost
from tests.migrate.threads.server import NoServerError, postgres_server

SIZES = (10_000, 100_000)
PAUSED_ONE_IN = 20
# In a small process of its own: a child's peak memory starts at its parent's.
MEASURE = """
import sys
from benchmarks.timing import MIGRATE, measure
print(*vars(measure([MIGRATE, "threads", sys.argv[1]], ".", status=1)).values())
"""


class Model(GenericFakeChatModel):
    def bind_tools(self, *args: Any, **kwargs: Any) -> Any:
        return self


def model(tool: str) -> Model:
    call = AIMessage("", tool_calls=[{"name": tool, "args": {}, "id": tool}])
    return Model(messages=iter([call, AIMessage("It is booked. " * 10)]))


def pay() -> Any:
    """Pay, once approved."""
    return interrupt("approve?")


def write_originals(saver: Any) -> None:
    """Two real runs on the library, with every checkpoint that they leave."""
    saver.setup()
    for name in ("paused", "finished"):
        workers: list[Any] = [create_agent(model("pay"), [pay], name="booking")]
        app = create_supervisor(workers, model=model("transfer_to_booking")).compile(saver)
        thread: Any = {"configurable": {"thread_id": name}}
        app.invoke({"messages": [("user", "Book a seat.")]}, thread)
        if name == "finished":
            app.invoke(Command(resume="yes"), thread)


def add_copies(execute: Callable[[Any], Any], tables: list[str], first: int, last: int) -> None:
    for table in tables:
        columns = [column[0] for column in execute(f"SELECT * FROM {table} LIMIT 0").description]
        rest = ", ".join(column for column in columns if column != "thread_id")
        execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM numbers"
            f" WHERE n < {last}) INSERT INTO {table} (thread_id, {rest})"
            f" SELECT 'copy-' || (1000000 + n), {rest} FROM numbers CROSS JOIN"
            f" (SELECT * FROM {table} WHERE thread_id IN ('paused', 'finished')) AS original"
            f" WHERE (thread_id = 'paused') = (n % {PAUSED_ONE_IN} = 0)"
        )


def print_rows(name: str, store: str, execute: Callable[[Any], Any], tables: list[str]) -> None:
    stored = 2
    for size in SIZES:
        add_copies(execute, tables, stored + 1, size)
        stored = size
        (checkpoints,) = execute("SELECT count(*) FROM checkpoints").fetchone()
        report = subprocess.check_output([sys.executable, "-c", MEASURE, store])
        cost = Cost(*map(float, report.split()))
        print(
            f"| {name} | {size:,} | {checkpoints:,} | {cost.seconds:.1f} s "
            f"| {cost.cpu_seconds:.1f} s | {cost.peak_mebibytes:.0f} MiB |",
            flush=True,
        )


def on_sqlite() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/threads.db"
        with closing(sqlite3.connect(path, check_same_thread=False, isolation_level=None)) as file:
            write_originals(SqliteSaver(file))
            file.execute("PRAGMA journal_mode = OFF")  # halves the disk that the copying takes
            print_rows("SQLite", path, file.execute, ["checkpoints", "writes"])


def on_postgres() -> None:
    with postgres_server() as url, psycopg.connect(url, autocommit=True) as connection:
        with PostgresSaver.from_conn_string(url) as saver:
            write_originals(saver)
        tables = ["checkpoints", "checkpoint_writes", "checkpoint_blobs"]
        print_rows("PostgreSQL", url, connection.execute, tables)


if __name__ == "__main__":
    print("| store | threads | checkpoints | time | CPU | peak memory |\n" + "|---" * 6 + "|")
    on_sqlite()
    try:
        on_postgres()
    except NoServerError as error:
        sys.exit(f"No PostgreSQL server: {error}")
