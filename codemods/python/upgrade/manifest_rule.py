"""Carries out the changes to manifests, and says what is left for a person or another tool."""

import ast
import posixpath
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator

from packaging.version import Version

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.packages.pypi import (
    CAME_WITH_LANGCHAIN,
    FIRST_V1,
    HELPER_FLOORS,
    INTEGRATIONS,
    LIBRARY,
    LIBRARY_AS_KEPT,
    SUCCESSORS,
    Successor,
)
from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Location
from codemods.model.tree import UnreadableFile
from codemods.model.workspace import Workspace
from codemods.python.notebooks import NotebookDocument
from codemods.python.project import External, PythonCodebase
from codemods.python.source import Module
from codemods.python.upgrade.app_files import contents
from codemods.python.upgrade.dependencies import DependencyChange, drop_library, keep_langgraph
from codemods.python.upgrade.generation import Generation
from codemods.python.upgrade.manifests.locks import in_folder
from codemods.python.upgrade.manifests.mentions import mentions, script_mentions
from codemods.python.upgrade.manifests.model import Declaration, Edits, Manifest
from codemods.python.upgrade.manifests.text import searchable
from codemods.python.upgrade.subprojects import Subproject, Subprojects
from codemods.python.upgrade.versions import is_exact, lowest, stays_below

_LIBRARY_MODULE = "langgraph_supervisor"


