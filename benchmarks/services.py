"""Time `check` on web services, on TypeScript and with `--install`, small and large.

It runs the `migrate` beside this interpreter, and needs a package index. Use `make benchmark`.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from uv import find_uv_bin

from benchmarks.timing import HEADINGS, MIGRATE, measure, medians, print_comparison

NODE_MODULES = Path(__file__).resolve().parent.parent / "node_modules"
SMALL_LIST = "langchain langchain-openai langgraph-supervisor"
LARGE_LIST = f"{SMALL_LIST} langchain-community langchain-google-vertexai pandas scikit-learn"
CHECK = [MIGRATE, "check", "--against", "HEAD"]

PYTHON_TEAM = """\
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph_supervisor import create_supervisor

model = ChatOpenAI(model="gpt-4o")
workers = [create_agent(model, [], name=f"worker_{number}") for number in range(2)]
team = create_supervisor(workers, model=model, prompt="Delegate.").compile()
"""
SERVICE = "from fastapi import FastAPI\nfrom team import team\n\napi = FastAPI()\n"
ROUTE = """

@api.post("/chat/{number}")
def chat_{number}(question: str) -> str:
    return team.invoke({{"messages": [("user", question)]}})["messages"][-1].text
"""
SCRIPT_TEAM = """\
import {{ createSupervisor }} from "@langchain/langgraph-supervisor";
import {{ ChatOpenAI }} from "@langchain/openai";
import {{ createAgent }} from "langchain";

const llm = new ChatOpenAI({{ model: "gpt-4o" }});
const names = Array.from({{ length: {workers} }}, (_, number) => `worker_${{number}}`);
const agents = names.map((name) => createAgent({{ model: llm, tools: [], name }}).graph);
export const team = createSupervisor({{ agents, llm, prompt: "Delegate." }}).compile();
"""


def migrated(folder: Path, files: dict[str, str]) -> Path:
    """Commit the files in a new repository, and migrate them."""
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init", "-q"], ["add", "--all"], [*author, "commit", "-qm", "Old app"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    measure([MIGRATE, "apply"], folder, 0)
    return folder


def doors(parent: Path) -> None:
    for count in (1, 20):
        routes = "".join(ROUTE.format(number=number) for number in range(count))
        folder = migrated(parent / str(count), {"team.py": PYTHON_TEAM, "api.py": SERVICE + routes})
        check, load = medians(folder, (CHECK, 0), ([sys.executable, "-c", "import api"], 0))
        print_comparison(f"`check`, FastAPI routes: {count}", check, "importing the app", load)


def typescript(parent: Path) -> None:
    (parent / "node_modules").symlink_to(NODE_MODULES)
    manifest = (NODE_MODULES.parent / "package.json").read_text()
    for count in (2, 10):
        files = {"package.json": manifest, "team.ts": SCRIPT_TEAM.format(workers=count)}
        folder = migrated(parent / str(count), files)
        check, load = medians(folder, (CHECK, 0), (["node", "--import", "tsx", "team.ts"], 0))
        print_comparison(f"`check`, TypeScript workers: {count}", check, "loading the app", load)


def install(parent: Path) -> None:
    """Time new environments from a warm uv cache, beside uv and then a plain `check`."""
    uv, migrate = shlex.quote(find_uv_bin()), shlex.quote(MIGRATE)
    cache = subprocess.check_output([find_uv_bin(), "cache", "dir"], text=True).strip()
    os.environ.update(UV_CACHE_DIR=cache, XDG_CACHE_HOME=str(parent / "cache"))
    ours = f"{migrate} check --clear-cache && {shlex.join(CHECK)} --install"
    by_hand = (
        f"{uv} venv --clear ../venv && {uv} pip install --python ../venv --compile-bytecode"
        f" -r ../requirements.txt && {shlex.join(CHECK)} --python ../venv"
    )
    for size, names in (("small", SMALL_LIST), ("large", LARGE_LIST)):
        listed = "\n".join(names.split()) + "\n"
        (parent / "requirements.txt").write_text(listed)
        folder = migrated(parent / size, {"team.py": PYTHON_TEAM, "requirements.txt": listed})
        check, peer = medians(folder, (["sh", "-c", ours], 0), (["sh", "-c", by_hand], 0))
        print_comparison(f"`check --install`, a {size} list", check, "uv, then `check`", peer)


def main() -> None:
    os.environ["OPENAI_API_KEY"] = "unused"
    print(HEADINGS)
    for part in (doors, typescript, install):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
