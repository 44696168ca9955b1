"""The note in a converted checkpoint's metadata, which says where it came from."""

from typing import Any, NamedTuple

from migrate.errors import UserError
from migrate.threads.snapshots import Snapshot

MARK = "supervisor_migrate"
VERSION = 1


class Mark(NamedTuple):
    original_id: str
    original: str
    """The fingerprint of the run that was converted."""
    converted: str
    """The fingerprint of what it became."""

    def as_metadata(self) -> dict[str, Any]:
        return {MARK: {"version": VERSION, **self._asdict()}}


def read_mark(snapshot: Snapshot) -> Mark | None:
    stored = snapshot.metadata.get(MARK)
    if not isinstance(stored, dict):
        return None
    if stored.get("version") != VERSION:
        raise UserError(
            f"thread {snapshot.key.thread} was converted by a newer supervisor-migrate. Upgrade it."
        )
    return Mark(*(stored[name] for name in Mark._fields))
