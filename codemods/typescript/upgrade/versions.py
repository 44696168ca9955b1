"""The versions that a project asks for and has locked, and those that the new code needs."""

import posixpath
import re
from functools import cache, lru_cache
from itertools import pairwise

import nodesemver

from codemods.typescript.library import LIBRARY
from codemods.typescript.packages import Packages, package_name, table

Version = tuple[int, ...]

CORE, GRAPH = "@langchain/core", "@langchain/langgraph"
# The lowest releases on which the helpers' tests pass.
FLOORS: dict[str, Version] = {
    "langchain": (1, 6, 5),
    CORE: (1, 4, 0),
    GRAPH: (1, 7, 0),
    "zod": (3, 25, 76),
}
# Of a package that moved imports go to: the first release that has all of their names.
HOME_FLOORS: dict[str, Version] = {"@langchain/classic": (1, 0, 5)}
# What LangGraph's floor needs. A lower release would be installed beside that, with other types.
SHARED_FLOORS: dict[str, Version] = {"@langchain/langgraph-checkpoint": (1, 2, 2)}
# What the graph's helpers import in a package that keeps its versions, as the library did.
RANGES_IF_HELD = {"uuid": "^11.0.0", "zod": "^3.23.8"}
# The lowest release on which those helpers are tested.
GRAPH_FLOOR_IF_HELD = (0, 2, 55)
# From this release on, a stream of tokens leaves out those of subgraphs unless it is asked.
STREAMS_OWN_TOKENS = (1, 6, 0)
FIRST_STABLE = (1, 0, 0)
ZOD_4 = (4, 2, 0)
_TARBALL = re.compile(r"/((?:@[\w.-]+/)?[\w.-]+)/-/[\w.-]+?-(\d+\.\d+\.\d+)\.tgz")
_LATE_IN_1 = (1, 9999, 0)
# No release of these installs beside LangChain 1.x. Each has a successor.
STUCK_BELOW_1 = {"langfuse-langchain": "@langfuse/langchain"}
# Packages of the scope that do not build on @langchain/core.
INDEPENDENT = {"@langchain/protocol", "@langchain/scripts"}
SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}


def floor_of(package: str) -> Version:
    return (FLOORS | HOME_FLOORS | SHARED_FLOORS).get(package, FIRST_STABLE)


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def exactly(spec: str) -> Version | None:
    """The version, if the text is one."""
    found = nodesemver.parse(spec.strip().lstrip("="), loose=False)
    return (found.major, found.minor, found.patch) if found else None


@cache
def _bounds(spec: str) -> list[list[tuple[str, Version]]]:
    """The comparisons of each alternative. There are none for a tag, a URL or a protocol."""
    if floats(spec) or not nodesemver.valid_range(spec, loose=False):
        return []
    return [
        [(c.operator, (c.semver.major, c.semver.minor, c.semver.patch)) for c in group if c.value]
        for group in nodesemver.make_range(spec, loose=False).set
    ]


def lowest(spec: str) -> Version | None:
    """The lowest release that the range admits."""
    starts = (
        max((version for operator, version in group if "<" not in operator), default=(0, 0, 0))
        for group in _bounds(spec)
    )
    return min(starts, default=None)


@cache
def admits(spec: str, version: Version) -> bool:
    return bool(nodesemver.satisfies(dotted(version), spec))


def floats(spec: str) -> bool:
    return spec.strip() in ("", "*", "x", "latest", "next")


def declared(packages: Packages, manifest: str) -> dict[str, str]:
    data = packages.json(manifest)
    found = {name: spec for key in reversed(SECTIONS) for name, spec in table(data, key).items()}
    return {name: spec for name, spec in found.items() if isinstance(spec, str)}


def in_catalog(packages: Packages, manifest: str, package: str) -> str:
    """The range that a workspace's catalog gives, for a manifest that says `catalog:`."""
    name = declared(packages, manifest).get(package, "").removeprefix("catalog:")
    for path in packages.above(manifest, "pnpm-workspace.yaml", ".yarnrc.yml", "package.json"):
        for holder in (packages.json(path), table(packages.json(path), "workspaces")):
            named = table(table(holder, "catalogs"), name or "default")
            if spec := (named or ({} if name else table(holder, "catalog"))).get(package):
                return str(spec)
    return ""


def locked(packages: Packages, manifest: str, package: str) -> Version | None:
    """The release in the nearest lock file; of several, the lowest that the manifest admits."""
    least = lowest(declared(packages, manifest).get(package, "")) or ()
    for path in packages.above(manifest, *LOCKS):
        found = (exactly(text) for name, text in _entries(packages, path) if name == package)
        if admitted := [version for version in found if version and version >= least]:
            return min(admitted)
    return None


@lru_cache(maxsize=8)
def _entries(packages: Packages, lock: str) -> list[tuple[str, str]]:
    """Each package of a lock file, with its version."""
    tool = LOCKS[posixpath.basename(lock)]
    if lock.endswith(".lockb"):  # It is binary, but holds each download's address as text.
        return _TARBALL.findall(packages.text(lock))
    if tool == "yarn":  # Its first format is neither JSON nor YAML, and has no public reader.
        lines = pairwise(packages.text(lock).replace('"', "").splitlines())
        return [
            (_split(head.partition(",")[0])[0], line.split()[-1])
            for head, line in lines
            if line.startswith("  version")
        ]
    listed = table(packages.json(lock), "packages")
    if tool == "npm":
        return [
            (place.rpartition("node_modules/")[2], str(entry.get("version")))
            for place, entry in listed.items()
            if isinstance(entry, dict)
        ]
    if tool == "bun":
        return [_split(str(e[0])) for e in listed.values() if e and isinstance(e, list)]
    return [_split(key.lstrip("/").partition("(")[0]) for key in listed]


def _split(text: str) -> tuple[str, str]:
    """`name@version`, or `name/version` as pnpm once wrote it, with peers after a `_`."""
    name = package_name(text[:1] + text[1:].partition("@")[0])
    return name, text[len(name) + 1 :].partition("_")[0]


def installed(packages: Packages, manifest: str, package: str) -> Version | None:
    """The release that the project most likely runs. None stands for the newest."""
    spec = declared(packages, manifest).get(package, "")
    if found := locked(packages, manifest, package):
        return found
    spec = in_catalog(packages, manifest, package) if spec.startswith("catalog:") else spec
    return None if admits(spec, _LATE_IN_1) else lowest(spec)


def declaring(packages: Packages, path: str, *names: str) -> str | None:
    """The nearest manifest above the path that declares one of the packages."""
    above = packages.above(path, "package.json")
    return next((m for m in above if declared(packages, m).keys() & set(names)), None)


def library_release(packages: Packages, path: str) -> Version | None:
    manifest = declaring(packages, path, LIBRARY)
    return installed(packages, manifest, LIBRARY) if manifest else None
