"""The folders from which a file is sure to be able to import a new module, however it is run.

The proof is an import that already works. If the file imports `team.graph`, it can import
`team.subagents`. If it is only ever imported itself, it can import its neighbours. A notebook,
and a script that nothing else names, run in their own folder.
"""

import ast
import posixpath
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from codemods.model.tree import folders_above
from codemods.python.editing.imports import ImportStatement
from codemods.python.emit.shipping import Shipping
from codemods.python.import_paths import module_stem
from codemods.python.project import LocalModule, PythonCodebase
from codemods.python.source import Module

# A hosted notebook is uploaded without its folder, and other notebooks leave theirs.
_NOTEBOOK_ELSEWHERE = re.compile(rb"(?i)colab|kaggle|chdir|%cd |%%writefile")
# How many of the project's modules to read, for those that a file imports through others.
_MOST_MODULES_FOLLOWED = 200


@dataclass(frozen=True)
class Route:
    """A way for one file to import a module in `folder`."""

    folder: str
    # The folder on `sys.path` that the import starts from. None for a relative import.
    root: str | None
    # The file's own import that shows the route to work.
    proof: ImportStatement | None = None

    @property
    def is_top_level(self) -> bool:
        """Whether the module would be imported by its bare name."""
        return self.root == self.folder

    def spelling(self, importer: str, name: str) -> str:
        """Return what follows `from` in the file at `importer`, for the module `name`."""
        stem = posixpath.join(self.folder, name)
        if self.root is not None:
            return ".".join(_parts_below(self.root, stem))
        start = posixpath.dirname(importer)
        shared = posixpath.commonpath([start, self.folder])
        return "." * (1 + len(_parts_below(shared, start))) + ".".join(_parts_below(shared, stem))


@dataclass(frozen=True)
class _ProjectImport:
    """An import of the project's own code that a file makes whenever it is loaded."""

    statement: ImportStatement
    root: str | None
    # The imported module or package.
    stem: str


