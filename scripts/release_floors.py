"""Write the table of the lowest releases that install beside the migrated code.

Usage: python scripts/release_floors.py   (needs `uv` on PATH, and a package index)

For each package it records the release from which on every one admits LangChain 1.x, and the
lower bounds that this release puts on other packages.
"""

import importlib.metadata
import json
import subprocess
import tempfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from codemods.python.upgrade.floors import HELPER_FLOORS
from codemods.python.upgrade.versions import lower_bound

TABLE = Path(__file__).parent.parent / "codemods/python/upgrade/floors.json"
PYTHON = "3.11"
OLD_STACK = ["langchain<1,>=0.3", "langchain-core<1,>=0.3", "langgraph<1,>=0.3"]
NEW_STACK = [f"{name}>={floor}" for name, floor in HELPER_FLOORS.items()]
# What `langchain` itself installs. These are resolved together, so that their floors agree.
CORE = [
    "langchain-core",
    "langgraph",
    "langgraph-checkpoint",
    "langgraph-prebuilt",
    "langgraph-sdk",
]
BUILT_ON_CORE = [
    "copilotkit",
    "langchain-anthropic",
    "langchain-aws",
    "langchain-chroma",
    "langchain-classic",
    "langchain-cohere",
    "langchain-community",
    "langchain-deepseek",
    "langchain-exa",
    "langchain-experimental",
    "langchain-google-community",
    "langchain-google-genai",
    "langchain-google-vertexai",
    "langchain-groq",
    "langchain-huggingface",
    "langchain-mcp-adapters",
    "langchain-mistralai",
    "langchain-mongodb",
    "langchain-ollama",
    "langchain-openai",
    "langchain-postgres",
    "langchain-qdrant",
    "langchain-tavily",
    "langchain-text-splitters",
    "langgraph-api",
    "langgraph-checkpoint-mongodb",
    "langgraph-checkpoint-postgres",
    "langgraph-checkpoint-sqlite",
    "langgraph-supervisor",
    "langgraph-swarm",
    "langmem",
]
# Earlier releases of these resolve beside 1.x, but use parts of it that are gone.
FIRST_THAT_WORKS = {
    "langchain-community": "0.4",
    "langchain-text-splitters": "1.0.0",
    "langgraph-supervisor": "0.0.31",
}
# Releases with no upper bounds resolve however old they are. They are not followed further back.
MAX_STEPS_BACK = 8


def resolve(requirements: list[str], *flags: str) -> dict[str, str]:
    """The versions that uv picks; empty where the requirements conflict."""
    command = ["uv", "pip", "compile", "-", "-q", "--no-annotate", "--no-header", "--no-config"]
    done = subprocess.run(
        [*command, "--python-version", PYTHON, *flags],
        input="\n".join(requirements),
        capture_output=True,
        text=True,
    )
    if done.returncode and "No solution found" not in done.stderr:
        raise SystemExit(done.stderr)
    return {name: version for name, _, version in (r.partition("==") for r in done.stdout.split())}


def floor_of(package: str) -> str:
    if package in FIRST_THAT_WORKS:
        return FIRST_THAT_WORKS[package]
    with_old = resolve([*OLD_STACK, package]).get(package, "0")
    lowest = resolve([*NEW_STACK, f"{package}>={with_old}"], "--resolution=lowest-direct")
    floor = lowest[package]
    for _ in range(MAX_STEPS_BACK):
        previous = resolve([f"{package}<{floor}"], "--no-deps").get(package)
        if not previous or not resolve([*NEW_STACK, f"{package}=={previous}"]):
            break
        floor = previous
    return floor


def lower_bounds(distribution: importlib.metadata.Distribution) -> dict[str, str]:
    environment = {"python_version": PYTHON, "python_full_version": f"{PYTHON}.0", "extra": ""}
    return {
        canonicalize_name(requirement.name): str(bound)
        for requirement in map(Requirement, distribution.requires or [])
        if not requirement.marker or requirement.marker.evaluate(environment)
        if (bound := lower_bound(requirement.specifier))
    }


def main() -> None:
    core = resolve([*NEW_STACK, *(f"{name}>0" for name in CORE)], "--resolution=lowest-direct")
    floors = {name: core[name] for name in ("langchain", *CORE)}
    floors |= {package: floor_of(package) for package in BUILT_ON_CORE}
    with tempfile.TemporaryDirectory() as folder:
        pins = [f"{name}=={floor}" for name, floor in floors.items()]
        install = ["uv", "pip", "install", "-q", "--no-deps", "--no-config", "--target", folder]
        subprocess.run([*install, *pins], check=True)
        installed = importlib.metadata.distributions(path=[folder])
        needs = {str(canonicalize_name(d.name)): lower_bounds(d) for d in installed}
    rows = (
        f"{json.dumps(name)}: {json.dumps({'floor': floor, 'needs': needs[name]}, sort_keys=True)}"
        for name, floor in sorted(floors.items())
    )
    TABLE.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
