"""Finds the dependencies, other than LangChain's own, that may not install beside 1.x."""

from collections.abc import Iterator
from dataclasses import replace

from codemods.knowledge.codes.upgrade import INTEGRATION_BREAKS, UNKNOWN_PIN
from codemods.knowledge.packages import npm
from codemods.model.findings import Finding, Location
from codemods.typescript.packages import Packages, is_langchain
from codemods.typescript.upgrade import versions
from codemods.typescript.upgrade.locks import locked_peers
from codemods.typescript.upgrade.manifest import place_of

_RAISE_IT = "Raise it to a release that admits LangChain 1.x, or remove it."


def needing_0_3(packages: Packages, manifest: str) -> Iterator[Finding]:
    """Yield a finding for each dependency that needs LangChain 0.3, or may need it."""
    for name, spec in versions.declared(packages, manifest).items():
        if is_langchain(name) or name in npm.ADMIT_1 or spec.startswith("workspace:"):
            continue
        if found := _judged(packages, manifest, name):
            yield replace(found, location=place_of(packages, manifest, name))


def _judged(packages: Packages, manifest: str, name: str) -> Finding | None:
    where = Location(manifest)
    if successor := npm.STUCK_BELOW_1.get(name):
        message = f"{name} does not install beside LangChain 1.x."
        return INTEGRATION_BREAKS.at(where, message, remedy=f"Move to {successor}.")
    if name in npm.NEED_0_3 and _installs_between(packages, manifest, name, *npm.NEED_0_3[name]):
        mended = npm.dotted(npm.NEED_0_3[name][1])
        message = f"{name} needs {npm.CORE} 0.3 until its release {mended}."
        return INTEGRATION_BREAKS.at(where, message, remedy=_RAISE_IT)
    release = versions.locked(packages, manifest, name)
    peers = locked_peers(packages, manifest, name, release) if release else None
    if peers is None:
        if "langchain" not in name and "langgraph" not in name:
            return None
        spec = versions.wanted(packages, manifest, name)
        return UNKNOWN_PIN.at(where, f"{name} {spec} builds on LangChain, and may not admit 1.x.")
    for peer in (npm.CORE, npm.GRAPH, "langchain"):
        if versions.stays_below(peers.get(peer, ""), npm.FIRST_STABLE):
            message = f"{name} needs {peer} {peers[peer]}, so it cannot install beside 1.x."
            return INTEGRATION_BREAKS.at(where, message, remedy=_RAISE_IT)
    return None


def _installs_between(
    packages: Packages, manifest: str, name: str, first: npm.Version, end: npm.Version
) -> bool:
    """Tell whether the project installs a release from `first` on, and below `end`."""
    if versions.installs_below(packages, manifest, name, first):
        return False
    return versions.installs_below(packages, manifest, name, end)
