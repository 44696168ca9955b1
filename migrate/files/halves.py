"""Sharing a pass over many files between two cores. A process pool takes longer to import."""

import marshal
import os
import sys
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")
MIN_PATHS = 600


def in_halves(work: Callable[[list[str]], list[Result]], paths: list[str]) -> list[Result]:
    """`work(paths)`, in any order. Its results must be plain data, and it must change nothing."""
    if len(paths) < MIN_PATHS or not _can_fork():
        return work(paths)
    ours, theirs = paths[::2], paths[1::2]
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        os.close(reading)
        os.close(writing)
        return work(paths)
    if not child:
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps(work(theirs)))
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as answer:
            results = work(ours)
            data = answer.read()
    finally:
        os.waitpid(child, 0)
    try:
        return [*results, *marshal.loads(data)]
    except (EOFError, ValueError):
        return results + work(theirs)


def _can_fork() -> bool:
    threading = sys.modules.get("threading")
    is_alone = threading is None or threading.active_count() == 1
    return is_alone and hasattr(os, "fork") and (os.cpu_count() or 1) > 1
