"""The rule `manifests`: drop the library, add what the new code needs, lift what blocks it."""

from collections import defaultdict
from collections.abc import Iterator

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from codemods.knowledge.codes import upgrade as codes
from codemods.model.workspace import Workspace
from codemods.python.upgrade.floors import (
    COMPANIONS,
    CORE,
    FIRST_THAT_WORKS,
    HELPER_FLOORS,
    LIBRARY,
    PYTHON_FLOOR,
    Table,
    floors_for,
    is_family,
    releases,
)
from codemods.python.upgrade.manifests.model import MAIN, Declaration, Edits, Manifest
from codemods.python.upgrade.subprojects import Subproject
from codemods.python.upgrade.versions import (
    has_upper_bound,
    is_exact,
    lower_bound,
    raised,
    stays_below,
)


class DependencyChange:
    """What one project's manifests need. `edits` is shared, as an included file may be."""

    def __init__(
        self,
        workspace: Workspace,
        subproject: Subproject,
        edits: defaultdict[Manifest, Edits],
        needed: set[str],
        integrations: dict[str, Version],
        *,
        is_held: bool,
    ) -> None:
        """The new code imports the `needed` packages. `integrations` fail below their versions."""
        self._workspace, self._subproject, self._edits = workspace, subproject, edits
        self._needed, self._is_held = needed, is_held
        self._declared = [(m, d) for m in subproject.manifests for d in m.declarations]
        # A project that is on 1.x has provider packages that fit it.
        related = {d.name for d in subproject.declarations} if is_held else set()
        self.floors = floors_for(needed | related) | integrations
        # An open requirement is met by the old release too, and an installer would leave that.
        self._must_say_floor = {*needed, *integrations, *(FIRST_THAT_WORKS if is_held else ())}
        self._table: Table = "lowest"
        exact = [d for _, d in self._declared if is_exact(d.specifier) and d.name != LIBRARY]
        self._is_frozen = any(d.name == "langgraph-prebuilt" for d in exact)
        # An old release often fails beside the newest of what it needs, as langgraph 1.0 does
        # beside langgraph-prebuilt 1.0.13. Only a frozen list keeps those out.
        if not self._is_frozen and any(is_family(d.name) and self._blocks(d) for d in exact):
            self._table = "newest"
            behind = self._capped_below(floors_for(related, "newest"))
            newest = floors_for(needed | behind, "newest")
            self.floors |= {name: newest[name] for name in self._capped_below(newest)}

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
                    pin = self._new_pin(name) if is_exact(anchor.specifier) else None
                    self._edits[manifest].added.setdefault(anchor, {})[name] = pin or specifier
            if not anchors and not self._subproject.declares(name):
                homeless.append(name + specifier)
        return homeless

    def lift_pins(self) -> None:
        moving = [(m, d) for m, d in self._declared if self._must_move(m, d)]
        companions = {name for _, d in moving for name in COMPANIONS.get(d.name, ())}
        for manifest, declaration in moving:
            name, floor = declaration.name, self.floors[declaration.name]
            keeps_form = is_exact(declaration.specifier) and name not in companions
            self._edits[manifest].lifted[declaration] = (
                f"=={floor}"
                if keeps_form and self._fits(name, floor, self._table)
                else raised(declaration.specifier, floor)
            )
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

    def _capped_below(self, versions: dict[str, Version]) -> set[str]:
        known = (d for _, d in self._declared if d.name in versions)
        return {d.name for d in known if stays_below(d.specifier, versions[d.name])}

    def _must_move(self, manifest: Manifest, declaration: Declaration) -> bool:
        floor = self.floors.get(declaration.name)
        if not floor or declaration.is_url or declaration in self._edits[manifest].dropped:
            return False
        too_open = (
            declaration.name in self._must_say_floor
            and not declaration.is_constraint
            and (lower_bound(declaration.specifier) or Version("0")) < floor
        )
        return too_open or self._blocks(declaration)

    def _blocks(self, declaration: Declaration) -> bool:
        floor = self.floors.get(declaration.name)
        return floor is not None and stays_below(declaration.specifier, floor)

    def _new_pin(self, name: str) -> str | None:
        """An exact version, where one is known to go with the project's other pins."""
        table: Table = "lowest" if self._is_frozen else "newest"
        release = releases(table).get(name)
        if not release or release.version < self.floors[name]:
            return None
        return f"=={release.version}" if self._fits(name, release.version, table) else None

    def _fits(self, name: str, version: Version, table: Table) -> bool:
        """False where the release is known to refuse another of the project's requirements."""
        release = releases(table).get(name)
        needs = release.needs if release and release.version == version else {}
        for _, other in self._declared:
            wanted = SpecifierSet(needs.get(other.name, ""))
            least, start = lower_bound(wanted) or Version("0"), lower_bound(other.specifier)
            if self._blocks(other):
                start = self.floors[other.name]
            elif stays_below(other.specifier, least):
                return False
            if start and stays_below(wanted, start):
                return False
        return True

    def _may_block(self, declaration: Declaration) -> bool:
        name = declaration.name
        if not self._is_held or name == LIBRARY:
            return False
        if declaration.is_url:
            return is_family(name)
        is_known = name in releases() or any(name in names for names in COMPANIONS.values())
        builds_on_it = is_family(name) or any(
            lock.builds_on_langchain(name) for lock in self._subproject.locks
        )
        is_raised = name in self._must_say_floor
        return (
            builds_on_it and not (is_known or is_raised) and has_upper_bound(declaration.specifier)
        )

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
