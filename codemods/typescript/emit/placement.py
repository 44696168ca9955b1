"""Decides where a file's helper module goes, and how the file imports it."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from codemods.knowledge.helpers import SIGNATURE
from codemods.model.files import SCRIPT_ENDINGS
from codemods.model.tree import folders_above
from codemods.typescript.editing.imports import is_module
from codemods.typescript.emit.earlier import can_be_added_to
from codemods.typescript.links import links
from codemods.typescript.packages import join, table
from codemods.typescript.project import ScriptCodebase
from codemods.typescript.syntax import Script

# A folder that holds one of these is built or deployed by itself.
HOMES = ("package.json", "tsconfig.json", "deno.json")
# What the compiler turns each ending into. Imports name the compiled file.
BUILT_ENDINGS = {".ts": ".js", ".mts": ".mjs", ".cts": ".cjs"}
# How many files beside a file are read to learn how its relative imports end.
MAX_NEIGHBOURS = 20


@dataclass(frozen=True)
class Placement:
    """A helper module's path, and the specifier by which one file imports it."""

    path: str
    specifier: str
    # False for CommonJS.
    is_module: bool
    # Its package stays on the releases that it has.
    is_held: bool = False


@dataclass(frozen=True)
class _Unit:
    """Files that are sure to ship together: those in one top folder of one home."""

    home: str
    top_folder: str

    @property
    def src(self) -> "_Unit":
        return _Unit(self.home, "src")


def is_helper_module(source: Script) -> bool:
    """Tell whether any release wrote the file. The owner may have removed its header."""
    if SIGNATURE.encode() in source.data:
        return True
    return b"function createHandoffBackMessages(" in source.data


