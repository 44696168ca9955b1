"""Makes a side's Python environment. The project itself is never installed in it."""

import os
import platform
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement as Parsed
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version
from uv import find_uv_bin

from codemods.knowledge.packages.pypi import is_family
from equivalence.discovery.distributions import distribution_of, provided_module
from migrate.check.install.cache import cached
from migrate.check.install.programs import InstallFailed, Tell, run_installer
from migrate.check.install.python.bytecode import compile_imported
from migrate.check.install.python.demands import Requirement
from migrate.check.install.python.hashes import Package
from migrate.check.install.python.imports import missing_from
from migrate.check.install.python.project import PythonProject
from migrate.check.install.python.uv import Uv
from migrate.check.install.python.version import search_path
from migrate.check.install.well_known import PYTHON_PACKAGES
from migrate.check.interpreters import SITE_PACKAGES, python_in
from migrate.errors import UserError

BEFORE_V1 = (
    *("langchain<0.4", "langchain-core<0.4", "langgraph<1"),
    # Later releases of these resolve beside 0.3, and do not import there.
    *("langchain-mcp-adapters<0.2", "mcp<2"),
)
# The releases that still have a module, for a package whose version the project leaves open.
LAST_WITH = {"mcp.server.fastmcp": "mcp<2"}
INDEX_VARIABLES = ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL")
PREBUILT = "langgraph-prebuilt"
NEW_PREBUILT, GRAPH_FOR_NEW_PREBUILT = Version("1.0.9"), Version("1.1.5")


@dataclass(frozen=True)
class PythonRecipe:
    """All that decides what a Python environment holds."""

    project: PythonProject
    # The dotted names that the app imports from outside the project.
    imports: Collection[str]
    # What the `packages` setting adds.
    packages: Sequence[Requirement] = ()
    # The well-known packages that may be added where the manifest omits them. None allows all.
    may_add: Collection[str] | None = None
    # False to install as much of it as fits together, with exact pins only as preferences.
    whole_manifest: bool = True

    @property
    def modules(self) -> set[str]:
        """The part of each imported name that one package provides."""
        return set(map(provided_module, self.imports))


@dataclass(frozen=True)
class PythonEnvironment:
    python: Path
    version: str
    # The packages that it needed beyond the manifest.
    added: list[str]
    # The imported modules that no manifest lists, and whose package is not known.
    unknown: list[str]


def python_environment(recipe: PythonRecipe, tell: Tell) -> PythonEnvironment:
    """Make the environment, or take it from the cache."""
    folder, added = cached("python", _key(recipe), lambda new: _Builder(recipe, new, tell).build())
    venv = folder / "venv"
    python = _python_of(venv)
    missing = missing_from(_site_packages(venv), recipe.modules)
    unknown = [name for name in missing if not _requirement_for(name, recipe.project)]
    lines = (venv / "pyvenv.cfg").read_text("utf-8").splitlines()
    settings = dict(line.partition(" = ")[::2] for line in lines)
    return PythonEnvironment(python, settings["version_info"], added, unknown)


def _key(recipe: PythonRecipe) -> list[object]:
    """List all that the environment is made from, without the path of the passing copy."""
    project, demands = recipe.project, recipe.project.demands
    sources = repr([demands.main, demands.optional, demands.search, project.uv_settings])
    return [
        *(project.manifest, project.inputs, sources.replace(str(project.folder), "")),
        *(str(project.python.versions), project.is_before_v1, sys.version),
        *(sorted(recipe.modules), repr(recipe.packages), recipe.whole_manifest),
        None if recipe.may_add is None else sorted(recipe.may_add),
        {name: value for name, value in sorted(os.environ.items()) if name in INDEX_VARIABLES},
    ]


def _requirement_for(module: str, project: PythonProject) -> Requirement | None:
    """Find the package for an import: one that a manifest lists, or else a well-known one."""
    name = distribution_of(module)
    for requirement in [*project.demands.main, *project.demands.optional]:
        if requirement.name == name:
            return _unpinned(requirement)
    if name in PYTHON_PACKAGES:
        return Requirement(name, name, is_unchosen=True)
    return None


def _unpinned(requirement: Requirement) -> Requirement:
    """Drop an exact pin, which stays a preference: it may not fit beside the others."""
    if requirement.is_direct:
        return requirement
    parsed = Parsed(requirement.text)
    if any(one.operator in ("==", "===") and "*" not in one.version for one in parsed.specifier):
        parsed.specifier = SpecifierSet()
    return replace(requirement, text=str(parsed))


def _python_of(venv: Path) -> Path:
    if python := python_in(venv):
        return python
    raise UserError(f"the Python of {venv} is gone. Run `migrate check --clear-cache`.")


