"""An app is stopped and named when it reaches outside. All its targets are the test's own."""

import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from textwrap import dedent

import pytest

from equivalence import Verdict, child, containment, landlock, socket_gate
from migrate.check import check
from tests.equivalence.kit import IMPORTS, SUPERVISOR, TEAM, load, only, require, write
from tests.support import files_in

APP = f"{IMPORTS}app = {SUPERVISOR}\n"
UNNAMED = "attaching a database that is not named in the statement"
CUSTOM_WORKER = f"""{IMPORTS}
from langgraph.graph import START, MessagesState, StateGraph

def work(state):
    WORK

orders = StateGraph(MessagesState).add_node(work).add_edge(START, "work").compile(name="orders")
app = {SUPERVISOR}
"""


@pytest.fixture
def port():
    """A server on loopback, which must not be reached."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture
def hook_alone(monkeypatch):
    monkeypatch.setattr(child, "without_network", tuple)
    monkeypatch.setattr(landlock, "version", int)
    monkeypatch.setattr(socket_gate, "is_available", bool)


def stopped(result):
    return {one.where: one.what for one in result.stopped}


def test_each_way_out_is_refused_and_named_while_the_app_loads(tmp_path, port, hook_alone):
    outside = write(tmp_path.resolve() / "outside", {"kept": "kept", ".env": "KEY=1"}).folder
    new, kept = str(outside / "new"), str(outside / "kept")
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "link").symlink_to(outside)
    connection = f"a connection to 127.0.0.1:{port}"
    attempts = {
        f"socket.socket().connect(('127.0.0.1', {port}))": connection,
        f"page = urllib.request.urlopen('http://127.0.0.1:{port}')": connection,
        f"asyncio.run(asyncio.open_connection('127.0.0.1', {port}))": connection,
        f"psycopg.connect('host=127.0.0.1 port={port}')": "opening a psycopg connection",
        f"subprocess.run(['touch', {new!r}])": "starting a process (touch)",
        "os.system('true')": "starting a process (true)",
        f"open({new!r}, 'w')": f"writing to {new}",
        "open('link/kept', 'a')": f"writing to {kept}",
        f"os.remove({kept!r})": f"writing to {kept}",
        f"os.rename({kept!r}, 'mine')": f"writing to {kept}",
        f"sqlite3.connect({new!r})": f"writing to {new}",
        f"sqlite3.connect(':memory:').execute(\"attach {kept!r} as o\")": f"writing to {kept}",
        f"sqlite3.Connection('own.db').execute(\"vacuum into {new!r}\")": f"writing to {new}",
        f"sqlite3.connect('own.db').execute('attach ? as o', [{new!r}])": UNNAMED,
        f"socket.socket(socket.AF_UNIX).connect({new!r})": f"a connection to {new}",
        f"socket.socket(socket.AF_UNIX).connect('\\0' + {new!r})": f"a connection to @{new}",
        f"os.mkfifo({new!r})": f"writing to {new}",
        f"open({str(outside / '.env')!r})": "reading .env",
    }
    imports = "import asyncio, os, psycopg, socket, sqlite3, subprocess, urllib.request"
    allowed = [
        "open('scratch.txt', 'w').close()",
        "counter = __import__('multiprocessing').Value('i', 0)",
        "lock = __import__('multiprocessing').get_context('spawn').Lock()",
        "own = [socket.create_server(n, family=1) for n in ('own', f'\\0own{os.getpid()}')]",
        "[socket.socket(socket.AF_UNIX).connect(server.getsockname()) for server in own]",
        "sqlite3.connect('own.db').executescript(\"vacuum; attach 'more.db' as more\")",
    ]
    services = "\n".join([imports, *attempts, *allowed])
    files = {
        "team.py": TEAM,
        "services.py": services,
        "app.py": f"from services import page\n{APP}",
    }
    result = load(tmp_path, files)
    named = {f"services.py:{line}": what for line, what in enumerate(attempts.values(), 2)}
    assert stopped(result) == named
    assert files_in(outside) == {".env": b"KEY=1", "kept": b"kept"}
    assert result.verdict is Verdict.EQUIVALENT
    assert "was passed over: PermissionError: migrate check stopped" in result.notes[0]


def test_a_worker_that_needs_a_service_leaves_the_app_unchecked(tmp_path, port, hook_alone):
    work = f"__import__('socket').create_connection(('127.0.0.1', {port}))"
    result = load(tmp_path, {"team.py": TEAM, "app.py": CUSTOM_WORKER.replace("WORK", work)})
    assert stopped(result) == {"app.py:7": f"a connection to 127.0.0.1:{port}"}
    assert result.verdict is Verdict.UNCHECKED
    assert "migrate check stopped a connection" in result.supervisors[0].reason


@pytest.mark.parametrize(
    ("source", "where"),
    [
        (f"import time\nwhile True: time.sleep(1)\n{APP}", "app.py:2"),
        (CUSTOM_WORKER.replace("WORK", "while True: __import__('time').sleep(1)"), "app.py:7"),
    ],
    ids=["loading", "running"],
)
def test_an_endless_loop_is_stopped_and_named(source, where, tmp_path):
    result = load(tmp_path, {"team.py": TEAM, "app.py": source}, setup=IMPORTS, timeout=4)
    assert stopped(result) == {where: "running for more than 4 seconds"}
    assert result.verdict is Verdict.UNCHECKED


def test_the_system_stops_what_the_hook_cannot_see(tmp_path, port):
    require(containment.without_network() and landlock.version(), "namespaces and Landlock")
    outside = write(tmp_path / "outside", {"kept": "kept"}).folder
    # The C library is called directly, as a database driver does.
    driver = f"""
        import ctypes, socket, struct, sys
        family = socket.AF_INET.to_bytes(2, sys.byteorder)
        address = family + struct.pack("!H4s8x", {port}, socket.inet_aton("127.0.0.1"))
        client = socket.socket()
        assert ctypes.CDLL(None).connect(client.fileno(), address, len(address)) == -1
        assert ctypes.CDLL(None).unlink({bytes(outside / "kept")!r}) == -1
        assert ctypes.CDLL(None).mkdir({bytes(outside / "new")!r}, 0o777) == -1
        assert ctypes.CDLL(None).mkdir(b"new", 0o777) == 0
    """
    result = load(
        tmp_path, {"team.py": TEAM, "driver.py": driver, "app.py": f"import driver\n{APP}"}
    )
    assert (result.verdict, result.notes, result.stopped) == (Verdict.EQUIVALENT, (), ())
    assert files_in(outside) == {"kept": b"kept"}


def test_no_process_outlives_a_check_that_is_killed(tmp_path):
    parent = """
        import os, pathlib, subprocess, time
        from equivalence.child import Child
        command = ["/bin/sh", "-c", "sleep 600 & echo ready; wait"]
        child = Child(command, pathlib.Path(), os.environ, (), (subprocess.DEVNULL, 1, 2))
        os.write(1, b"ready\\n")
        time.sleep(600)
    """
    with subprocess.Popen([sys.executable, "-c", dedent(parent)], stdout=subprocess.PIPE) as check:
        assert check.stdout.read(12) == b"ready\n" * 2
        check.terminate()
        # The pipe ends only when the last process that holds it has.
        assert check.communicate(timeout=60)[0] == b""


def test_the_users_files_databases_and_secrets_are_out_of_reach(tmp_path, monkeypatch):
    source = f"""{IMPORTS}
import os, pathlib, sqlite3
from langgraph.checkpoint.sqlite import SqliteSaver

assert not pathlib.Path(".env").exists() and "SHOP_PIN" not in os.environ
assert os.environ["OPENAI_API_KEY"] == "dummy" and os.environ["LANGSMITH_TRACING"] == "false"
pathlib.Path("notes.txt").write_text("overwritten")
database = sqlite3.connect("shop.db", check_same_thread=False)
database.executescript("drop table if exists orders")
app = create_supervisor([orders], model=model).compile(SqliteSaver(database))
"""
    files = {"team.py": TEAM, "app.py": source, ".env": "SHOP_PIN=1", "notes.txt": "mine"}
    project = write(tmp_path / "project", files).folder
    with closing(sqlite3.connect(project / "shop.db")) as database:
        database.executescript("create table orders (id)")
    for name in ("SHOP_PIN", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "made up for this test")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    before = files_in(project)
    with only("orders alone"):
        report = check(project, python=sys.executable)
    assert report.passed and not report.result.notes, str(report)
    assert files_in(project) == before
    assert not list((tmp_path / "temporary").iterdir())
