"""The versions that a project asks for and has locked."""

import posixpath
import re
from functools import cache, lru_cache
from itertools import pairwise

import nodesemver

from codemods.knowledge.packages.npm import Version, dotted
from codemods.typescript.library import LIBRARY
from codemods.typescript.packages import Packages, package_name, table

_TARBALL = re.compile(r"/((?:@[\w.-]+/)?[\w.-]+)/-/[\w.-]+?-(\d+\.\d+\.\d+)\.tgz")
_LATE_IN_1 = (1, 9999, 0)
SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}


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
