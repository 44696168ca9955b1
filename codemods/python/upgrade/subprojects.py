"""The projects of a repository: each is a set of manifests, and the sources that they serve."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from packaging.utils import canonicalize_name
from packaging.version import Version

from codemods.knowledge.packages.pypi import LIBRARY, is_family
from codemods.model.files import PYTHON_ENDINGS, bytes_of
from codemods.model.tree import UnreadableFile, folders_above
from codemods.model.workspace import Workspace
from codemods.python.upgrade.manifests.locks import REFRESHED_BY, Lock, read_lock
from codemods.python.upgrade.manifests.mentions import OTHER_MANIFESTS, may_install, mentions
from codemods.python.upgrade.manifests.model import Declaration, Manifest
from codemods.python.upgrade.manifests.notebook import NotebookInstalls
from codemods.python.upgrade.manifests.requirements import RequirementsFile, is_requirements_file
from codemods.python.upgrade.manifests.text import searchable
from codemods.python.upgrade.versions import has_upper_bound, lower_bound, stays_below

TOML_MANIFESTS = ("pyproject.toml", "Pipfile")
_PACKAGE_NAME = re.compile(
    rb"""(?ms)^\[(?:project|tool\.poetry)\](?:(?!^\[).)*?^name\s*=\s*["']([\w.-]+)"""
)
_NAMING_PYTHON = {
    ".python-version": re.compile(rb"(3\.\d+)"),
    "Dockerfile": re.compile(rb"FROM .*python:(3\.\d+)"),
    "Pipfile": re.compile(rb"python_(?:full_)?version\W+(3\.\d+)"),
    "runtime.txt": re.compile(rb"python-(3\.\d+)"),
}


@dataclass(eq=False)
class Subproject:
    """One set of manifests. Its `root` is a folder, or a notebook with packages of its own."""

    root: str
    manifests: list[Manifest] = field(default_factory=list)
    locks: list[Lock] = field(default_factory=list)
    # What setup.py, a conda environment and the like declare.
    uneditable: list[Declaration] = field(default_factory=list)
    unreadable: dict[str, UnreadableFile] = field(default_factory=dict)
    # Whether some of its manifests are in another folder, and so only presumed to be its own.
    borrows: bool = False
    # The oldest Python that its manifests, its image or its version file name.
    python: Version | None = None

    @property
    def declarations(self) -> list[Declaration]:
        return [*(d for m in self.manifests for d in m.declarations), *self.uneditable]

    def declares(self, name: str) -> bool:
        return any(d.name == name and not d.is_constraint for d in self.declarations)

    def locked(self, name: str) -> list[Version]:
        """Return the release that each lock file has of one of LangChain's packages."""
        return [lock.versions[name] for lock in self.locks if name in lock.versions]

    def installs_below(self, name: str, release: Version) -> bool:
        """Tell whether a manifest or a lock file keeps one of those packages below a release."""
        specifiers = [d.specifier for d in self.declarations if d.name == name]
        if any(stays_below(specifier, release) for specifier in specifiers):
            return True
        # A lock file that contradicts its manifest is stale.
        return any(
            locked < release and all(locked in specifier for specifier in specifiers)
            for locked in self.locked(name)
        )

    @cached_property
    def uses_langchain(self) -> bool:
        return bool(self.unreadable) or any(is_family(d.name) for d in self.declarations)


class Subprojects:
    """Finds the project of each file. It parses only the manifests above the files asked about."""

    def __init__(self, workspace: Workspace, known_manifest: str = "") -> None:
        # A notebook that was one stays one when the library is gone from its `pip install`.
        self._known_manifest = known_manifest
        self._workspace, self._tree = workspace, workspace.tree
        self._at: dict[str, Subproject] = {}
        self._manifests: dict[str, Manifest] = {}
        self._listed: dict[str, list[str]] = defaultdict(list)
        self._holders: dict[tuple[bytes, ...], dict[Subproject, list[str]]] = {}
        self._installers: list[str] = []
        self._source_folders: set[str] = set()
        for path in self._tree.paths():
            folder, _, name = path.rpartition("/")
            if name in (*TOML_MANIFESTS, *OTHER_MANIFESTS, *REFRESHED_BY):
                self._listed[folder].append(path)
            elif name.endswith(PYTHON_ENDINGS):
                self._source_folders.add(folder)
            elif is_requirements_file(path):
                self._listed[folder].append(path)
            elif may_install(path):
                self._installers.append(path)
        self._source_folders |= {
            f for source in self._source_folders for f in folders_above(source)
        }
        # Manifests in a folder with no code, such as requirements/, may serve the code above.
        self._orphans: dict[str, list[str]] = defaultdict(list)
        for folder in sorted(self._listed.keys() - self._source_folders - {""}):
            above = next(f for f in folders_above(folder) if f in self._source_folders or not f)
            self._orphans[above].append(folder)

    def owner(self, path: str) -> Subproject:
        """Return the nearest project above a file that installs LangChain, or else the nearest."""
        above = list(self._above(path))
        return next(
            (project for project in above if project.uses_langchain),
            next((p for p in above if p.manifests or p.uneditable), above[-1]),
        )

    def serving(self, path: str) -> list[Subproject]:
        """Return a file's owner, and the projects above that declare the library for its sake."""
        owner = self.owner(path)
        around = [
            project
            for project in self._above(path)
            if project is not owner
            and project.declares(LIBRARY)
            and not (
                owner.declares(LIBRARY)
                and (project.borrows or self.containing(project, b"langgraph_supervisor"))
            )
        ]
        return [owner, *around]

    def sharing(self, project: Subproject) -> list[Subproject]:
        """Return the other projects that install from one of this project's manifests."""
        found = (other for m in project.manifests for other in self._includers.get(m.path, ()))
        return [other for other in dict.fromkeys(found) if other is not project]

    def sources(self, project: Subproject) -> list[str]:
        """Return the project's files that name LangChain or LangGraph."""
        return self._sources.get(project, [])

    def containing(self, project: Subproject, *needles: bytes) -> list[str]:
        """Return the project's source files that hold any of the needles."""
        return self.users_of(*needles).get(project, [])

    def users_of(self, *needles: bytes) -> dict[Subproject, list[str]]:
        """Return the source files that hold any of the needles, by their project."""
        if needles not in self._holders:
            self._holders[needles] = self.by_owner(self._tree.containing(needles, PYTHON_ENDINGS))
        return self._holders[needles]

    def installers(self, project: Subproject) -> list[str]:
        """Return the project's Dockerfiles, scripts and the like that name LangChain."""
        return self._installers_by_owner.get(project, [])

    def named(self, package: str) -> Subproject | None:
        """Return the project that builds this package, if the repository has it."""
        folder = self._folders_by_name.get(package)
        return None if folder is None else self._project_at(folder)

    def declaring_library(self) -> list[Subproject]:
        projects = (self._project_at(folder) for folder in sorted({"", *self._listed}))
        return [project for project in projects if project.declares(LIBRARY)]

    @cached_property
    def _folders_by_name(self) -> dict[str, str]:
        found = {}
        for folder, paths in self._listed.items():
            path = posixpath.join(folder, "pyproject.toml")
            if path in paths and (name := _PACKAGE_NAME.search(bytes_of(self._tree, path))):
                found[str(canonicalize_name(name[1].decode()))] = folder
        return found

    @cached_property
    def _sources(self) -> dict[Subproject, list[str]]:
        return self.by_owner(self._tree.containing([b"langgraph", b"langchain"], PYTHON_ENDINGS))

    @cached_property
    def _installers_by_owner(self) -> dict[Subproject, list[str]]:
        return self.by_owner([path for path in self._installers if self._names_family(path)])

    @cached_property
    def _includers(self) -> dict[str, list[Subproject]]:
        found = defaultdict(list)
        for project in self._sources:
            for manifest in project.manifests:
                found[manifest.path].append(project)
        return found

    def by_owner(self, paths: list[str]) -> dict[Subproject, list[str]]:
        owned = defaultdict(list)
        for path in paths:
            owned[self.owner(path)].append(path)
        return owned

    def _above(self, path: str) -> Iterator[Subproject]:
        if path.endswith(".ipynb") and (notebook := self._notebook(path)).manifests:
            yield notebook
        yield from map(self._project_at, folders_above(path))

    def _notebook(self, path: str) -> Subproject:
        if path not in self._at:
            self._at[path] = project = Subproject(path)
            try:
                data = self._tree.read(path)
                if b" install" in data or b"uv add" in data:
                    installs = NotebookInstalls(path, data, lambda: self._workspace.read(path))
                    is_known = path == self._known_manifest
                    if any(is_known or _chooses_own_versions(d) for d in installs.declarations):
                        project.manifests.append(installs)
            except UnreadableFile:
                pass  # Whatever needs its code reports that.
        return self._at[path]

    def _project_at(self, folder: str) -> Subproject:
        if folder not in self._at:
            paths = list(self._listed.get(folder, ()))
            project = self._load(folder, paths)
            adopted = [
                path
                for orphan in self._orphans.get(folder, ())
                if posixpath.basename(orphan) == "requirements"
                or (
                    not project.declares(LIBRARY)
                    and self._load(orphan, self._listed[orphan]).declares(LIBRARY)
                )
                for path in self._listed[orphan]
            ]
            project = self._load(folder, paths + adopted) if adopted else project
            project.borrows = bool(adopted)
            project.python = self._oldest_python(project) if project.manifests else None
            if project.uses_langchain and not project.locks:
                project.locks += self._workspace_locks(folder)
            self._at[folder] = project
        return self._at[folder]

    def _oldest_python(self, project: Subproject) -> Version | None:
        named = [lower_bound(m.python.specifier) for m in project.manifests if m.python]
        for name, pattern in _NAMING_PYTHON.items():
            path = posixpath.join(project.root, name)
            if self._tree.exists(path) and (found := pattern.search(bytes_of(self._tree, path))):
                named.append(Version(found[1].decode()))
        return min(filter(None, named), default=None)

    def _load(self, folder: str, paths: list[str]) -> Subproject:
        project = Subproject(folder)
        for path in paths:
            self._add(project, path)
        # Generated requirements whose source is not here can only be edited by hand.
        if not any(is_family(d.name) for d in project.declarations):
            for lock in [lock for lock in project.locks if is_requirements_file(lock.path)]:
                project.locks.remove(lock)
                project.manifests.append(RequirementsFile(lock.path, self._tree.read(lock.path)))
        return project

    def _add(self, project: Subproject, path: str, is_constraints: bool = False) -> None:
        if path in [m.path for m in project.manifests] + [lock.path for lock in project.locks]:
            return
        try:
            data = self._tree.read(path)
            if posixpath.basename(path) in OTHER_MANIFESTS:
                project.uneditable += mentions(path, data)
            elif lock := read_lock(path, data):
                project.locks.append(lock)
            else:
                manifest = self._parsed(path, data, is_constraints)
                project.manifests.append(manifest)
                project.uneditable += manifest.uneditable
                for included, constrains in manifest.includes.items():
                    if not included.startswith(("../", "/")) and self._tree.exists(included):
                        self._add(project, included, constrains)
        except UnreadableFile as error:
            if self._names_family(path, unless_unreadable=False):
                project.unreadable[path] = error

    def _parsed(self, path: str, data: bytes, is_constraints: bool) -> Manifest:
        """Parse a manifest once, however many projects include it."""
        if path in self._manifests:
            return self._manifests[path]
        if posixpath.basename(path) == "Pipfile":
            from codemods.python.upgrade.manifests.pyproject import Pipfile

            return self._manifests.setdefault(path, Pipfile(path, data))
        if not path.endswith("pyproject.toml"):
            is_constraints |= "constraints" in posixpath.basename(path).lower()
            manifest: Manifest = RequirementsFile(path, data, is_constraints=is_constraints)
        elif b"dependenc" in data or b"python" in data or b"\0" in data:
            # Importing tomlkit takes longer than a whole search of most trees.
            from codemods.python.upgrade.manifests.pyproject import Pyproject

            manifest = Pyproject(path, data)
        else:
            manifest = Manifest(path)
        return self._manifests.setdefault(path, manifest)

    def _workspace_locks(self, folder: str) -> list[Lock]:
        """Return the lock files of the uv workspace that this folder is a member of, if any."""
        for above in folders_above(folder):
            for manifest in self._project_at(above).manifests:
                if b"tool.uv.workspace" in self._tree.read(manifest.path):
                    return self._project_at(above).locks
        return []

    def _names_family(self, path: str, *, unless_unreadable: bool = True) -> bool:
        try:
            text = searchable(self._tree.read(path)).lower()
        except UnreadableFile:
            return not unless_unreadable
        return "langchain" in text or "langgraph" in text


def _chooses_own_versions(declaration: Declaration) -> bool:
    pinned = is_family(declaration.name) and has_upper_bound(declaration.specifier)
    return pinned or declaration.name == LIBRARY
