"""Write the table of the releases that install beside the migrated code.

Usage: python -m scripts.release_floors   (needs `uv` on PATH, and a package index)

For each package it records the release from which on every one admits LangChain 1.x, and the newest
release, each with what it requires.
"""

import importlib.metadata
import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from codemods.knowledge.packages.pypi import FIRST_THAT_WORKS, HELPER_FLOORS
from codemods.python.upgrade.versions import lower_bound

TABLE = Path(__file__).parent.parent / "codemods/knowledge/packages/pypi_releases.json"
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
    "ag-ui-langgraph",
    "copilotkit",
    "langchain-anthropic",
    "langchain-aws",
    "langchain-azure-ai",
    "langchain-chroma",
    "langchain-classic",
    "langchain-cohere",
    "langchain-community",
    "langchain-deepseek",
    "langchain-exa",
    "langchain-experimental",
    "langchain-fireworks",
    "langchain-google-community",
    "langchain-google-genai",
    "langchain-google-vertexai",
    "langchain-groq",
    "langchain-huggingface",
    "langchain-mcp-adapters",
    "langchain-milvus",
    "langchain-mistralai",
    "langchain-mongodb",
    "langchain-neo4j",
    "langchain-nvidia-ai-endpoints",
    "langchain-ollama",
    "langchain-openai",
    "langchain-pinecone",
    "langchain-postgres",
    "langchain-qdrant",
    "langchain-tavily",
    "langchain-text-splitters",
    "langchain-together",
    "langchain-xai",
    "langgraph-api",
    "langgraph-checkpoint-mongodb",
    "langgraph-checkpoint-postgres",
    "langgraph-checkpoint-redis",
    "langgraph-checkpoint-sqlite",
    "langgraph-supervisor",
    "langgraph-swarm",
    "langmem",
]
# What these ask for in turn is often pinned too, so it counts among the needs.
CLIENTS = ("anthropic", "langsmith", "mcp", "openai")
# Releases with no upper bounds resolve however old they are. They are not followed further back.
MAX_STEPS_BACK = 8


def resolve(requirements: list[str], *flags: str) -> dict[str, str]:
    """Return the versions that uv picks, or none where the requirements conflict."""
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


@cache
def needs_of(package: str, version: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        install = ["uv", "pip", "install", "-q", "--no-deps", "--no-config", "--target", folder]
        subprocess.run([*install, f"{package}=={version}"], check=True)
        (installed,) = importlib.metadata.distributions(path=[folder])
        requirements = [Requirement(text) for text in installed.requires or []]
    environment = {"python_version": PYTHON, "python_full_version": f"{PYTHON}.0", "extra": ""}
    needs = {
        str(canonicalize_name(requirement.name)): requirement.specifier
        for requirement in requirements
        if not requirement.marker or requirement.marker.evaluate(environment)
    }
    for client in CLIENTS:
        if needs.get(client):
            least = resolve([f"{client}{needs[client]}"], "--no-deps", "--resolution=lowest")
            for name, specifier in needs_of(client, least[client]).items():
                if bound := lower_bound(SpecifierSet(specifier)):
                    own = needs.get(name, SpecifierSet())
                    is_higher = bound > (lower_bound(own) or Version("0"))
                    needs[name] = own & f">={bound}" if is_higher else own
    return at_releases({name: str(wanted) for name, wanted in sorted(needs.items()) if wanted})


def at_releases(needs: dict[str, str]) -> dict[str, str]:
    """Move each lower bound up to a real release, since an exact pin may be raised to it."""
    least = resolve(
        [name + wanted for name, wanted in needs.items()], "--no-deps", "--resolution=lowest"
    )
    return {
        name: wanted
        if lower_bound(SpecifierSet(wanted)) in (None, Version(least[name]))
        else f"{wanted},>={least[name]}"
        for name, wanted in needs.items()
    }


def rows(versions: dict[str, str]) -> str:
    return ",\n".join(
        f'"{name}": ' + json.dumps({"version": version, "needs": needs_of(name, version)})
        for name, version in sorted(versions.items())
    )


def main() -> None:
    core = resolve([*NEW_STACK, *(f"{name}>0" for name in CORE)], "--resolution=lowest-direct")
    lowest = {name: core[name] for name in ("langchain", *CORE)}
    core = resolve(NEW_STACK)
    newest = {name: core[name] for name in lowest}
    newest_stack = [f"{name}=={version}" for name, version in newest.items()]
    for package in BUILT_ON_CORE:
        lowest[package] = floor_of(package)
        if found := resolve([*newest_stack, f"{package}>={lowest[package]}"]).get(package):
            newest[package] = found
    TABLE.write_text(f'{{"lowest": {{\n{rows(lowest)}\n}},\n"newest": {{\n{rows(newest)}\n}}}}\n')


if __name__ == "__main__":
    main()
