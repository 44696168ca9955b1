import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from equivalence.discovery.node import NODE
from migrate.check.trees import side_at

NODE_MODULES = Path(__file__).parents[3] / "node_modules"


@pytest.fixture
def make_side(tmp_path):
    """Writes an app as a scratch copy, whose real folder has the packages."""
    assert NODE_MODULES.is_dir(), "run `npm ci` first"
    origin = tmp_path / "origin"
    origin.mkdir()
    (origin / "node_modules").symlink_to(NODE_MODULES)

    def make(files, name="copy"):
        for path, text in {"package.json": '{"type": "module"}', **files}.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_text(text)
        return replace(side_at(tmp_path / name), origin=origin)

    return make


class Probe:
    """The parent's end of the protocol. No network namespace: the guard is on its own."""

    def __init__(self, side, scratch, **settings):
        launch = NODE.launch(side)
        self.process = subprocess.Popen(
            launch.command,
            cwd=side.folder,
            env={"PATH": os.environ["PATH"], "OPENAI_API_KEY": "unused", **launch.env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        folders = {"folder": str(side.folder), "origin": str(side.origin), "scratch": str(scratch)}
        self.started = self.request("start", protocol=1, **folders, **settings)

    def write(self, message):
        self.process.stdin.write(json.dumps(message) + "\n")
        self.process.stdin.flush()

    def request(self, kind, answer=None, **fields):
        self.write({"type": kind, **fields})
        for line in self.process.stdout:
            event = json.loads(line.removeprefix("@@probe ")) if line.strip() else {"type": ""}
            if event["type"] in ("done", "stopped"):
                return event
            if "ask" in event:
                self.write({"reply": event["ask"], **answer(event)})
        raise AssertionError("the probe ended without an answer")

    def load(self, file, name="", main=False):
        return self.request("load", file=file, name=name, main=main)

    def run(self, graph, answer, **fields):
        usual = {"mode": "sync", "fresh": True, "thread": "1", "memory": False, "user": "Hello"}
        empty = {"state": {}, "carry": False, "resume": None, "config": {}, "context": {}}
        return self.request("run", answer, graph=graph, **{**usual, **empty, **fields})


@pytest.fixture
def start_probe(tmp_path):
    probes = []
    (tmp_path / "scratch").mkdir()

    def start(side, **settings):
        probes.append(Probe(side, tmp_path / "scratch", **settings))
        return probes[-1]

    yield start
    for probe in probes:
        probe.process.kill()
        probe.process.communicate()
