"""Shares many independent jobs among the cores."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Job = TypeVar("Job")
Result = TypeVar("Result")

# For fewer, a process costs more than it saves.
LEAST_JOBS_FOR_A_CORE = 16


def on_all_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """`[work(job) for job in jobs]`. Results must pickle, and side effects may be lost."""
    count = min(_usable_cores(), len(jobs) // LEAST_JOBS_FOR_A_CORE)
    if count < 2:
        return [work(job) for job in jobs]
    import multiprocessing

    context = multiprocessing.get_context("fork")
    size = -(-len(jobs) // count)
    own, *others = (jobs[start : start + size] for start in range(0, len(jobs), size))
    children = []
    try:
        for share in others:
            inbox, outbox = context.Pipe(duplex=False)
            child = context.Process(target=_do_share, args=(work, share, inbox, outbox))
            with outbox, suppress(OSError):
                child.start()
            children.append((child, inbox))
        results = [work(job) for job in own]
        for share, (_, inbox) in zip(others, children, strict=True):
            try:
                results += inbox.recv()
            except (EOFError, OSError):
                # Done again here, a job that failed raises its own error.
                results += [work(job) for job in share]
        return results
    finally:
        for child, inbox in children:
            inbox.close()
            if child.pid:
                child.kill()
                child.join()


def _usable_cores() -> int:
    # Forking shares the parsed files for free, but is unsafe beside threads and on macOS.
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))


def _do_share(
    work: Callable[[Job], Result], share: Sequence[Job], inbox: "Connection", outbox: "Connection"
) -> None:
    inbox.close()
    with suppress(Exception, KeyboardInterrupt):
        outbox.send([work(job) for job in share])
