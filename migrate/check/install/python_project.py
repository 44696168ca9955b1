"""What a side's Python manifests ask for. They are found as `migrate apply` finds them."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from codemods.knowledge.packages.pypi import LIBRARY, PYTHON_FLOOR, is_family
from codemods.model.tree import folders_above
from codemods.model.workspace import Workspace
from codemods.python.project import Project as Sources
from codemods.python.upgrade.generation import Generation
from codemods.python.upgrade.manifests.model import MAIN, Declaration, Manifest
from codemods.python.upgrade.manifests.requirements import is_requirements_file
from codemods.python.upgrade.manifests.text import ManifestText, searchable
from codemods.python.upgrade.subprojects import Subproject, Subprojects
from migrate.files.tree import DiskTree
from migrate.project import Project
from migrate.settings import Settings, parse_toml

_PYTHON_VERSIONS = {
    ".python-version": r"(?m)^[a-z@-]*(3\.\d+)",
    "langgraph.json": r'"python_version"\s*:\s*"(3\.\d+)',
    "runtime.txt": r"python-(3\.\d+)",
    "Pipfile": r'python_(?:full_)?version\s*=\s*"(3\.\d+)',
    "environment.yml": r"- *python *==? *(3\.\d+)",
}


@dataclass(frozen=True)
class PythonProject:
    """Paths start from `folder`, the side's scratch copy."""

    folder: Path
    # The one file that is installed, or nothing.
    manifest: str
    # What it asks for, where uv cannot read it: Poetry's tables, a notebook, a Pipfile.
    listed: tuple[str, ...]
    # The names in its main list.
    required: tuple[str, ...]
    # What any manifest of the project says of a package, also in an extra or a group.
    declared: dict[str, str]
    locked: dict[str, str]
    uv_lock: str
    python: SpecifierSet
    # All files that the result depends on.
    inputs: dict[str, bytes]
    # The supervisors' files that have other manifests than these.
    strangers: tuple[str, ...]
    # With no lock file to say so, the app is evidently written for LangChain 0.3.
    is_before_v1: bool


def python_project(folder: Path, files: Sequence[str], manifest: str = "") -> PythonProject:
    """That of most of the `files`. `manifest` is the other side's, which this one keeps to."""
    tree = DiskTree(Project(str(folder), (), Settings()))
    projects = Subprojects(Workspace(tree), manifest)
    owners = {file: projects.owner(file) for file in files}
    ((project, _),) = Counter(owners.values()).most_common(1)
    chosen = max(project.manifests, key=lambda m: _rank(m, project, manifest), default=None)
    if project.uneditable and not (chosen and any(is_family(d.name) for d in chosen.declarations)):
        path = project.uneditable[0].location.path
        listed = tuple(f"{d.name}{d.specifier}" for d in project.uneditable)
    else:
        path, listed = (chosen.path, tuple(_listed(folder, chosen))) if chosen else ("", ())
    locks = [lock.path for lock in project.locks]
    has_uv_lock = path.endswith("pyproject.toml") and not listed
    # A manifest may lead to any other: by a workspace, a path or an include.
    inputs = [p for p in tree.paths() if p.endswith(("pyproject.toml", "uv.toml"))]
    inputs += [*locks, *(m.path for m in project.manifests if not m.path.endswith(".ipynb"))]
    declarations = [*project.declarations, *(chosen.declarations if chosen else ())]
    locked = {name: version for lock in project.locks for name, version in lock.pins.items()}
    generation = Generation(project, projects, Sources(tree))
    own = (file for file in files if owners[file] is project)
    return PythonProject(
        folder=folder,
        manifest=path,
        listed=listed,
        required=tuple(d.name for d in _main(chosen)) if chosen else (),
        declared={d.name: str(d.specifier) for d in declarations if not d.is_url},
        locked=locked,
        uv_lock=next((lock for lock in locks if lock.endswith("uv.lock") and has_uv_lock), ""),
        python=_python(folder, path or files[0], project),
        inputs={name: (folder / name).read_bytes() for name in sorted(inputs)},
        strangers=tuple(file for file, owner in owners.items() if owner is not project),
        is_before_v1=not any(map(is_family, locked)) and any(map(generation.holds_below_v1, own)),
    )


def _rank(manifest: Manifest, project: Subproject, other_sides: str) -> tuple[int, ...]:
    """A project often has several lists, of which its owner keeps one up to date."""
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


def _listed(folder: Path, manifest: Manifest) -> Iterator[str]:
    if is_requirements_file(manifest.path) or manifest.path.endswith((".txt", ".in")):
        return
    extras = {}
    if manifest.path.endswith("pyproject.toml"):
        document: Any = parse_toml(ManifestText((folder / manifest.path).read_bytes()).text)
        table = document.get("tool", {}).get("poetry", {}).get("dependencies")
        if not table or document.get("project", {}).get("dependencies"):
            return
        extras = {
            str(canonicalize_name(name)): f"[{','.join(entry['extras'])}]"
            for name, entry in table.items()
            if isinstance(entry, dict) and entry.get("extras")
        }
    for found in _main(manifest):
        yield f"{found.name}{extras.get(found.name, '')}{found.specifier}"


def _main(manifest: Manifest) -> list[Declaration]:
    found = manifest.declarations
    return [d for d in found if d.group == MAIN and not d.is_url and not d.is_constraint]


def _python(folder: Path, path: str, project: Subproject) -> SpecifierSet:
    """The minor version that a file names, if the manifests allow it, or else their range."""
    allowed = SpecifierSet(f">={PYTHON_FLOOR}")
    for manifest in project.manifests:
        allowed &= manifest.python.specifier if manifest.python else SpecifierSet()
    for above in folders_above(path):
        for name, pattern in _PYTHON_VERSIONS.items():
            file = folder / above / name
            named = file.is_file() and re.search(pattern, searchable(file.read_bytes()))
            if named and f"{named[1]}.99" in allowed:
                return SpecifierSet(f"=={named[1]}.*")
    return allowed
