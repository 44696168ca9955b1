"""JSON lines to and from the parent."""

import json
import os
import threading
from typing import Any

Json = dict[str, Any]
# In place of the callbacks of a call that `create_agent` could not give them to.
NOT_PASSED_ON = "not passed on"
PROTOCOL = 1
PREFIX = b"@@probe "


class Channel:
    """Takes over standard input and output, so that the app can neither read nor garble them."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        self._lock = threading.RLock()
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)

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
            self.send({**question, "ask": 1})
            return self.receive()
