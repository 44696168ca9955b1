"""Keeps child processes from other programs' sockets, where Landlock and namespaces cannot.

A network namespace does not hide socket files, and only the newest Landlock refuses them. So the
kernel is told to hold each `bind` and `connect` of a child until a thread here has judged its
address. See seccomp_unotify(2).
"""

import ctypes
import errno
import ipaddress
import os
import platform
import re
import select
import socket
import struct
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from equivalence.syscalls import give_up_new_privileges, syscall


@dataclass(frozen=True)
class _Processor:
    """The numbers of one kind of processor, from linux/audit.h and asm/unistd.h."""

    architecture: int
    seccomp: int
    bind: int
    connect: int


PROCESSORS = {
    "x86_64": _Processor(0xC000003E, seccomp=317, bind=49, connect=42),
    "aarch64": _Processor(0xC00000B7, seccomp=277, bind=200, connect=203),
}
# From linux/seccomp.h and linux/bpf_common.h.
SET_FILTER, NEW_LISTENER, KEEP_SPECULATION = 1, 8, 4
LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
NUMBER_OFFSET, ARCHITECTURE_OFFSET = 0, 4
ALLOW, NOTIFY = 0x7FFF0000, 0x7FC00000
RECEIVE, SEND, GO_AHEAD = 0xC0502100, 0xC0182101, 1
NOTIFICATION = struct.Struct("=QI4xi4x8xQQQ24x")  # Id, process, call, and three arguments.
ANSWER = struct.Struct("=QqiI")  # Id, result, error, flags.
OLDEST_KERNEL = (5, 8)  # From here on, a listener learns that its last process has ended.
MAX_ADDRESS_BYTES = 128


@cache
def is_available() -> bool:
    """Tell whether a gate can be set up. A container may forbid it, or have one of its own."""
    if sys.platform != "linux" or platform.machine() not in PROCESSORS:
        return False
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < OLDEST_KERNEL:
        return False
    with ThreadPoolExecutor(1) as thread, suppress(OSError):
        os.close(thread.submit(hold_this_threads_calls).result())
        return True
    return False


def hold_this_threads_calls() -> int:
    """Have the calls of this thread and its future children held. Return the gate's handle."""
    processor = PROCESSORS[platform.machine()]
    # Each step: operation, steps to skip if true, steps to skip if false, operand.
    steps = [
        (LOAD, 0, 0, ARCHITECTURE_OFFSET),
        (JUMP_IF_EQUAL, 0, 3, processor.architecture),
        (LOAD, 0, 0, NUMBER_OFFSET),
        (JUMP_IF_EQUAL, 2, 0, processor.bind),
        (JUMP_IF_EQUAL, 1, 0, processor.connect),
        (RETURN, 0, 0, ALLOW),
        (RETURN, 0, 0, NOTIFY),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    give_up_new_privileges()
    return syscall(processor.seccomp, SET_FILTER, NEW_LISTENER | KEEP_SPECULATION, program)


class SocketGate:
    """Lets one child and its descendants connect only to their own sockets."""

    def __init__(self, handle: int, own_folders: Sequence[Path], *, guards_ports: bool) -> None:
        """Start judging. `guards_ports` is for a child that must stay off a shared network."""
        self._handle, self._guards_ports = handle, guards_ports
        self._own_folders = [folder.resolve() for folder in own_folders]
        self._own_sockets: set[str] = set()
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        waiting = select.poll()
        waiting.register(self._handle, select.POLLIN)
        try:
            while waiting.poll()[0][1] & select.POLLIN:
                with suppress(OSError):  # The process ended while its call was held.
                    self._answer_one_call()
        finally:
            os.close(self._handle)

    def _answer_one_call(self) -> None:
        import fcntl  # Windows has none.

        notification = bytearray(NOTIFICATION.size)
        fcntl.ioctl(self._handle, RECEIVE, notification)
        id, process, call, descriptor, pointer, size = NOTIFICATION.unpack(notification)
        folder = Path("/proc", str(process))
        if call == PROCESSORS[platform.machine()].bind:
            self._note_own_socket(folder, descriptor)
        elif not self._may_connect(folder, pointer, size):
            fcntl.ioctl(self._handle, SEND, ANSWER.pack(id, 0, -errno.EACCES, 0))
            return
        fcntl.ioctl(self._handle, SEND, ANSWER.pack(id, 0, 0, GO_AHEAD))

    def _note_own_socket(self, process: Path, descriptor: int) -> None:
        with suppress(OSError):
            self._own_sockets.add(str((process / "fd" / str(descriptor)).stat().st_ino))

    def _may_connect(self, process: Path, pointer: int, size: int) -> bool:
        try:
            with open(process / "mem", "rb", buffering=0) as memory:
                address = os.pread(memory.fileno(), min(size, MAX_ADDRESS_BYTES), pointer)
            family = int.from_bytes(address[:2], sys.byteorder)
            if family == socket.AF_UNIX:
                return self._is_own_name(process, address[2:])
            if family in (socket.AF_INET, socket.AF_INET6) and self._guards_ports:
                return self._is_own_port(process, family, address)
        except (OSError, ValueError, OverflowError):
            return False
        return True

    def _is_own_name(self, process: Path, name: bytes) -> bool:
        """Judge a socket file by its folder, and any other name by who bound it."""
        if name.startswith(b"\0"):
            listed_as = os.fsdecode(name.replace(b"\0", b"@"))
        else:
            listed_as = os.fsdecode(name.partition(b"\0")[0])
            file = Path(os.path.realpath(process / "cwd" / listed_as))
            if any(file.is_relative_to(folder) for folder in self._own_folders):
                return True
        rows = _rows(process / "net" / "unix", columns=8)
        return any(row[7:] == [listed_as] and row[6] in self._own_sockets for row in rows)

    def _is_own_port(self, process: Path, family: int, address: bytes) -> bool:
        host = ipaddress.ip_address(address[4:8] if family == socket.AF_INET else address[8:24])
        host = getattr(host, "ipv4_mapped", None) or host
        if not (host.is_loopback or host.is_unspecified):
            return False
        port, listening = f":{address[2:4].hex().upper()}", "0A"
        listeners = set()
        for table in (process / "net").glob("tcp*"):
            for row in _rows(table, columns=11):
                if row[1].endswith(port) and row[3] == listening:
                    listeners.add(row[9])
        return bool(listeners) and listeners <= self._own_sockets


def _rows(table: Path, columns: int) -> list[list[str]]:
    """Read one of the kernel's tables of sockets, without its heading."""
    lines = os.fsdecode(table.read_bytes()).split("\n")[1:-1]
    return [line.split(maxsplit=columns - 1) for line in lines]
