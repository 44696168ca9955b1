"""Drops the library from package.json, adds what the new code needs, and lifts what blocks that."""

import posixpath
import shlex
from collections.abc import Collection, Iterator

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.packages import npm
from codemods.knowledge.packages.npm import FLOORS, Version, dotted, floor_of
from codemods.knowledge.packages.storage import SCRIPT_TABLE_CHANGES
from codemods.model.findings import Finding, Location
from codemods.model.tree import UnreadableFile
from codemods.model.workspace import Workspace
from codemods.typescript.library import LIBRARY
from codemods.typescript.packages import Packages, is_langchain
from codemods.typescript.upgrade import versions
from codemods.typescript.upgrade.locks import LOCKS
from codemods.typescript.upgrade.manifest import Manifest
from codemods.typescript.upgrade.other_packages import needing_0_3
from codemods.typescript.upgrade.workspace_file import VersionFile, version_file
from codemods.typescript.upgrade.workspaces import Workspaces

# The new range of each entry, by its package and its old range.
Raises = dict[tuple[str, str], str]

LOCK_ONLY = {"npm": "--package-lock-only", "pnpm": "--lockfile-only", "bun": "--lockfile-only"}
# A reference to a dependency or a catalog, and pnpm's override that removes a package.
_SET_ELSEWHERE = ("$", "catalog:", "-")
BY_HAND = "Point it at a release for LangChain 1.x."


class ManifestRule:
    """The rule `manifests`. Its edits are kept in memory until `write`."""

    def __init__(self, packages: Packages, workspace: Workspace) -> None:
        self._packages = packages
        self._workspace = workspace
        self._from_before_1: set[str] = set()
        self._added_to: set[str] = set()
        self._open: dict[str, VersionFile | None] = {}

    def require(
        self, path: str | None, needed: set[str], ranges: dict[str, str] | None = None
    ) -> None:
        """Declare the packages that the manifest lacks: at their floors, or with these `ranges`."""
        manifest = self._manifest(path) if path else None
        if path is None:
            wanted = [f"{name}@{_range_for(name)}" for name in sorted(needed)]
            self._workspace.commands.append(shlex.join(["npm", "install", *wanted]))
        if manifest is None:
            return
        anchors = (manifest.section_of(name) for name in (LIBRARY, npm.CORE, "langchain"))
        section = next(filter(None, anchors), "dependencies")
        is_pinned = Workspaces(self._packages).is_frozen([manifest.path])
        for name in sorted(needed):
            if not manifest.section_of(name):
                floor = self._zod_in_use(manifest.path) if name == "zod" else floor_of(name)
                spec = ("" if is_pinned else "^") + dotted(floor)
                # npm refuses a dependency that differs from its override.
                override = manifest.override_of(name)
                if is_langchain(name):
                    self._added_to.add(manifest.path)
                manifest.add(section, name, override or (ranges[name] if ranges else spec))

    def _zod_in_use(self, path: str) -> Version:
        """Return a floor in the major version of zod that LangChain brought: the app may use it."""
        if held := versions.locked(self._packages, path, "zod"):
            return max(held, FLOORS["zod"])
        return FLOORS["zod"] if Workspaces(self._packages).is_before_1(path) else npm.ZOD_4

    def lift(
        self, path: str, catalogs: Collection[str], *, from_before_1: bool, is_frozen: bool
    ) -> None:
        """Raise the ranges of a manifest or a workspace file, and those of its `catalogs`.

        `is_frozen` says that the project pins every LangChain package exactly.
        """
        file = self._file(path)
        if file is None:
            return
        if from_before_1:
            self._from_before_1.add(path)
            self._workspace.report(*needing_0_3(self._packages, path))
        specs, lifted = file.specs(catalogs), {}
        # Where @langchain/core leaves 0.3 behind, all that builds on it must too.
        core_starts = (versions.lowest(spec) for name, spec in specs if name == npm.CORE)
        leaves_0_3 = from_before_1 or any(s and s < npm.FIRST_STABLE for s in core_starts)
        for name, spec in specs:
            follows_core = leaves_0_3 and is_langchain(name) and name not in npm.INDEPENDENT
            has_floor = name in FLOORS or name in npm.SHARED_FLOORS or follows_core
            if has_floor and (new := self._lifted(file, name, spec, from_before_1)):
                lifted[name, spec] = new
        if not is_frozen and (lifted or path in self._added_to):
            lifted |= _opened_core(specs, lifted)
        for (name, spec), new in lifted.items():
            file.change(name, spec, new, catalogs)
        lifted = {(name, spec): new for (name, spec), new in lifted.items() if name != LIBRARY}
        if lifted:
            self._workspace.report(_pins_lifted(file, lifted, from_before_1))

    def _lifted(self, file: VersionFile, name: str, spec: str, from_before_1: bool) -> str | None:
        """Return the range that takes the place of one that is too low."""
        floor, least = floor_of(name), versions.lowest(spec)
        if versions.floats(spec):
            held = versions.locked(self._packages, file.path, name)
            is_hidden = held is None and self._packages.above(file.path, "bun.lockb")
            return f"^{dotted(floor)}" if is_hidden or (held and held < floor) else None
        if least is not None:
            return _raised(spec, floor) if least < floor else None
        if from_before_1 and name != LIBRARY and not spec.startswith(_SET_ELSEWHERE):
            message = f"{name} comes from `{spec}`, and must be at least {dotted(floor)}."
            where = file.location(name)
            self._workspace.report(codes.MANIFEST_NOT_EDITED.at(where, message, remedy=BY_HAND))
        return None

    def drop_library(self, path: str) -> None:
        if file := self._file(path):
            file.remove(LIBRARY)

    def keep_library(self, path: str, users: list[str]) -> None:
        if manifest := self._manifest(path):
            message = f"The library stays here, because {users[0]} may still need it."
            self._workspace.report(codes.LIBRARY_KEPT.at(manifest.location(LIBRARY), message))

    def write(self) -> None:
        for path, file in self._open.items():
            if file and file.data != self._workspace.read(path):
                self._workspace.write(path, file.data)
                # A workspace file is installed with the package.json beside it.
                beside = posixpath.join(posixpath.dirname(path), "package.json")
                self._workspace.commands += self._refresh(beside)

    def _refresh(self, path: str) -> Iterator[str]:
        """Yield the commands that install a changed manifest, and report its stale lock files."""
        locks = self._packages.above(path, *LOCKS)
        locks = [lock for lock in locks if posixpath.dirname(lock) == posixpath.dirname(locks[0])]
        named = str(self._packages.json(path).get("packageManager")).partition("@")[0]
        tools = {lock: LOCKS[posixpath.basename(lock)] for lock in locks}
        installer = next((lock for lock in locks if tools[lock] == named), next(iter(locks), None))
        # Two tools cannot share node_modules, so the others only write their lock files, first.
        for lock in sorted(locks, key=lambda lock: lock == installer):
            tool = tools[lock]
            # npm refuses to move locked peers to a new major version together.
            is_forced = tool == "npm" and bool(self._from_before_1)
            flag = "--force --package-lock-only" if is_forced else LOCK_ONLY.get(tool, "")
            flags = [flag] * (is_forced or lock != installer) + [""] * (lock == installer)
            command = _install(posixpath.dirname(lock), tool, *flags)
            self._workspace.report(codes.LOCK_STALE.at(Location(lock), remedy=f"Run `{command}`."))
            yield command
        if not locks:
            yield _install(posixpath.dirname(path), named if named in LOCKS.values() else "npm")

    def _manifest(self, path: str) -> Manifest | None:
        file = self._file(path)
        return file if isinstance(file, Manifest) else None

    def _file(self, path: str) -> VersionFile | None:
        if path not in self._open:
            try:
                self._open[path] = version_file(path, self._workspace.read(path))
            except UnreadableFile as error:
                self._open[path] = None
                message = f"This file cannot be edited: {error}."
                where = Location(path, error.line)
                remedy = f"Mend it, remove {LIBRARY}, and require {_floors_in_words()}."
                self._workspace.report(codes.MANIFEST_NOT_EDITED.at(where, message, remedy=remedy))
        return self._open[path]


