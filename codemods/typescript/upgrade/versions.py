"""The versions that a project asks for and has locked."""

from functools import cache

import nodesemver

from codemods.knowledge.packages.npm import Version, dotted
from codemods.typescript.library import LIBRARY
from codemods.typescript.packages import Packages, table
from codemods.typescript.upgrade.locks import LOCKS, read_lock

LATE_IN_1 = (1, 9999, 0)
# Beside package.json, these hold a workspace's catalogs and overrides.
WORKSPACE_FILES = ("pnpm-workspace.yaml", ".yarnrc.yml")
SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def exactly(spec: str) -> Version | None:
    """Return the version that a spec pins, or None if it is a range or anything else."""
    found = nodesemver.parse(spec.strip().lstrip("="), loose=False)
    return (found.major, found.minor, found.patch) if found else None


@cache
def _bounds(spec: str) -> list[list[tuple[str, Version]]]:
    """Return the comparisons of each alternative. A tag, a URL or a protocol has none."""
    if floats(spec) or not nodesemver.valid_range(spec, loose=False):
        return []
    return [
        [(c.operator, (c.semver.major, c.semver.minor, c.semver.patch)) for c in group if c.value]
        for group in nodesemver.make_range(spec, loose=False).set
    ]


def lowest(spec: str) -> Version | None:
    """Return the lowest release that a range admits."""
    starts = (
        max((version for operator, version in group if "<" not in operator), default=(0, 0, 0))
        for group in _bounds(spec)
    )
    return min(starts, default=None)


@cache
def admits(spec: str, version: Version) -> bool:
    return bool(nodesemver.satisfies(dotted(version), spec))


def stays_below(spec: str, release: Version) -> bool:
    """Tell whether the spec is a range, and admits nothing from this release on."""
    alternatives = _bounds(spec)
    return bool(alternatives) and all(_ends_before(bounds, release) for bounds in alternatives)


def _ends_before(bounds: list[tuple[str, Version]], release: Version) -> bool:
    for operator, version in bounds:
        if operator == "<" and version <= release:
            return True
        if operator in ("<=", "=", "") and version < release:
            return True
    return False


def floats(spec: str) -> bool:
    return spec.strip() in ("", "*", "x", "latest", "next")


def declared(packages: Packages, manifest: str) -> dict[str, str]:
    data = packages.json(manifest)
    found = {name: spec for key in reversed(SECTIONS) for name, spec in table(data, key).items()}
    return {name: spec for name, spec in found.items() if isinstance(spec, str)}


def catalog_of(spec: str) -> str | None:
    """Return the name of the catalog that a spec such as `catalog:` points to."""
    if not spec.startswith("catalog:"):
        return None
    return spec.removeprefix("catalog:").strip() or "default"


def wanted(packages: Packages, manifest: str, package: str) -> str:
    """Return the range that a manifest gives a package, by itself or through a catalog."""
    spec = declared(packages, manifest).get(package, "")
    catalog = catalog_of(spec)
    if catalog is None:
        return spec
    for path in packages.above(manifest, *WORKSPACE_FILES, "package.json"):
        for holder in (packages.json(path), table(packages.json(path), "workspaces")):
            entries = table(table(holder, "catalogs"), catalog)
            if catalog == "default":
                entries = entries or table(holder, "catalog")
            if package in entries:
                return str(entries[package])
    return ""


def locked(packages: Packages, manifest: str, package: str) -> Version | None:
    """Return the release in the nearest lock file; of several, the lowest that is not stale."""
    least = lowest(wanted(packages, manifest, package)) or ()
    for path in packages.above(manifest, *LOCKS):
        found = (exactly(entry.version) for entry in read_lock(packages, path).get(package, ()))
        if admitted := [version for version in found if version and version >= least]:
            return min(admitted)
    return None


def installed(packages: Packages, manifest: str, package: str) -> Version | None:
    """Return the release that the project most likely runs. None stands for the newest."""
    if found := locked(packages, manifest, package):
        return found
    spec = wanted(packages, manifest, package)
    return None if admits(spec, LATE_IN_1) else lowest(spec)


def installs_below(packages: Packages, manifest: str, package: str, release: Version) -> bool:
    """Tell whether the lock file, or else the range, keeps a package below a release."""
    if found := locked(packages, manifest, package):
        return found < release
    return stays_below(wanted(packages, manifest, package), release)


def declaring(packages: Packages, path: str, *names: str) -> str | None:
    """Return the nearest manifest above a path that declares one of the packages."""
    above = packages.above(path, "package.json")
    return next((m for m in above if declared(packages, m).keys() & set(names)), None)


def library_release(packages: Packages, path: str) -> Version | None:
    manifest = declaring(packages, path, LIBRARY)
    return installed(packages, manifest, LIBRARY) if manifest else None