class Modules:
    """The helper modules of a project: one for all the files that are sure to ship together."""

    def __init__(self, project: ScriptCodebase, users: list[str]) -> None:
        """`users` are the files that are expected to need helpers."""
        self._project = project
        self._users = users
        # The modules that can take helpers, each with whether it is an ES module.
        self._usable: dict[str, bool] = {}
        # Their paths again, by unit and by folder, so that a search need not try them all.
        self._index: dict[_Unit | str, list[str]] = defaultdict(list)
        for source in project.sources(project.mentioning(SIGNATURE)):
            if can_be_added_to(project, source):
                self._register(source.path, is_module(project, source))

    def place(self, source: Script) -> Placement:
        """Find a module that the file can import, or choose the path of a new one."""
        ending = _ending(source.path)
        as_module = source.typed or is_module(self._project, source)
        path = self._usable_module(source.path, as_module)
        if path is None:
            path = self._free_path(self._shared_folder(source.path), ending)
            self._register(path, as_module)

        folder = posixpath.dirname(source.path)
        specifier = posixpath.relpath(f"/{path.removesuffix(ending)}", f"/{folder}")
        if not specifier.startswith("../"):
            specifier = f"./{specifier}"
        return Placement(path, specifier + self._import_ending(source, as_module), as_module)

    def _register(self, path: str, as_module: bool) -> None:
        self._usable[path] = as_module
        self._index[self._unit(path)].append(path)
        self._index[posixpath.dirname(path)].append(path)

    def _usable_module(self, user: str, as_module: bool) -> str | None:
        """Find a module of the file's kind that ships wherever the file does.

        A build may leave out any other folder, but scripts and tests can rely on `src`.
        """
        unit = self._unit(user)
        for place in (unit, unit.src, self._folder_outside_routes(user)):
            for path in self._index[place]:
                if self._usable[path] == as_module and _ending(path) == _ending(user):
                    return path
        return None

    def _unit(self, path: str) -> _Unit:
        folder = posixpath.dirname(path)
        home = next(filter(self._is_home, folders_above(path)), folder)
        return _Unit(home, folder.removeprefix(home).lstrip("/").partition("/")[0])

    def _is_home(self, folder: str) -> bool:
        return any(self._project.tree.exists(join(folder, name)) for name in HOMES)

    @cached_property
    def _users_by_unit(self) -> dict[tuple[_Unit, str], list[str]]:
        users = defaultdict(list)
        for user in self._users:
            users[self._unit(user), _ending(user)].append(user)
        return users

    def _shared_folder(self, path: str) -> str:
        """Find the deepest folder above all the files that will share this file's module."""
        unit, ending = self._unit(path), _ending(path)
        sharing = self._users_by_unit.get((unit.src, ending), [])
        if unit == unit.src or not sharing:
            sharing = [path, *self._users_by_unit.get((unit, ending), [])]
        folders = [f"/{self._folder_outside_routes(user)}" for user in sharing]
        return posixpath.commonpath(folders).lstrip("/")

    def _folder_outside_routes(self, path: str) -> str:
        """Give the file's folder, or the one above if a framework serves each file as a route."""
        packages = self._project.packages
        manifest = packages.manifest_of(path)
        home = posixpath.dirname(manifest or "")
        # Each pattern matches the part of a path that comes before the folder of routes.
        patterns = []
        if manifest and "next" in table(packages.json(manifest), "dependencies"):
            patterns.append(r"(src/)?(?=pages/)")
        if self._project.tree.exists(join(home, "vercel.json")):
            patterns.append(r"(?=api/)")
        patterns += [r"netlify/(?=functions/)", r"server/(?=(api|routes)/[^/]+\.(get|post)\.)"]
        above_routes = re.match("|".join(patterns), path.removeprefix(f"{home}/"))
        return join(home, above_routes[0]) if above_routes else posixpath.dirname(path)

    @cached_property
    def _paths_by_folder(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._project.tree.paths():
            paths[posixpath.dirname(path)].append(path)
        return paths

    def _free_path(self, folder: str, ending: str) -> str:
        """Name a new module `subagents`, with a number if that is taken."""
        taken = {path.lower() for path in (*self._paths_by_folder[folder], *self._index[folder])}

        def is_free(stem: str) -> bool:
            # A file with another ending, or a folder, could catch the import too.
            rivals = [stem + other for other in ("", ".json", *SCRIPT_ENDINGS)]
            exists = self._project.tree.exists
            return not any(rival.lower() in taken or exists(rival) for rival in rivals)

        stem = join(folder, "subagents")
        if is_free(stem):
            return stem + ending
        return next(filter(is_free, (f"{stem}{number}" for number in count(2)))) + ending

    def _import_ending(self, source: Script, as_module: bool) -> str:
        """Choose how the import's specifier ends, by the project's habit or else its settings."""
        ending = _ending(source.path)
        built = BUILT_ENDINGS.get(ending, ending)
        habit = self._habitual_ending(source)
        if source.typed and habit in BUILT_ENDINGS:
            return ending
        if habit or ending not in (".ts", ".js"):
            return built

        packages = self._project.packages
        options = packages.compiler_options(source.path)
        resolution = str(options.get("moduleResolution") or options.get("module")).lower()
        is_bundled = habit == "" or resolution == "bundler"
        if not source.typed:
            return built if as_module and not is_bundled else ""

        manifest = packages.manifest_of(source.path)
        if not manifest or packages.json(manifest).get("type") != "module":
            return ""
        needs_endings = re.fullmatch(r"node(\d\d|next)", resolution) and resolution != "node10"
        return built if needs_endings or not is_bundled else ""

    def _habitual_ending(self, source: Script) -> str | None:
        """Find how relative imports end in the file, or else beside it. None if there are none."""
        project = self._project
        ending = posixpath.splitext(source.path)[1]
        folder = self._paths_by_folder[posixpath.dirname(source.path)]
        neighbours = [path for path in folder if path.endswith(ending)][:MAX_NEIGHBOURS]
        for path in (source.path, *neighbours):
            other = project.source(path)
            for link in other.derived(links) if other else []:
                if not link.module.startswith("."):
                    continue
                written = posixpath.splitext(link.module)[1]
                if written in SCRIPT_ENDINGS:
                    return written
                if project.is_file(project.module_of(link)):
                    return ""
        return None


def _ending(path: str) -> str:
    """Give the ending of the helper module for a file: `.ts` for `.tsx` too."""
    return posixpath.splitext(path)[1].removesuffix("x")
