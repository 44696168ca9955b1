"""Converting and reverting one thread: each is one transaction, and only if nothing moved."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Literal

from migrate.threads.app import App, NotConvertibleError
from migrate.threads.backups import Backups
from migrate.threads.conversion import Conversion
from migrate.threads.encoding import UnreadableError
from migrate.threads.listing import Paused
from migrate.threads.marks import Mark
from migrate.threads.runs import Run, fingerprint, newest_root, read_runs
from migrate.threads.snapshots import Key
from migrate.threads.store import Store

# A run that recorded neither an interrupt nor an error may simply be in the middle of a step.
QUIET_TIME = timedelta(minutes=10)
FINISH_ON_OLD = "Finish it on the old app."

Status = Literal["paused", "unreadable", "converted", "unchanged", "reverted", "left"]


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: str = ""
    interrupt_ids: dict[str, str] = field(default_factory=dict)
    """The new id of each interrupt, by its old one."""


def as_listed(paused: Paused, status: Status) -> Outcome:
    if not paused.run.snapshot.is_legible:
        return Outcome(
            "unreadable", f"{paused.obstacle}. If it is paused, finish it on the old app."
        )
    return Outcome(status, paused.obstacle and f"{paused.obstacle}. {FINISH_ON_OLD}")


def convert(store: Store, app: App, backups: Backups, paused: Paused) -> Outcome:
    if paused.obstacle:
        return as_listed(paused, "left")
    try:
        return _convert(store, app, backups, paused)
    except (NotConvertibleError, UnreadableError) as error:
        return Outcome("left", f"{error}. {FINISH_ON_OLD}")


def _convert(store: Store, app: App, backups: Backups, paused: Paused) -> Outcome:
    run = paused.run
    added = Conversion(store, app, run).snapshots
    if not added:
        return Outcome("unchanged", "the migrated app resumes it as it is.")
    if not run.is_stopped and _age(paused) < QUIET_TIME:
        return Outcome("left", "it may still be running. Convert it again in ten minutes.")

    mark = Mark(run.snapshot.key.id, fingerprint(run.snapshots), fingerprint(added))
    added[0].metadata.update(mark.as_metadata())
    backups.save(run.snapshots)
    with store.exclusive():
        if _still_at(store, run.snapshot.key, mark.original) is None:
            return Outcome("left", "it moved on meanwhile. Run the command again.")
        for snapshot in added:
            store.add(snapshot)
    pairs = zip(run.snapshot.interrupts, added[0].interrupts, strict=False)
    ids = {old["id"]: new["id"] for old, new in pairs if old.get("id") not in (None, new["id"])}
    return Outcome("converted", "", ids)


def revert(store: Store, backups: Backups, root: Key, mark: Mark) -> Outcome:
    original = root._replace(id=mark.original_id)
    saved = backups.load(original)
    with store.exclusive():
        run = _still_at(store, root, mark.converted)
        if run is None:
            return Outcome(
                "left", "it has been run since its conversion. Finish it on the new app."
            )
        present = store.read([original, *(snapshot.key for snapshot in saved)])
        if original not in present and not saved:
            return Outcome("left", f"its old checkpoint is neither stored nor in {backups.folder}.")
        for snapshot in run.snapshots:
            store.remove(snapshot.key)
        for snapshot in saved:
            if snapshot.key not in present:
                store.add(snapshot)
    return Outcome("reverted")


def _still_at(store: Store, root: Key, expected: str) -> Run | None:
    run = read_runs(store, [root]).get(root) if newest_root(store, root.thread) == root else None
    return run if run and fingerprint(run.snapshots) == expected else None


def _age(paused: Paused) -> timedelta:
    return datetime.now(timezone.utc) - datetime.fromisoformat(paused.since)
