"""A PostgreSQL server of our own on loopback, for the tests and the benchmark."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "hunter2-s3cret"
DEBIAN_PROGRAMS = "/usr/lib/postgresql/*/bin"


class NoServerError(Exception):
    """Says why a server cannot start on this machine."""


@contextmanager
def postgres_server(socket_folders: str = "") -> Iterator[str]:
    """Gives the URL of an empty database. `socket_folders` is its `unix_socket_directories`."""
    initdb = shutil.which(
        "initdb", path=os.pathsep.join([*glob.glob(DEBIAN_PROGRAMS), *os.get_exec_path()])
    )
    if initdb is None:
        raise NoServerError("PostgreSQL is not installed (apt-get install postgresql)")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:

        def run(program: str, *arguments: str) -> None:
            command = [str(Path(initdb).with_name(program)), "--pgdata=data", *arguments]
            try:
                subprocess.run(command, cwd=folder, user=user, capture_output=True, check=True)
            except subprocess.CalledProcessError as error:
                raise NoServerError(f"{program} failed: {error.stderr.decode()}") from error
            except OSError as error:
                raise NoServerError(f"{program} cannot run: {error}") from error

        if user:
            shutil.chown(folder, user)
        password_file = Path(folder, "password")
        password_file.write_text(PASSWORD)
        password_file.chmod(0o644)
        login = ["--username=app", "--pwfile=password", "--auth=scram-sha-256"]
        run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        port = _free_port()
        options = f"-h 127.0.0.1 -p {port} -k '{socket_folders}' -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")
        try:
            yield f"postgresql://app:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


def _free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])
