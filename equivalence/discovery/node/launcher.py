"""Finds Node and the project's packages, and says how to start the probe."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from equivalence.containment import AZURE_KEY
from equivalence.discovery.node.project import TYPESCRIPT, ScriptFiles
from equivalence.errors import CheckError
from equivalence.language import Launch
from equivalence.settings import Side

OLDEST_NODE = (20, 6)
INSTALL_NODE = "Install Node.js 20.6 or newer, and put `node` on PATH."
PROBE = Path(__file__).parents[2] / "probes" / "node" / "probe.mjs"
OWN_CODE = PROBE.with_name("own_code.mjs").as_uri()


def launch(side: Side) -> Launch:
    node = _node()
    project = ScriptFiles(side)
    files = project.using_library() or project.looking_migrated() or list(project.sources)
    origin = (side.origin or side.folder).resolve()
    folders = list(dict.fromkeys(up for file in files for up in (origin / file).parents))
    if not _first(folders, "node_modules/@langchain/langgraph/package.json") and not _first(
        folders, "node_modules/langchain/package.json"
    ):
        raise CheckError(
            f"@langchain/langgraph is not installed for {origin}. "
            "Install the project's packages first, for example with `npm install`."
        )
    tsx = _first(folders, "node_modules/tsx/package.json") or _global_tsx()
    if tsx is None and any(file.endswith(TYPESCRIPT) for file in files):
        raise CheckError(
            "Running TypeScript needs the package tsx. Install it with "
            "`npm install --save-dev tsx`, or with `npm install --global tsx`."
        )
    env = {"TSX_DISABLE_CACHE": "1", "NODE_NO_WARNINGS": "1"}
    copies = (side.folder / up for file in files for up in Path(file).parents)
    if tsconfig := _first(copies, "tsconfig.json"):
        env["TSX_TSCONFIG_PATH"] = str(tsconfig)
    if tsx:
        env["MIGRATE_CHECK_TSX"] = str(tsx)
    required = (*project.required_variables(), AZURE_KEY)
    return Launch([node, str(PROBE)], env, [node, "--import", OWN_CODE], required)


def _node() -> str:
    node = shutil.which("node")
    if node is None:
        raise CheckError(f"Checking TypeScript or JavaScript needs Node.js. {INSTALL_NODE}")
    # A version manager's shim would not work in the probe's scrubbed environment.
    ask = [node, "--print", "process.version + ' ' + process.execPath"]
    try:
        answer = subprocess.run(ask, capture_output=True, text=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CheckError(f"{node} does not run: {error}. {INSTALL_NODE}") from error
    match = re.match(r"v(\d+)\.(\d+)\S* (.+)", answer)
    if match is None:
        raise CheckError(f"{node} does not run. {INSTALL_NODE}")
    if (int(match[1]), int(match[2])) < OLDEST_NODE:
        raise CheckError(f"{node} is Node.js {match[1]}.{match[2]}. {INSTALL_NODE}")
    return match[3]


def _first(folders: Iterable[Path], name: str) -> Path | None:
    return next(((each / name).resolve() for each in folders if (each / name).is_file()), None)


def _global_tsx() -> Path | None:
    command = shutil.which("tsx")
    return _first(Path(command).resolve().parents[:2], "package.json") if command else None
