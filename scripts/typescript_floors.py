"""Tests the TypeScript helpers on the oldest releases that the written manifests allow.

It also checks what the clients of Anthropic, Gemini, Bedrock, Groq, Mistral and Ollama send.
Needs npm.
Usage: python scripts/typescript_floors.py [FOLDER]   (FOLDER keeps the packages between runs)
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from codemods.knowledge.packages import npm
from codemods.typescript.editing.style import style_of
from codemods.typescript.emit.earlier import IF_HELD
from codemods.typescript.emit.modules import helper_module
from codemods.typescript.emit.placement import Placement
from codemods.typescript.library import LIBRARY
from codemods.typescript.syntax import Script

ROOT = Path(__file__).resolve().parents[1]
TEMPLATES, TESTS = "codemods/templates/typescript", "tests/codemods/typescript"
CLIENTS = {
    "@langchain/anthropic": "1.6.6",
    "@langchain/aws": "1.4.5",
    "@langchain/google-genai": "2.3.7",
    "@langchain/groq": "1.3.1",
    "@langchain/mistralai": "1.2.0",
    "@langchain/ollama": "1.3.1",
}
BEFORE_V1 = {
    npm.CORE: "0.3.42",
    npm.GRAPH: npm.dotted(npm.GRAPH_FLOOR_IF_HELD),
    LIBRARY: "0.0.9",
    "tsx": "^4",
    **npm.RANGES_IF_HELD,
}
HELPERS_BEFORE_V1 = {
    "supervisorGraph",
    "reactSupervisorArguments",
    "createHandoffTool",
    "TeamGraph",
}


def install(folder: Path, packages: dict[str, str]) -> None:
    for part in (TEMPLATES, TESTS):
        shutil.rmtree(folder / part, ignore_errors=True)
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "tsconfig.json", folder)
    (folder / "package.json").write_text(json.dumps({"type": "module", "dependencies": packages}))
    # The clients may ask for a newer @langchain/core than the floor.
    run(folder, "npm", "install", "--silent", "--ignore-scripts", "--legacy-peer-deps")


def run(folder: Path, *command: str) -> None:
    subprocess.run(command, cwd=folder, env={**os.environ, "EXTRA_CLIENTS": "1"}, check=True)


def main(home: Path) -> None:
    newest = json.loads((ROOT / "package.json").read_text())["devDependencies"]
    floors = {name: npm.dotted(floor) for name, floor in npm.FLOORS.items()}
    install(home / "floors", newest | CLIENTS | floors)
    run(home / "floors", "node", "node_modules/typescript/bin/tsc")
    run(home / "floors", "node", "--import", "tsx", f"{TESTS}/runtime/all.ts")

    install(home / "before-v1", BEFORE_V1)
    for template in (home / "before-v1" / TEMPLATES).glob("*.ts"):
        code = template.read_text("utf-8")
        for specifier, older in IF_HELD.items():
            code = code.replace(specifier, older)
        template.write_text(code, "utf-8")
    run(home / "before-v1", "node", "--import", "tsx", f"{TESTS}/before_v1.ts")

    place = Placement("subagents.ts", "", is_module=True, is_held=True)
    module = helper_module(place, HELPERS_BEFORE_V1, style_of(Script(place.path, b"")), None)
    (home / "before-v1" / place.path).write_bytes(module)
    strict = [
        "--strict",
        "--noEmit",
        "--skipLibCheck",
        "--target",
        "ES2020",
        "--module",
        "NodeNext",
    ]
    run(home / "before-v1", "node", f"{ROOT}/node_modules/typescript/bin/tsc", *strict, place.path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
