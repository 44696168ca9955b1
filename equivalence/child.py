"""A contained process that ends, with all that it started, when the check does."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from equivalence.containment import without_network
from equivalence.errors import CheckError
from equivalence.landlock import confined

Stream = int | IO[bytes]
ALWAYS_WRITABLE = (os.devnull, "/dev/zero", "/dev/shm")  # The last holds multiprocessing's locks.
# Its input ends when this process does, even by a signal that cannot be handled.
KILL_GROUP_AT_END_OF_INPUT = 'read line; kill -s KILL -- "-$0"'


class Child:
    """Use it as a context manager. With `writable` None, the system does not confine its writes."""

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
        user_map = ["/proc"] if "--map-root-user" in prefix else []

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
            allowed = (*ALWAYS_WRITABLE, *user_map, *map(str, writable or ()))
            self.process = start() if writable is None else confined(start, allowed)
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


def _watcher(group: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", KILL_GROUP_AT_END_OF_INPUT, str(group)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
