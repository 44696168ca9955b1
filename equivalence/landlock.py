"""Has the Linux kernel keep child processes from other folders' files and other programs' sockets.

See https://docs.kernel.org/userspace-api/landlock.html.
"""

import os
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from equivalence.syscalls import syscall

# From linux/landlock.h. These system calls have one number on all processors.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = PATH_BENEATH = 1
WRITE_FILE, MAKE_AND_REMOVE, MOVE, TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14
REACH_SOCKET_FILE = 1 << 16
OWN_ABSTRACT_SOCKETS_ONLY = 1
# Version 1 forbids every move between folders, even inside the copy.
OLDEST_VERSION, VERSION_WITH_TRUNCATE, VERSION_WITH_SOCKETS = 2, 3, 9
SHARED_DEVICES = (os.devnull, "/dev/zero", "/dev/shm")  # The last holds multiprocessing's locks.


@cache
def version() -> int:
    """Return the kernel's version of Landlock, or 0 where it cannot be used."""
    if sys.platform == "linux":
        with suppress(OSError):
            found = syscall(CREATE_RULESET, None, 0, ASK_VERSION)
            if found >= OLDEST_VERSION:
                return found
    return 0


def holds_sockets() -> bool:
    """Tell whether this kernel's Landlock can refuse socket files and abstract sockets."""
    return version() >= VERSION_WITH_SOCKETS


def restrict_this_thread(own_folders: Iterable[str], also_writable: Iterable[str]) -> None:
    """Confine this thread and its future children, for good.

    They may write only to the paths given. They may reach only the sockets that they make
    themselves, and those in their own folders.
    """
    on_files = WRITE_FILE
    if version() >= VERSION_WITH_TRUNCATE:
        on_files |= TRUNCATE
    on_folders = on_files | MAKE_AND_REMOVE | MOVE
    on_own_folders, scopes = on_folders, 0
    if holds_sockets():
        on_own_folders |= REACH_SOCKET_FILE
        scopes = OWN_ABSTRACT_SOCKETS_ONLY

    handled = struct.pack("=QQQ", on_own_folders, 0, scopes)
    rules = syscall(CREATE_RULESET, handled, len(handled), 0)
    try:
        for folder in filter(os.path.isdir, own_folders):
            _allow(rules, folder, on_own_folders)
        for path in filter(os.path.exists, (*SHARED_DEVICES, *also_writable)):
            _allow(rules, path, on_folders if os.path.isdir(path) else on_files)
        syscall(RESTRICT_SELF, rules, 0)
    finally:
        os.close(rules)


def _allow(rules: int, path: str, rights: int) -> None:
    handle = os.open(path, os.O_PATH)
    try:
        syscall(ADD_RULE, rules, PATH_BENEATH, struct.pack("=Qi", rights, handle), 0)
    finally:
        os.close(handle)
