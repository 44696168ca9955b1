"""Where a file's helpers can live so that importing them works however the file is run.

The proof is an import that already works: if the file can import a neighbour, or is only ever
imported itself, it can import the helpers in the same way. A notebook, and a script that nothing
else names, run in their own folder. Without proof the helpers go into the file.
"""

import ast
import posixpath
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.tree import UnreadableFile, folders_above
from codemods.python.editing.imports import ImportStatement
from codemods.python.emit.parts import HEADER
from codemods.python.import_paths import module_stem
from codemods.python.project import LocalModule, Project
from codemods.python.source import Module

_MODULE_NAMES = ("subagents", "subagent_tools", "subagent_helpers")
_BUILD_FILES = ("pyproject.toml", "setup.py")
_MANIFESTS = ("pyproject.toml", "requirements.txt", "setup.py", "Pipfile")
_PACKAGING_FILES = ("Dockerfile", "Containerfile", "pyproject.toml", "setup.py", "setup.cfg")
# A hosted notebook is uploaded without its folder; others leave theirs.
_NOTEBOOK_ELSEWHERE = re.compile(rb"(?i)colab|kaggle|chdir|%cd |%%writefile")
_MAY_NAME_MODULES = (".md", ".toml", ".cfg", ".json", ".yml", ".yaml", ".sh", "file")
_SERVER_CONFIG = re.compile(r"(langgraph|aegra)[^/]*\.json$")
_LOADERS = (b"spec_from_file_location", b"run_path", b"SourceFileLoader", b"exec(", b"%run")


@dataclass(frozen=True)
class HelperHome:
    path: str
    source: str  # As it stands after `from`.
    beside: ImportStatement | None  # The import that is the proof.


@dataclass(frozen=True)
class _Route:
    folder: str
    # The folder on `sys.path` that the import starts from; None for a relative import.
    root: str | None
    proof: ImportStatement | None = None


