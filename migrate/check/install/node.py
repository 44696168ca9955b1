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
from equivalence.discovery.node.project import Project
from migrate.check.app import is_workspace
from migrate.check.install.cache import cached
from migrate.check.install.node_managers import LOCK_FILES, manager_for, npm
from migrate.check.install.programs import InstallFailed, Tell, run_installer, run_program
from migrate.files.walk import Listing

# All that a package manager reads. None of it is code that an install would run.
_INPUTS = re.compile(
    r"(^|/)(package\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml"
    r"|\.yarn/plugins/.*)$|\.(patch|tgz)$"
)
_MAY_HOLD_TOKENS = (".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml")
_BUILT_IN = "require('module').builtinModules.join('\\n')"


@dataclass(frozen=True)
class NodeRecipe:
    """Paths start from `folder`, the side's scratch copy."""

    folder: Path
    files: Sequence[str]
    # The packages that may be added where the manifest omits them. None allows any.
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


def node_environment(recipe: NodeRecipe, tell: Tell) -> tuple[Path, list[str]]:
    """A folder laid out as the project is, and the packages that it needed beyond the manifest."""
    root = recipe.folder / recipe.root
    names = (p for p in Listing(str(root)).files if _INPUTS.search(p) or p in LOCK_FILES)
    inputs = {posixpath.join(recipe.root, n): (root / n).read_bytes() for n in sorted(names)}
    manifest = _read(recipe.folder / recipe.package)
    declared = json.dumps([manifest.get("dependencies"), manifest.get("devDependencies")])
    imported = [name for name in _imported(recipe) if f'"{name}":' not in declared]

    def make(folder: Path) -> list[str]:
        app = folder / "app"
        for path, data in {recipe.manifest: b"{}", **inputs}.items():
            (app / path).parent.mkdir(parents=True, exist_ok=True)
            (app / path).write_bytes(data)
        manager = manager_for(app / recipe.root, _read(app / recipe.root), recipe.strict_peers)
        has_lock = (app / recipe.root / "package-lock.json").exists()
        manager.install(app / recipe.root, tell, may_unlock=has_lock)
        added = []
        for name in imported:
            if not _has(app, recipe.package, name):
                with suppress(InstallFailed):  # Loading the app names what is still missing.
                    manager.add(app / recipe.package, name, tell)
                    added.append(name)
        if not _has(app, recipe.package, "tsx"):
            # Above the project, where Node finds it and the project's packages do not change.
            command = [npm(), "install", "--ignore-scripts", "--no-audit", "--prefix", ".", "tsx@4"]
            run_installer("npm install tsx", command, folder, tell)
        for path in inputs:
            if path.endswith(_MAY_HOLD_TOKENS):
                (app / path).unlink()
        return added

    node = run_program(["node", "--version"], root)[1]
    key = [inputs, recipe.package, imported, recipe.strict_peers, node]
    folder, added = cached("node", key, make)
    return folder / "app", added


def _imported(recipe: NodeRecipe) -> list[str]:
    """The packages that the supervisors' files import, with the files on the way to them."""
    project = Project(recipe.folder)
    files = {*recipe.files, *(user for file in recipe.files for user in project.importers(file))}
    built_in = run_program(["node", "--print", _BUILT_IN], recipe.folder)[1]
    inside = [name for name in project.sources if recipe.package_of(name) == recipe.package]
    return [
        name
        for name in project.packages(files, among=inside)
        if name not in built_in and (recipe.may_add is None or name in recipe.may_add)
    ]


def _has(app: Path, package: str, name: str) -> bool:
    above = folders_above(posixpath.join(package, "package.json"))
    return any((app / folder / "node_modules" / name).exists() for folder in above)


def _read(folder: Path) -> dict[str, Any]:
    """The package manager says what is wrong with one that cannot be read."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return dict(json.loads((folder / "package.json").read_bytes()))
    return {}
