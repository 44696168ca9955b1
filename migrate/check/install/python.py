"""Makes a side's Python environment with uv. The project itself is never installed in it."""

import os
import platform
import re
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version
from uv import find_uv_bin

from codemods.knowledge.packages.pypi import is_family
from equivalence.discovery.distributions import distribution_of, provided_module
from equivalence.discovery.python_imports import outside_imports
from migrate.check.install.bytecode import compile_packages
from migrate.check.install.cache import cached
from migrate.check.install.programs import InstallFailed, Tell, run_installer
from migrate.check.install.python_project import PythonProject
from migrate.check.interpreters import SITE_PACKAGES, python_in
from migrate.errors import UserError

BEFORE_V1 = (
    *("langchain<0.4", "langchain-core<0.4", "langgraph<1"),
    # Later releases of these resolve beside 0.3, and do not import there.
    *("langchain-mcp-adapters<0.2", "mcp<2"),
)
# The releases that still have a module, for a package whose version the project leaves open.
LAST_WITH = {"mcp.server.fastmcp": "mcp<2"}
# A list that was frozen on Windows has these with no marker, and elsewhere they do not install.
WINDOWS_ONLY = ("pypiwin32", "python-magic-bin", "pywin32", "pywinpty", "windows-curses")
PREBUILT = "langgraph-prebuilt"
NEW_PREBUILT, GRAPH_FOR_NEW_PREBUILT = Version("1.0.9"), Version("1.1.5")
BEHIND_SHIMS = ("versions/3.1[0-9]*/bin", "installs/python/3.1[0-9]*/bin")
COMPILE_OPTIONS = ("-q", "--no-header", "--no-annotate", "--emit-index-url", "--emit-find-links")
# A package of the project's own must come from the side's copy, and not from the cache.
_LOCAL = re.compile(r"(?m)^(-e )?(\.|/|file:|[\w.-]+ @ file:)(?!.*\.whl$).*$")
_EXACT = re.compile(r"===?([\w.+!-]+)")


@dataclass(frozen=True)
class PythonRecipe:
    """All that decides what a Python environment holds."""

    project: PythonProject
    # As `modules_needed` gives them.
    modules: Collection[str]
    # The packages that may be added where the manifest omits them. None allows any.
    may_add: Collection[str] | None = None
    # False to install as much of it as fits together, with exact pins only as preferences.
    whole_manifest: bool = True


def modules_needed(folder: Path, files: Iterable[str] | None) -> set[str]:
    """From outside the project, by these files and those that they import. None stands for all."""
    modules = {
        provided_module(f"{module}.{name}".rstrip("."))
        for module, name, is_optional in outside_imports(folder, files)
        if is_family(module) or not is_optional
    }
    # Django imports its settings and its apps by name.
    return modules_needed(folder, None) if "django" in modules and files is not None else modules


def python_environment(recipe: PythonRecipe, tell: Tell) -> tuple[Path, list[str]]:
    """The interpreter, and the packages that it needed beyond the manifest."""
    project = recipe.project
    inputs = [
        *(project.manifest, project.listed, project.inputs, str(project.python)),
        *(sorted(recipe.modules), project.is_before_v1, recipe.whole_manifest),
        *(None if recipe.may_add is None else sorted(recipe.may_add), sys.version),
    ]
    folder, added = cached("python", inputs, lambda empty: _Builder(recipe, empty, tell).build())
    return _python_of(folder), added


def search_path() -> str:
    """PATH, with the Pythons of pyenv, asdf and mise before their shims, which hide most."""
    folders = []
    for folder in map(Path, os.get_exec_path()):
        if folder.name == "shims":
            folders += sorted(found for kept in BEHIND_SHIMS for found in folder.parent.glob(kept))
        folders.append(folder)
    return os.pathsep.join(map(str, folders))


def _python_of(folder: Path) -> Path:
    if python := python_in(folder / "venv"):
        return python
    raise UserError(f"the Python of {folder} is gone. Run `migrate check --clear-cache`.")


