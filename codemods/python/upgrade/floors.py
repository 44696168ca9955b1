"""The lowest releases that the migrated code runs on, and those that install beside them."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TypedDict

from packaging.version import Version

LIBRARY = "langgraph-supervisor"
# The lowest releases on which the emitted helpers pass their tests. After a change, run
# scripts/release_floors.py.
HELPER_FLOORS = {"langchain": "1.1.3"}

# A frozen list has these at releases that fit one release of the package that they go with.
COMPANIONS = {
    "boto3": ("botocore", "s3transfer"),
    "grpcio": ("grpcio-status", "grpcio-tools"),
    "langgraph-api": (
        *("langgraph-cli", "langgraph-runtime-inmem"),
        *(f"langgraph-checkpoint-{store}" for store in ("mongodb", "postgres", "redis", "sqlite")),
    ),
    "pydantic": ("pydantic-core",),
}
CORE = ("langchain", "langchain-core", "langgraph")
FIRST_V1 = Version("1.0.0a0")
PYTHON_FLOOR = Version("3.10")


class Release(TypedDict):
    floor: str
    needs: dict[str, str]


@cache
def releases() -> dict[str, Release]:
    table: dict[str, Release] = json.loads(Path(__file__).with_name("floors.json").read_bytes())
    return table


def is_family(package: str) -> bool:
    return package.startswith(("langchain", "langgraph"))


def floors_for(packages: Iterable[str]) -> dict[str, Version]:
    """The floor of each of these packages that has one, and of all that they bring along."""
    floors: dict[str, Version] = {}
    pending = [(name, "0") for name in packages if name in releases()]
    while pending:
        name, needed = pending.pop()
        release = releases().get(name)
        if release and name not in floors:
            floors[name] = Version(HELPER_FLOORS.get(name, release["floor"]))
            pending += release["needs"].items()
        floors[name] = max(floors.get(name, Version(needed)), Version(needed))
    return floors
