"""Installs one side after the other. The new side gets no help that the old one did not need."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from codemods.knowledge.packages.pypi import is_family
from equivalence import CheckResult, Difference, LoadFailure, NotChecked, Progress, Side, Verdict
from equivalence.discovery.languages import sites_of
from equivalence.discovery.node import NODE
from equivalence.discovery.python_sites import PYTHON
from equivalence.language import Language, Site
from equivalence.results import SideName
from migrate.check.app import App
from migrate.check.environments import Environments, NotInstalled
from migrate.check.install.extra_packages import node_packages, python_packages
from migrate.check.install.node.environment import NodeRecipe, node_environment
from migrate.check.install.node.managers import PEERS_DISAGREE
from migrate.check.install.node.typecheck import new_type_errors
from migrate.check.install.programs import InstallFailed, Tell
from migrate.check.install.python.environment import (
    PythonEnvironment,
    PythonRecipe,
    python_environment,
)
from migrate.check.install.python.imports import imported_names
from migrate.check.install.python.project import python_project
from migrate.check.install.python.syntax import failure_to_parse
from migrate.check.interpreters import langchain_before_v1, named_interpreter
from migrate.check.request import Request
from migrate.check.scratch import Copy
from migrate.check.trees import imports_of, side_at
from migrate.check.versions import Version
from migrate.project import is_within

ADVICE = {
    "old": "Mend the manifest, or make the environments yourself and leave --install out.",
    "new": "Raise or replace the packages that are named here.",
}


class Installer(Environments):
    """Builds each side's environments from its manifests, or raises `NotInstalled`.

    A side whose interpreter is given by a flag keeps it.
    """

    def __init__(self, app: App, request: Request, scratch: Path) -> None:
        super().__init__(app, request, scratch)
        self._new: Path | None = None
        self._sites: dict[str, list[Site]] = {}
        # What the old side was made from, with what it had to add.
        self._python: PythonRecipe | None = None
        self._node: NodeRecipe | None = None
        self._added: defaultdict[str, set[str]] = defaultdict(set)
        self._unknown: set[str] = set()
        self._pythons: dict[SideName, str] = {}
        self._notes: list[str] = []
        self._not_checked: list[NotChecked] = []

    def completed(self, result: CheckResult) -> CheckResult:
        """Add to the result what installing showed, and the new side's type errors."""
        errors: list[Difference] = []
        if self._new and (old := self._node):
            errors, gaps = new_type_errors(old.folder, self._new, old.files, self._tell)
            self._not_checked += gaps
        accepts = self._app.settings.engine.accepts
        errors = [replace(error, accepted=accepts(error.id)) for error in errors]
        result = replace(
            result,
            differences=(*result.differences, *errors),
            not_checked=(*result.not_checked, *dict.fromkeys(self._not_checked)),
            notes=(*self._notes_on_packages(), *self._notes, *result.notes),
        )
        return super().completed(result)

    def _equipped(self, name: SideName, version: Version, copy: Copy) -> Side:
        side = Side(copy.folder, origin=self._app.root, imports=imports_of(version))
        flag, given = "--python", self._request.python
        if name == "old":
            flag, given = "--old-python", self._request.old_python
        if given:
            side = replace(side, python=named_interpreter(os.fspath(given), Path.cwd(), flag))
        elif sites := self._sites_in(PYTHON, copy.folder):
            side = replace(side, python=self._install_python(name, copy.folder, sites))
        if sites := self._sites_in(NODE, copy.folder):
            packages = self._install_node(name, copy.folder, sites)
            copy.borrow_packages(packages)
            side = replace(side, origin=packages)
        self._new = copy.folder if name == "new" else None
        return side

    def _sites_in(self, language: Language, folder: Path) -> list[Site]:
        """Find a side's supervisors.

        The old side's serve unless their files are gone, since a migrated one is harder to find.
        """
        known = self._sites.get(language.name)
        kept = [site for site in known or () if (folder / site.file).exists()]
        if known == [] or kept:
            return kept
        paths = self._app.paths
        found = sites_of(language, side_at(folder), self._app.settings.engine)
        found = [s for s in found if not paths or any(is_within(s.file, path) for path in paths)]
        self._sites[language.name] = [site for site in found if site.certain] or found
        return self._sites[language.name]

    def _install_python(self, name: SideName, folder: Path, sites: list[Site]) -> Path:
        recipe = self._python_recipe(name, folder, sites)
        project = recipe.project
        if name == "old" and not self._sites_in(NODE, folder):
            files = [site.file for site in sites]
            if unparsed := failure_to_parse(folder, files, project.python.versions):
                raise NotInstalled(unparsed)
        try:
            try:
                made = python_environment(recipe, self._telling(name))
            except InstallFailed as failure:
                if name == "new":
                    raise
                recipe = replace(recipe, whole_manifest=False)
                made = python_environment(recipe, self._telling(name))
                self._pass_over(project.manifest, failure, "each side got those that fit together")
        except InstallFailed as failure:
            raise _refused(name, project.manifest, failure) from None
        self._note_python(name, recipe, made)
        is_bound = recipe.whole_manifest and any(map(is_family, project.declared))
        self._python = replace(recipe, may_add=made.added if is_bound else None)
        return made.python

    def _python_recipe(self, name: SideName, folder: Path, sites: list[Site]) -> PythonRecipe:
        old, commands = self._python, self._app.settings.engine.run
        files = list(dict.fromkeys(site.file for site in sites))
        manifest = old.project.manifest if old else ""
        project = python_project(folder, files, manifest, self._app.root.parents)
        if name == "new":
            project = replace(project, is_before_v1=False)
        # A command, or an entry point that names a module, may start from any file.
        is_open = commands or not all((folder / file).is_file() for file in files)
        entries = (entry.file for site in sites for entry in site.attempts)
        imports = imported_names(folder, None if is_open else [*files, *entries])
        if any("pytest" in command for command in commands):
            imports.add("pytest")
        if old:
            return replace(old, project=project, imports=imports)
        return PythonRecipe(project, imports, python_packages(self._app.settings))

    def _note_python(self, name: SideName, recipe: PythonRecipe, made: PythonEnvironment) -> None:
        project = recipe.project
        self._pythons[name] = f"Python {made.version}"
        if named_in := project.python.named_in:
            self._pythons[name] += f", as {named_in.relative_to(project.folder).as_posix()} says"
        if recipe.whole_manifest:
            self._added[project.manifest].update(made.added)
        self._unknown.update(made.unknown)
        if project.is_before_v1 and (version := langchain_before_v1(made.python)):
            self._notes.append(f"The old app predates LangChain 1.x, so it ran on core {version}.")
        self._note_strangers(project.manifest, project.strangers)

    def _install_node(self, name: SideName, folder: Path, sites: list[Site]) -> Path:
        old, files = self._node, list(dict.fromkeys(site.file for site in sites))
        if old:
            recipe = replace(old, folder=folder, files=files)
        else:
            packages = node_packages(self._app.settings, is_alone=not self._sites.get(PYTHON.name))
            recipe = NodeRecipe(folder, files, packages, tuple(self._app.root.parents))
        try:
            try:
                made = node_environment(recipe, self._telling(name))
            except InstallFailed as failure:
                if name == "new" or PEERS_DISAGREE not in str(failure):
                    raise
                recipe = replace(recipe, strict_peers=False)
                made = node_environment(recipe, self._telling(name))
                self._pass_over(recipe.manifest, failure, "npm ran with --legacy-peer-deps")
        except InstallFailed as failure:
            raise _refused(name, recipe.manifest, failure) from None
        self._added[recipe.manifest].update(made.added)
        self._unknown.update(made.unknown)
        strangers = [file for file in files if recipe.package_of(file) != recipe.package]
        self._note_strangers(recipe.manifest, strangers)
        if name == "old":
            is_bound = (folder / recipe.manifest).is_file()
            self._node = replace(recipe, may_add=made.added if is_bound else None)
        return made.project

    def _notes_on_packages(self) -> Iterator[str]:
        if len(set(self._pythons.values())) == 1:
            yield f"Built on {next(iter(self._pythons.values()))}."
        else:
            for side, python in self._pythons.items():
                yield f"The {side} side was built on {python}."
        for manifest, names in self._added.items():
            if names:
                yield _added_note(manifest, names)
        if self._unknown:
            settings = self._app.settings
            yield (
                f"The app imports {', '.join(sorted(self._unknown))}, which no manifest lists. "
                "No package is installed on a guess. If an index has one that you trust, "
                f"name it in `packages`, under {settings.header} in {settings.file_name}."
            )

    def _tell(self, doing: str) -> None:
        if self._request.progress:
            self._request.progress(Progress(0, 0, doing))

    def _telling(self, name: SideName) -> Tell:
        return lambda doing: self._tell(f"installing the {name} side: {doing}")

    def _pass_over(self, manifest: str, failure: InstallFailed, instead: str) -> None:
        text = f"That the new requirements install: the old ones do not, so {instead}."
        self._not_checked.append(NotChecked("packages", text, (manifest,)))
        self._notes.append(f"{manifest} did not install before the migration. {failure}")

    def _note_strangers(self, manifest: str, files: Sequence[str]) -> None:
        if files:
            text = (
                f"Other projects' own packages: these ran on those of {manifest or 'the root'}, "
                "so a difference may come from that. Run `migrate check FOLDER --install` on each."
            )
            self._not_checked.append(NotChecked("packages", text, tuple(files)))


def _added_note(manifest: str, names: set[str]) -> str:
    lack = f"{manifest} does not install" if manifest else "no manifest lists"
    return f"The app imports packages that {lack}. Added: {', '.join(sorted(names))}."


def _refused(name: SideName, manifest: str, failure: InstallFailed) -> NotInstalled:
    verdict = Verdict.DIFFERENT if name == "new" else Verdict.UNCHECKED
    return NotInstalled(LoadFailure(name, manifest, "", str(failure), ADVICE[name], (), verdict))