def _site_packages(venv: Path) -> Path:
    return next(path for place in SITE_PACKAGES for path in venv.glob(place))


class _Builder:
    """Fills one empty folder of the cache."""

    def __init__(self, recipe: PythonRecipe, folder: Path, tell: Tell) -> None:
        self._recipe, self._project, self._tell = recipe, recipe.project, tell
        self._folder, self._venv = folder, folder / "venv"
        self._uv = Uv(self._project, self._venv, tell)
        self._added: list[Requirement] = []
        self._constraints = [
            bound
            for module, bound in LAST_WITH.items()
            if module in recipe.modules and not self._project.declared.get(distribution_of(module))
        ]

    def build(self) -> list[str]:
        """Install the packages, and return the names of those that the manifest did not give."""
        self._create()
        if self._project.is_before_v1 and self._resolves_before_v1():
            self._constraints += BEFORE_V1
        is_whole = self._recipe.whole_manifest
        if is_whole and self._project.has_uv_lock:
            self._uv.sync()
            if self._recipe.packages:
                self._install([])
        else:
            self._install([])
        if not is_whole:
            self._add_what_fits(list(map(_unpinned, self._listed_by_name())))
        self._add_what_fits(self._omitted())
        self._hold_prebuilt_back()
        self._tell("compiling to bytecode")
        site = _site_packages(self._venv)
        compile_imported(_python_of(self._venv), site, self._folder, self._recipe.imports)
        return [requirement.name for requirement in self._added]

    def _create(self) -> None:
        wanted = self._project.python.versions
        python = sys.executable if platform.python_version() in wanted else str(wanted)
        command = [find_uv_bin(), "venv", "--no-project", "--python", python, str(self._venv)]
        try:
            run_installer("uv venv", command, self._folder, self._tell, {"PATH": search_path()})
        except InstallFailed as failure:
            raise UserError(f"--install: the project needs Python {wanted}. {failure}") from None

    def _resolves_before_v1(self) -> bool:
        """Tell whether 0.3 can be had. With no pins, code for 0.3 would get 1.x and not run."""
        try:
            self._resolve([], BEFORE_V1)
        except InstallFailed:
            return False
        return True

    def _listed_by_name(self) -> list[Requirement]:
        return [one for one in self._project.demands.main if not one.has_own_source]

    def _omitted(self) -> list[Requirement]:
        """Find the packages for the imports that the environment cannot serve yet."""
        installed, allowed = self._installed(), self._recipe.may_add
        omitted = {}
        for module in missing_from(_site_packages(self._venv), self._recipe.modules):
            requirement = _requirement_for(module, self._project)
            if not requirement or requirement.name in installed:
                continue
            if not requirement.is_unchosen or allowed is None or requirement.name in allowed:
                omitted[requirement.name] = requirement
        return list(omitted.values())

    def _add_what_fits(self, requirements: Sequence[Requirement]) -> None:
        """Add as many as fit together, LangChain's first. Loading the app names what is missing."""
        ordered = sorted(requirements, key=lambda one: not is_family(one.name))
        try:
            if ordered:
                self._install(ordered)
        except InstallFailed:
            if half := len(ordered) // 2:
                self._add_what_fits(ordered[:half])
                self._add_what_fits(ordered[half:])

    def _hold_prebuilt_back(self) -> None:
        """Lower a langgraph-prebuilt that the pinned langgraph admits, and cannot import."""
        installed, allowed = self._installed(), self._recipe.may_add
        graph, prebuilt = (Version(installed.get(name, "0")) for name in ("langgraph", PREBUILT))
        is_misfit = graph < GRAPH_FOR_NEW_PREBUILT and prebuilt >= NEW_PREBUILT
        if is_misfit and (allowed is None or PREBUILT in allowed):
            self._constraints.append(f"{PREBUILT}<{NEW_PREBUILT}")
            self._add_what_fits([Requirement(PREBUILT, PREBUILT, is_unchosen=True)])

    def _install(self, requirements: Sequence[Requirement]) -> None:
        held = []
        if not any(is_family(requirement.name) for requirement in requirements):
            # Another package that nobody chose must not take LangChain's to other releases.
            held = [f"{name}=={v}" for name, v in self._installed().items() if is_family(name)]
        self._uv.install(self._resolve([*self._added, *requirements], [*self._constraints, *held]))
        self._added += requirements

    def _resolve(self, more: Sequence[Requirement], constraints: Sequence[str]) -> list[Package]:
        return self._uv.resolve(
            [*self._recipe.packages, *more],
            constraints,
            self._project.preferred | self._installed(),
            whole_manifest=self._recipe.whole_manifest,
        )

    def _installed(self) -> dict[str, str]:
        found = distributions(path=[str(_site_packages(self._venv))])
        return {canonicalize_name(one.name): one.version for one in found}
