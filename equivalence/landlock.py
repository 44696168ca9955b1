"""Has the Linux kernel keep a child process from writing outside some folders."""

import ctypes
import os
import struct
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Started = TypeVar("Started")

# From linux/landlock.h and linux/prctl.h. These system calls have one number on all processors.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = PATH_BENEATH = 1
NO_NEW_PRIVILEGES = 38
WRITE_FILE, MAKE_AND_REMOVE, MOVE, TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14
# Version 1 forbids every move between folders, even inside the copy.
OLDEST_VERSION, VERSION_WITH_TRUNCATE = 2, 3


@cache
def version() -> int:
    """0 where Landlock cannot be used."""
    found = _call(CREATE_RULESET, None, 0, ASK_VERSION) if sys.platform == "linux" else 0
    return found if found >= OLDEST_VERSION else 0


def confined(start: Callable[[], Started], writable: Iterable[str]) -> Started:
    """Call `start`. The processes that it starts can write only to these files and folders."""
    if not version():
        return start()

    def restrict_and_start() -> Started:
        _restrict_this_thread(writable)
        return start()

    # The restriction is for good, but holds only for one thread and its children.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(restrict_and_start).result()


def _restrict_this_thread(writable: Iterable[str]) -> None:
    on_files = WRITE_FILE | (TRUNCATE if version() >= VERSION_WITH_TRUNCATE else 0)
    on_folders = on_files | MAKE_AND_REMOVE | MOVE
    rules = _checked(_call(CREATE_RULESET, struct.pack("=Q", on_folders), 8, 0))
    try:
        for path in filter(os.path.exists, writable):
            handle = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", on_folders if os.path.isdir(path) else on_files, handle)
            added = _call(ADD_RULE, rules, PATH_BENEATH, rule, 0)
            os.close(handle)
            _checked(added)
        _checked(_libc().prctl(*map(ctypes.c_long, (NO_NEW_PRIVILEGES, 1, 0, 0, 0))))
        _checked(_call(RESTRICT_SELF, rules, 0))
    finally:
        os.close(rules)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(*arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(one) if isinstance(one, int) else one for one in arguments)
    return int(_libc().syscall(*words))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result
