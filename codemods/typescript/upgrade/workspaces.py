"""Which package gives a file its LangChain, and which packages must share one."""

import posixpath
from fnmatch import fnmatchcase

from codemods.knowledge.packages import npm
from codemods.typescript.library import LIBRARY
from codemods.typescript.packages import Packages, is_langchain, table
from codemods.typescript.upgrade import versions

GENERATIONS = (npm.CORE, npm.GRAPH, "langchain", LIBRARY)


class Workspaces:
    def __init__(self, packages: Packages) -> None:
        self._packages = packages

    def owner(self, path: str) -> str | None:
        """The manifest that gives the file its LangChain."""
        nearest = self._packages.manifest_of(path)
        # One that cannot be read may well declare it.
        is_broken = nearest is not None and not self._packages.json(nearest)
        found = versions.declaring(self._packages, path, *GENERATIONS)
        return nearest if is_broken else found or nearest

    def is_before_1(self, manifest: str) -> bool:
        names = [
            name for name in versions.declared(self._packages, manifest) if name in GENERATIONS
        ]
        found = [versions.installed(self._packages, manifest, name) for name in names]
        unknown = not any(found) and bool(self._packages.above(manifest, "bun.lockb"))
        return unknown or any(version and version < npm.FIRST_STABLE for version in found)

    def moving_with(self, owner: str) -> set[str]:
        """The manifests that must share the owner's LangChain, since objects pass between them."""
        packages = self._packages
        root = next(
            (m for m in packages.above(owner, "package.json") if owner in self._members(m)), None
        )
        members = self._members(root) if root else {owner}
        names = {member: packages.json(member).get("name") for member in members}
        group = members if owner == root else {owner, *filter(None, [root])}
        waiting = [owner]
        while waiting:
            one = waiting.pop()
            linked = {
                other
                for other in members - group
                if names[other] in versions.declared(packages, one)
                or names[one] in versions.declared(packages, other)
            }
            group |= linked
            waiting += linked
        return {
            m for m in group if m == owner or any(map(is_langchain, versions.declared(packages, m)))
        }

    def _members(self, root: str) -> set[str]:
        """The root of a workspace with its packages. Empty if it is no such root."""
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
