"""What a side's Python manifests ask for. They are found as `migrate apply` finds them."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet

from codemods.knowledge.packages.pypi import LIBRARY, PYTHON_FLOOR, is_family
from codemods.model.tree import UnreadableFile, folders_above
from codemods.model.workspace import Workspace
from codemods.python.project import PythonCodebase as Sources
from codemods.python.upgrade.generation import Generation
from codemods.python.upgrade.manifests.model import Declaration, Manifest
from codemods.python.upgrade.manifests.requirements import is_requirements_file
from codemods.python.upgrade.subprojects import Subproject, Subprojects
from migrate.check.install.python import pip_lists, pip_options, toml_manifests
from migrate.check.install.python.demands import Demands, Requirement, Search, UnusableSource
from migrate.check.install.python.hashes import recorded_hashes
from migrate.check.install.python.uv_settings import names_an_index, own_uv_settings
from migrate.check.install.python.version import WantedPython, dockerfiles_in, wanted_python
from migrate.check.install.well_known import PYTHON_PACKAGES
from migrate.files.tree import DiskTree
from migrate.project import ProjectFolder
from migrate.settings import Settings

_EXACT = re.compile(r"===?([\w.+!-]+)")


@dataclass(frozen=True)
class PythonProject:
    """One side's Python project. Paths start from `folder`, the side's scratch copy."""

    folder: Path
    # The one file that is installed, or nothing.
    manifest: str
    demands: Demands
    uv_settings: dict[str, Any]
    # The versions that any manifest of the project allows for a package.
    declared: dict[str, str]
    # The versions to keep where they fit: those of the lock files, and exact pins.
    preferred: dict[str, str]
    has_uv_lock: bool
    python: WantedPython
    # All files that the result depends on.
    inputs: dict[str, bytes]
    # The supervisors' files that have other manifests than these.
    strangers: tuple[str, ...]
    # With no lock file to say so, the app is evidently written for LangChain 0.3.
    is_before_v1: bool

    @property
    def working_folder(self) -> Path:
        """Where an installer would be run, and where relative paths in the manifest start."""
        return self.folder / posixpath.dirname(self.manifest)


def python_project(
    folder: Path, files: Sequence[str], manifest: str = "", around: Sequence[Path] = ()
) -> PythonProject:
    """Read the project that holds most of the files.

    `manifest` is the other side's, which this one keeps to. `around` are the folders above the
    project's real place, whose settings its copy would miss.
    """
    tree = DiskTree(ProjectFolder(str(folder), (), Settings()))
    projects = Subprojects(Workspace(tree), manifest)
    owners = {file: projects.owner(file) for file in files}
    ((project, _),) = Counter(owners.values()).most_common(1)
    path = _manifest_to_install(project, manifest)
    above = [folder / name for name in folders_above(path or files[0])]
    locks = [lock.path for lock in project.locks]
    has_uv_lock = path.endswith("pyproject.toml") and any(p.endswith("uv.lock") for p in locks)

    with _reading(path or "uv.toml"):
        uv_settings = own_uv_settings([*above, *around])
        demands = _demands(folder, path, project, above)
        if demands.is_for_pip:
            demands.search = demands.search.over(_pip_search(above, uv_settings))
    for lock in locks:
        with _reading(lock):
            _add_lock(demands, folder / lock, uv_settings)

    # A manifest may lead to any other: by a workspace, a path or an include.
    inputs = [p for p in tree.paths() if p.endswith(("pyproject.toml", "uv.toml"))]
    inputs += [*locks, *(m.path for m in project.manifests if not m.path.endswith(".ipynb"))]
    declared = _declared(project, path)
    exact = {name: pin[1] for name, text in declared.items() if (pin := _EXACT.fullmatch(text))}
    locked = {name: version for lock in project.locks for name, version in lock.pins.items()}
    generation = Generation(project, projects, Sources(tree))
    own = (file for file in files if owners[file] is project)
    return PythonProject(
        folder=folder,
        manifest=path,
        demands=demands,
        uv_settings=uv_settings,
        declared=declared,
        preferred=exact | locked,
        has_uv_lock=has_uv_lock and demands.uv_reads_it,
        python=wanted_python(above, _allowed_pythons(project)),
        inputs={name: (folder / name).read_bytes() for name in sorted(inputs)},
        strangers=tuple(file for file, owner in owners.items() if owner is not project),
        is_before_v1=not any(map(is_family, locked)) and any(map(generation.holds_below_v1, own)),
    )


@contextmanager
def _reading(path: str) -> Iterator[None]:
    """Turn a manifest of an unexpected shape into an error that names it."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, UnreadableFile) as error:
        raise UnusableSource(path, f"cannot be read ({error})") from error


