"""An app that reaches outside its scratch copy is stopped and named."""

import json
import socket

import pytest

IMPORTS = (
    'import fs, { writeFileSync } from "node:fs"; import net from "node:net"; '
    'import http from "node:http"; import dgram from "node:dgram"; '
    'import { execSync, spawn } from "node:child_process"; '
    'import { Worker } from "node:worker_threads";'
)


@pytest.fixture
def attempt(make_side, start_probe):
    def run(code, **values):
        constants = "".join(f"const {k} = {json.dumps(v)};" for k, v in values.items())
        side = make_side({"main.mjs": f"{IMPORTS}{constants}\ntry {{ {code} }} catch {{}}\n"})
        return start_probe(side).load("main.mjs")

    return run


@pytest.mark.parametrize(
    "code",
    [
        "await fetch(`http://127.0.0.1:${port}/`)",
        'net.connect(port, "127.0.0.1")',
        'http.get({ host: "127.0.0.1", port })',
    ],
)
def test_a_connection_never_arrives(attempt, code):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        event = attempt(code, port=port)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    what = f"a connection to 127.0.0.1:{port}"
    assert event == {"type": "stopped", "what": what, "where": "main.mjs:2", "ends": False}


@pytest.mark.parametrize(
    ("code", "what"),
    [
        ('writeFileSync(file, "changed")', "a write to"),
        ("await fs.promises.rm(file)", "a write to"),
        ('fs.createWriteStream(file).end("changed")', "a write to"),
        ('fs.renameSync(file, "taken")', "a write to"),
        ('fs.symlinkSync(file, "link"); fs.appendFileSync("link", "changed")', "a write to"),
        ("fs.readFileSync(file)", "a read of"),
        ("execSync(`rm ${file}`)", "a process: rm"),
        ('spawn("rm", [file])', "a process: rm"),
        ('new Worker("", { eval: true })', "a worker thread"),
        ('dgram.createSocket("udp4").bind(0, "127.0.0.1")', "a UDP socket"),
    ],
)
def test_the_users_files_are_out_of_reach(attempt, tmp_path, code, what):
    file = tmp_path / "origin" / ".env"
    file.write_text("KEY=1")
    event = attempt(code, file=str(file))
    assert event["type"] == "stopped" and event["what"].startswith(what)
    assert file.read_text() == "KEY=1"


@pytest.mark.parametrize("start", ["", "\0"], ids=["file", "abstract"])
def test_a_local_socket_is_reached_only_if_the_app_made_it(attempt, tmp_path, start):
    outside = f"{start}{tmp_path}/server"
    code = """await new Promise((done) => {
        const server = net.createServer(done).listen(own, () => net.connect(own));
    }); net.connect(outside)"""
    own = f"{outside}-own" if start else "own.sock"
    with socket.create_server(outside, family=socket.AF_UNIX):
        event = attempt(code, own=own, outside=outside)
    assert event["what"] == f"a connection to {outside.replace(chr(0), '@')}"


def test_an_app_may_write_in_its_copy_and_believe_that_it_listens(attempt, tmp_path):
    code = 'http.createServer().listen(0, "127.0.0.1", () => writeFileSync("log", "listening"))'
    assert attempt(code) == {"type": "done", "failures": [], "made_up": [], "graphs": []}
    assert (tmp_path / "copy" / "log").read_text() == "listening"
