"""How a project's files are built, copied and loaded, as far as a new module is affected."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from codemods.knowledge.formats import load_toml
from codemods.model.files import PYTHON_ENDINGS, bytes_of
from codemods.model.served import server_settings
from codemods.model.tree import folders_above
from codemods.model.workspace import Workspace
from codemods.python.import_paths import module_stem
from codemods.python.project import PythonCodebase

_BUILD_FILES = ("pyproject.toml", "setup.py")
_MANIFESTS = ("pyproject.toml", "requirements.txt", "setup.py", "Pipfile")
_PACKAGING_FILES = ("Dockerfile", "Containerfile", "pyproject.toml", "setup.py", "setup.cfg")
_MAY_NAME_MODULES = (".md", ".toml", ".cfg", ".json", ".yml", ".yaml", ".sh", "file")
_LOADERS = (b"spec_from_file_location", b"run_path", b"SourceFileLoader", b"exec(", b"%run")
_INSTALLS_ITSELF = re.compile(rb"pip3? install[^\n]* \.(\s|\[|$)")
# What setuptools passes over when it looks for a project's modules and packages by itself:
# https://setuptools.pypa.io/en/latest/userguide/package_discovery.html#flat-layout
_NOT_DISCOVERED = re.compile(
    r"[._].*|setup|conftest|(unit_?)?tests?|examples?|build|toxfile|noxfile|pavement|dodo|tasks"
    r"|fabfile|manage|benchmarks?|exercises?|ci|bin|debian|docs?|documentation|manpages|news"
    r"|newsfragments|changelog|scripts|tools|utils?|python|dist|venv|env|requirements|htmlcov"
)


class Shipping:
    def __init__(self, project: PythonCodebase) -> None:
        self._project, self._tree = project, project.tree

    def file_that_lists(self, path: str) -> str | None:
        """Find a Dockerfile or a build that names this file, and so would leave a new one out."""
        stem = re.escape(posixpath.basename(module_stem(path)).encode())
        listing = re.compile(
            rb"(?m)^\s*(COPY|ADD)\s.*\b%b\.py\b|py[-_]modules[^]]*\b%b\b" % (stem, stem)
        )
        for packaging_path, data in self._packaging_files.items():
            found = listing.search(data)
            # A list that has the helpers already holds them together with this file.
            if found and not re.search(rb"py-modules[^]]*\bsubagents\b", data):
                return packaging_path
        return None

    def is_built(self, folder: str) -> bool:
        """Tell whether the folder is made into a wheel, which a new top-level module may miss."""
        return any(b"build-system" in data or b"setup(" in data for data in self._builds(folder))

    def build_names(self, folder: str, package: str) -> bool:
        return any(f'"{package}"'.encode() in data for data in self._builds(folder))

    def is_project_root(self, folder: str) -> bool:
        has_manifest = any(self._tree.exists(f"{folder}/{name}") for name in _MANIFESTS)
        is_package = self._tree.exists(posixpath.join(folder, "__init__.py"))
        return (has_manifest or not folder) and not is_package

    def is_loaded_by_path(self, path: str) -> bool:
        """Tell whether a server or a script loads the file, with its folder not on `sys.path`."""
        name = posixpath.basename(path).encode()
        if any(name in data for data in self._server_settings.values()):
            return True
        self._project.importers(path)  # Its search narrows the next one.
        for other in self._tree.containing([name], PYTHON_ENDINGS):
            if other != path and any(word in bytes_of(self._tree, other) for word in _LOADERS):
                return True
        return False

    def is_run_as_module(self, path: str) -> bool:
        """Tell whether some file says `folder.name`, as `python -m` and `uvicorn` are told."""
        dotted = ".".join(module_stem(path).split("/")[-2:]).encode()
        # Scripts of one name share this search.
        ending = b"." + dotted.rpartition(b".")[2]
        naming = self._tree.containing([ending], (*PYTHON_ENDINGS, *_MAY_NAME_MODULES))
        return any(dotted in bytes_of(self._tree, other) for other in naming)

    def served_folder(self, path: str) -> str | None:
        """Return the nearest folder above the file that has a server's settings."""
        folders = {posixpath.dirname(settings) for settings in self._server_settings}
        return next((folder for folder in folders_above(path) if folder in folders), None)

    def server_imports_from(self, folder: str) -> bool:
        """Tell whether the server runs with the folder of its settings on `sys.path`."""
        return any(
            posixpath.dirname(path) == folder and re.search(rb'"\./?"', data)
            for path, data in self._server_settings.items()
        )

    def keep_buildable(self, workspace: Workspace, new_path: str) -> None:
        """List the modules in pyproject.toml where a second one would make setuptools give up.

        It finds a lone top-level module by itself, and refuses to choose between two.
        """
        folder = posixpath.dirname(new_path)
        manifest = posixpath.join(folder, "pyproject.toml")
        if not (self._tree.exists(manifest) and self._is_installed(folder)):
            return
        text = workspace.read(manifest).decode("utf-8", "surrogateescape")
        found = list(self._discovered_in(folder))
        if len(found) != 1 or not found[0].endswith(".py") or not self._discovers(folder, text):
            return
        modules = sorted(posixpath.basename(module_stem(path)) for path in (found[0], new_path))
        newline = "\r\n" if "\r\n" in text else "\n"
        table = ["", "", "[tool.setuptools]", f"py-modules = {json.dumps(modules)}", ""]
        text = text.rstrip() + newline.join(table)
        workspace.write(manifest, text.encode("utf-8", "surrogateescape"))

    def _is_installed(self, folder: str) -> bool:
        if self.is_built(folder) or self.server_imports_from(folder):
            return True
        return bool(_INSTALLS_ITSELF.search(b"\n".join(self._packaging_files.values())))

    def _discovers(self, folder: str, pyproject: str) -> bool:
        """Tell whether setuptools builds the project, and is not told what it holds."""
        try:
            settings = load_toml(pyproject.removeprefix("\ufeff"))
        except ValueError:
            return False
        backend = settings.get("build-system", {}).get("build-backend", "setuptools")
        others = (posixpath.join(folder, name) for name in ("setup.py", "setup.cfg"))
        is_told = "setuptools" in settings.get("tool", {}) or any(map(self._tree.exists, others))
        return str(backend).startswith("setuptools") and not is_told

    def _discovered_in(self, folder: str) -> Iterator[str]:
        """Yield the folder's modules, and the folders in it that setuptools takes for packages."""
        prefix = posixpath.join(folder, "")
        below = (path for path in self._tree.paths() if path.startswith(prefix))
        for entry in {path.removeprefix(prefix).partition("/")[0] for path in below}:
            name = entry.removesuffix(".py")
            is_code = entry.endswith(".py") or prefix + entry not in self._paths
            if is_code and name.isidentifier() and not _NOT_DISCOVERED.fullmatch(name):
                yield prefix + entry

    def _builds(self, folder: str) -> list[bytes]:
        paths = (posixpath.join(folder, name) for name in _BUILD_FILES)
        return [bytes_of(self._tree, path) for path in paths if self._tree.exists(path)]

    @cached_property
    def _paths(self) -> frozenset[str]:
        return frozenset(self._tree.paths())

    @cached_property
    def _server_settings(self) -> dict[str, bytes]:
        return server_settings(self._tree)

    @cached_property
    def _packaging_files(self) -> dict[str, bytes]:
        paths = (p for p in self._tree.paths() if any(name in p for name in _PACKAGING_FILES))
        return {path: bytes_of(self._tree, path) for path in paths}