class ManifestRule:
    """The rule `manifests`. Plan each project first, then `write` all the files at once."""

    def __init__(
        self, workspace: Workspace, project: PythonCodebase, subprojects: Subprojects
    ) -> None:
        self._workspace, self._project, self._subprojects = workspace, project, subprojects
        self._edits: defaultdict[Manifest, Edits] = defaultdict(Edits)
        self._planned: list[Subproject] = []
        self._had_old_defaults: set[Manifest] = set()
        self._held: list[Subproject] = []
        self._users: dict[Subproject, list[str]] = defaultdict(list)
        needle = _LIBRARY_MODULE.encode()
        naming = workspace.tree.containing([needle], PYTHON_ENDINGS)
        users = [p for p in naming if not p.endswith(".pyi") and self._imports_library(p)]
        for path in (*users, *workspace.tree.out_of_reach(needle, PYTHON_ENDINGS)):
            for subproject in subprojects.serving(path):
                for served in (subproject, *subprojects.sharing(subproject)):
                    self._users[served].append(path)

    def plan(self, subproject: Subproject, new_packages: set[str], generation: Generation) -> None:
        self._planned.append(subproject)
        needed, leaves_0_3 = {*HELPER_FLOORS, *new_packages}, generation.may_be_below_v1
        if generation.is_pinned_below_v1 or generation.imports_removed_paths:
            self._had_old_defaults.update(subproject.manifests)
        needed |= self._no_longer_brought(subproject) if leaves_0_3 else set()
        integrations = self._integrations(subproject) if leaves_0_3 else {}
        for successor in self._successors(subproject) if leaves_0_3 else ():
            needed.add(successor.package)
            integrations |= successor.needs
        change = DependencyChange(
            self._workspace, subproject, self._edits, needed, integrations, leaves_0_3=leaves_0_3
        )
        self._settle_library(subproject)
        homeless = change.add_needed()
        change.lift_pins()
        change.raise_python()
        if homeless:
            self._workspace.commands.append(shlex.join(["pip", "install", *homeless]))
        self._report_uneditable(subproject, change.floors)

    def plan_without_upgrade(self, subproject: Subproject) -> None:
        """Plan the edits for a project that keeps its versions: only the library goes."""
        self._planned.append(subproject)
        self._held.append(subproject)
        self._settle_library(subproject)
        if not self._users[subproject]:
            keep_langgraph(subproject, self._edits)
        for path, error in subproject.unreadable.items():
            self._report_unreadable(path, error)

    def _settle_library(self, subproject: Subproject) -> None:
        if users := self._users[subproject]:
            self._report_kept(subproject, users[0])
        else:
            drop_library(subproject, self._edits)
        self._report_early_library(subproject)

    def write(self) -> None:
        changed = {m for m, edits in self._edits.items() if edits and self._write(m, edits)}
        for subproject in self._planned:
            stale = subproject.locks
            if not changed.intersection(subproject.manifests):
                # The owner must edit the manifest, such as setup.py, and the lock file follows.
                is_off_library = not self._users[subproject]
                stale = [lock for lock in stale if is_off_library and LIBRARY in lock.pins]
            # An export is made from a lock file, so it comes after.
            for lock in sorted(stale, key=lambda lock: "export" in lock.command):
                remedy = f"Run `{lock.command}`."
                self._workspace.report(codes.LOCK_STALE.at(Location(lock.path), remedy=remedy))
                self._workspace.commands.append(lock.command)
            if not self._users[subproject]:
                self._report_mentions(subproject)

    def _write(self, manifest: Manifest, edits: Edits) -> bool:
        try:
            self._workspace.write(manifest.path, manifest.edited(edits))
        except UnreadableFile as error:
            self._report_unreadable(manifest.path, error)
            return False
        self._report_lifted(manifest, edits)
        if manifest.has_hashes and (edits.added or edits.lifted):
            folder, name = posixpath.split(manifest.path)
            words = ["uv", "pip", "compile", "--generate-hashes", "-o", f"./{name}", f"./{name}"]
            command = in_folder(folder, shlex.join(words))
            remedy = f"Run `{command}`."
            self._workspace.report(codes.HASHES_NEEDED.at(Location(manifest.path), remedy=remedy))
            self._workspace.commands.append(command)
        return True

    def _report_lifted(self, manifest: Manifest, edits: Edits) -> None:
        lifted = [d for d in manifest.declarations if d in edits.lifted]
        if not lifted or any(manifest in project.manifests for project in self._held):
            return
        listing = ", ".join(dict.fromkeys(d.name + edits.lifted[d] for d in lifted))
        remedy = codes.PINS_LIFTED.remedy
        if manifest not in self._had_old_defaults and any(
            lowest(d.specifier) < FIRST_V1 and not stays_below(d.specifier, FIRST_V1)
            for d in lifted
            if d.name == "langchain"
        ):
            remedy += (
                " If you ran a release before 1.0: an exception in a tool now ends the run, and the"
                " default recursion limit is no longer 25."
            )
        if opened := [d.name for d in lifted if is_exact(d.specifier) and ">" in edits.lifted[d]]:
            remedy += f" Only a resolver can choose {', '.join(opened)}: pin what it installs."
        message = f"Raised for LangChain 1.x: {listing}."
        self._workspace.report(codes.PINS_LIFTED.at(lifted[0].location, message, remedy=remedy))

    def _report_kept(self, subproject: Subproject, user: str) -> None:
        message = f"The library stays here, because {user} may still need it."
        kept = (d for d in subproject.declarations if d.name == LIBRARY)
        self._workspace.report(*(codes.LIBRARY_KEPT.at(d.location, message) for d in kept))

    def _report_early_library(self, subproject: Subproject) -> None:
        locked = (lock.versions.get(LIBRARY, LIBRARY_AS_KEPT) for lock in subproject.locks)
        is_locked = any(version < LIBRARY_AS_KEPT for version in locked)
        message = (
            f'Before {LIBRARY_AS_KEPT}, the library told the model "Ask another agent for help." '
            "of every handoff. The new tools name their agent, and run one at a time."
        )
        remedy = "Edit the description in the helpers to have the old one."
        for pin in (d for d in subproject.declarations if d.name == LIBRARY):
            if is_locked or stays_below(pin.specifier, LIBRARY_AS_KEPT):
                finding = codes.DEFAULT_CHANGED.at(pin.location, message, remedy=remedy)
                self._workspace.report(finding)

    def _report_uneditable(self, subproject: Subproject, floors: dict[str, Version]) -> None:
        for path, error in subproject.unreadable.items():
            self._report_unreadable(path, error)
        for found in (*subproject.uneditable, *self._in_installers(subproject)):
            floor = floors.get(found.name)
            if found.name == LIBRARY or not floor or not stays_below(found.specifier, floor):
                continue
            message = f"`{found.name}{found.specifier}` keeps out LangChain 1.x."
            remedy = f"Raise it to `{found.name}>={floor}`."
            # A script or a README may be stale. A manifest is what gets installed.
            code = (
                codes.MANIFEST_NOT_EDITED if found in subproject.uneditable else codes.UNKNOWN_PIN
            )
            self._workspace.report(code.at(found.location, message, remedy=remedy))

    def _report_unreadable(self, path: str, error: UnreadableFile) -> None:
        message = f"This manifest cannot be edited: {error}."
        remedy = f"Remove {LIBRARY} by hand, and add {_helper_requirements()}."
        location = Location(path, error.line)
        self._workspace.report(codes.MANIFEST_NOT_EDITED.at(location, message, remedy=remedy))

    def _report_mentions(self, subproject: Subproject) -> None:
        found = [*subproject.uneditable, *self._in_installers(subproject)]
        for manifest in subproject.manifests:
            is_understood = any(d.name == LIBRARY for d in manifest.declarations)
            if not is_understood and not manifest.path.endswith(".ipynb"):
                found += mentions(manifest.path, contents(self._project, manifest.path))
        needed = "langgraph" if subproject in self._held else _helper_requirements()
        remedy = f"Remove it, and make sure that {needed} is installed."
        self._workspace.report(
            *(
                codes.LIBRARY_MENTIONED.at(d.location, remedy=remedy)
                for d in found
                if d.name == LIBRARY
            )
        )

    def _in_installers(self, subproject: Subproject) -> Iterable[Declaration]:
        for path in self._subprojects.installers(subproject):
            yield from mentions(path, contents(self._project, path))
        for path in self._subprojects.sources(subproject):
            yield from script_mentions(path, contents(self._project, path))

    def _integrations(self, subproject: Subproject) -> dict[str, Version]:
        return {
            integration.package: integration.floor
            for integration in INTEGRATIONS
            if subproject.declares(integration.package)
            and self._subprojects.containing(subproject, integration.word)
        }

    def _successors(self, subproject: Subproject) -> Iterator[Successor]:
        """Yield the packages that must be added in place of older ones.

        One that the app itself tries to import is only reported: adding it would change the app.
        """
        for successor in SUCCESSORS:
            new = successor.package
            pin = next((d for d in subproject.declarations if d.name == successor.replaces), None)
            if not pin or not self._subprojects.containing(subproject, successor.word):
                continue
            own = self._subprojects.containing(subproject, f"from {new} ".encode())
            if own and not subproject.declares(new):
                message = f"On 1.x, LangChain's tools need `{new}` in place of this package."
                remedy = f"Add it if {own[0]}, which imports it, may use it too."
                self._workspace.report(codes.API_REMOVED.at(pin.location, message, remedy=remedy))
            else:
                yield successor

    def _no_longer_brought(self, subproject: Subproject) -> set[str]:
        # langchain-community brings both, through langchain-classic.
        if not subproject.declares("langchain") or subproject.declares("langchain-community"):
            return set()
        return {
            package
            for package, module in CAME_WITH_LANGCHAIN.items()
            if not subproject.declares(package)
            and self._subprojects.containing(
                subproject, f"from {module}".encode(), f"import {module}".encode()
            )
        }

    def _imports_library(self, path: str) -> bool:
        try:
            data = self._workspace.read(path)
            if _LIBRARY_MODULE not in searchable(data):
                return False
            module = Module(path, data)
        except UnreadableFile:
            return True
        skipped = module.document.skipped if isinstance(module.document, NotebookDocument) else []
        if any(_LIBRARY_MODULE in cell.text and "import" in cell.text for cell, _ in skipped):
            return True
        names = [alias.name for node in module.nodes(ast.Import) for alias in node.names]
        names += [node.module or "" for node in module.nodes(ast.ImportFrom) if not node.level]
        # A string that a call takes may be imported or patched.
        names += [
            argument.value
            for call in module.nodes(ast.Call)
            if ast.unparse(call.func).endswith(
                ("import_module", "__import__", "patch", "importorskip")
            )
            for argument in call.args[:1]
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str)
        ]
        return any(
            name.partition(".")[0] == _LIBRARY_MODULE
            and isinstance(self._project.imported_module(module, _LIBRARY_MODULE), External)
            for name in names
        )


def _helper_requirements() -> str:
    return " and ".join(f"`{name}>={floor}`" for name, floor in HELPER_FLOORS.items())
