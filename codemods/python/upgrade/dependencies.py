"""The rule `manifests`: drop the library, add what the new code needs, lift what blocks it."""

from collections import defaultdict
from collections.abc import Iterator

from packaging.version import Version

from codemods.knowledge.codes import upgrade as codes
from codemods.model.workspace import Workspace
from codemods.python.upgrade.floors import (
    COMPANIONS,
    CORE,
    HELPER_FLOORS,
    LIBRARY,
    PYTHON_FLOOR,
    floors_for,
    is_family,
    releases,
)
from codemods.python.upgrade.manifests.model import MAIN, Declaration, Edits, Manifest
from codemods.python.upgrade.subprojects import Subproject
from codemods.python.upgrade.versions import has_upper_bound, lower_bound, raised, stays_below


class DependencyChange:
    """What one project's manifests need. `edits` is shared, as an included file may be."""

    def __init__(
        self,
        workspace: Workspace,
        subproject: Subproject,
        edits: defaultdict[Manifest, Edits],
        needed: set[str],
        *,
        is_held: bool,
    ) -> None:
        self._workspace, self._subproject, self._edits = workspace, subproject, edits
        self._needed = needed
        self._declared = [(m, d) for m in subproject.manifests for d in m.declarations]
        self.floors = floors_for(needed)
        # A project that is on 1.x has provider packages that fit it.
        if is_held:
            self.floors = floors_for({*needed, *(d.name for d in subproject.declarations)})
        self._is_held = is_held

    def drop_library(self) -> None:
        for manifest, declaration in self._declared:
            if declaration.name == LIBRARY:
                self._edits[manifest].dropped.add(declaration)
                self._edits[manifest].lifted.pop(declaration, None)

    def add_needed(self) -> list[str]:
        """Returns the requirements that found no manifest."""
        homeless = []
        for name in sorted(self._needed):
            specifier = f">={self.floors[name]}" if name in self.floors else ""
            anchors = self._anchors(name)
            for manifest, anchor in anchors:
                if not self._installs(manifest, anchor.group, name):
                    self._edits[manifest].added.setdefault(anchor, {})[name] = specifier
            if not anchors and not self._subproject.declares(name):
                homeless.append(name + specifier)
        return homeless

    def lift_pins(self) -> None:
        lifted = {d.name for m, d in self._declared if self._lift(m, d)}
        companions = {companion for name in lifted for companion in COMPANIONS.get(name, ())}
        for manifest, declaration in self._declared:
            bound = lower_bound(declaration.specifier)
            if declaration.name in companions and bound and has_upper_bound(declaration.specifier):
                self._edits[manifest].lifted.setdefault(declaration, f">={bound}")
            elif self._may_block(declaration):
                pin = declaration.specifier or " a URL"
                message = (
                    f"`{declaration.name}` is held at {str(pin).strip()}, which may not admit 1.x."
                )
                self._workspace.report(codes.UNKNOWN_PIN.at(declaration.location, message))

    def raise_python(self) -> None:
        for manifest in self._subproject.manifests:
            python = manifest.python
            if not python or (lower_bound(python.specifier) or Version("0")) >= PYTHON_FLOOR:
                continue
            # An optional extra does not decide what the package itself runs on.
            if not self._installs(manifest, MAIN, "langchain"):
                continue
            if stays_below(python.specifier, PYTHON_FLOOR):
                message = f"LangChain 1.x needs Python 3.10, and this admits {python.specifier}."
                remedy = "Move the project to Python 3.10 or later."
                finding = codes.MANIFEST_NOT_EDITED.at(python.location, message, remedy=remedy)
            else:
                self._edits[manifest].lifted[python] = raised(python.specifier, PYTHON_FLOOR)
                finding = codes.PYTHON_RAISED.at(python.location)
            self._workspace.report(finding)

    def _lift(self, manifest: Manifest, declaration: Declaration) -> bool:
        floor = self.floors.get(declaration.name)
        if not floor or declaration.is_url or declaration in self._edits[manifest].dropped:
            return False
        # An open requirement is met by the old release too, so pip would leave that installed.
        is_imported = declaration.name in self._needed and not declaration.is_constraint
        too_open = is_imported and (lower_bound(declaration.specifier) or Version("0")) < floor
        if not (too_open or stays_below(declaration.specifier, floor)):
            return False
        self._edits[manifest].lifted[declaration] = raised(declaration.specifier, floor)
        return True

    def _may_block(self, declaration: Declaration) -> bool:
        name = declaration.name
        if not self._is_held or name == LIBRARY:
            return False
        if declaration.is_url:
            return is_family(name)
        is_known = name in releases() or any(name in names for names in COMPANIONS.values())
        return is_family(name) and not is_known and has_upper_bound(declaration.specifier)

    def _anchors(self, name: str) -> list[tuple[Manifest, Declaration]]:
        """The new code runs wherever the library was installed, and old code beside LangChain."""
        installed = [(m, d) for m, d in self._declared if not d.is_constraint]
        for beside in (LIBRARY, *CORE) if name in HELPER_FLOORS else ("langchain", LIBRARY, *CORE):
            if found := [(m, d) for m, d in installed if d.name == beside]:
                lists = {(m, d.group): (m, d) for m, d in reversed(found)}
                return sorted(lists.values(), key=lambda pair: pair[1].group != MAIN)
        return [(m, d) for m, d in installed if is_family(d.name)][:1]

    def _installs(self, manifest: Manifest, group: str, name: str) -> bool:
        """Whether the package comes with this list already, or will."""
        return any(
            (d.name == name or name in self._edits[other].added.get(d, ()))
            and not d.is_constraint
            and d.group in (MAIN, group)
            for other in self._installed_with(manifest, set())
            for d in other.declarations
        )

    def _installed_with(self, manifest: Manifest, seen: set[str]) -> Iterator[Manifest]:
        yield manifest
        seen.add(manifest.path)
        for other in self._subproject.manifests:
            if manifest.includes.get(other.path) is False and other.path not in seen:
                yield from self._installed_with(other, seen)
