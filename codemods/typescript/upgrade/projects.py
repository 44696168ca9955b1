"""Moves each package that has a migrated supervisor to LangChain 1.x, with its workspace."""

import posixpath
from collections import defaultdict

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.codes.files import unread_notes
from codemods.knowledge.packages import npm
from codemods.knowledge.packages.script_moves import old_specifiers
from codemods.model.files import SCRIPT_ENDINGS, holds_helpers
from codemods.model.findings import Location
from codemods.model.options import Options
from codemods.model.workspace import Workspace
from codemods.typescript.editing.editor import Editor
from codemods.typescript.library import LIBRARY
from codemods.typescript.links import links
from codemods.typescript.packages import package_name
from codemods.typescript.project import ScriptCodebase
from codemods.typescript.supervisor.files import write_valid
from codemods.typescript.upgrade import versions
from codemods.typescript.upgrade.deprecations import (
    DEPRECATED_WORDS,
    deprecated_imports,
    write_edges,
)
from codemods.typescript.upgrade.manifest_rule import ManifestRule
from codemods.typescript.upgrade.module_resolution import unresolved_imports
from codemods.typescript.upgrade.moved_imports import (
    move_imports,
    removed_methods,
    removed_names,
)
from codemods.typescript.upgrade.workspaces import Workspaces
from codemods.typescript.uses import Uses
from codemods.typescript.values import Values

UNEDITED = ("Dockerfile", "deno.json", "import_map.json")


class Upgrade:
    """Runs the rules on imports and manifests, once the supervisors have been rewritten."""

    def __init__(self, values: Values, workspace: Workspace, options: Options) -> None:
        self._values, self._project = values, values.project
        self._packages = values.project.packages
        self._workspaces = Workspaces(self._packages)
        self._workspace, self._options = workspace, options
        self._needed: dict[str | None, set[str]] = defaultdict(set)
        self._needed_if_held: dict[str | None, set[str]] = defaultdict(set)

    def run(self, written: list[str], held: list[str], released: list[str], left: Uses) -> None:
        """Upgrade the packages of the files with new code, and drop the library where it can go.

        Of the `written` files, those `held` keep their versions. The `released` ones were held in
        an earlier run, and no longer are. `left` is what still uses the library.
        """
        current = self._project.reread(self._workspace.read)
        self._note_imports(current, written, held)
        for path in released:
            self._needed[self._workspaces.owner(path)].add(npm.CORE)
        owners = [owner for owner in self._needed if owner]
        group = sorted({m for owner in owners for m in self._workspaces.moving_with(owner)})
        old = [manifest for manifest in group if self._workspaces.is_before_1(manifest)]
        if "moved-imports" in self._options.rules:
            self._move_imports(current, old)
        if "deprecations" in self._options.rules:
            self._follow_deprecations(group)
        lifted = [
            p for p in self._project.mentioning("langgraph") if self._workspaces.owner(p) in old
        ]
        on_1 = [path for path in written if path not in held]
        self._workspace.report(*unresolved_imports(current, [*on_1, *lifted]))
        if "manifests" in self._options.rules:
            self._edit_manifests(group, old, left)
        if written:
            self._workspace.report(
                *unread_notes(self._project.unreadable, self._workspace.findings)
            )

    def _note_imports(self, current: ScriptCodebase, written: list[str], held: list[str]) -> None:
        """Record which packages the new code imports, for each manifest."""
        for source in current.sources(written):
            imported = {package_name(link.module) for link in source.derived(links)}
            owner = self._workspaces.owner(source.path)
            if source.path in held:
                self._needed_if_held[owner] |= imported & npm.RANGES_IF_HELD.keys()
            elif needed := imported & npm.FLOORS.keys():
                self._needed[owner] |= needed | {npm.CORE}

    def _edit_manifests(self, group: list[str], old: list[str], left: Uses) -> None:
        """Edit the manifests of `group`, of which those in `old` come from before 1.0."""
        rule = ManifestRule(self._packages, self._workspace)
        for owner, needed in self._needed.items():
            rule.require(owner, needed)
        for owner, needed in self._needed_if_held.items():
            rule.require(owner, needed, npm.RANGES_IF_HELD)
        self._settle_library(rule, left, {*self._needed, *self._needed_if_held})
        # Each file to raise, and whether a package from before 1.0 takes versions from it.
        files = {manifest: manifest in old for manifest in group}
        for manifest in group:
            for path in self._workspaces.shared_files(manifest):
                files[path] = files.get(path, False) or manifest in old
        catalogs = self._workspaces.catalogs_of(group)
        is_frozen = self._workspaces.is_frozen(group)
        for path, from_before_1 in files.items():
            rule.lift(path, catalogs, from_before_1=from_before_1, is_frozen=is_frozen)
        rule.write()

    def _follow_deprecations(self, group: list[str]) -> None:
        paths = [
            path
            for path in self._project.mentioning(*DEPRECATED_WORDS)
            if self._workspaces.owner(path) in (*group, *self._needed)
            and not holds_helpers(self._project.tree, path)
        ]
        current = self._project.reread(self._workspace.read)
        for original in self._project.sources(paths):
            self._workspace.report(*deprecated_imports(original))
        for source in current.sources(paths):
            editor = Editor(source)
            write_edges(editor)
            if editor.splices and source.path not in current.unreadable:
                write_valid(self._workspace, editor)

    def _move_imports(self, current: ScriptCodebase, manifests: list[str]) -> None:
        if not manifests:
            return
        for path in self._project.mentioning("langchain"):
            if (owner := self._workspaces.owner(path)) not in manifests:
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

    def _settle_library(self, rule: ManifestRule, left: Uses, changed: set[str | None]) -> None:
        """Drop the library from each manifest whose files no longer need it."""
        packages, tree = self._packages, self._project.tree
        needing = {*left.files, *tree.out_of_reach(LIBRARY.encode(), SCRIPT_ENDINGS)}
        declaring = [
            m
            for m in tree.containing([LIBRARY.encode()], ("package.json",))
            if LIBRARY in versions.declared(packages, m)
        ]
        dropped = []
        for manifest in declaring:
            if manifest not in changed and not self._options.selects(manifest):
                continue
            users = [p for p in needing if versions.declaring(packages, p, LIBRARY) == manifest]
            if not users:
                rule.drop_library(manifest)
                dropped.append(manifest)
            elif manifest in changed:
                rule.keep_library(manifest, sorted(users))
        if dropped == declaring:
            for path in {p for m in dropped for p in self._workspaces.shared_files(m)}:
                if LIBRARY in packages.text(path):
                    rule.drop_library(path)
        if dropped:
            folders = tuple(map(posixpath.dirname, dropped))
            unedited = map(Location, tree.containing([LIBRARY.encode()], UNEDITED))
            for mention in (*left.mentions, *unedited):
                if mention.path.startswith(folders):
                    self._workspace.report(codes.LIBRARY_MENTIONED.at(mention))
