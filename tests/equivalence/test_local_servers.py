"""No process of a check reaches a server on this machine. The servers here are the test's own."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from equivalence import child, containment, landlock, socket_gate
from tests.equivalence.kit import require
from tests.migrate.threads.server import PASSWORD, NoServerError, postgres_server

OWN_SOCKETS = """
import os, socket
for name in ("own.sock", f"\\0own-{os.getpid()}"):
    server = socket.create_server(name, family=socket.AF_UNIX)
    socket.socket(socket.AF_UNIX).connect(name)
"""
OWN_PORT = """
import socket
server = socket.create_server(("127.0.0.1", 0))
socket.create_connection(server.getsockname())
"""
# The modules are imported first, since that user may not be able to read them.
AS_NOBODY = """
import concurrent.futures.thread, fcntl, os, pathlib, subprocess, sys
from equivalence import child, landlock
landlock.VERSION_WITH_SOCKETS = int(sys.argv[1])
if os.geteuid() == 0:
    os.setgid(65534)
    os.setuid(65534)
folder, streams = pathlib.Path(sys.argv[2]), (subprocess.DEVNULL, 1, 2)
with child.Child(sys.argv[3:], folder, os.environ, [folder], streams) as running:
    sys.exit(running.process.wait())
"""


@pytest.fixture(scope="module")
def database():
    """A PostgreSQL that listens on a socket file, an abstract socket and a port."""
    require(shutil.which("psql"), "psql")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        os.chmod(folder, 0o777)
        try:
            url = stack.enter_context(postgres_server(f"{folder},@{folder}"))
        except NoServerError as error:
            require(False, f"a PostgreSQL server: {error}")
        login = f"port={urlsplit(url).port} user=app password={PASSWORD} dbname=postgres"
        hosts = {"file": folder, "abstract": f"@{folder}", "port": "127.0.0.1"}
        yield {
            way: ["psql", "-X", f"host={host} {login}", "-c", "select 1"]
            for way, host in hosts.items()
        }


@pytest.fixture(params=["as it is", "older Landlock", "no namespace", "the gate alone"])
def kernel(request, monkeypatch):
    require(socket_gate.is_available(), "seccomp's notifications")
    if request.param in ("older Landlock", "the gate alone"):
        version = min(landlock.version(), 4) if request.param == "older Landlock" else 0
        monkeypatch.setattr(landlock, "version", lambda: version)
    if request.param in ("no namespace", "the gate alone"):
        monkeypatch.setattr(child, "without_network", tuple)


def status_of(command, folder):
    with child.Child(command, folder, os.environ, [folder], (subprocess.DEVNULL, 1, 2)) as running:
        return running.process.wait()


@pytest.mark.parametrize("way", ["file", "abstract", "port"])
def test_a_native_client_does_not_reach_the_database(database, kernel, way, tmp_path, capfd):
    assert subprocess.run(database[way], capture_output=True).returncode == 0
    assert status_of(database[way], tmp_path) == 2
    assert "connection to server" in capfd.readouterr().err


def test_a_link_in_the_copy_leads_to_no_server(kernel, tmp_path):
    (copy := tmp_path / "copy").mkdir()
    (copy / "link").symlink_to(tmp_path / "server")
    connect = "import socket; exit(socket.socket(socket.AF_UNIX).connect_ex('link'))"
    with socket.create_server(str(tmp_path / "server"), family=socket.AF_UNIX):
        assert status_of([sys.executable, "-ISc", f"from sys import exit; {connect}"], copy) == 13


def test_the_runs_own_sockets_work(kernel, tmp_path):
    # In a namespace, only a command gets a loopback.
    code = OWN_SOCKETS if child.without_network() else OWN_SOCKETS + OWN_PORT
    assert status_of([sys.executable, "-ISc", code], tmp_path) == 0


@pytest.mark.parametrize("needed", [landlock.VERSION_WITH_SOCKETS, 1000], ids=["as it is", "gate"])
def test_an_ordinary_user_is_held_too(database, needed):
    require(containment.without_network() and socket_gate.is_available(), "namespaces and seccomp")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        command = [sys.executable, "-c", AS_NOBODY, str(needed), folder, *database["file"]]
        done = subprocess.run(
            command, capture_output=True, text=True, cwd=Path(__file__).parents[2]
        )
    assert done.returncode == 2 and "failed: Permission denied" in done.stderr, done.stderr
