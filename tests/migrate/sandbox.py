"""A project in a temporary folder, and the command run in it."""

import json
import subprocess
from dataclasses import dataclass

from migrate.cli import main
from migrate.files.tree import DiskTree
from migrate.project import find_project

APP = """\
from langgraph_supervisor import create_supervisor

from team import a, b, llm

app = create_supervisor([a, b], model=llm, prompt="Delegate.").compile()
"""


@dataclass
class Result:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def document(self):
        return json.loads(self.raw)


class Sandbox:
    def __init__(self, root, capture):
        self.root = root
        self._capture = capture

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def files(self):
        """Everything but git's state and the command's own."""
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes()
            for path in self.root.rglob("*")
            if path.is_file() and not {".git", ".migrate"} & set(path.parts)
        }

    def git(self, *arguments, given=None):
        command = ["git", "-c", "core.autocrlf=false", *arguments]
        return subprocess.run(command, input=given, capture_output=True, check=True).stdout

    def tree(self, *paths):
        return DiskTree(find_project(paths))

    def migrate(self, *arguments):
        self._capture.readouterr()
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        out, err = self._capture.readouterr()
        return Result(status, out, err.decode())
