"""Which package gives a file its LangChain, and which packages must share one."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase

from codemods.knowledge.packages import npm
from codemods.typescript.library import LIBRARY
from codemods.typescript.packages import Packages, is_langchain, table
from codemods.typescript.upgrade import versions

GENERATIONS = (npm.CORE, npm.GRAPH, "langchain", LIBRARY)


class Workspaces:
    """Answers how the packages of a repository are tied to each other."""

    def __init__(self, packages: Packages) -> None:
        self._packages = packages

    def owner(self, path: str) -> str | None:
        """Return the manifest that gives a file its LangChain."""
        nearest = self._packages.manifest_of(path)
        # One that cannot be read may well declare it.
        is_broken = nearest is not None and not self._packages.json(nearest)
        found = versions.declaring(self._packages, path, *GENERATIONS)
        return nearest if is_broken else found or nearest

    def is_before_1(self, manifest: str) -> bool:
        """Tell whether a package runs on LangChain from before 1.0."""
        packages = self._packages
        names = list(filter(is_langchain, versions.declared(packages, manifest)))
        found = [versions.installed(packages, manifest, n) for n in names if n in GENERATIONS]
        if any(found):
            return any(release and release < npm.FIRST_STABLE for release in found)
        # Bun's binary lock file may hide the releases.
        if packages.above(manifest, "bun.lockb"):
            return True
        # With an open range of core, a provider package from before 1.0 keeps it there.
        core = versions.wanted(packages, manifest, npm.CORE)
        return (versions.lowest(core) or ()) < npm.FIRST_STABLE and any(
            versions.installs_below(packages, manifest, name, npm.FIRST_STABLE)
            for name in names
            if name not in npm.INDEPENDENT and not name.startswith(npm.GRAPH)
        )

    def is_frozen(self, manifests: Iterable[str]) -> bool:
        """Tell whether these manifests pin every LangChain package exactly."""
        specs = [
            versions.wanted(self._packages, manifest, name)
            for manifest in manifests
            for name in filter(is_langchain, versions.declared(self._packages, manifest))
        ]
        return bool(specs) and all(map(versions.exactly, specs))

    def moving_with(self, owner: str) -> set[str]:
        """Return the manifests that must share the owner's LangChain.

        Objects pass between packages that depend on each other. A catalog sets the version for
        all that use it, and an override for the whole workspace.
        """
        root = self._root_of(owner)
        members = self._members(root) if root else {owner}
        group = {owner, root or owner}
        if owner == root or self._overrides_langchain(owner):
            group = members
        waiting = [owner]
        while waiting:
            one = waiting.pop()
            linked = {other for other in members - group if self._are_linked(one, other)}
            group |= linked
            waiting += linked
        return {member for member in group if member == owner or self._has_langchain(member)}

    def shared_files(self, owner: str) -> list[str]:
        """Return the files whose overrides and catalogs apply to a package."""
        found = self._packages.above(owner, *versions.WORKSPACE_FILES)
        root = self._root_of(owner)
        return [*found, root] if root else found

    def catalogs_of(self, manifests: Iterable[str]) -> set[str]:
        """Return the catalogs from which these manifests take LangChain or what it needs."""
        found = set()
        for manifest in manifests:
            for name, spec in versions.declared(self._packages, manifest).items():
                catalog = versions.catalog_of(spec)
                if catalog and (is_langchain(name) or name in npm.FLOORS):
                    found.add(catalog)
        return found

    def _root_of(self, owner: str) -> str | None:
        above = self._packages.above(owner, "package.json")
        return next((manifest for manifest in above if owner in self._members(manifest)), None)

    def _has_langchain(self, manifest: str) -> bool:
        return any(map(is_langchain, versions.declared(self._packages, manifest)))

    def _are_linked(self, one: str, other: str) -> bool:
        for user, used in ((one, other), (other, one)):
            if str(self._packages.json(used).get("name")) in versions.declared(
                self._packages, user
            ):
                return True
        share_catalog = bool(self.catalogs_of([one]) & self.catalogs_of([other]))
        return share_catalog and self._has_langchain(other)

    def _overrides_langchain(self, owner: str) -> bool:
        for path in self.shared_files(owner):
            data = self._packages.json(path)
            overrides = [data.get("overrides"), data.get("resolutions"), data.get("pnpm")]
            if "langchain" in str(overrides):
                return True
        return False

    def _members(self, root: str) -> set[str]:
        """Return a workspace's root and its packages, or nothing if this is no such root."""
        folder, data = posixpath.dirname(root), self._packages.json(root)
        patterns = table(data, "workspaces").get("packages") or data.get("workspaces")
        listing = posixpath.join(folder, "pnpm-workspace.yaml")
        if self._packages.tree.exists(listing):
            patterns = self._packages.json(listing).get("packages")
        if not isinstance(patterns, list):
            return set()
        wanted = [
            posixpath.normpath(posixpath.join(folder, str(p), "package.json")) for p in patterns
        ]
        return {root} | {
            m for m in self._packages.manifests if any(fnmatchcase(m, p) for p in wanted)
        }
