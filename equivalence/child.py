"""A contained process that ends, with all that it started, when the check does."""

import os
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO

from equivalence import landlock, socket_gate
from equivalence.containment import without_network
from equivalence.errors import CheckError
from equivalence.syscalls import give_up_new_privileges

Stream = int | IO[bytes]
Start = Callable[[], "subprocess.Popen[bytes]"]
# Its input ends when this process does, even by a signal that cannot be handled.
KILL_GROUP_AT_END_OF_INPUT = 'read line; kill -s KILL -- "-$0"'


class Child:
    """A running command, to be used as a context manager.

    It can write, and reach sockets, only in the `writable` folders. With None, it is not confined.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        writable: Sequence[Path] | None,
        streams: tuple[Stream, Stream, Stream],
        *,
        offline: bool = True,
    ) -> None:
        prefix = without_network() if offline else ()

        def start() -> subprocess.Popen[bytes]:
            stdin, stdout, stderr = streams
            return subprocess.Popen(
                [*prefix, *command],
                cwd=folder,
                env=env,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )

        try:
            self.process = start() if writable is None else _confined(start, writable, offline)
        except (OSError, ValueError) as error:
            raise CheckError(f"Cannot start {command[0]}: {error}") from error
        self._watcher = _watcher(self.process.pid) if os.name == "posix" else None

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()
        if self._watcher:
            with self._watcher as watcher:
                watcher.kill()
            self._watcher = None
        with suppress(OSError), self.process:
            pass  # Closes its pipes, and waits for it.

    def kill(self) -> None:
        with suppress(OSError):
            if self._watcher:
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()


def _confined(start: Start, own_folders: Sequence[Path], offline: bool) -> subprocess.Popen[bytes]:
    """Call `start` under all the limits that this system can set."""
    guards_ports = offline and not without_network()
    needs_gate = (guards_ports or not landlock.holds_sockets()) and socket_gate.is_available()
    # An ordinary user's `unshare` writes its map of users there.
    user_map = ["/proc"] if offline and "--map-root-user" in without_network() else []

    def restrict_files() -> None:
        give_up_new_privileges()
        landlock.restrict_this_thread(map(str, own_folders), user_map)

    # A limit is for good, but holds only for the thread that sets it, and for its children.
    with ThreadPoolExecutor(1) as thread:
        if landlock.version():
            thread.submit(restrict_files).result()
        if needs_gate:
            handle = thread.submit(socket_gate.hold_this_threads_calls).result()
            socket_gate.SocketGate(handle, own_folders, guards_ports=guards_ports)
        return thread.submit(start).result()


def _watcher(group: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", KILL_GROUP_AT_END_OF_INPUT, str(group)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
