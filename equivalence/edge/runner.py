"""Runs scripts, commands and doors, and imports modules, on one side."""

import json
import os
import shlex
import shutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from equivalence.child import Child
from equivalence.containment import without_network
from equivalence.discovery.loading import App
from equivalence.discovery.node.launcher import OWN_CODE
from equivalence.discovery.python_sites import BOOT
from equivalence.discovery.teams import Team
from equivalence.edge.actors import Actors
from equivalence.edge.doors.protocol import RouteInfo
from equivalence.edge.doors.tours import Tour
from equivalence.edge.doors.visitor import PAUSE, Visitor
from equivalence.edge.listener import Listener
from equivalence.edge.outputs import Legend, with_output
from equivalence.edge.verdicts import ending
from equivalence.edge_record import Run
from equivalence.errors import CheckError
from equivalence.probes.python.channel import START_FILE
from equivalence.probes.python.environment import DJANGO_SETTINGS, dummy_value
from equivalence.process import Probe, ProbeEnded
from equivalence.protocol import Json
from equivalence.settings import Settings

MAX_OUTPUT_BYTES = 16 * 1024 * 1024
COMMAND_TIMEOUTS = 10
"""A command may be a whole test suite, so it gets this many times `Settings.timeout`."""
PROBE_TIMEOUTS = 100
"""The probe only waits for its fork, which has limits of its own."""
POLL_SECONDS = 0.1
QUIET_TOOLS = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTEST_ADDOPTS": "--disable-warnings",
    "NODE_NO_WARNINGS": "1",
    "npm_config_update_notifier": "false",
}


@dataclass
class _Watch:
    """The files of one run, and the means to stop it."""

    socket: Path
    input: Path
    output: Path
    stop: Callable[[], None] = lambda: None
    stopped_for: str = ""

    @property
    def files(self) -> dict[str, str]:
        return {"socket": str(self.socket), "input": str(self.input), "output": str(self.output)}


