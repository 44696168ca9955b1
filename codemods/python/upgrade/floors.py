"""The releases that the migrated code runs on, and those that install beside them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from codemods.python.upgrade.versions import lower_bound

LIBRARY = "langgraph-supervisor"
# The lowest releases on which the emitted helpers pass their tests. After a change, run
# scripts/release_floors.py.
HELPER_FLOORS = {"langchain": "1.2.9"}

# A frozen list has these at releases that fit one release of the package that they go with.
COMPANIONS = {
    "boto3": ("botocore", "s3transfer"),
    "grpcio": ("grpcio-status", "grpcio-tools"),
    "langgraph-api": (
        *("grpcio", "langgraph-cli", "langgraph-runtime-inmem", "ormsgpack"),
        *(f"langgraph-checkpoint-{store}" for store in ("mongodb", "postgres", "redis", "sqlite")),
    ),
    "pydantic": ("pydantic-core",),
}
# Earlier releases of these resolve beside 1.x, but use parts of it that are gone.
FIRST_THAT_WORKS = {
    "langchain-community": "0.4",
    "langchain-mcp-adapters": "0.1.11",
    "langchain-text-splitters": "1.0.0",
    LIBRARY: "0.0.31",
}
# Earlier releases of the library described every handoff alike, and let a model make several.
LIBRARY_AS_KEPT = Version("0.0.16")
# The default recursion limit was 25 before this release of langgraph.
OLD_STEP_LIMIT, STEP_LIMIT_GONE = 25, Version("1.0.6")
CORE = ("langchain", "langchain-core", "langgraph")
FIRST_V1 = Version("1.0.0a0")
PYTHON_FLOOR = Version("3.10")


# The lowest releases that install together, or the newest when the table was written.
Table = Literal["lowest", "newest"]


@dataclass(frozen=True)
class Release:
    version: Version
    needs: dict[str, str]


@cache
def releases(table: Table = "lowest") -> dict[str, Release]:
    rows = json.loads(Path(__file__).with_name("floors.json").read_bytes())[table]
    return {name: Release(Version(row["version"]), row["needs"]) for name, row in rows.items()}


def is_family(package: str) -> bool:
    return package.startswith(("langchain", "langgraph"))


def floors_for(packages: Iterable[str], table: Table = "lowest") -> dict[str, Version]:
    """The floor of each of these packages that has one, and of all that they bring along."""
    floors: dict[str, Version] = {}
    pending = [(name, "") for name in packages if name in releases(table)]
    while pending:
        name, specifier = pending.pop()
        release = releases(table).get(name)
        if release and name not in floors:
            floors[name] = release.version
            pending += release.needs.items()
        if needed := lower_bound(SpecifierSet(specifier)):
            floors[name] = max(floors.get(name, needed), needed)
    return floors