def _manifest_to_install(project: Subproject, other_sides: str) -> str:
    chosen = max(project.manifests, key=lambda m: _rank(m, project, other_sides), default=None)
    if chosen and any(is_family(declaration.name) for declaration in chosen.declarations):
        return chosen.path
    if project.unreadable:
        path, error = next(iter(project.unreadable.items()))
        raise UnusableSource(path, f"cannot be read ({error})")
    if project.uneditable:
        return project.uneditable[0].location.path
    return chosen.path if chosen else ""


def _rank(manifest: Manifest, project: Subproject, other_sides: str) -> tuple[int, ...]:
    """Rank a manifest as the one to install.

    A project often has several lists, of which its owner keeps one up to date.
    """
    names = {d.name for d in manifest.declarations if not d.is_constraint}
    is_locked = any(not is_requirements_file(lock.path) for lock in project.locks)
    return (
        manifest.path == other_sides,
        any(map(is_family, names)),
        is_locked and manifest.path.endswith("pyproject.toml"),
        LIBRARY in names,
        posixpath.basename(manifest.path) in ("requirements.txt", "pyproject.toml"),
        len(names),
    )


def _declared(project: Subproject, path: str) -> dict[str, str]:
    """Gather the versions that the manifests allow. The one that is installed has the last word."""
    declarations = sorted(project.declarations, key=lambda one: one.location.path == path)
    return {one.name: str(one.specifier) for one in declarations if not one.is_url}


def _demands(folder: Path, path: str, project: Subproject, above: Sequence[Path]) -> Demands:
    """Read the manifest, and take the project's other lists as optional."""
    demands = _read_manifest(folder / path, above) if path else Demands(is_for_pip=True)
    if mentions := [one for one in project.uneditable if one.location.path == path]:
        _add_mentions(demands, mentions)
    for manifest in project.manifests:
        if manifest.path == path:
            continue
        try:
            other = _read_manifest(folder / manifest.path, above)
        except UnusableSource:
            continue  # It is not installed, and so nothing is taken from it either.
        # What comes from indexes of its own must not be looked for in this manifest's.
        if other.search == Search() or other.search == demands.search:
            listed = [*other.main, *other.optional]
            demands.optional += (one for one in listed if not one.has_own_source)
    return demands


def _read_manifest(file: Path, above: Sequence[Path]) -> Demands:
    if file.name == "pyproject.toml":
        return toml_manifests.read_pyproject(file, above)
    if file.name == "Pipfile":
        return toml_manifests.read_pipfile(file)
    if file.name == "pixi.toml":
        return toml_manifests.read_pixi_file(file)
    if file.name in ("setup.py", "setup.cfg"):
        return Demands(uv_reads_it=True, is_for_pip=True)
    if file.suffix == ".ipynb":
        return pip_lists.read_notebook(file)
    if file.suffix in (".yml", ".yaml"):
        return pip_lists.read_conda_file(file)
    return pip_lists.read_requirements_file(file)


def _add_mentions(demands: Demands, mentions: Sequence[Declaration]) -> None:
    """Add LangChain's packages where a manifest has them in a form that is conda's, or code."""
    known = {requirement.name for requirement in [*demands.main, *demands.optional]}
    for mention in mentions:
        if mention.name not in known and mention.name in PYTHON_PACKAGES:
            demands.main.append(Requirement(mention.name, f"{mention.name}{mention.specifier}"))
    if mentions[0].location.path.endswith(".txt"):
        demands.uv_reads_it = False  # `conda list -e` wrote it.


def _pip_search(above: Sequence[Path], uv_settings: dict[str, Any]) -> Search:
    """Find what pip would be told besides the manifest: in a Dockerfile, and by its settings."""
    search = Search()
    if not names_an_index(uv_settings):
        own_files = [folder / pip_options.CONFIG_NAME for folder in reversed(above)]
        search = pip_options.configured_search(own_files)
    dockerfiles = [file for folder in above for file in dockerfiles_in(folder)]
    if dockerfiles:
        search = pip_options.search_in_dockerfile(dockerfiles[0]).over(search)
    return search


def _add_lock(demands: Demands, lock: Path, uv_settings: dict[str, Any]) -> None:
    """Take a lock file's hashes, and the indexes that only it names."""
    for release, digests in recorded_hashes(lock).items():
        demands.hashes.setdefault(release, set()).update(digests)
    if lock.name == "uv.lock":
        configured = {index["url"].rstrip("/") for index in uv_settings.get("index", ())}
        for index in toml_manifests.registries_in(lock):
            if index.url.rstrip("/") not in configured:
                demands.search.indexes.append(index)
    elif lock.suffix == ".txt":
        demands.search = demands.search.over(pip_lists.read_requirements_file(lock).search)


def _allowed_pythons(project: Subproject) -> SpecifierSet:
    allowed = SpecifierSet(f">={PYTHON_FLOOR}")
    for manifest in project.manifests:
        if manifest.python:
            allowed &= manifest.python.specifier
    return allowed
