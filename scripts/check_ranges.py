"""Install what `apply` writes for each style of pin, at both ends of its ranges, and import it.

Usage: python -m scripts.check_ranges [python|typescript]   (needs uv, npm and a package index)
"""

import json
import sys
from collections.abc import Iterator
from functools import cache

from codemods.knowledge.packages import npm
from codemods.model.options import Options
from codemods.model.tree import MemoryTree
from codemods.plan import plan_migration
from codemods.python.upgrade.manifests.pyproject import Pyproject
from codemods.typescript.upgrade.versions import lowest
from scripts.environments import judged, node_packages, run_node, run_python
from scripts.release_floors import resolve

PYTHON_APP = b"""\
from langgraph_supervisor import create_supervisor
app = create_supervisor([worker], model=model).compile()
"""
PYTHON_IMPORTS = """
import langchain_openai, langgraph.prebuilt
from langchain.agents import create_agent
create_agent(langchain_openai.ChatOpenAI(api_key="-"))
"""
# A project on 0.3, and one on an early 1.x.
PYTHON_STARTS = (
    {"langchain": "0.3.27", "langgraph": "0.6.6", "langchain-openai": "0.3.28"},
    {"langchain": "1.0.5", "langgraph": "1.0.3", "langchain-openai": "1.0.2"},
)
PIP_STYLES = ("=={0}.{1}.{2}", "~={0}.{1}.{2}", "~={0}.{1}", "=={0}.{1}.*", ">={0}.{1}.{2}")
POETRY_STYLES = ("^{0}.{1}.{2}", "~{0}.{1}.{2}", ">={0}.{1},<={0}.{1}.99")

SCRIPT_APP = b"""\
import { createSupervisor } from "@langchain/langgraph-supervisor";
export const app = createSupervisor({ agents: [worker], llm }).compile();
"""
SCRIPT_IMPORTS = """
import "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";
createAgent({ model: new ChatOpenAI({ apiKey: "-" }) }).graph;
"""
LIBRARY, OPENAI = "@langchain/langgraph-supervisor", "@langchain/openai"
SCRIPT_STARTS = (
    {npm.CORE: "0.3.57", npm.GRAPH: "0.2.74", OPENAI: "0.5.11", LIBRARY: "0.0.13"},
    {npm.CORE: "1.0.6", npm.GRAPH: "1.0.2", OPENAI: "1.1.2", LIBRARY: "1.0.1"},
)
NPM_STYLES = ("{0}.{1}.{2}", "^{0}.{1}.{2}", "~{0}.{1}.{2}", ">={0}.{1}.{2}", "{0}.{1}.x")


def styled(start: dict[str, str], style: str) -> dict[str, str]:
    return {name: style.format(*release.split(".")) for name, release in start.items()}


def migrated(files: dict[str, bytes], manifest: str) -> bytes:
    plan = plan_migration(MemoryTree(files), Options())
    return next(change.after for change in plan.changes if change.path == manifest)


def python_manifests() -> Iterator[str]:
    for start in PYTHON_STARTS:
        for style in PIP_STYLES:
            listed = [name + pin for name, pin in styled(start, style).items()]
            yield f"[project]\ndependencies = {json.dumps([*listed, 'langgraph-supervisor'])}\n"
        for style in POETRY_STYLES:
            lines = "".join(f'{name} = "{pin}"\n' for name, pin in styled(start, style).items())
            yield f'[tool.poetry.dependencies]\n{lines}langgraph-supervisor = "*"\n'


@cache
def python_imports(pins: tuple[str, ...]) -> bool:
    return bool(pins) and run_python(pins, PYTHON_IMPORTS).returncode == 0


def python_verdicts() -> Iterator[bool]:
    for manifest in python_manifests():
        files = {"main.py": PYTHON_APP, "pyproject.toml": manifest.encode()}
        written = Pyproject("pyproject.toml", migrated(files, "pyproject.toml")).declarations
        requirements = [f"{declaration.name}{declaration.specifier}" for declaration in written]
        for end in ("lowest-direct", "highest"):
            resolved = resolve(requirements, f"--resolution={end}")
            pins = tuple(f"{name}=={release}" for name, release in resolved.items())
            yield judged(python_imports(pins), f"{' '.join(requirements)} at {end}")


@cache
def script_imports(packages: tuple[str, ...]) -> bool:
    try:
        with node_packages(packages) as folder:
            return run_node(folder, SCRIPT_IMPORTS).returncode == 0
    except SystemExit as refusal:
        print(refusal)
        return False


def script_verdicts() -> Iterator[bool]:
    for start in SCRIPT_STARTS:
        for style in NPM_STYLES:
            manifest = json.dumps({"dependencies": styled(start, style)}).encode()
            files = {"app.ts": SCRIPT_APP, "package.json": manifest}
            ranges = json.loads(migrated(files, "package.json"))["dependencies"]
            floors = {name: npm.dotted(lowest(spec) or ()) for name, spec in ranges.items()}
            for end in (floors, ranges):
                packages = tuple(f"{name}@{spec}" for name, spec in end.items())
                yield judged(script_imports(packages), " ".join(packages))


def main(language: str = "") -> bool:
    verdicts: list[bool] = []
    if language != "typescript":
        verdicts += python_verdicts()
    if language != "python":
        verdicts += script_verdicts()
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
