"""Local stand-ins for what the docs' commands would reach: a git host, indexes and a model."""

import json
import shutil
import zipfile
from importlib.metadata import distribution

from tests.equivalence.live.endpoint import Endpoint, call, say
from tests.migrate.check.samples import commit, write
from tests.support import ROOT

LENT = ("langchain", "langchain-openai", "langgraph-supervisor")


def repository(folder):
    """Enough of this project for pip to find its name and its extras."""
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return f"file://localhost{commit(folder)}"  # pip wants a host in `name @ URL`.


def python_index(folder):
    """uv's settings for wheels that only lend this environment's packages."""
    for name in LENT:
        real, stem = distribution(name), name.replace("-", "_")
        about = f"{stem}-{real.version}.dist-info"
        files = {
            f"{stem}.pth": str(real.locate_file("")),
            f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {real.version}\n",
            f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
            f"{about}/RECORD": "",
        }
        with zipfile.ZipFile(folder / f"{stem}-{real.version}-py3-none-any.whl", "w") as wheel:
            for path, text in files.items():
                wheel.writestr(path, text)
    write(folder, {"uv.toml": f"no-index = true\nfind-links = [{json.dumps(str(folder))}]"})
    return folder / "uv.toml"


def npm(folder):
    """A folder for PATH, with an npm that only lends this repository's packages."""
    write(folder, {"npm": f'#!/bin/sh\nln -s "{ROOT / "node_modules"}" node_modules\n'})
    (folder / "npm").chmod(0o755)
    return folder


class Model(Endpoint):
    """The supervisor asks the researcher, who calls its tool about Oslo. Then each answers."""

    def reply(self, request):
        tools = [tool["function"]["name"] for tool in request["tools"]]
        name = "transfer_to_researcher" if "transfer_to_researcher" in tools else tools[0]
        calls = [one for message in request["messages"] for one in message.get("tool_calls") or ()]
        if any(one["function"]["name"] == name for one in calls):
            return say("It is big.")
        return call(name, {} if name.startswith("transfer_to_") else {"city": "Oslo"})
