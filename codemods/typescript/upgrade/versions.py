"""The versions that a project asks for and has locked, and those that the new code needs."""

import re

from codemods.typescript.library import LIBRARY
from codemods.typescript.packages import Packages, table

Version = tuple[int, ...]

CORE, GRAPH = "@langchain/core", "@langchain/langgraph"
# The lowest releases on which the tests of `runtime/` pass.
FLOORS: dict[str, Version] = {
    "langchain": (1, 6, 5),
    CORE: (1, 4, 0),
    GRAPH: (1, 7, 0),
    "zod": (3, 25, 76),
}
# What the graph's helpers import in a package that keeps its versions, as the library did.
RANGES_IF_HELD = {"uuid": "^11.0.0", "zod": "^3.23.8"}
# The lowest release on which those helpers are tested.
GRAPH_FLOOR_IF_HELD = (0, 2, 55)
# From this release on, a stream of tokens leaves out those of subgraphs unless it is asked.
STREAMS_OWN_TOKENS = (1, 6, 0)
FIRST_STABLE = (1, 0, 0)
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
NUMBERS = r"(\d+)(?:\.(\d+))?(?:\.(\d+))?"


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def lowest(spec: str) -> Version | None:
    """The lowest release that the range admits. None for a tag, a URL or a protocol."""
    starts = [
        re.match(rf"\s*(?:[~^=v]|>=?)*\s*{NUMBERS}(?![\w/]*/)", part) for part in spec.split("||")
    ]
    if spec.strip().startswith("<"):
        return (0, 0, 0)
    found = [_version(match) for match in starts if match]
    return min(found) if len(found) == len(starts) else None


def _version(match: re.Match[str]) -> Version:
    return tuple(int(number or 0) for number in match.groups())


def floats(spec: str) -> bool:
    return spec.strip() in ("", "*", "x", "latest", "next")


def declared(packages: Packages, manifest: str) -> dict[str, str]:
    data = packages.json(manifest)
    found = {name: spec for key in reversed(SECTIONS) for name, spec in table(data, key).items()}
    return {name: spec for name, spec in found.items() if isinstance(spec, str)}


def in_catalog(packages: Packages, manifest: str, package: str) -> Version | None:
    """The lowest release that a workspace's catalog admits."""
    entry = rf"""(?m)^\s*["']?{re.escape(package)}["']?:\s*["']?[~^>=]*{NUMBERS}"""
    catalogs = packages.above(manifest, "pnpm-workspace.yaml") or packages.above(
        manifest, "package.json"
    )
    found = [_version(m) for path in catalogs for m in re.finditer(entry, packages.text(path))]
    return min(found, default=None)


def locked(packages: Packages, manifest: str, package: str) -> Version | None:
    """The release in the nearest lock file; of several, the lowest that the manifest admits."""
    name = re.escape(package)
    patterns = (
        rf'"(?:[^"\n]*/)?node_modules/{name}":\s*\{{\s*"version":\s*"{NUMBERS}',  # npm
        rf"""(?m)^\s+["']?/?{name}[@/]{NUMBERS}""",  # pnpm
        rf'\["{name}@{NUMBERS}',  # bun
        rf'(?m)^"?{name}@[^\n]*:\r?\n\s+version:? "?{NUMBERS}',  # yarn
    )
    least = lowest(declared(packages, manifest).get(package, "")) or ()
    for path in packages.above(manifest, *LOCKS):
        content = packages.text(path)
        found = (_version(match) for pattern in patterns for match in re.finditer(pattern, content))
        if admitted := [version for version in found if version >= least]:
            return min(admitted)
    return None


def installed(packages: Packages, manifest: str, package: str) -> Version | None:
    """The release that the project most likely runs. None stands for the newest."""
    spec = declared(packages, manifest).get(package, "")
    if found := locked(packages, manifest, package):
        return found
    least = in_catalog(packages, manifest, package) if spec.startswith("catalog:") else lowest(spec)
    is_open = spec.lstrip().startswith(">") and "<" not in spec
    reaches_newest = (
        is_open or "||" in spec or (spec.startswith("^") and least and least >= FIRST_STABLE)
    )
    return None if reaches_newest else least


def declaring(packages: Packages, path: str, *names: str) -> str | None:
    """The nearest manifest above the path that declares one of the packages."""
    above = packages.above(path, "package.json")
    return next((m for m in above if declared(packages, m).keys() & set(names)), None)


def library_release(packages: Packages, path: str) -> Version | None:
    manifest = declaring(packages, path, LIBRARY)
    return installed(packages, manifest, LIBRARY) if manifest else None
