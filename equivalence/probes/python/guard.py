"""Refuses network use, new processes, .env files and writes outside the scratch folders."""

import os
import re
import ssl
import sys
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial, wraps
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
    "os.removexattr": ((0, None),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.setxattr": ((0, None),),
    "os.symlink": ((1, 2),),
    "os.truncate": ((0, None),),
    "os.utime": ((0, 3),),
    "shutil.rmtree": ((0, None),),
}
ABSTRACT = "\0"  # Begins the name of a socket that is no file.
UNAUDITED = {"mkfifo", "mknod"}
LOOPBACK = re.compile(r"localhost|127\.[\d.]+|::1?|0\.0\.0\.0|None|")
PROCESSES = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.startfile")
# How ctypes finds a system library, without which a package such as psycopg does not import.
LISTS_LIBRARIES = ["/sbin/ldconfig", "-p"]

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
        self.allows_processes = self.allows_loopback = False
        """Set for the user's own command. Its loopback is its own only in a network namespace."""
        self._app, self._channel = app, channel
        self._own_abstract_sockets: set[str] = set()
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
            "socket.gethostbyname": lambda args: self._connect((None, (args[0], 0))),
            "os.fork": self._fork,
            "os.forkpty": self._fork,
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
        if not self.allows_processes:
            close = partial(self._close, "spawnv_passfds", "a process")
            after_import("multiprocessing.util", close)
            after_import("multiprocessing.synchronize", _make_locks_without_a_tracker)
        after_import("multiprocessing.heap", _share_memory_in_scratch)
        after_import("sqlite3", self._watch_attachments)
        for name in vars(os).keys() & UNAUDITED:
            setattr(os, name, self._checking_path(getattr(os, name)))

    def refuse(self, what: str) -> NoReturn:
        self.refusals += 1
        file, line = self._app.caller()
        where = f"{file}:{line}" if file else ""
        self._channel.send({"type": "stopped", "what": what, "where": where})
        error = PermissionError(f"migrate check stopped {what}")
        error.strerror = str(error)  # asyncio counts on it.
        raise error

    def _skip_certificates(self) -> None:
        """Skip the reading of certificates, which costs each HTTP client 40 ms for nothing."""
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
        if not self._is_writable(real):
            self.refuse(f"writing to {real}")

    def _is_writable(self, real: str) -> bool:
        return any(is_inside(real, allowed) for allowed in self._writable)

    def _checking_path(self, make: Callable[..., None]) -> Callable[..., None]:
        @wraps(make)
        def checked(path: Any, *args: Any, **options: Any) -> None:
            if self.active:
                self._write(path, options.get("dir_fd"))
            make(path, *args, **options)

        return checked

    def _change(self, paths: Sequence[tuple[int, int | None]], args: Arguments) -> None:
        for path, folder in paths:
            self._write(args[path], None if folder is None else args[folder])

    def _sqlite(self, args: Arguments) -> None:
        database = os.fsdecode(args[0])
        self._write(unquote(urlparse(database).path) if database.startswith("file:") else database)

    def _watch_attachments(self, sqlite3: Any) -> None:
        """Check the files of ATTACH and VACUUM INTO, which raise no audit event."""

        def authorize(action: int, database: str | None, *rest: object) -> int:
            if action == sqlite3.SQLITE_ATTACH and self.active:
                if database is None:  # To raise here is to deny.
                    self.refuse("attaching a database that is not named in the statement")
                self._sqlite((database,))
            return int(sqlite3.SQLITE_OK)

        class Connection(sqlite3.Connection):  # type: ignore[misc]
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **options)
                self.set_authorizer(authorize)

        connect = wraps(sqlite3.connect)(partial(sqlite3.connect, factory=Connection))
        for module in (sqlite3, sqlite3.dbapi2):
            module.Connection, module.connect = Connection, connect

    def _connect(self, args: Arguments) -> None:
        address = args[1]
        if IN_MODEL_CALL.get() or self._is_own(address):
            return
        if isinstance(address, tuple):
            address = f"{_text(address[0])}:{address[1]}"
        self.refuse(f"a connection to {_text(address).replace(ABSTRACT, '@')}")

    def _is_own(self, address: Any) -> bool:
        """Tell whether only this run can be listening at the address."""
        if isinstance(address, tuple):
            return self.allows_loopback and bool(LOOPBACK.fullmatch(_text(address[0])))
        if address is None:  # `sendmsg` on a socket that is connected already.
            return True
        name = _text(address)
        if name.startswith(ABSTRACT):
            return self.allows_loopback or name in self._own_abstract_sockets
        return self._is_writable(os.path.realpath(name))

    def _bind(self, args: Arguments) -> None:
        address = args[1]
        if isinstance(address, tuple) and address[1] == 0:
            return  # urllib3 binds port 0 on import, to learn whether there is IPv6.
        if _text(address).startswith(ABSTRACT) and self._is_free(address):
            self._own_abstract_sockets.add(_text(address))
        if not self._is_own(address):
            self.refuse(f"listening on {address}")

    def _is_free(self, address: Any) -> bool:
        """Tell whether no other program has this abstract name."""
        with open("/proc/net/unix", errors="replace") as table:
            return f" {_text(address).replace(ABSTRACT, '@')}\n" not in table.read()

    def _process(self, args: Arguments) -> None:
        if not self.allows_processes and args[1:2] != (LISTS_LIBRARIES,):
            self.refuse(f"starting a process ({_text(args[0])[:80]})")

    def _fork(self, args: Arguments) -> None:
        if not self.allows_processes:
            self.refuse("forking a process")

    def _signal(self, args: Arguments) -> None:
        if args[0] != os.getpid() and args[1] != 0 and not self.allows_processes:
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


def _share_memory_in_scratch(heap: ModuleType) -> None:
    """Put the file behind a `multiprocessing.Value` in the temporary folder, not in /dev/shm."""
    heap.Arena._dir_candidates = []


def _make_locks_without_a_tracker(synchronize: ModuleType) -> None:
    """Make locks as for forked workers. Any other kind starts a process that cleans up."""
    create = synchronize.SemLock.__init__

    def create_for_forks(lock: Any, *args: Any, ctx: Any) -> None:
        create(lock, *args, ctx=ctx.get_context("fork"))

    if hasattr(os, "fork"):
        synchronize.SemLock.__init__ = create_for_forks


def _text(value: object) -> str:
    return os.fsdecode(value) if isinstance(value, bytes) else str(value)
