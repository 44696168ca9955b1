"""Paging through a store for the threads that stopped under the old graph."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from migrate.threads.encoding import Packed, UnreadableError
from migrate.threads.marks import Mark, read_mark
from migrate.threads.passwords import without_passwords
from migrate.threads.recognition import has_worker_just_run, is_old_team
from migrate.threads.runs import Run, fingerprint, newest_root, read_runs
from migrate.threads.snapshots import KNOWN_VERSION, SENDS, Key, Snapshot
from migrate.threads.store import Store

PAGE_SIZE = 200
LONGEST_SUMMARY = 200
STORED_AS_JSON = "it is stored as JSON, as JavaScript's savers do, so it cannot be converted"


@dataclass
class Paused:
    run: Run
    workers: list[str]
    """The node that each old team is at, from the outermost in."""
    obstacle: str = ""
    """Why it cannot be converted, if the store alone shows that."""

    @property
    def id(self) -> str:
        return self.run.snapshot.key.thread

    @property
    def since(self) -> str:
        return max(str(snapshot.checkpoint.get("ts", "")) for snapshot in self.run.snapshots)

    @property
    def waits_for(self) -> str:
        """What the thread needs to go on. Empty if that cannot be read."""
        root = self.run.snapshot
        try:
            if interrupts := self.run.interrupts:
                questions = ", ".join(_show(one.get("value")) for one in interrupts)
                return _summary(f"an answer to {questions}")
            for write in root.writes:
                if write.is_failure:
                    return _summary(f"a retry after {_error_text(write.value)}")
        except UnreadableError:
            return ""
        return "its next step" if root.is_legible else ""


class Scan:
    """One pass over a store, or over the named threads."""

    def __init__(self, store: Store, threads: Sequence[str] = ()) -> None:
        self._store, self._threads = store, threads
        self.count = 0

    def roots(self) -> Iterator[list[Snapshot]]:
        for page in self._pages():
            self.count += len(page)
            found = self._store.read(page, state=False)
            yield [found[key] for key in page if key in found]

    def paused(self) -> Iterator[Paused]:
        for page in self.roots():
            unfinished = [root.key for root in page if _may_be_unfinished(root)]
            for run in read_runs(self._store, unfinished).values():
                try:
                    paused = self._judge(run)
                except UnreadableError as error:
                    paused = Paused(run, [], str(error))
                if paused:
                    yield paused

    def _pages(self) -> Iterator[list[Key]]:
        if self._threads:
            yield [key for thread in self._threads if (key := newest_root(self._store, thread))]
            return
        after = None
        while page := self._store.roots(after, PAGE_SIZE):
            yield page
            after = page[-1].thread

    def _judge(self, run: Run) -> Paused | None:
        if run.snapshot.is_early and self._has_ended(run):
            return None
        legible = [level for level in run.walk() if level.snapshot.is_legible]
        teams = [level for level in legible if is_old_team(self._store, level)]
        workers = ["+".join(team.snapshot.next_nodes) for team in teams]
        if obstacle := next(filter(None, map(_unknown_form, run.snapshots)), ""):
            return Paused(run, workers, obstacle)
        if (mark := read_mark(run.snapshot)) and self._is_outdated(run, mark):
            return Paused(
                run, workers, "the old app ran it after its conversion: --revert it first"
            )
        if not teams:
            return None
        is_json = any(snapshot.is_json for snapshot in run.snapshots)
        return Paused(run, workers, STORED_AS_JSON if is_json else "")

    def _has_ended(self, run: Run) -> bool:
        """Tell whether a thread of an early release is finished. Its checkpoint alone may not."""
        root = run.snapshot
        if root.unreadable or root.is_unfinished or run.children:
            return False
        if has_worker_just_run(self._store, run):
            return False
        # Those releases keep the pending Sends with the checkpoint before.
        before = self._store.read([root.key._replace(id=root.parent_id or "")], state=False)
        return all(write.channel != SENDS for one in before.values() for write in one.writes)

    def _is_outdated(self, run: Run, mark: Mark) -> bool:
        if fingerprint(run.snapshots) != mark.converted:
            return False
        original = run.snapshot.key._replace(id=mark.original_id)
        old = read_runs(self._store, [original]).get(original)
        return old is not None and fingerprint(old.snapshots) != mark.original


def _may_be_unfinished(root: Snapshot) -> bool:
    try:
        return not root.is_legible or root.is_early or bool(root.unreadable) or root.is_unfinished
    except UnreadableError:
        return True


def _unknown_form(snapshot: Snapshot) -> str:
    version = snapshot.checkpoint.get("v")
    if snapshot.unreadable:
        return snapshot.unreadable
    if snapshot.is_early:
        return f"an early LangGraph stored it (version {version}), so it cannot be converted"
    if version != KNOWN_VERSION:
        return f"its checkpoint has version {version}, and none after {KNOWN_VERSION} is known"
    if snapshot.unknown_channel:
        return f"its checkpoint has a channel of an unknown kind, {snapshot.unknown_channel}"
    return ""


def _error_text(error: Any) -> str:
    """Spell a stored error. JavaScript stores its name and its message apart."""
    if isinstance(error, dict):
        return f"{error.get('name')}: {error.get('message')}"
    return str(error)


def _show(value: Any) -> str:
    def plain(item: Any) -> Any:
        return item.arguments if isinstance(item, Packed) else repr(item)

    return json.dumps(value, ensure_ascii=False, default=plain, skipkeys=True)


def _summary(text: str) -> str:
    text = without_passwords(text)
    return text if len(text) <= LONGEST_SUMMARY else text[: LONGEST_SUMMARY - 3] + "..."
