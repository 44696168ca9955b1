"""Reads the lock files of npm, pnpm, Yarn and Bun. They are never edited."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from codemods.knowledge.packages.npm import Version, dotted
from codemods.typescript.packages import Packages, package_name, table

# The tool that writes each.
LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_TARBALL = re.compile(r"/((?:@[\w.-]+/)?[\w.-]+)/-/[\w.-]+?-(\d+\.\d+\.\d+)\.tgz")


class Locked(NamedTuple):
    """One package of a lock file. `peers` is None where the format does not record them."""

    name: str
    version: str
    peers: dict[str, str] | None = None


@lru_cache(maxsize=8)
def read_lock(packages: Packages, lock: str) -> dict[str, list[Locked]]:
    """Return the releases that a lock file has of each package."""
    found = defaultdict(list)
    for entry in _entries(packages, lock):
        found[entry.name].append(entry)
    return dict(found)


def locked_peers(
    packages: Packages, manifest: str, package: str, release: Version
) -> dict[str, str] | None:
    """Return the ranges that a locked release gives its peers, if a lock file records them."""
    for lock in packages.above(manifest, *LOCKS):
        for entry in read_lock(packages, lock).get(package, ()):
            if entry.version == dotted(release) and entry.peers is not None:
                return entry.peers
    return None


def _entries(packages: Packages, lock: str) -> Iterator[Locked]:
    tool = LOCKS[posixpath.basename(lock)]
    if lock.endswith(".lockb"):
        # It is binary, but holds each download's address as text.
        yield from (Locked(*found) for found in _TARBALL.findall(packages.text(lock)))
    elif tool == "yarn":
        # Its first format is neither JSON nor YAML, and has no public reader.
        for head, line in pairwise(packages.text(lock).replace('"', "").splitlines()):
            if line.startswith("  version"):
                yield Locked(_split(head.partition(",")[0])[0], line.split()[-1])
    else:
        for key, entry in table(packages.json(lock), "packages").items():
            if tool == "pnpm":
                yield Locked(*_split(key.lstrip("/").partition("(")[0]), _peers(entry))
            elif tool == "npm" and isinstance(entry, dict):
                name = key.rpartition("node_modules/")[2]
                yield Locked(name, str(entry.get("version")), _peers(entry))
            elif tool == "bun" and isinstance(entry, list) and entry:
                yield Locked(*_split(str(entry[0])), _peers(entry[2] if entry[2:] else None))


def _peers(entry: object) -> dict[str, str]:
    return {name: str(spec) for name, spec in table(entry, "peerDependencies").items()}


def _split(text: str) -> tuple[str, str]:
    """Split `name@version`, or `name/version` as pnpm once wrote it, with peers after a `_`."""
    name = package_name(text[:1] + text[1:].partition("@")[0])
    return name, text[len(name) + 1 :].partition("_")[0]
