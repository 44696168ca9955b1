"""Where Python's 1.x keeps what it moved. scripts/moved_imports.py writes the table."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypedDict

PACKAGES = ("langchain", "langchain_core", "langgraph")


class _Entry(TypedDict, total=False):
    module: str | None
    names: dict[str, list[str]]


@dataclass(frozen=True)
class Move:
    """Where a name is in 1.x. `module` is None if no package has it any more."""

    module: str | None
    name: str


@cache
def table() -> dict[str, _Entry]:
    data = json.loads(Path(__file__).with_name("python_moves.json").read_bytes())
    modules: dict[str, _Entry] = data["modules"]
    return modules


def is_removed(module: str) -> bool:
    return module.partition(".")[0] in PACKAGES and "module" in table().get(module, {})


def successor(module: str) -> str | None:
    """Return the module that has all that is left of a removed one."""
    return table()[module]["module"]


def move_of(module: str, name: str) -> Move | None:
    """Tell what becomes of `from module import name`. Return None where it still works."""
    if module.partition(".")[0] not in PACKAGES:
        return None
    for home, names in table().get(module, {}).get("names", {}).items():
        for spelled in names:
            old, _, new = spelled.partition("=")
            if old == name:
                return Move(home or None, new or old)
    if is_removed(f"{module}.{name}"):
        parent, _, last = (successor(f"{module}.{name}") or f".{name}").rpartition(".")
        return Move(parent or None, last)
    return Move(successor(module), name) if is_removed(module) else None
