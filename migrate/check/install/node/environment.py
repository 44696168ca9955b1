"""Makes a side's node_modules with the project's package manager, without install scripts."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codemods.model.tree import folders_above
from equivalence.discovery.node.project import ScriptFiles
from migrate.check.app import is_workspace
from migrate.check.install.cache import cached
from migrate.check.install.node.managers import LOCK_FILES, manager_for, npm
from migrate.check.install.programs import InstallFailed, Tell, run_installer, run_program
from migrate.check.install.well_known import is_well_known_for_node
from migrate.check.trees import side_at
from migrate.files.walk import Listing

# A package manager reads these and its settings. None is code that an install would run.
_INPUTS = re.compile(r"(^|/)(package\.json|pnpm-workspace\.yaml|\.yarn/plugins/.*)$|\.(patch|tgz)$")
SETTINGS_FILES = (".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml")
_SECTIONS = ("dependencies", "devDependencies")
_BUILT_IN = "require('module').builtinModules.join('\\n')"


@dataclass(frozen=True)
class NodeRecipe:
    """All that decides what a side's node_modules holds. Paths start from its copy, `folder`."""

    folder: Path
    files: Sequence[str]
    # What the `packages` setting adds.
    packages: Sequence[str] = ()
    # The folders above the project's real place, nearest first.
    around: Sequence[Path] = ()
    # The well-known packages that may be added where the manifest omits them. None allows all.
    may_add: Collection[str] | None = None
    # False to let npm pass over peer dependencies that disagree.
    strict_peers: bool = True

    @property
    def package(self) -> str:
        """The folder of the package.json that most of the files have."""
        return Counter(map(self.package_of, self.files)).most_common(1)[0][0]

    def package_of(self, file: str) -> str:
        above = folders_above(file)
        return next((f for f in above if (self.folder / f / "package.json").is_file()), "")

    @property
    def manifest(self) -> str:
        return posixpath.join(self.package, "package.json")

    @property
    def root(self) -> str:
        """Where the package manager runs: at the package's lock file, or its workspace's root."""
        if any((self.folder / self.package / name).is_file() for name in LOCK_FILES):
            return self.package
        above = folders_above(self.manifest)
        return next((one for one in above if is_workspace(self.folder / one)), self.package)


@dataclass(frozen=True)
class NodeEnvironment:
    # A folder that is laid out as the project is, and holds its node_modules.
    project: Path
    # The packages that it needed beyond the manifest.
    added: list[str]
    # The imported packages that no manifest lists, and that are not well known.
    unknown: list[str]


def node_environment(recipe: NodeRecipe, tell: Tell) -> NodeEnvironment:
    """Make the environment, or take it from the cache."""
    app, inputs = _inputs(recipe)
    manifest = _read(recipe.folder / recipe.package)
    declared = json.dumps([manifest.get(section) for section in _SECTIONS])
    undeclared = [name for name in _imported(recipe) if f'"{name}":' not in declared]
    omitted = list(filter(is_well_known_for_node, undeclared))
    if recipe.may_add is not None:
        omitted = [name for name in omitted if name in recipe.may_add]

    def make(folder: Path) -> list[str]:
        for path, data in {f"{app}/{recipe.manifest}": b"{}", **inputs}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
        added = _install(recipe, folder / app, omitted, tell)
        if not _has(folder / app, recipe.package, "tsx"):
            # Above the project, where Node finds it and the project's packages do not change.
            command = [npm(), "install", "--ignore-scripts", "--no-audit", "--prefix", ".", "tsx@4"]
            run_installer("npm install tsx", command, folder, tell)
        for path in inputs:
            if path.endswith(SETTINGS_FILES):  # They may hold tokens.
                (folder / path).unlink()
        return added

    node = run_program(["node", "--version"], recipe.folder)[1]
    key = [inputs, recipe.package, omitted, recipe.packages, recipe.strict_peers, node]
    folder, added = cached("node", key, make)
    missing = [name for name in undeclared if not _has(folder / app, recipe.package, name)]
    unknown = [name for name in missing if not is_well_known_for_node(name)]
    return NodeEnvironment(folder / app, added, unknown)


def _inputs(recipe: NodeRecipe) -> tuple[str, dict[str, bytes]]:
    """Gather all that a package manager reads, and say where the project stands among it.

    Yarn looks for its registries in every folder above, so their settings come along, in order.
    """
    inputs: dict[str, bytes] = {}
    place = ""
    for folder in reversed(recipe.around):
        if settings := _settings_in(folder):
            place += "above/"
            inputs |= {place + name: data for name, data in settings.items()}
    app = f"{place}app"
    for above in folders_above(posixpath.join(recipe.root, "package.json")):
        for name, data in _settings_in(recipe.folder / above).items():
            inputs[posixpath.join(app, above, name)] = data
    root = recipe.folder / recipe.root
    for path in sorted(Listing(str(root)).files):
        if _INPUTS.search(path) or path in LOCK_FILES or path.endswith(SETTINGS_FILES):
            inputs[posixpath.join(app, recipe.root, path)] = (root / path).read_bytes()
    return app, inputs


def _settings_in(folder: Path) -> dict[str, bytes]:
    """Read a folder's settings for package managers, with the plugins that Yarn's may name."""
    files = [folder / name for name in SETTINGS_FILES if (folder / name).is_file()]
    if files:
        files += filter(Path.is_file, folder.glob(".yarn/plugins/**/*"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _install(recipe: NodeRecipe, app: Path, omitted: Sequence[str], tell: Tell) -> list[str]:
    """Install the project's packages, and return those of the omitted ones that were added."""
    root = app / recipe.root
    manager = manager_for(root, _read(root), recipe.strict_peers)
    manager.install(root, tell, may_unlock=(root / "package-lock.json").exists())
    for package in recipe.packages:
        manager.add(app / recipe.package, package, tell)
    added = []
    for name in omitted:
        if not _has(app, recipe.package, name):
            with suppress(InstallFailed):  # Loading the app names what is still missing.
                manager.add(app / recipe.package, name, tell)
                added.append(name)
    return added


def _imported(recipe: NodeRecipe) -> list[str]:
    """List the packages that the supervisors' files import, with the files on the way to them."""
    project = ScriptFiles(side_at(recipe.folder))
    files = {*recipe.files, *(user for file in recipe.files for user in project.importers(file))}
    built_in = run_program(["node", "--print", _BUILT_IN], recipe.folder)[1]
    inside = [name for name in project.sources if recipe.package_of(name) == recipe.package]
    return [name for name in project.packages(files, among=inside) if name not in built_in]


def _has(app: Path, package: str, name: str) -> bool:
    above = folders_above(posixpath.join(package, "package.json"))
    return any((app / folder / "node_modules" / name).exists() for folder in above)


def _read(folder: Path) -> dict[str, Any]:
    """Read a package.json. The package manager says what is wrong with an unreadable one."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return dict(json.loads((folder / "package.json").read_bytes()))
    return {}