class RouteFinder:
    def __init__(self, project: PythonCodebase, shipping: Shipping) -> None:
        self._project, self._paths, self._shipping = project, project.import_paths, shipping
        self._project_imports = cache(self._find_project_imports)

    def to_own_folder(self, module: Module) -> Route | None:
        """Find how the file can import a new neighbour."""
        folder = posixpath.dirname(module.path)
        if self._shipping.file_that_lists(module.path):
            return None
        if module.is_notebook:
            return None if self._runs_elsewhere(module) else Route(folder, folder)
        if route := self._shown_by_its_imports(module):
            return route
        if self._shipping.is_loaded_by_path(module.path):
            return self._through_the_server(module)
        return self._shown_by_its_importers(module)

    def to_imported_folders(self, module: Module) -> Iterator[Route]:
        """Yield a route to each folder whose code the file imports, directly or through others.

        The packages above an imported module are loaded too, so they count.
        """
        if module.is_notebook and self._runs_elsewhere(module):
            return
        for own, stem in self._reached_modules(module):
            if self._shipping.file_that_lists(f"{stem}.py"):
                continue
            is_folder = self._paths.is_package(stem) or not self._paths.file(stem)
            folder = stem if is_folder else posixpath.dirname(stem)
            if own.root is None:
                yield Route(folder, None, own.statement)
            elif folder == own.root:
                # A wheel would leave a new top-level module out, and so would one made of `src`.
                if not (self._shipping.is_built(folder) or folder.endswith("src")):
                    yield Route(folder, folder, own.statement)
            else:
                while folder != own.root:
                    yield Route(folder, own.root, own.statement)
                    folder = posixpath.dirname(folder)

    def to_roots(self, module: Module) -> Iterator[Route]:
        """Yield a route to each folder on `sys.path` from which the file imports the project."""
        for own in () if module.is_notebook else self._project_imports(module):
            if own.root is None or own.root.endswith("src") or self._shipping.is_built(own.root):
                continue
            if _is_inside(module.path, own.root):
                yield Route(own.root, own.root, own.statement)

    def to_own_packages(self, module: Module, others: list[Route]) -> Iterator[Route]:
        """Yield those of other files' routes that lead to a package around this file.

        They work here too if this file imports the project from the same root.
        """
        if self._shipping.file_that_lists(module.path):
            return
        for own in self._project_imports(module):
            for route in others:
                has_same_root = own.root is not None and route.root == own.root
                if has_same_root and route.folder and _is_inside(module.path, route.folder):
                    yield Route(route.folder, own.root, own.statement)

    def why_none(self, module: Module) -> str:
        """Say why no import of a new module can be shown to work."""
        if listing := self._shipping.file_that_lists(module.path):
            return f"{listing} names this file, and would leave a new module out"
        if module.is_notebook:
            return "this notebook may run away from its folder"
        if self._shipping.is_loaded_by_path(module.path):
            return "it is loaded by its path, and may not be able to import its neighbours"
        return "it may be run or imported from several folders, and no one import suits them all"

    def _runs_elsewhere(self, notebook: Module) -> bool:
        if _NOTEBOOK_ELSEWHERE.search(self._project.tree.read(notebook.path)):
            return True
        return "/" in notebook.path and self._shipping.is_loaded_by_path(notebook.path)

    def _shown_by_its_imports(self, module: Module) -> Route | None:
        """Use the file's last import from its own package, or else one of a neighbour."""
        folder = posixpath.dirname(module.path)
        imports = self._project_imports(module)[::-1]
        for own in imports:
            if own.root is not None and _is_inside(module.path, own.root):
                packages = _parts_below(own.root, folder)
                is_own_package = packages[:1] == _parts_below(own.root, own.stem)[:1]
                if is_own_package and _are_names(packages):
                    return Route(folder, own.root, own.statement)
        for own in imports:
            if own.root in (None, folder):
                return Route(folder, own.root, own.statement)
        return None

    def _shown_by_its_importers(self, module: Module) -> Route | None:
        folder = posixpath.dirname(module.path)
        roots = set(self._roots_of_importers(module))
        if not roots:
            is_started_here = self._shipping.is_project_root(folder) or self._is_lone_script(module)
            return Route(folder, folder) if is_started_here else None
        if roots == {folder}:
            return Route(folder, folder)
        if folder not in roots and not _has_main_guard(module):
            return Route(folder, None)
        for own in reversed(self._project_imports(module)):
            if roots == {own.root} and _is_inside(module.path, own.root or ""):
                return Route(folder, own.root, own.statement)
        return None

    def _through_the_server(self, module: Module) -> Route | None:
        """A server installs its project, and starts in that folder."""
        project = self._shipping.served_folder(module.path)
        if project is None:
            return None
        folder, sources = posixpath.dirname(module.path), posixpath.join(project, "src")
        root = sources if _is_inside(module.path, sources) else project
        packages = _parts_below(root, folder)
        if packages and _are_names(packages) and not self._paths.is_package(root):
            is_package = self._paths.is_package(posixpath.join(root, packages[0]))
            if is_package or self._shipping.build_names(project, packages[0]):
                return Route(folder, root)
        is_on_path = self._shipping.server_imports_from(project)
        if is_on_path and _are_names(_parts_below(project, folder)):
            return None if self._paths.is_package(project) else Route(folder, project)
        return None

    def _is_lone_script(self, module: Module) -> bool:
        """Tell whether the file is in no package, imports no other, and is only run by its path."""
        if self._paths.is_package(posixpath.dirname(module.path)):
            return False
        sources = [(s.module or "", s.level) for s in module.nodes(ast.ImportFrom)]
        sources += [(alias.name, 0) for s in module.nodes(ast.Import) for alias in s.names]
        for dotted, level in sources:
            if isinstance(self._project.imported_module(module, dotted, level), LocalModule):
                return False
        return not self._shipping.is_run_as_module(module.path)

    def _reached_modules(self, module: Module) -> list[tuple[_ProjectImport, str]]:
        """List the modules that the file loads, nearest first, each with the import that does it.

        A module that is reached through others counts if it lies under the same root.
        """
        reached = [(own, own.stem) for own in reversed(self._project_imports(module))]
        seen = {stem for _, stem in reached}
        for own, stem in reached:  # The list grows while it is read.
            path = self._paths.file(stem)
            imported = self._project.module(path) if path and own.root is not None else None
            if imported is None or len(reached) > _MOST_MODULES_FOLLOWED:
                continue
            for further in self._project_imports(imported):
                is_below = _is_inside(further.stem, own.root or "")
                if further.root in (None, own.root) and is_below and further.stem not in seen:
                    seen.add(further.stem)
                    reached.append((own, further.stem))
        return reached

    def _find_project_imports(self, module: Module) -> list[_ProjectImport]:
        imports = []
        for statement in module.tree.body:
            if not isinstance(statement, ImportStatement):
                continue
            if isinstance(statement, ast.Import):
                dotted, level = statement.names[0].name, 0
            else:
                dotted, level = statement.module or "", statement.level
            source = self._project.imported_module(module, dotted, level)
            if not isinstance(source, LocalModule):
                continue
            if level:
                imports.append(_ProjectImport(statement, None, source.stem))
                continue
            own = _ProjectImport(statement, _root_of(source.stem, dotted), source.stem)
            if self._is_certain(module, own, dotted.partition(".")[0]):
                imports.append(own)
        return imports

    def _is_certain(self, module: Module, own: _ProjectImport, top_name: str) -> bool:
        """Tell whether the import can mean no installed package, and no namesake nearby."""
        root = own.root or ""
        folders = {root, *folders_above(module.path)}
        namesakes = sum(self._paths.exists(posixpath.join(f, top_name)) for f in folders)
        if namesakes != 1 or top_name in sys.stdlib_module_names:
            return False
        project = posixpath.dirname(root) if posixpath.basename(root) == "src" else root
        if not _is_inside(module.path, project):
            return False  # It may as well be a package of that name from an index.
        if isinstance(own.statement, ast.Import):
            return bool(self._paths.file(own.stem)) and not self._paths.is_package(root)
        name = own.statement.names[0].name
        return name == "*" or bool(self._project.exported(own.stem, name))

    def _roots_of_importers(self, module: Module) -> Iterator[str | None]:
        """Yield the root from which each import of the file starts, or None for a relative one."""
        target = LocalModule(module_stem(module.path))
        for importer in self._project.importers(module.path):
            for alias in importer.nodes(ast.alias):
                statement = importer.parents[alias]
                package, level = getattr(statement, "module", None), getattr(statement, "level", 0)
                spellings = [package, f"{package}.{alias.name}"] if package else [alias.name]
                for dotted in spellings:
                    if self._project.imported_module(importer, dotted, level) == target:
                        yield None if level else _root_of(target.stem, dotted)


def _has_main_guard(module: Module) -> bool:
    names = (name for name in module.nodes(ast.Name) if name.id == "__name__")
    return any(isinstance(module.parents[name], ast.Compare) for name in names)


def _is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def _parts_below(root: str, path: str) -> list[str]:
    return [part for part in path.removeprefix(root).split("/") if part]


def _are_names(parts: list[str]) -> bool:
    return all(part.isidentifier() for part in parts)


def _root_of(stem: str, dotted: str) -> str:
    return stem.removesuffix(dotted.replace(".", "/")).rstrip("/")
