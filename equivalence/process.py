"""One probe process, and the parent's end of the protocol."""

import json
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path

from equivalence.child import Child
from equivalence.containment import environment, for_any_probe
from equivalence.errors import CheckError
from equivalence.language import Language
from equivalence.probes.python.channel import PREFIX, PROTOCOL
from equivalence.protocol import Json
from equivalence.results import SideName, Stopped
from equivalence.settings import Settings, Side

Listener = Callable[[Json], Json | None]
START_SECONDS = 120
GRACE_SECONDS = 2


class ProbeEnded(Exception):
    """The process crashed or ran out of time."""

    def __init__(self, why: str, place: Json | None = None) -> None:
        super().__init__(why)
        self.place = place or {}
        """What the probe said last of where the app was."""
        self.where: str = self.place.get("where", "")


class Probe:
    """A child process with one side's app in it. Use it as a context manager."""

    def __init__(
        self,
        name: SideName,
        side: Side,
        language: Language,
        settings: Settings,
        offline: bool = True,
        live_env: Mapping[str, str] | None = None,
    ) -> None:
        """Start the process.

        Without `offline` only the hook contains it, so that a request can reach a real store.
        `live_env` takes the place of the scrubbed environment, for calls of real models.
        """
        self.name, self.side, self.language = name, side, language
        self.stopped: list[Stopped] = []
        self.ended: ProbeEnded | None = None
        self._settings = settings
        self._stuck: Json = {}
        self._last_refusal: Json = {}
        self._timed_out = False
        self._live = live_env is not None
        self.launch = language.launch(side)
        with ExitStack() as stack:
            folder = tempfile.TemporaryDirectory(prefix="probe-", ignore_cleanup_errors=True)
            self.scratch = scratch = Path(stack.enter_context(folder))
            self._errors = scratch / "stderr"
            if live_env is None:
                env = environment(side.folder, scratch, dict(settings.env), self.launch.required)
            else:
                env = {**live_env, **for_any_probe(scratch)}
            self.env = {**env, **self.launch.env}
            with self._errors.open("wb") as errors:
                child = Child(
                    self.launch.command,
                    side.folder,
                    self.env,
                    (side.folder, scratch) if offline else None,
                    (subprocess.PIPE, subprocess.PIPE, errors),
                    offline=offline and not self._live,
                )
            self._child, self._process = stack.enter_context(child), child.process
            self._resources = stack.pop_all()

    def __enter__(self) -> "Probe":
        return self

    def __exit__(self, *error: object) -> None:
        self._resources.close()

    def kill(self) -> None:
        self._child.kill()

    @property
    def start_request(self) -> Json:
        settings, origin = self._settings, self.side.origin
        return {
            "type": "start",
            "protocol": PROTOCOL,
            "folder": str(self.side.folder.resolve()),
            "origin": str(origin.resolve()) if origin else None,
            "scratch": str(self.scratch),
            "setup": settings.setup,
            "stub": list(settings.stub),
            "mcp": dict(settings.mcp),
            "live": self._live,
            "branches": self.name == "new",
            "library": _library_folder() if self.name == "old" else None,
        }

    def start(self) -> None:
        seconds = max(self._settings.timeout, START_SECONDS)
        try:
            error = self.request(self.start_request, seconds=seconds).get("error")
        except ProbeEnded as ended:
            error = str(ended)
        if error:
            raise CheckError(f"Cannot run the {self.name} side: {error}")

    def request(
        self, request: Json, listener: Listener | None = None, seconds: float | None = None
    ) -> Json:
        """Send a request, pass its events to the listener, and return its result."""
        if self.ended:
            raise self.ended
        seconds = min(seconds or self._settings.timeout, threading.TIMEOUT_MAX)
        watchdog = threading.Timer(seconds, self._time_out)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._send(request)
            while message := self._receive():
                if message["type"] == "done":
                    return message
                self._handle(message, listener)
        finally:
            watchdog.cancel()
        self.ended = self._why_ended(seconds)
        raise self.ended

    def _handle(self, event: Json, listener: Listener | None) -> None:
        if event["type"] == "stopped":
            self.stopped.append(Stopped(self.name, event["what"], event.get("where", "")))
            self._last_refusal = event
        elif event["type"] == "stuck":
            self._stuck = event
        else:
            reply = listener(event) if listener else None
            if "ask" in event:
                self._send({"reply": event["ask"], **(reply or {})})

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        with suppress(OSError):  # The next read finds that the process has ended.
            self._process.stdin.write(json.dumps(message, default=str).encode() + b"\n")
            self._process.stdin.flush()

    def _receive(self) -> Json | None:
        assert self._process.stdout
        for line in self._process.stdout:
            if line.startswith(PREFIX) and line.endswith(b"\n"):
                message: Json = json.loads(line[len(PREFIX) :])
                return message
        return None

    def _time_out(self) -> None:
        self._timed_out = True
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_SECONDS)
        self.kill()

    def _why_ended(self, seconds: float) -> ProbeEnded:
        if self._timed_out:
            what = f"running for more than {seconds:g} seconds"
            self.stopped.append(Stopped(self.name, what, self._stuck.get("where", "")))
            return ProbeEnded(f"it was stopped after {what}", self._stuck)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_SECONDS)
        with self._errors.open("rb") as errors:
            errors.seek(max(0, self._errors.stat().st_size - 2000))
            lines = errors.read().decode(errors="replace").strip().splitlines()
        if (last := self._last_refusal) and last.get("ends", not lines):
            return ProbeEnded(f"migrate check stopped {last['what']}", last)
        said = f": {lines[-1][:300]}" if lines else ""
        return ProbeEnded(f"its process ended with status {self._process.returncode}{said}")


def _library_folder() -> str | None:
    """Find our own copy of the old library, for an old side whose environment lacks it."""
    spec = find_spec("langgraph_supervisor")
    return str(Path(spec.origin).parent.parent) if spec and spec.origin else None
