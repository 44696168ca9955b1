"""The parent's end of the protocol for the processes of a script, a command or a door."""

import json
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import cast

from equivalence.edge.actors import Actors
from equivalence.edge.doors.visitor import DOOR_EVENTS, Visitor
from equivalence.edge.gist import error_gist
from equivalence.probes.python.channel import PREFIX
from equivalence.protocol import Event, Json
from equivalence.redaction import without_secrets

GRACE_SECONDS = 2


class Listener:
    """Serves one run's processes on a socket file, which they reach even without a network."""

    def __init__(self, address: Path, actors: Actors, visitor: Visitor | None) -> None:
        self.readers: set[str] = set()
        """The places, as `path:line`, at which the app ran or read a graph."""
        self.executed: set[str] = set()
        self.stopped: list[str] = []
        self.crash = ""
        """The last error that nothing caught."""
        self._address, self._actors, self._visitor = address, actors, visitor
        self._conversations: list[threading.Thread] = []
        self._open = True
        self._server = socket.create_server(str(address), family=socket.AF_UNIX)
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()

    def __enter__(self) -> "Listener":
        return self

    def __exit__(self, *error: object) -> None:
        with self._server, socket.socket(socket.AF_UNIX) as last:
            self._open = False
            with suppress(OSError):
                last.connect(str(self._address))  # Wakes the thread, after those that wait.
                last.shutdown(socket.SHUT_WR)
            self._accepting.join(GRACE_SECONDS)
            for thread in self._conversations:
                thread.join(GRACE_SECONDS)
        self._address.unlink(missing_ok=True)

    def _accept(self) -> None:
        with suppress(OSError):
            for process in count():
                connection = self._server.accept()[0]
                thread = threading.Thread(target=self._serve, args=(process, connection))
                thread.daemon = True
                thread.start()
                self._conversations.append(thread)
                self._server.setblocking(self._open)

    def _serve(self, process: int, connection: socket.socket) -> None:
        with suppress(OSError), connection, connection.makefile("rb") as lines:
            for line in lines:
                if line.startswith(PREFIX) and line.endswith(b"\n"):
                    event = json.loads(line[len(PREFIX) :])
                    reply = self._handle(process, event)
                    if "ask" in event:
                        text = json.dumps({"reply": event["ask"], **reply}, default=str)
                        connection.sendall(f"{text}\n".encode())

    def _handle(self, process: int, event: Json) -> Mapping[str, object]:
        if event["type"] == "reader":
            self.readers.add(event["where"])
        elif event["type"] == "stopped":
            what = without_secrets(event["what"])
            self.stopped.append(_placed(f"migrate check stopped {what}", event))
        elif event["type"] == "crashed":
            self.crash = _placed(error_gist(event["why"]), event)
        elif event["type"] == "executed":
            self.executed.update(event["functions"])
        elif event["type"] == "pausing_tools":
            self._actors.pausing_tools.update(event["tools"])
        elif self._visitor and event["type"] in DOOR_EVENTS:
            return self._visitor.handle(event)
        elif "stack" in event:
            turn = self._visitor.turn if self._visitor else event.get("turn")
            return self._actors.answer(process, turn, cast(Event, event))
        return {}


def _placed(text: str, event: Json) -> str:
    return f"{text} ({event['where']})" if event.get("where") else text
