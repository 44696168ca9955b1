"""Time scan, diff and check beside grep, ruff and an import, and print the tables.

It runs the `migrate` and `ruff` beside this interpreter. Use a regular install: `make benchmark`.
"""

import os
import platform
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import HEADINGS, MIGRATE, measure, medians, print_comparison

RUFF = str(Path(sys.executable).with_name("ruff"))
GREP = ["grep", "-rlF", "--include=*.py", "langgraph_supervisor", "."]
LINT = [RUFF, "check", "--isolated", "--no-cache", "--select=UP", "--exit-zero", "--quiet"]
PACKAGES, MODULES_EACH, FUNCTIONS_EACH = 300, 10, 31
EXAMPLE = Path(__file__).resolve().parent.parent / "fixtures/research-team/before"
WORDS = ("graph", "length", "matrix", "order", "query", "result", "signal", "table", "value")

FUNCTION = '''

def {0}_{1}_{number}({0}s: list[dict], limit: int = {number}) -> dict:
    """Group each {0} by its {1}, and keep those whose {2} is under the limit."""
    groups = {{}}
    for item in {0}s:
        if item.get("{2}", 0) < limit:
            groups.setdefault(item["{1}"], []).append(item)
        elif not item:
            raise ValueError(f"an empty {0} among {{len({0}s)}}")
    return {{key: sorted(found, key=str) for key, found in groups.items()}}
'''
APP = '''\
from langchain.chat_models import init_chat_model
from langgraph.prebuilt import create_react_agent
from langgraph_supervisor import create_supervisor

model = init_chat_model("openai:gpt-4o")


def search(query: str) -> str:
    """Look a fact up."""
    return query


reader = create_react_agent(model, [search], prompt="Find facts.", name="reader_{number}")
writer = create_react_agent(model, [], prompt="Write them up.", name="writer_{number}")
workflow = create_supervisor([reader, writer], model=model, prompt="Delegate.")
app = workflow.compile()
print(app.invoke({{"messages": [("user", "Hello")]}})["messages"][-1].content)
'''


def write_unrelated_code(folder: Path) -> int:
    """Write modules that never name LangGraph, and return the number of their lines."""
    chance = random.Random(0)
    lines = 0
    for package in range(PACKAGES):
        (folder / f"package_{package}").mkdir()
        for module in range(MODULES_EACH):
            text = "".join(
                FUNCTION.format(*chance.sample(WORDS, 3), number=number)
                for number in range(FUNCTIONS_EACH)
            )
            (folder / f"package_{package}" / f"module_{module}.py").write_text(text)
            lines += text.count("\n")
    return lines


def write_apps(folder: Path, count: int) -> None:
    for number in range(count):
        (folder / f"app_{number}").mkdir()
        (folder / f"app_{number}" / "main.py").write_text(APP.format(number=number))
    for arguments in (["init", "--quiet"], ["add", "--all"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)


def large_tree(folder: Path) -> None:
    lines = write_unrelated_code(folder)
    write_apps(folder, 0)
    print(f"{lines:,} lines in {PACKAGES * MODULES_EACH:,} files\n")
    print(HEADINGS)
    scan, grep = medians(folder, ([MIGRATE, "scan"], 0), (GREP, 1))
    print_comparison("`scan`, no hits", scan, "`grep -r`", grep)
    write_apps(folder, 5)
    diff, lint = medians(folder, ([MIGRATE, "diff"], 0), (LINT, 0))
    print_comparison("`diff`, five apps", diff, "`ruff check`", lint)
    measure([MIGRATE, "apply", "--target", "graph"], folder, 0)
    simplify, lint = medians(folder, ([MIGRATE, "diff", "--simplify"], 0), (LINT, 0))
    print_comparison("`diff --simplify`, five apps", simplify, "`ruff check`", lint)


def example_app(folder: Path) -> None:
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    measure([MIGRATE, "apply"], folder, 0)
    os.environ["OPENAI_API_KEY"] = "unused"
    check, load = medians(
        folder, ([MIGRATE, "check"], 0), ([sys.executable, "-c", "import app"], 0)
    )
    print_comparison("`check`, the bundled example", check, "importing the app", load)


def many_sites(parent: Path) -> None:
    print("\n| sites | `diff` | per site | peak memory | `diff --simplify` |\n" + "|---" * 5 + "|")
    for count in (50, 200, 500):
        folder = parent / str(count)
        folder.mkdir()
        write_apps(folder, count)
        (cost,) = medians(folder, ([MIGRATE, "diff"], 0))
        measure([MIGRATE, "apply", "--target", "graph"], folder, 0)
        (simplify,) = medians(folder, ([MIGRATE, "diff", "--simplify"], 0))
        print(
            f"| {count} | {cost.seconds:.2f} s | {1000 * cost.seconds / count:.1f} ms "
            f"| {cost.peak_mebibytes:.0f} MiB | {simplify.seconds:.2f} s |"
        )


def main() -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for part in (large_tree, example_app, many_sites):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
