"""JSON lines to and from the parent."""

import json
import os
import socket
import threading
from contextvars import ContextVar
from typing import Any

Json = dict[str, Any]
# In place of the callbacks of a call that `create_agent` could not give them to.
NOT_PASSED_ON = "not passed on"
PROTOCOL = 1
START_FILE = "MIGRATE_CHECK_START"
"""The variable that names the start request, for a process that the parent does not talk to."""
PREFIX = b"@@probe "


class Channel:
    """The line to the parent. By default it takes over standard input and output from the app."""

    def __init__(self, address: str | None = None) -> None:
        self.turn: ContextVar[int | None] = ContextVar("turn", default=None)
        """Which of the app's own runs of a graph a question belongs to."""
        if address:
            self.connect(address)
            return
        self._use(os.dup(0), os.dup(1))
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)

    def connect(self, address: str) -> None:
        """Talk through this socket from now on, as each process of a script or command does."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.setblocking(True)
            connection.connect(address)
            self._use(os.dup(connection.fileno()), os.dup(connection.fileno()))

    def _use(self, input: int, output: int) -> None:
        self._input, self._output = os.fdopen(input, "rb"), os.fdopen(output, "wb")
        self._lock = threading.RLock()

    def send(self, message: Json) -> None:
        line = json.dumps(message, default=str).encode()
        with self._lock:
            self._output.write(b"\n" + PREFIX + line + b"\n")
            self._output.flush()

    def receive(self) -> Json:
        line = self._input.readline()
        if not line:
            os._exit(0)  # Skips the app's exit handlers and its threads, which may never end.
        message: Json = json.loads(line)
        return message

    def ask(self, question: Json) -> Json:
        with self._lock:
            self.send({**question, "turn": self.turn.get(), "ask": 1})
            return self.receive()