def _opened_core(specs: list[tuple[str, str]], lifted: Raises) -> Raises:
    """Return a caret range for each entry that would cap @langchain/core within 1.x.

    The other packages take their newest releases, which soon need a newer core than the floor.
    """
    opened = {}
    for name, spec in specs:
        new = lifted.get((name, spec), spec)
        start = versions.lowest(new)
        if name == npm.CORE and start and versions.stays_below(new, versions.LATE_IN_1):
            opened[name, spec] = f"^{dotted(start)}"
    return opened


def _pins_lifted(file: VersionFile, lifted: Raises, from_before_1: bool) -> Finding:
    """Say what was raised."""
    changes = "; ".join(f"{name} {spec} to {new}" for (name, spec), new in lifted.items())
    message = f"Raised for the migrated code: {changes}."
    if from_before_1:
        message += " LangChain 1.x needs Node 20."
    for (name, _), new in lifted.items():
        for change in SCRIPT_TABLE_CHANGES:
            if name == change.package and not new.startswith(("^", ">")):
                message += (
                    f" {name} keeps its tables, but needs `setup()` from {change.release} on."
                )
    first, _ = next(iter(lifted))
    return codes.PINS_LIFTED.at(file.location(first), message)


def _raised(spec: str, floor: Version) -> str:
    """Raise a range in its own style. One that went past the floor's major version still does."""
    if versions.exactly(spec):
        return dotted(floor)
    if "||" in spec:
        later = [part.strip() for part in spec.split("||") if (versions.lowest(part) or ()) > floor]
        return " || ".join([f"^{dotted(floor)}", *later])
    if versions.admits(spec, (floor[0] + 1, 0, 0)):
        return f">={dotted(floor)}"
    return ("~" if spec.startswith("~") else "^") + dotted(floor)


def _range_for(name: str) -> str:
    return f"^{dotted(floor_of(name))}" + (" || ^4" if name == "zod" else "")


def _floors_in_words() -> str:
    return ", ".join(f"{name} {_range_for(name)}" for name in FLOORS)


def _install(folder: str, tool: str, *flags_of_runs: str) -> str:
    command = " && ".join(f"{tool} install {flags}".strip() for flags in flags_of_runs or [""])
    return f"(cd {shlex.quote(folder)} && {command})" if folder else command
