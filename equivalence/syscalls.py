"""Makes the Linux system calls for which Python has no function."""

import ctypes
import os
from functools import cache

NO_NEW_PRIVILEGES = 38  # From linux/prctl.h.


def syscall(number: int, *arguments: int | bytes | None) -> int:
    """Make a system call, and raise OSError if it fails. Bytes are passed by address."""
    words = [ctypes.c_long(one) if isinstance(one, int) else one for one in (number, *arguments)]
    return _checked(_libc().syscall(*words))


def give_up_new_privileges() -> None:
    """Stop this thread's children from gaining rights, as Landlock and seccomp both require."""
    _checked(_libc().prctl(*map(ctypes.c_long, (NO_NEW_PRIVILEGES, 1, 0, 0, 0))))


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
