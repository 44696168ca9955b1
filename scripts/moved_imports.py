"""Write the table of imports that LangChain 1.x and LangGraph 1.x moved.

Usage: python scripts/moved_imports.py FLOOR_PYTHON OLD_PYTHON...

Run it on an interpreter that has the newest langchain, langchain-classic and langchain-community.
FLOOR_PYTHON has those at the floors that `apply` writes: a new home must have the name on both.
Each OLD_PYTHON has releases from before 1.0, and greenlet; where they disagree, the first one wins.
"""

import importlib
import importlib.metadata
import importlib.util
import json
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE
from types import ModuleType
from typing import Any

TABLE = Path(__file__).parent.parent / "codemods/knowledge/packages/python_moves.json"
PACKAGES = ("langchain", "langchain_core", "langgraph")
# Objects that are gone, but whose successor takes their place in every use that still works.
SUCCESSORS = {
    "langgraph.graph.graph.CompiledGraph": "langgraph.graph.state.CompiledStateGraph",
    "langchain_core.memory.BaseMemory": "langchain_classic.base_memory.BaseMemory",
}
# Constants don't know where they were defined, so these public modules are searched for them.
HOMES_OF_CONSTANTS = [f"langgraph.{m}" for m in ("graph", "types", "typing", "config", "constants")]
MISSING = object()


def load(module: str) -> ModuleType | None:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        # Without this, a module that lacks a dependency would pass for one that is gone.
        if module.startswith("lang") and not (error.name or "").startswith("lang"):
            print(f"{module} does not import: {error}", file=sys.stderr)
        return None


def fetch(module: str, name: str) -> Any:
    """Return what `from module import name` gives, or MISSING."""
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        return load(f"{module}.{name}") or MISSING


class Floor:
    """Asks the interpreter that has the lowest releases."""

    def __init__(self, python: str) -> None:
        command = [python, __file__, "--answer"]
        self._process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True)

    def has(self, module: str, name: str) -> bool:
        """Whether the name is on that interpreter, and on this one."""
        assert self._process.stdin and self._process.stdout
        print(module, name, file=self._process.stdin, flush=True)
        answer = next(line for line in self._process.stdout if line in ("True\n", "False\n"))
        return answer == "True\n" and fetch(module, name) is not MISSING


def public_modules(package: str) -> Iterator[str]:
    spec = importlib.util.find_spec(package)
    for folder in map(Path, spec.submodule_search_locations or [] if spec else []):
        for file in sorted(folder.rglob("*.py")):
            parts = file.relative_to(folder.parent).with_suffix("").parts
            parts = parts[:-1] if parts[-1] == "__init__" else parts
            if all(part.isidentifier() and not part.startswith("_") for part in parts):
                yield ".".join(parts)


def defined_in(value: object) -> str:
    """Return the dotted name under which a class or function is defined, or an empty string."""
    module, name = getattr(value, "__module__", ""), getattr(value, "__qualname__", "")
    return f"{module}.{name}" if isinstance(name, str) and name and module != "typing" else ""


def offered_names(module: ModuleType) -> dict[str, str]:
    """Return the names that people import from a module, each with where it is defined."""
    declared = {*getattr(module, "__all__", ()), *vars(module).get("DEPRECATED_LOOKUP", ())}
    names = {}
    for name in sorted({*declared, *vars(module)}):
        is_public = name.isidentifier() and not name.startswith("_")
        value = fetch(module.__name__, name) if is_public else MISSING
        if value is MISSING or isinstance(value, ModuleType):
            continue
        origin = defined_in(value)
        is_constant = not origin and name.isupper() and not isinstance(value, bool)
        # LangGraph had few lists of exports, so people took names from wherever they worked.
        owner = "langgraph" if module.__name__.startswith("langgraph") else module.__name__
        if name in declared or is_constant or origin.startswith(f"{owner}."):
            names[name] = origin
    return names


def describe_old() -> dict[str, dict[str, str]]:
    modules = (load(name) for package in PACKAGES for name in public_modules(package))
    return {module.__name__: offered_names(module) for module in modules if module}


