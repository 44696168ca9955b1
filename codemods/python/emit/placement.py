"""Chooses the module that each file imports its helpers from, so that a project gets few.

Each file has some folders that it can import from (see `routes.py`). It takes one that has a
helper module already, or else the one that most of the files can reach. A file with no route at
all gets the helpers written into it.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import count

from codemods.model.files import PYTHON_ENDINGS, bytes_of
from codemods.python.editing.imports import ImportStatement
from codemods.python.emit.existing import ExistingHelpers
from codemods.python.emit.routes import Route, RouteFinder
from codemods.python.emit.shipping import Shipping
from codemods.python.emit.written import has_our_header, marked_spans
from codemods.python.project import PythonCodebase
from codemods.python.source import Module

_MODULE_NAMES = ("subagents", "subagent_tools", "subagent_helpers")
_IMPORT_OF_A_NAMESAKE = re.compile(rb"(?:from|(?<![\w,] )import) (subagent\w*)")


@dataclass(frozen=True)
class HelperHome:
    """The helper module of one file."""

    path: str
    # As it stands after `from`.
    source: str
    # The file's import that shows that this one will work.
    beside: ImportStatement | None


class HelperPlacement:
    """`users` are the files that are expected to need helpers. `frozen` files cannot change."""

    def __init__(
        self, project: PythonCodebase, users: Collection[Module], frozen: Collection[str]
    ) -> None:
        self._project, self._users, self._frozen = project, users, frozen
        self.shipping = Shipping(project)
        self._finder = RouteFinder(project, self.shipping)
        self._own_route = cache(self._finder.to_own_folder)
        self._routes = cache(self._find_routes)
        self._existing_name = cache(self._find_existing_name)
        self.helpers_to_add_to = cache(self._find_helpers_to_add_to)
        self._new_names: dict[str, str] = {}
        self._top_level_folders: list[str] = []

    def home(self, module: Module) -> HelperHome | None:
        """Choose the file's helper module. None means that they must stand in the file itself."""
        routes = self._routes(module)
        if not routes:
            return None
        route = max(routes, key=self._merit)
        name = self._existing_name(route.folder) or self._new_name(route, module)
        path = posixpath.join(route.folder, f"{name}.py")
        return HelperHome(path, route.spelling(module.path, name), route.proof)

    def why_pasted(self, module: Module) -> str:
        return self._finder.why_none(module)

    def _merit(self, route: Route) -> tuple[bool, int, bool, str]:
        """Rank a folder alike for every file, so that those that can share one do."""
        folder = route.folder
        has_helpers = self._existing_name(folder) is not None
        # Of equals, a package sorts after the folder that holds it, and is surer to be shipped.
        return has_helpers, self._reach[folder], folder in self._users_folders, folder

    @cached_property
    def _reach(self) -> Counter[str]:
        """How many of the users can import from each folder."""
        return Counter(route.folder for user in self._users for route in self._routes(user))

    @cached_property
    def _users_routes(self) -> list[Route]:
        return [route for user in self._users if (route := self._own_route(user))]

    @cached_property
    def _users_folders(self) -> set[str]:
        return {route.folder for route in self._users_routes}

    def _find_routes(self, module: Module) -> list[Route]:
        """List one route to each folder that may hold the file's helpers, nearest first."""
        own = self._own_route(module)
        routes = [own, *_to_packages_above(own)] if own else []
        # Other folders are read only where the helpers could be shared, or have no other place.
        if not own or len(self._users) > 1 or self._has_helper_modules:
            for route in self._finder.to_imported_folders(module):
                if not own or self._is_taken_by_helpers(route.folder):
                    routes.append(route)
            roots = self._finder.to_roots(module) if own else ()
            routes += [route for route in roots if self._is_taken_by_helpers(route.folder)]
        if not own:
            routes += self._finder.to_own_packages(module, self._users_routes)
        by_folder: dict[str, Route] = {}
        for route in routes:
            by_folder.setdefault(route.folder, route)
        return list(by_folder.values())

    def _is_taken_by_helpers(self, folder: str) -> bool:
        """Tell whether the folder has helpers, or another file's may go there."""
        return folder in self._folders_near_users or self._existing_name(folder) is not None

    @cached_property
    def _folders_near_users(self) -> set[str]:
        above = (route for own in self._users_routes for route in _to_packages_above(own))
        return self._users_folders | {route.folder for route in above}

    @cached_property
    def _has_helper_modules(self) -> bool:
        files = tuple(f"{name}.py" for name in _MODULE_NAMES)
        return any(path.endswith(files) for path in self._project.tree.paths())

    def _find_helpers_to_add_to(self, module: Module) -> ExistingHelpers | None:
        if not marked_spans(module):
            return None
        existing = ExistingHelpers(module)
        return existing if existing.can_be_added_to(self._project) else None

    def _find_existing_name(self, folder: str) -> str | None:
        """Find the folder's helper module from an earlier run, if it can be added to."""
        for name, _ in zip(_module_names(), range(9), strict=False):
            path = self._project.import_paths.file(posixpath.join(folder, name))
            if path is None or path.endswith("__init__.py") or path in self._frozen:
                continue
            module = self._project.module(path)
            if module and has_our_header(module) and self.helpers_to_add_to(module):
                return name
        return None

    def _new_name(self, route: Route, user: Module) -> str:
        folder = route.folder
        if folder not in self._new_names:
            rivals = self._rival_names(folder, user) if route.is_top_level else set()
            free = (n for n in _module_names() if n not in rivals and self._is_free(folder, n))
            self._new_names[folder] = next(free)
            if route.is_top_level:
                self._top_level_folders.append(folder)
        return self._new_names[folder]

    def _rival_names(self, folder: str, user: Module) -> set[str]:
        """Return the names of top-level modules that may be on `sys.path` beside this folder's."""
        names = set(self._imported_namesakes)
        for other in self._top_level_folders:
            is_nested = posixpath.commonpath([other, folder]) in (other, folder)
            if is_nested or "sys.path" in user.text:
                names.add(self._new_names[other])
        return names

    def _is_free(self, folder: str, name: str) -> bool:
        project, stem = self._project, posixpath.join(folder, name)
        if project.tree.exists(stem) or project.tree.exists(f"{stem}.py"):
            return False
        if not project.import_paths.is_package(folder):
            return True
        # Importing `package.name` would overwrite a variable of that name in the package.
        package = project.module(posixpath.join(folder, "__init__.py"))
        return not (package and package.scopes.bound_in(package.tree, name))

    @cached_property
    def _imported_namesakes(self) -> set[str]:
        """Top-level modules with names like ours that some file imports."""
        tree = self._project.tree
        sources = (bytes_of(tree, path) for path in tree.containing([b"subagent"], PYTHON_ENDINGS))
        return {name.decode() for data in sources for name in _IMPORT_OF_A_NAMESAKE.findall(data)}


def _module_names() -> Iterator[str]:
    yield from _MODULE_NAMES
    yield from (f"subagents_{number}" for number in count(2))


def _to_packages_above(route: Route) -> Iterator[Route]:
    """Yield the routes to the packages that hold this one's folder, up to the top-level one."""
    if route.root is None or route.is_top_level:
        return
    folder = posixpath.dirname(route.folder)
    while folder != route.root:
        yield replace(route, folder=folder)
        folder = posixpath.dirname(folder)
