"""Prints threads as text or JSON, one by one, so that memory does not grow with the store."""

import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterable
from tempfile import TemporaryFile

from migrate.reports.document import VERSION
from migrate.reports.text import counted, printable
from migrate.threads.changes import Outcome
from migrate.threads.listing import Paused, Scan

Results = Iterable[tuple[Paused, Outcome]]


def print_text(store: str, scan: Scan, results: Results) -> Counter[str]:
    counts: Counter[str] = Counter()
    may_convert = False
    for thread, outcome in results:
        counts[outcome.status] += 1
        may_convert |= outcome.status == "paused" and not thread.obstacle
        where = f" in {' > '.join(thread.workers)}" if thread.workers else ""
        waits = f", waits for {thread.waits_for}" if thread.waits_for else ""
        since = f" since {thread.since[:19].replace('T', ' ')} UTC" if thread.since else ""
        print(printable(f"{thread.id}: {outcome.status}{where}{waits}{since}"))
        for old, new in outcome.interrupt_ids.items():
            print(printable(f"    Interrupt {old} is now {new}."))
        if outcome.reason:
            print(printable(f"    {outcome.reason[0].upper()}{outcome.reason[1:]}"))
    totals = ", ".join(f"{number} {status}" for status, number in sorted(counts.items()))
    print(printable(f"{counted(scan.count, 'thread')} in {store}: {totals or 'nothing to do'}."))
    if may_convert:
        print(
            "Next: stop the old app, and run this command with --convert in the migrated project."
        )
    elif counts["paused"]:
        print("Next: let the old app finish these, and deploy once none is listed.")
    return counts


def print_json(store: str, scan: Scan, results: Results) -> Counter[str]:
    """Print the JSON document, only once it is complete."""
    counts: Counter[str] = Counter()
    with TemporaryFile("w+", encoding="ascii") as entries:
        for thread, outcome in results:
            entry = {
                "id": thread.id,
                "status": outcome.status,
                "workers": thread.workers,
                "waits_for": thread.waits_for or None,
                "since": thread.since or None,
                "reason": outcome.reason or None,
                "interrupt_ids": outcome.interrupt_ids,
            }
            entries.write(f"{',' if counts else ''}\n  {json.dumps(entry)}")
            counts[outcome.status] += 1
        head = {"version": VERSION, "command": "threads", "store": store, "scanned": scan.count}
        sys.stdout.write(json.dumps(head).removesuffix("}") + ', "threads": [')
        entries.seek(0)
        shutil.copyfileobj(entries, sys.stdout)
        print("\n]}")
    return counts