def shortest_public_path(floor: Floor, origin: str, name: str) -> str | None:
    """Find the outermost public package that offers the object which is defined at `origin`."""
    module, _, defined_as = origin.rpartition(".")
    value = fetch(module, defined_as) if module else MISSING
    parts = module.split(".")
    for length in range(2 if module.startswith("pydantic.v1") else 1, len(parts) + 1):
        if parts[length - 1].startswith("_"):
            break
        candidate = ".".join(parts[:length])
        found = fetch(candidate, name) if module else MISSING
        # The object may have moved inside its package as well.
        moved_inside = value is MISSING and defined_in(found).startswith(f"{parts[0]}.")
        if (found is value or moved_inside) and module and floor.has(candidate, name):
            return f"{candidate}.{name}"
    return None


def successor_module(module: str) -> str | None:
    """Find the module that has all that this one had."""
    successor = re.sub(r"^langchain(_core)?\.pydantic_v1", "pydantic.v1", module)
    successor = re.sub(r"^langchain\b", "langchain_classic", successor)
    return successor if successor != module and load(successor) else None


def new_home(floor: Floor, module: str, name: str, origin: str) -> str | None:
    if origin in SUCCESSORS:
        return SUCCESSORS[origin]
    successor = successor_module(module)
    if successor and origin.startswith("langchain."):
        origin = defined_in(fetch(successor, name))
    is_legacy = origin.startswith(("langchain.", "langchain_classic."))
    if not is_legacy and (home := shortest_public_path(floor, origin, name)):
        return home
    candidates = HOMES_OF_CONSTANTS if module.startswith("langgraph") else (successor,)
    homes = (home for home in candidates if home and floor.has(home, name))
    return next((f"{home}.{name}" for home in homes), None)


def describe_move(floor: Floor, module: str, names: dict[str, str]) -> dict[str, Any]:
    """Return the table's row for one module.

    One that is gone has `module`: its successor, or null. `names` has the names that go elsewhere,
    by destination, and "" holds those with no new home.
    """
    entry: dict[str, Any] = {}
    if load(module) is None:
        entry["module"] = successor_module(module)
    for name, origin in sorted(names.items()):
        if fetch(module, name) is not MISSING:
            continue
        home, _, new_name = (new_home(floor, module, name, origin) or f".{name}").rpartition(".")
        if home != (entry.get("module", module) or ""):
            spelled = name if new_name == name else f"{name}={new_name}"
            entry.setdefault("names", {}).setdefault(home, []).append(spelled)
    return entry


def versions() -> list[str]:
    found = (d for d in importlib.metadata.distributions() if d.name.startswith("lang"))
    return sorted(f"{distribution.name} {distribution.version}" for distribution in found)


def main(floor: Floor, old_pythons: list[str]) -> None:
    old: dict[str, dict[str, str]] = {}
    sources = [versions()]
    for python in old_pythons:
        output = subprocess.check_output([python, __file__, "--describe"], text=True)
        installed, modules = json.loads(output.splitlines()[-1])
        sources.append(installed)
        for module, names in modules.items():
            old[module] = {**names, **old.get(module, {})}
    moves = {module: describe_move(floor, module, names) for module, names in sorted(old.items())}
    rows = (f"{json.dumps(name)}: {json.dumps(move)}" for name, move in moves.items() if move)
    body = ",\n".join(rows)
    TABLE.write_text(f'{{"compared": {json.dumps(sources)},\n"modules": {{\n{body}\n}}}}\n')


if __name__ == "__main__":
    warnings.showwarning = lambda *_, **__: None  # LangChain resets the filters as it loads
    if sys.argv[1:] == ["--describe"]:
        print(json.dumps([versions(), describe_old()]))
    elif sys.argv[1:] == ["--answer"]:
        for question in sys.stdin:
            print(fetch(*question.split()) is not MISSING, flush=True)
    elif sys.argv[2:]:
        main(Floor(sys.argv[1]), sys.argv[2:])
    else:
        sys.exit(__doc__)
