"""Moves each package that has a migrated supervisor to LangChain 1.x, with its workspace."""

import posixpath
import re
from collections import defaultdict
from fnmatch import fnmatchcase

from codemods.codes import upgrade as codes
from codemods.findings import Location
from codemods.options import Options
from codemods.typescript.editing.editor import Editor
from codemods.typescript.library import LIBRARY
from codemods.typescript.links import links
from codemods.typescript.packages import is_langchain, package_name, table
from codemods.typescript.project import Project
from codemods.typescript.supervisor.files import write_valid
from codemods.typescript.upgrade import versions
from codemods.typescript.upgrade.manifest_rule import ManifestRule
from codemods.typescript.upgrade.moved_imports import (
    move_imports,
    old_specifiers,
    removed_methods,
    removed_names,
)
from codemods.typescript.uses import Uses
from codemods.typescript.values import Values
from codemods.workspace import Workspace

GENERATIONS = (versions.CORE, versions.GRAPH, "langchain", LIBRARY)
UNEDITED = ("Dockerfile", "deno.json", "import_map.json", "pnpm-workspace.yaml")


class Upgrade:
    def __init__(self, values: Values, workspace: Workspace, options: Options) -> None:
        self._values, self._project, self._packages = (
            values,
            values.project,
            values.project.packages,
        )
        self._workspace, self._options = workspace, options
        self._needed: dict[str | None, set[str]] = defaultdict(set)

    def run(self, written: list[str], left: Uses) -> None:
        """`written` are the files with new code, and `left` is what still uses the library."""
        current = self._project.reread(self._workspace.read)
        for source in current.sources(written):
            imported = {package_name(link.module) for link in source.derived(links)}
            if needed := imported & versions.FLOORS.keys():
                self._needed[self._owner(source.path)] |= needed | {versions.CORE}
        owners = [owner for owner in self._needed if owner]
        group = sorted({member for owner in owners for member in self._moving_with(owner)})
        old = [manifest for manifest in group if self._is_before_1(manifest)]
        if "moved-imports" in self._options.rules:
            self._move_imports(current, old)
        if "manifests" in self._options.rules:
            rule = ManifestRule(self._packages, self._workspace)
            for owner, needed in self._needed.items():
                rule.require(owner, needed)
            self._settle_library(rule, left)
            for manifest in group:
                rule.lift(manifest, from_before_1=manifest in old)
            rule.write()

    def _owner(self, path: str) -> str | None:
        """The manifest that gives the file its LangChain."""
        nearest = self._packages.manifest_of(path)
        # One that cannot be read may well declare it.
        is_broken = nearest is not None and not self._packages.json(nearest)
        found = versions.declaring(self._packages, path, *GENERATIONS)
        return nearest if is_broken else found or nearest

    def _is_before_1(self, manifest: str) -> bool:
        names = [
            name for name in versions.declared(self._packages, manifest) if name in GENERATIONS
        ]
        found = [versions.installed(self._packages, manifest, name) for name in names]
        unknown = not any(found) and bool(self._packages.above(manifest, "bun.lockb"))
        return unknown or any(version and version < versions.FIRST_STABLE for version in found)

    def _moving_with(self, owner: str) -> set[str]:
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
        if self._project.tree.exists(listing):
            patterns = re.findall(r"""(?m)^\s*-\s*["']?([^"'#\s]+)""", self._packages.text(listing))
        if not isinstance(patterns, list):
            return set()
        wanted = [
            posixpath.normpath(posixpath.join(folder, str(p), "package.json")) for p in patterns
        ]
        return {root} | {
            m for m in self._packages.manifests if any(fnmatchcase(m, p) for p in wanted)
        }

    def _move_imports(self, current: Project, manifests: list[str]) -> None:
        if not manifests:
            return
        for path in self._project.mentioning("langchain"):
            if (owner := self._owner(path)) not in manifests:
                continue
            original, source = self._project.source(path), current.source(path)
            if original:
                self._workspace.report(*removed_names(self._project, original))
                self._workspace.report(*removed_methods(self._values, original))
            if source and path not in current.unreadable:
                editor = Editor(source)
                gained = move_imports(current, editor)
                if editor.splices and write_valid(self._workspace, editor):
                    self._needed[owner] |= {package_name(specifier) for specifier in gained}
            elif self._project.imported_by(path).intersection(old_specifiers()):
                error = current.unreadable[path]
                message = f"This file may import what LangChain 1.x moved, but {error}."
                self._workspace.report(
                    codes.OLD_PATH_NOT_FOLLOWED.at(Location(path, error.line), message)
                )

    def _settle_library(self, rule: ManifestRule, left: Uses) -> None:
        packages = self._packages
        for manifest in self._project.tree.containing([LIBRARY.encode()], ("package.json",)):
            folder = posixpath.dirname(manifest)
            is_ours = manifest in self._needed or self._options.selects(manifest)
            if not is_ours or LIBRARY not in versions.declared(packages, manifest):
                continue
            users = sorted(
                p for p in left.files if versions.declaring(packages, p, LIBRARY) == manifest
            )
            if users and manifest in self._needed:
                rule.keep_library(manifest, users)
            elif not users:
                rule.drop_library(manifest)
                unedited = self._project.tree.containing([LIBRARY.encode()], UNEDITED)
                mentions = [*left.mentions, *map(Location, unedited)]
                self._workspace.report(
                    *(codes.LIBRARY_MENTIONED.at(m) for m in mentions if m.path.startswith(folder))
                )