class HelperPlacement:
    def __init__(
        self, project: Project, users: Collection[Module], frozen: Collection[str]
    ) -> None:
        self._project, self._users, self._frozen = project, users, frozen
        self._routes: dict[Module, _Route | None] = {}
        self._names: dict[str, str] = {}
        self._bare_folders: list[str] = []

    def home(self, module: Module) -> HelperHome | None:
        """None means inside the file itself."""
        route = self._route_through_root(module) or self._route(module)
        if route is None:
            return None
        folder = route.folder
        if route.root is not None and route.root != folder:
            folder = self._shared_folder(route)
        name = self._module_name(folder, module, bare=route.root == folder)
        stem = posixpath.join(folder, name)
        if route.root is None:
            return HelperHome(f"{stem}.py", f".{name}", route.proof)
        return HelperHome(f"{stem}.py", _below(route.root, stem).replace("/", "."), route.proof)

    def _route_through_root(self, module: Module) -> _Route | None:
        """To the helpers of a script in the folder from which this file imports the project.

        Not where the project is built: a wheel would leave that module out.
        """
        route = None if module.is_notebook else self._route(module)
        own = self._own_imports(module) if route and route.root != route.folder else ()
        for root, _, statement in own:
            if root is not None and root in self._script_folders:
                builds = self._read([posixpath.join(root, name) for name in _BUILD_FILES])
                if not any(b"build-system" in data or b"setup(" in data for _, data in builds):
                    return _Route(root, root, statement)
        return None

    @cached_property
    def _script_folders(self) -> set[str]:
        return {
            r.folder
            for r in self._user_routes
            if r.root == r.folder and not r.folder.endswith("src")
        }

    def _shared_folder(self, route: _Route) -> str:
        """One helper module serves all the files of a top-level package."""

        def package(other: _Route) -> tuple[str | None, str]:
            return other.root, _below(other.root or "", other.folder).partition("/")[0]

        for folder in folders_above(f"{route.folder}/_"):
            names = (posixpath.join(folder, f"{name}.py") for name in _MODULE_NAMES)
            if len(folder) > len(route.root or "") and any(map(self._is_ours, names)):
                return folder
        return posixpath.commonpath(
            [
                route.folder,
                *(other.folder for other in self._user_routes if package(other) == package(route)),
            ]
        )

    @cached_property
    def _user_routes(self) -> list[_Route]:
        return [route for module in self._users if (route := self._route(module))]

    def _route(self, module: Module) -> _Route | None:
        if module not in self._routes:
            find = self._notebook_route if module.is_notebook else self._proven_route
            self._routes[module] = None if self._is_shipped_alone(module) else find(module)
        return self._routes[module]

    def _notebook_route(self, module: Module) -> _Route | None:
        folder, data = posixpath.dirname(module.path), self._project.tree.read(module.path)
        is_elsewhere = _NOTEBOOK_ELSEWHERE.search(data) or (
            folder and self._is_loaded_by_path(module)
        )
        return None if is_elsewhere else _Route(folder, folder)

    def _served_route(self, folder: str) -> _Route | None:
        """A server installs the project, so what that holds can be imported by its full name."""
        tree, is_package = self._project.tree, self._project.import_paths.is_package
        configs = (
            posixpath.join(f, "langgraph.json") for f in folders_above(posixpath.join(folder, "_"))
        )
        if not (config := next(filter(tree.exists, configs), None)):
            return None
        project = root = posixpath.dirname(config)
        if f"{folder}/".startswith(posixpath.join(project, "src/")):
            root = posixpath.join(project, "src")
        parts = _below(root, folder).split("/")
        top, listed = posixpath.join(root, parts[0]), f'"{parts[0]}"'.encode()
        builds = self._read([posixpath.join(project, name) for name in _BUILD_FILES])
        if is_package(root):
            return None
        if folder == project:  # A build would leave a new top-level module out.
            is_installed = not builds and any(b'"."' in data for _, data in self._read([config]))
        else:
            is_held = is_package(top) or any(listed in data for _, data in builds)
            is_installed = is_held and all(part.isidentifier() for part in parts)
        return _Route(folder, root) if is_installed else None

    def _is_only_a_script(self, module: Module) -> bool:
        """Not in a package, nor run as `python -m folder.name` or served as `folder.name:app`."""
        dotted = ".".join(module_stem(module.path).split("/")[-2:]).encode()
        if self._project.import_paths.is_package(posixpath.dirname(module.path)):
            return False
        tree, last = self._project.tree, b"." + dotted.rpartition(b".")[2]
        # Scripts of one name share this search.
        naming = self._read(tree.containing([last], (*PYTHON_ENDINGS, *_MAY_NAME_MODULES)))
        return not any(dotted in data for _, data in naming)

    def _proven_route(self, module: Module) -> _Route | None:
        folder = posixpath.dirname(module.path)
        own = list(self._own_imports(module))
        for root, top, statement in reversed(own):
            below = _below(root, folder).split("/") if root is not None else []
            if below[:1] == [top] and all(part.isidentifier() for part in below):
                return _Route(folder, root, statement)
        for root, _, statement in reversed(own):
            if root is None or root == folder:
                return _Route(folder, root, statement)
        if self._is_loaded_by_path(module):
            return self._served_route(folder)
        roots = set(self._roots_of_importers(module))
        is_script = any(
            name.id == "__name__"
            for name in module.nodes(ast.Name)
            if isinstance(module.parents[name], ast.Compare)
        )
        if roots == {folder} or (not roots and self._is_project_root(folder)):
            return _Route(folder, folder)
        if not roots and not self._imports_the_project(module) and self._is_only_a_script(module):
            return _Route(folder, folder)
        if roots and folder not in roots and not is_script:
            return _Route(folder, None)
        for root, _, statement in reversed(own):
            if roots == {root}:
                return _Route(folder, root, statement)
        return None

    def _imports_the_project(self, module: Module) -> bool:
        sources = [(s.module or "", s.level) for s in module.nodes(ast.ImportFrom)]
        sources += [(alias.name, 0) for s in module.nodes(ast.Import) for alias in s.names]
        return any(
            isinstance(self._project.imported_module(module, *s), LocalModule) for s in sources
        )

    def _own_imports(self, module: Module) -> Iterator[tuple[str | None, str, ImportStatement]]:
        """The root and first name of each import of the project that the file always makes."""
        folder = posixpath.dirname(module.path)
        for statement in module.tree.body:
            if isinstance(statement, ast.ImportFrom) and statement.level:
                yield None, "", statement
            elif isinstance(statement, ImportStatement):
                dotted = getattr(statement, "module", None) or statement.names[0].name
                top = dotted.partition(".")[0]
                source = self._project.imported_module(module, dotted)
                if isinstance(source, LocalModule) and top not in sys.stdlib_module_names:
                    root = _root_of(source.stem, dotted)
                    if self._is_certain(module, statement, source, root, top) and (
                        not root or f"{folder}/".startswith(f"{root}/")
                    ):
                        yield root, top, statement

    def _is_certain(
        self, module: Module, statement: ImportStatement, source: LocalModule, root: str, top: str
    ) -> bool:
        """Whether the import can mean no installed package, and no namesake in a folder above."""
        paths = self._project.import_paths
        folder, namesakes = module.path, 0
        while folder:
            folder = posixpath.dirname(folder)
            namesakes += paths.exists(posixpath.join(folder, top))
        if isinstance(statement, ast.Import):
            return namesakes == 1 and bool(paths.file(source.stem)) and not paths.is_package(root)
        name = statement.names[0].name
        return namesakes == 1 and (name == "*" or bool(self._project.exported(source.stem, name)))

    def _roots_of_importers(self, module: Module) -> Iterator[str | None]:
        stem = module_stem(module.path)
        for importer in self._project.importers(module.path):
            for alias in importer.nodes(ast.alias):
                statement = importer.parents[alias]
                package, level = getattr(statement, "module", None), getattr(statement, "level", 0)
                for dotted in (package, f"{package}.{alias.name}" if package else alias.name):
                    if dotted and self._project.imported_module(
                        importer, dotted, level
                    ) == LocalModule(stem):
                        yield None if level else _root_of(stem, dotted)

    def _is_project_root(self, folder: str) -> bool:
        tree = self._project.tree
        marked = not folder or any(tree.exists(f"{folder}/{name}") for name in _MANIFESTS)
        return marked and not tree.exists(posixpath.join(folder, "__init__.py"))

    def _is_loaded_by_path(self, module: Module) -> bool:
        tree, name = self._project.tree, posixpath.basename(module.path).encode()
        configs = (path for path, data in self._server_configs if name in data)
        self._project.importers(module.path)  # Its search narrows the next one.
        naming = self._read(tree.containing([name], PYTHON_ENDINGS))
        loaders = (path for path, data in naming if any(word in data for word in _LOADERS))
        return any(path != module.path for path in (*configs, *loaders))

    @cached_property
    def _server_configs(self) -> list[tuple[str, bytes]]:
        paths = (path for path in self._project.tree.paths() if path.endswith(".json"))
        return self._read(list(filter(_SERVER_CONFIG.search, paths)))

    def _is_shipped_alone(self, module: Module) -> bool:
        """A Dockerfile or a package that lists its files one by one would leave a new one out."""
        stem = re.escape(posixpath.basename(module_stem(module.path)).encode())
        listed = re.compile(
            rb"(?m)^\s*(COPY|ADD)\s.*\b%b\.py\b|py[-_]modules[^]]*\b%b\b" % (stem, stem)
        )
        return any(listed.search(data) for _, data in self._packaging_files)

    @cached_property
    def _packaging_files(self) -> list[tuple[str, bytes]]:
        paths = self._project.tree.paths()
        return self._read([p for p in paths if any(name in p for name in _PACKAGING_FILES)])

    def _read(self, paths: list[str]) -> list[tuple[str, bytes]]:
        found = []
        for path in paths:
            try:
                found.append((path, self._project.tree.read(path)))
            except UnreadableFile:
                continue
        return found

    def _module_name(self, folder: str, user: Module, bare: bool) -> str:
        if folder not in self._names:
            names = [*_MODULE_NAMES, *(f"subagents_{number}" for number in range(2, 1000))]
            # Top-level modules share one namespace once both folders are on `sys.path`.
            rivals = {
                self._names[other]
                for other in (self._bare_folders if bare else ())
                if "sys.path" in user.text
                or posixpath.commonpath([other, folder]) in (other, folder)
            }
            ours = (
                name for name in names[:9] if self._is_ours(posixpath.join(folder, f"{name}.py"))
            )
            free = (
                name for name in names if name not in rivals and self._is_free(folder, name, bare)
            )
            self._names[folder] = next(ours, None) or next(free)
            self._bare_folders += [folder] if bare else []
        return self._names[folder]

    def _is_ours(self, path: str) -> bool:
        is_there = self._project.import_paths.file(path[:-3]) == path
        module = self._project.module(path) if is_there else None
        return module is not None and module.text.startswith(HEADER) and path not in self._frozen

    def _is_free(self, folder: str, name: str, bare: bool) -> bool:
        project, stem = self._project, posixpath.join(folder, name)
        if project.tree.exists(stem) or project.tree.exists(f"{stem}.py"):
            return False
        if bare:
            return name not in self._imported_names
        # Importing `package.name` sets that attribute of the package.
        package = (
            project.import_paths.file(folder) if project.import_paths.is_package(folder) else None
        )
        module = project.module(package) if package else None
        return not (module and module.scopes.bound_in(module.tree, name))

    @cached_property
    def _imported_names(self) -> set[str]:
        """Top-level modules with names like ours that some file imports."""
        sources = self._read(self._project.tree.containing([b"subagent"], PYTHON_ENDINGS))
        statement = re.compile(rb"(?:from|(?<![\w,] )import) (subagent\w*)")
        return {name.decode() for _, data in sources for name in statement.findall(data)}


def _below(root: str, path: str) -> str:
    return path.removeprefix(root).lstrip("/")


def _root_of(stem: str, dotted: str) -> str:
    return stem.removesuffix(dotted.replace(".", "/")).rstrip("/")
