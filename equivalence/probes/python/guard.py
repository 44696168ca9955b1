"""Refuses network use, new processes, .env files and writes outside the scratch folders."""

import os
import ssl
import sys
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial
from types import ModuleType
from typing import Any, NoReturn
from urllib.parse import unquote, urlparse

from .channel import Channel
from .hooks import after_import
from .place import AppFolder, is_inside

Arguments = tuple[Any, ...]
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
ENV_TEMPLATES = (".env.example", ".env.sample", ".env.template")
IN_MODEL_CALL: ContextVar[bool] = ContextVar("in_model_call", default=False)
"""Set around a real model's call under `--live`, the one thing that may use the network."""

# For each audit event, the positions of the paths it changes and of the folders they start from.
CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    "os.chmod": ((0, 2),),
    "os.chown": ((0, 3),),
    "os.link": ((0, 2), (1, 3)),
    "os.mkdir": ((0, 2),),
    "os.remove": ((0, 1),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.symlink": ((1, 2),),
    "os.truncate": ((0, None),),
    "os.utime": ((0, 3),),
    "shutil.rmtree": ((0, None),),
}
PROCESSES = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.startfile")

# Database drivers written in C open their sockets unseen by the audit hook.
DRIVERS = {
    "psycopg": ("connect", "Connection.connect", "AsyncConnection.connect"),
    "psycopg2": ("connect",),
    "MySQLdb": ("connect", "Connect", "Connection"),
    "duckdb": ("connect",),
}


class Guard:
    """An audit hook. What it refuses raises PermissionError in the app, and is reported."""

    def __init__(self, app: AppFolder, scratch: str, channel: Channel) -> None:
        self.active = True
        self.refusals = 0
        self._app, self._channel = app, channel
        self._writable = (app.path, os.path.realpath(scratch), os.devnull)

    def install(self, *, live: bool = False) -> None:
        checks: dict[str, Callable[[Arguments], None]] = {
            "open": self._open,
            "sqlite3.connect": self._sqlite,
            "socket.connect": self._connect,
            "socket.sendto": self._connect,
            "socket.sendmsg": self._connect,
            "socket.bind": self._bind,
            "socket.getaddrinfo": lambda args: self._connect((None, args[:2])),
            "socket.gethostbyname": lambda args: self._connect((None, args[0])),
            "os.fork": lambda args: self.refuse("forking a process"),
            "os.forkpty": lambda args: self.refuse("forking a process"),
            "os.kill": self._signal,
            "os.killpg": self._signal,
            **dict.fromkeys(PROCESSES, self._process),
            **{event: partial(self._change, paths) for event, paths in CHANGES.items()},
        }

        def hook(event: str, args: Arguments) -> None:
            if event in checks and self.active:
                checks[event](args)

        sys.addaudithook(hook)
        if not live:
            self._skip_certificates()
        for driver, functions in DRIVERS.items():
            after_import(driver, partial(self._close_driver, functions))
        after_import("multiprocessing.util", partial(self._close, "spawnv_passfds", "a process"))

    def refuse(self, what: str) -> NoReturn:
        self.refusals += 1
        file, line = self._app.caller()
        where = f"{file}:{line}" if file else ""
        self._channel.send({"type": "stopped", "what": what, "where": where})
        raise PermissionError(f"migrate check stopped {what}")

    def _skip_certificates(self) -> None:
        """Each HTTP client spends 40 ms on reading them, for connections that it cannot make."""
        load = ssl.SSLContext.load_verify_locations

        def load_if_unguarded(*args: Any, **kwargs: Any) -> None:
            if not self.active:
                load(*args, **kwargs)

        ssl.SSLContext.load_verify_locations = load_if_unguarded  # type: ignore[method-assign]

    def _open(self, args: Arguments) -> None:
        path, _, flags = args
        if isinstance(path, int):
            return
        name = os.path.basename(os.fsdecode(path))
        if flags & WRITING:
            self._write(path)
        elif (name == ".env" or name.startswith(".env.")) and name not in ENV_TEMPLATES:
            self.refuse(f"reading {name}")

    def _write(self, path: Any, folder: int | None = None) -> None:
        if isinstance(path, int):
            return
        start = f"/proc/self/fd/{folder}" if folder is not None and folder >= 0 else ""
        real = os.path.realpath(os.path.join(start, os.fsdecode(path)))
        if not any(is_inside(real, allowed) for allowed in self._writable):
            self.refuse(f"writing to {real}")

    def _change(self, paths: Sequence[tuple[int, int | None]], args: Arguments) -> None:
        for path, folder in paths:
            self._write(args[path], None if folder is None else args[folder])

    def _sqlite(self, args: Arguments) -> None:
        database = os.fsdecode(args[0])
        self._write(unquote(urlparse(database).path) if database.startswith("file:") else database)

    def _connect(self, args: Arguments) -> None:
        if IN_MODEL_CALL.get():
            return
        address = args[1]
        if isinstance(address, tuple):
            host = os.fsdecode(address[0]) if isinstance(address[0], bytes) else address[0]
            address = f"{host}:{address[1]}"
        self.refuse(f"a connection to {address}")

    def _bind(self, args: Arguments) -> None:
        address = args[1]
        # urllib3 binds port 0 on import, to learn whether there is IPv6.
        if not (isinstance(address, tuple) and address[1] == 0):
            self.refuse(f"listening on {address}")

    def _process(self, args: Arguments) -> None:
        program = os.fsdecode(args[0]) if isinstance(args[0], bytes) else str(args[0])
        self.refuse(f"starting a process ({program[:80]})")

    def _signal(self, args: Arguments) -> None:
        if args[0] != os.getpid() and args[1] != 0:
            self.refuse(f"signalling process {args[0]}")

    def _close_driver(self, functions: Sequence[str], module: ModuleType) -> None:
        for function in functions:
            self._close(function, f"a {module.__name__} connection", module)

    def _close(self, function: str, what: str, module: ModuleType) -> None:
        parent, _, name = function.rpartition(".")
        owner = getattr(module, parent, None) if parent else module
        original: Any = getattr(owner, name, None)

        def closed(*args: Any, **kwargs: Any) -> Any:
            return self.refuse(f"opening {what}") if self.active else original(*args, **kwargs)

        if original is not None:
            setattr(owner, name, staticmethod(closed) if parent else closed)
