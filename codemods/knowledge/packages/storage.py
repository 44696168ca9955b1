"""The releases of savers and stores that need a change to an existing database.

From such a release on, every request fails until `setup()` has run on that database.
scripts/check_storage.py proves each row on a real PostgreSQL. The savers for SQLite, and
JavaScript's PostgresStore, call `setup()` by themselves.
"""

from dataclasses import dataclass

from codemods.knowledge.codes.upgrade import TABLES_CHANGE
from codemods.model.findings import Finding, Location


@dataclass(frozen=True)
class TableChange:
    """From `release` of `package` on, the class `name` uses `column`, which `setup()` adds."""

    package: str
    release: str
    name: str
    column: str
    # The code that makes the change, given the database's address as `url`.
    command: str

    def finding(self, location: Location) -> Finding:
        """Tell the owner what to do about a raise past this change."""
        message = (
            f"Run `setup()` on your database before you deploy. From {self.package} "
            f"{self.release}, {self.name} uses the column `{self.column}`, and every request fails "
            "without it."
        )
        remedy = (
            f"With the new packages installed, run `{self.command}` once for each database. The "
            "old app goes on working afterwards."
        )
        return TABLES_CHANGE.at(location, message, remedy=remedy)


# The Python saver's releases from this one on run beside 1.x, as long as langgraph-checkpoint is
# below 3. So a pin of one need not move, unless another package needs the later checkpoint.
OLDEST_SAVER_FOR_V1, CHECKPOINT_FOR_NEW_SAVERS = "2.0.3", "3"

PYTHON_TABLE_CHANGES = (
    TableChange(
        "langgraph-checkpoint-postgres",
        "2.0.12",
        "PostgresSaver",
        "checkpoint_writes.task_path",
        "with PostgresSaver.from_conn_string(url) as saver: saver.setup()",
    ),
    TableChange(
        "langgraph-checkpoint-postgres",
        "2.0.17",
        "PostgresStore",
        "store.ttl_minutes",
        "with PostgresStore.from_conn_string(url) as store: store.setup()",
    ),
)
SCRIPT_TABLE_CHANGES = (
    TableChange(
        "@langchain/langgraph-checkpoint-postgres",
        "1.1.0",
        "PostgresSaver",
        "checkpoint_writes.task_path",
        "await PostgresSaver.fromConnString(url).setup()",
    ),
)