class _Builder:
    def __init__(self, recipe: PythonRecipe, folder: Path, tell: Tell) -> None:
        self._recipe, self._project, self._tell = recipe, recipe.project, tell
        self._folder, self._venv = folder, folder / "venv"
        self._manifest = self._project.folder / self._project.manifest
        # uv reads the project's own settings, such as its indexes, from the working folder.
        self._cwd = self._manifest.parent if self._project.manifest else self._project.folder
        self._added: list[str] = []
        self._constraints = [
            bound
            for module, bound in LAST_WITH.items()
            if module in recipe.modules and not self._project.declared.get(distribution_of(module))
        ]

    def build(self) -> list[str]:
        self._create()
        project = self._project
        if project.is_before_v1 and self._resolves_before_v1():
            self._constraints += BEFORE_V1
        if self._recipe.whole_manifest and project.uv_lock:
            self._uv("sync", "--no-install-local")
        elif self._recipe.whole_manifest and project.manifest:
            self._install([])
        elif not self._recipe.whole_manifest:
            self._add_what_fits(project.required)
        self._add_what_fits(self._missing())
        self._hold_prebuilt_back()
        self._tell("compiling to bytecode")
        compile_packages(_python_of(self._folder), self._site_packages(), self._folder)
        return self._added

    def _create(self) -> None:
        wanted = self._project.python
        python = sys.executable if platform.python_version() in wanted else str(wanted)
        command = [find_uv_bin(), "venv", "--no-project", "--python", python, str(self._venv)]
        try:
            run_installer("uv venv", command, self._folder, self._tell, {"PATH": search_path()})
        except InstallFailed as failure:
            raise UserError(f"--install: the project needs Python {wanted}. {failure}") from None

    def _resolves_before_v1(self) -> bool:
        """With no pins, code that was written for 0.3 would get 1.x, on which it does not run."""
        try:
            self._resolve([], BEFORE_V1)
        except InstallFailed:
            return False
        return True

    def _add_what_fits(self, names: Iterable[str]) -> None:
        """LangChain's packages have the first say. Loading the app names what is left out."""
        packages = sorted(names, key=lambda name: not is_family(name))
        try:
            if packages:
                self._install(packages)
        except InstallFailed:
            if half := len(packages) // 2:
                self._add_what_fits(packages[:half])
                self._add_what_fits(packages[half:])

    def _hold_prebuilt_back(self) -> None:
        """These two admit each other and do not import, though they did when they were pinned."""
        installed, allowed = self._installed(), self._recipe.may_add
        graph, prebuilt = (Version(installed.get(name, "0")) for name in ("langgraph", PREBUILT))
        is_misfit = graph < GRAPH_FOR_NEW_PREBUILT and prebuilt >= NEW_PREBUILT
        if is_misfit and (allowed is None or PREBUILT in allowed):
            self._constraints.append(f"{PREBUILT}<{NEW_PREBUILT}")
            self._add_what_fits([PREBUILT])

    def _missing(self) -> list[str]:
        site = self._site_packages()
        paths = {module: site.joinpath(*module.split(".")) for module in self._recipe.modules}
        wanted = {
            distribution_of(module)
            for module, path in paths.items()
            if not path.is_dir() and not any(path.parent.glob(f"{path.name}.*"))
        }
        allowed = self._recipe.may_add
        return sorted(
            name
            for name in wanted.difference(self._installed())
            if allowed is None or name in allowed or name in self._project.declared
        )

    def _install(self, packages: list[str]) -> None:
        # Another package that nobody chose must not take LangChain's to other releases.
        may_move = any(map(is_family, packages))
        held = [f"{n}=={v}" for n, v in self._installed().items() if is_family(n) and not may_move]
        pins = self._resolve([*self._added, *packages], [*self._constraints, *held])
        self._uv("pip install", "--no-deps", "-r", pins)
        self._added += packages

    def _resolve(self, packages: list[str], constraints: Iterable[str]) -> Path:
        """uv keeps the versions that it finds in its output file, as a lock command does."""
        project, whole = self._project, self._recipe.whole_manifest
        specifiers = {name: project.declared.get(name, "") for name in packages}
        exact = {n: pin[1] for n, s in project.declared.items() if (pin := _EXACT.fullmatch(s))}
        preferred = exact | project.locked | self._installed()
        wanted = [name + ("" if name in exact else text) for name, text in specifiers.items()]
        pins = self._write("pins.txt", (f"{name}=={v}" for name, v in preferred.items()))
        sources = [self._write("wanted.in", [*(project.listed if whole else ()), *wanted])]
        if whole and project.manifest and not project.listed:
            sources.insert(0, self._manifest)
        # Nobody chose a package that is only named by an import, so none of its code may run here.
        unchosen = [f"--only-binary={name}" for name in packages if name not in project.declared]
        limits = self._write("constraints.txt", constraints)
        foreign = self._write("excludes.txt", () if os.name == "nt" else WINDOWS_ONLY)
        options = "-c", limits, "--excludes", foreign, "-o", pins, *COMPILE_OPTIONS
        self._uv("pip compile", *sources, *options, *unchosen)
        return self._write("pins.txt", [_LOCAL.sub("", pins.read_text("utf-8"))])

    def _installed(self) -> dict[str, str]:
        found = distributions(path=[str(self._site_packages())])
        return {canonicalize_name(one.name): one.version for one in found}

    def _site_packages(self) -> Path:
        return next(path for place in SITE_PACKAGES for path in self._venv.glob(place))

    def _write(self, name: str, lines: Iterable[str]) -> Path:
        """Beside the scratch copy, which does not last: an index's address may hold a password."""
        path = self._project.folder.with_name(f".{name}")
        path.write_text("\n".join(lines), "utf-8")
        return path

    def _uv(self, name: str, *arguments: str | Path) -> None:
        command = [find_uv_bin(), *name.split(), *map(str, arguments), "--python", str(self._venv)]
        env = {"UV_PROJECT_ENVIRONMENT": str(self._venv)}
        run_installer(f"uv {name}", command, self._cwd, self._tell, env)
