"""Which releases of Python packages work beside LangChain 1.x.

scripts/release_floors.py writes the table behind `releases`. scripts/check_packages.py proves the
other facts against the real packages, but for those that name a script of their own.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from packaging.version import Version

LIBRARY = "langgraph-supervisor"
CORE = ("langchain", "langchain-core", "langgraph")
PREBUILT = "langgraph-prebuilt"
FIRST_V1 = Version("1.0.0a0")
# The oldest Python that LangChain 1.x installs on.
PYTHON_FLOOR = Version("3.10")
# The oldest Python that the table's newest releases install on.
PYTHON_FOR_NEWEST = Version("3.11")
# The lowest releases that the written code runs on, as scripts/test_at_floor.sh shows.
# An earlier langchain admits a langgraph below 1.1.5, which does not import beside the newest
# langgraph-prebuilt that it admits. After a change, run scripts/release_floors.py.
HELPER_FLOORS = {"langchain": "1.2.15"}

# The lowest langgraph that the graph form runs on, in a project that keeps its versions.
GRAPH_FLOOR_IF_HELD = Version("0.3.5")

# No release of these, up to the one given, installs beside LangChain 1.x.
LAST_FOR_0_3 = {"langgraph-codeact": Version("0.1.3")}
# Packages that build on LangChain and are not raised, each with a release that installs beside 1.x.
KNOWN_TO_ADMIT_V1 = {
    "langchain-arcade": Version("2.0.1"),
    "langgraph-bigtool": Version("0.0.3"),
    "langgraph-checkpoint-cosmosdb": Version("0.4.0"),
    "langserve": Version("0.3.3"),
}
# These install beside any LangChain, since they require none of it.
INDEPENDENT = {"langchainhub"}
# Earlier releases of these resolve beside 1.x, but use parts of it that are gone. The
# saver's 2.0.23 cannot read the threads that 2.0.11 stored, as scripts/check_storage.py shows.
FIRST_THAT_WORKS = {
    "langchain-community": "0.4",
    "langchain-mcp-adapters": "0.1.11",
    "langchain-text-splitters": "1.0.0",
    "langgraph-checkpoint-postgres": "2.0.24",
    LIBRARY: "0.0.31",
}
# The first release of the library that admits langgraph 1.x.
LIBRARY_ADMITS_V1 = Version("0.0.30")
# Earlier releases of the library kept langgraph-prebuilt below 0.2, and so langgraph below 0.4.6.
# langgraph 0.4 sets no such limit itself. Source: the metadata of their wheels.
LIBRARY_FREES_PREBUILT, PREBUILT_CAP = Version("0.0.25"), Version("0.2")
# Earlier releases of the library described every handoff alike.
LIBRARY_AS_KEPT = Version("0.0.16")
# From this release of langgraph, a stream of `messages` leaves out those of subgraphs unless it
# asks for them. Source: `StreamMessagesHandler` in the wheels of 0.4.10 and 0.5.0.
STREAMS_OWN_TOKENS = Version("0.5.0")
# The default recursion limit was 25 until this release of langgraph.
OLD_STEP_LIMIT, STEP_LIMIT_GONE = 25, Version("1.0.6")
# From this release of langgraph-prebuilt, a tool's exception ends the run.
TOOL_ERRORS_RAISE = Version("1.0.2")
# LangChain 0.3 installed these, so projects import them (by these names) without declaring them.
CAME_WITH_LANGCHAIN = {
    "langchain-text-splitters": "langchain_text_splitters",
    "sqlalchemy": "sqlalchemy",
}
# Packages whose releases must match that of another. When a frozen list's pin of the key is
# raised, their pins are opened. This is a precaution, and needs no proof: it only admits more.
COMPANIONS = {
    "boto3": ("botocore", "s3transfer"),
    "grpcio": ("grpcio-status", "grpcio-tools"),
    "langgraph-api": (
        *("grpcio", "langgraph-cli", "langgraph-runtime-inmem", "ormsgpack"),
        *(f"langgraph-checkpoint-{store}" for store in ("mongodb", "postgres", "redis", "sqlite")),
    ),
    "pydantic": ("pydantic-core",),
}


@dataclass(frozen=True)
class Integration:
    """A package that installs beside any LangChain, but imports on 1.x only from `floor` on.

    `module` is the part that fails, and `word` is found in any code that uses that part.
    """

    package: str
    floor: Version
    module: str
    word: bytes


INTEGRATIONS = (
    Integration("chainlit", Version("2.9.3"), "chainlit.langchain.callbacks", b"LangchainCallback"),
    Integration("langfuse", Version("3.8.0"), "langfuse.langchain", b"langfuse.langchain"),
    Integration(
        "opik", Version("1.8.83"), "opik.integrations.langchain", b"opik.integrations.langchain"
    ),
)


@dataclass(frozen=True)
class Successor:
    """A package that langchain-community 0.4 uses in place of another.

    `word` is found in any code that uses the tools concerned. `needs` are the package's own floors.
    """

    replaces: str
    package: str
    word: bytes
    needs: dict[str, Version]


SUCCESSORS = (
    Successor("duckduckgo-search", "ddgs", b"DuckDuckGoSearch", {"primp": Version("0.15.0")}),
)

# The lowest releases that install beside the written code, or the newest when the table was made.
Table = Literal["lowest", "newest"]


@dataclass(frozen=True)
class Release:
    """One release of a package, with the specifier of each package that it requires."""

    version: Version
    needs: dict[str, str]


@cache
def releases(table: Table = "lowest") -> dict[str, Release]:
    """Return one release of each well-known package that builds on LangChain."""
    rows = json.loads(Path(__file__).with_name("pypi_releases.json").read_bytes())[table]
    return {name: Release(Version(row["version"]), row["needs"]) for name, row in rows.items()}


def is_known(package: str) -> bool:
    """Tell whether the facts here say how to make a package work beside 1.x."""
    return (
        package in releases()
        or package in INDEPENDENT
        or any(package == integration.package for integration in INTEGRATIONS)
        or any(package in followers for followers in COMPANIONS.values())
    )


def is_family(package: str) -> bool:
    """Tell whether a package is named as LangChain's and LangGraph's own are."""
    return package.startswith(("langchain", "langgraph"))