class Runner:
    """One side, with its app loaded. Use it as a context manager."""

    def __init__(self, app: App, teams: Sequence[Team], settings: Settings) -> None:
        """Take over a loaded app. `teams` name the tools of this side."""
        self.app, self.side, self.language = app, app.probe.side, app.probe.language
        self.workers = {worker.name for team in teams for _, worker in team.walk()}
        self._agents = self.workers | {one.supervisor for t in teams for _, one in t.teams()}
        self._teams = teams
        needed = {name for load in app.loads for name in load.entry.dummies} - {DJANGO_SETTINGS}
        self._dummies = {name: dummy_value(name) for name in sorted(needed)}
        self._settings = replace(settings, env={**self._dummies, **settings.env})
        self._probe = app.probe
        self._stopped_before = len(app.probe.stopped)
        self._made: dict[str, set[str]] = {}
        self._spares = ExitStack()
        self._watch: _Watch | None = None
        self._cancelled = False

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *error: object) -> None:
        self._spares.close()
        # What was refused here is named with the script or the module that it held up.
        del self.app.probe.stopped[self._stopped_before :]

    def cancel(self) -> None:
        """End what is running, and start nothing more. Any thread may call this."""
        self._cancelled = True
        self._probe.kill()
        if watch := self._watch:
            watch.stop()

    def script(self, file: str) -> Run:
        if not (self.side.folder / file).is_file():
            return Run(file, failure="the file is gone")
        actors = Actors(self._teams, self._settings)
        return self._run(Run(file), partial(self._start_script, file, {}), actors)

    def door(self, task: Run, tour_of: Callable[[list[RouteInfo]], Tour]) -> Run:
        """Open a door, and send the requests of the tour that `tour_of` makes of its routes."""
        actors = Actors(self._teams, self._settings)
        visitor = Visitor(tour_of, self._settings.requests, actors, self._legend(actors))
        pauses = {"pause_text": actors.marked(PAUSE), "real_tools": self._settings.real_tools}
        start = partial(self._start_script, task.opens["files"][0], {"door": task.opens | pauses})
        run = self._run(Run(task.name, task.driver, opens=task.opens), start, actors, visitor)
        if visitor.fault or not visitor.is_opened:
            return replace(run, failure=visitor.fault or ending(run))
        visits = (*visitor.visits, *visitor.unanswered(ending(run)))
        # Its users see the answers, and not what the server logs.
        return replace(run, visits=visits, status=0, failure="", lines=(), shown=(), names=())

    def command(self, task: Run) -> Run:
        def start(watch: _Watch) -> int:
            isolated = bool(without_network())
            loopback = [sys.executable, "-IS", str(BOOT.with_name("loopback.py"))] * isolated
            shell = [*loopback, "/bin/sh", "-c", task.command]
            options = {"command": True, "own_loopback": isolated}
            return self._spawn(shell, watch, self._command_environment(), **options)

        run = Run(task.name, task.driver, task.command)
        actors = Actors(self._teams, self._settings)
        return self._run(run, start, actors, timeouts=COMMAND_TIMEOUTS)

    def remove_files_made_by(self, *runs: Run) -> None:
        """Delete what these runs made. A later run that found it might skip its work, or fail."""
        for path in sorted((p for run in runs for p in self._made.pop(run.name, ())), reverse=True):
            with suppress(OSError):
                (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.remove)(path)

    def import_failures(self, file: str, seconds: float) -> list[Json]:
        try:
            request = {"type": "import_module", "file": file}
            reply = self._living_probe().request(request, seconds=seconds)
        except ProbeEnded as ended:
            return [{**ended.place, "why": str(ended)}]
        failures: list[Json] = reply.get("failures", [{"why": reply.get("fault")}])
        return failures

    def _living_probe(self) -> Probe:
        if self._cancelled:
            raise CheckError("The check was interrupted.")
        if self._probe.ended:
            self._spares.close()
            spare = Probe(self._probe.name, self.side, self.language, self._settings)
            self._probe = self._spares.enter_context(spare)
            spare.start()
        return self._probe

    def _run(
        self,
        run: Run,
        start: Callable[[_Watch], int],
        actors: Actors,
        visitor: Visitor | None = None,
        timeouts: int = 1,
    ) -> Run:
        if not hasattr(socket, "AF_UNIX"):
            return replace(run, failure="this system has no Unix sockets")
        scratch = self._living_probe().scratch
        watch = self._watch = _Watch(scratch / "socket", scratch / "input", scratch / "output")
        watch.input.write_text(actors.marked("the user's question") + "\n", "utf-8")
        watch.output.write_bytes(b"")
        before = _paths_in(self.side.folder)
        try:
            with (
                Listener(watch.socket, actors, visitor) as listener,
                _limited(watch, timeouts * self._settings.timeout, visitor),
            ):
                status = start(watch)
        except (OSError, ProbeEnded) as error:
            return replace(run, failure=str(error))
        self._made[run.name] = _paths_in(self.side.folder) - before
        with watch.output.open("rb") as output:
            text = output.read(MAX_OUTPUT_BYTES).decode(errors="replace")
        folder = str(self.side.folder.resolve())
        cause = (listener.crash or "".join(listener.stopped[-1:])) if status else ""
        failure = (watch.stopped_for or cause).replace(folder, ".")
        run = replace(
            run,
            status=status,
            failure=failure,
            reached_supervisor=actors.supervisor_calls > 0,
            graph_calls=frozenset(listener.readers),
            executed=frozenset(listener.executed),
        )
        return with_output(run, text, self._legend(actors))

    def _legend(self, actors: Actors) -> Legend:
        return Legend(actors.labels, self._agents, str(self.side.folder.resolve()))

    def _start_script(self, file: str, door: Json, watch: _Watch) -> int:
        if prefix := self._probe.launch.script:
            return self._spawn([*prefix, str(self.side.folder.resolve() / file)], watch, {}, **door)
        return self._fork({"type": "script", "file": file, **door, **watch.files}, watch)

    def _fork(self, request: Json, watch: _Watch) -> int:
        def note_process(event: Json) -> None:
            watch.stop = lambda: os.kill(event["process"], signal.SIGKILL)

        try:
            reply = self._probe.request(
                request, note_process, PROBE_TIMEOUTS * self._settings.timeout
            )
        finally:
            watch.stop = lambda: None
        if "fault" in reply:
            raise ProbeEnded(reply["fault"])
        return int(reply["status"])

    def _spawn(self, words: list[str], watch: _Watch, env: dict[str, str], **start: object) -> int:
        probe = self._probe
        start_file = probe.scratch / "start.json"
        start_file.write_text(json.dumps({**probe.start_request, **watch.files, **start}))
        env = {**self._dummies, **probe.env, **env, START_FILE: str(start_file)}
        writable = self.side.folder, probe.scratch
        with (
            watch.input.open("rb") as input,
            watch.output.open("ab") as output,
            Child(words, self.side.folder, env, writable, (input, output, output)) as child,
        ):
            watch.stop = child.kill
            return child.process.wait()

    def _command_environment(self) -> dict[str, str]:
        """Have each Python and Node process load the probe, and make `python` this side's."""
        probe, python = self._probe, Path(shutil.which(self.side.python) or "").absolute()
        own = probe.scratch / "command"
        if not own.exists():
            own.mkdir()
            (own / "sitecustomize.py").symlink_to(BOOT)
            for name in ("python", "python3"):
                (own / name).write_text(f'#!/bin/sh\nexec {shlex.quote(str(python))} "$@"\n')
                (own / name).chmod(0o755)
        packages = self.side.folder.resolve() / "node_modules" / ".bin"
        programs = own, Path(probe.launch.command[0]).parent, python.parent, packages

        def before(variable: str, *values: object, separator: str = os.pathsep) -> dict[str, str]:
            given = filter(None, [probe.env.get(variable)])
            return {variable: separator.join([*map(str, values), *given])}

        return {
            **QUIET_TOOLS,
            **self._settings.env,
            **before("PATH", *programs),
            **before("PYTHONPATH", own),
            **before("NODE_OPTIONS", f"--import={OWN_CODE}", separator=" "),
        }


def _paths_in(folder: Path) -> set[str]:
    walk = os.walk(folder)
    return {os.path.join(parent, name) for parent, *kinds in walk for k in kinds for name in k}


@contextmanager
def _limited(watch: _Watch, seconds: float, visitor: Visitor | None) -> Iterator[None]:
    """Stop the run when it, or one request to a door, takes too long, or it prints too much."""
    ended, start = threading.Event(), time.monotonic()

    def enforce() -> None:
        while not ended.wait(POLL_SECONDS):
            with suppress(OSError):
                if time.monotonic() > (visitor.last_request_at if visitor else start) + seconds:
                    watch.stopped_for = f"it was stopped after {seconds:g} seconds"
                elif watch.output.stat().st_size > MAX_OUTPUT_BYTES:
                    watch.stopped_for = f"it printed more than {MAX_OUTPUT_BYTES >> 20} MiB"
                if watch.stopped_for:
                    watch.stop()

    threading.Thread(target=enforce, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
