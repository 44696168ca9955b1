"""Plans one project's manifest edits: drop the library, add what is needed, raise what is low."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from packaging.version import Version

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.packages.pypi import (
    COMPANIONS,
    CORE,
    FIRST_THAT_WORKS,
    HELPER_FLOORS,
    LIBRARY,
    LIBRARY_ADMITS_V1,
    LIBRARY_FREES_PREBUILT,
    PREBUILT,
    PREBUILT_CAP,
    PYTHON_FLOOR,
    is_family,
)
from codemods.model.workspace import Workspace
from codemods.python.upgrade.holds import may_keep_out_v1
from codemods.python.upgrade.manifests.model import MAIN, Declaration, Edits, Manifest
from codemods.python.upgrade.subprojects import Subproject
from codemods.python.upgrade.targets import Targets
from codemods.python.upgrade.versions import (
    has_upper_bound,
    is_exact,
    lower_bound,
    lowest,
    raised,
    stays_below,
)


class Entry(NamedTuple):
    """A requirement, with the manifest that it stands in."""

    manifest: Manifest
    declaration: Declaration


def drop_library(subproject: Subproject, edits: defaultdict[Manifest, Edits]) -> None:
    """Remove every requirement of the supervisor library."""
    for manifest in subproject.manifests:
        for declaration in manifest.declarations:
            if declaration.name == LIBRARY:
                edits[manifest].dropped.add(declaration)
                edits[manifest].lifted.pop(declaration, None)


def keep_langgraph(subproject: Subproject, edits: defaultdict[Manifest, Edits]) -> None:
    """Make a project that keeps its versions go on installing the langgraph that it had.

    The library may have been all that asked for langgraph, or all that kept its parts low.
    """
    library = [d.specifier for d in subproject.declarations if d.name == LIBRARY]
    caps_langgraph = any(stays_below(specifier, LIBRARY_ADMITS_V1) for specifier in library)
    _require(subproject, edits, "langgraph", Version("1") if caps_langgraph else None)
    if any(stays_below(specifier, LIBRARY_FREES_PREBUILT) for specifier in library):
        _require(subproject, edits, PREBUILT, PREBUILT_CAP)


def _require(
    subproject: Subproject, edits: defaultdict[Manifest, Edits], name: str, cap: Version | None
) -> None:
    """Have the manifests ask for a package in the library's place, below `cap` if there is one."""
    entries = [Entry(m, d) for m in subproject.manifests for d in m.declarations]
    own = [entry for entry in entries if entry.declaration.name == name]
    is_capped = cap is None or any(stays_below(d.specifier, cap) for _, d in own)
    limit = "" if is_capped else f"<{cap}"
    if not subproject.declares(name):
        for manifest, declaration in entries:
            if declaration.name == LIBRARY and not declaration.is_constraint:
                edits[manifest].added.setdefault(declaration, {})[name] = limit
    elif limit:
        for manifest, declaration in own:
            start = lower_bound(declaration.specifier)
            if not declaration.is_url:
                edits[manifest].lifted[declaration] = f">={start},{limit}" if start else limit


class DependencyChange:
    """Records in `edits` what one project's manifests need.

    All projects share one `edits`, since two of them may include the same requirements file.
    """

    def __init__(
        self,
        workspace: Workspace,
        subproject: Subproject,
        edits: defaultdict[Manifest, Edits],
        needed: set[str],
        integrations: dict[str, Version],
        *,
        leaves_0_3: bool,
    ) -> None:
        """The new code imports the `needed` packages. `integrations` fail below their versions."""
        self._workspace, self._subproject, self._edits = workspace, subproject, edits
        self._needed, self._leaves_0_3 = needed, leaves_0_3
        self._entries = [
            Entry(manifest, declaration)
            for manifest in subproject.manifests
            for declaration in manifest.declarations
        ]
        self._targets = Targets(subproject, needed, integrations, leaves_0_3=leaves_0_3)
        self.floors = self._targets.floors
        # An old release meets an open requirement of these too, and an installer would leave it.
        self._needs_lower_bound = {*needed, *integrations}
        if leaves_0_3:
            self._needs_lower_bound.update(FIRST_THAT_WORKS)

    def add_needed(self) -> list[str]:
        """Add the packages that the new code imports. Return those that no manifest can take."""
        homeless = []
        for name in sorted(self._needed):
            neighbours = self._neighbours_for(name)
            for neighbour in neighbours:
                self._add_beside(neighbour, name)
            if not neighbours and not self._subproject.declares(name):
                homeless.append(name + self._open_specifier(name))
        return homeless

    def lift_pins(self) -> None:
        """Raise each requirement that is too low, and open the pins that must follow it."""
        rising = [entry for entry in self._entries if self._must_rise(entry)]
        followers: set[str] = set()
        for _, declaration in rising:
            followers.update(COMPANIONS.get(declaration.name, ()))
        for manifest, declaration in rising:
            is_follower = declaration.name in followers
            self._edits[manifest].lifted[declaration] = self._raised(declaration, is_follower)
        for manifest, declaration in self._entries:
            start = lower_bound(declaration.specifier)
            if declaration.name in followers and start and has_upper_bound(declaration.specifier):
                self._edits[manifest].lifted.setdefault(declaration, f">={start}")
            elif self._leaves_0_3 and may_keep_out_v1(self._subproject, declaration):
                self._report_unknown_pin(declaration)

    def raise_python(self) -> None:
        """Make each manifest that installs LangChain ask for a Python that 1.x runs on."""
        for manifest in self._subproject.manifests:
            python = manifest.python
            if not python or lowest(python.specifier) >= PYTHON_FLOOR:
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

    def _must_rise(self, entry: Entry) -> bool:
        """Tell whether a requirement keeps out its package's floor, or must state that floor."""
        manifest, declaration = entry
        floor = self.floors.get(declaration.name)
        if not floor or declaration.is_url or declaration in self._edits[manifest].dropped:
            return False
        if self._targets.is_too_low(declaration):
            return True
        if declaration.is_constraint or declaration.name not in self._needs_lower_bound:
            return False
        return lowest(declaration.specifier) < floor

    def _raised(self, declaration: Declaration, is_follower: bool) -> str:
        """Return the new specifier. An exact pin stays exact if a fitting release is known."""
        floor = self.floors[declaration.name]
        may_stay_exact = is_exact(declaration.specifier) and not is_follower
        if may_stay_exact and self._targets.can_pin_at_floor(declaration.name):
            return f"=={floor}"
        return raised(declaration.specifier, floor)

    def _report_unknown_pin(self, declaration: Declaration) -> None:
        message = f"`{declaration.name}{declaration.specifier}` may not admit LangChain 1.x."
        self._workspace.report(codes.UNKNOWN_PIN.at(declaration.location, message))

    def _add_beside(self, neighbour: Entry, name: str) -> None:
        """Add a package to the neighbour's list, pinned exactly if the neighbour is."""
        manifest, declaration = neighbour
        if self._installs(manifest, declaration.group, name):
            return
        pin = self._targets.pin_for_new(name) if is_exact(declaration.specifier) else None
        added = self._edits[manifest].added.setdefault(declaration, {})
        added[name] = pin or self._open_specifier(name)

    def _open_specifier(self, name: str) -> str:
        return f">={self.floors[name]}" if name in self.floors else ""

    def _neighbours_for(self, name: str) -> list[Entry]:
        """Find the requirements beside which a new package goes, one in each list that needs it.

        The helpers run wherever the library was installed, and moved imports wherever LangChain is.
        """
        installed = [entry for entry in self._entries if not entry.declaration.is_constraint]
        preferred = (LIBRARY, *CORE) if name in HELPER_FLOORS else ("langchain", LIBRARY, *CORE)
        for package in preferred:
            entries = [entry for entry in installed if entry.declaration.name == package]
            if entries:
                return _first_of_each_list(entries)
        return [entry for entry in installed if is_family(entry.declaration.name)][:1]

    def _installs(self, manifest: Manifest, group: str, name: str) -> bool:
        """Tell whether installing this list brings the package, counting the planned edits."""
        for other in self._with_includes(manifest, set()):
            for declaration in other.declarations:
                if declaration.is_constraint or declaration.group not in (MAIN, group):
                    continue
                added_beside = self._edits[other].added.get(declaration, ())
                if declaration.name == name or name in added_beside:
                    return True
        return False

    def _with_includes(self, manifest: Manifest, seen: set[str]) -> Iterator[Manifest]:
        """Yield the manifest, and each one that it installs through `-r`, however indirectly."""
        yield manifest
        seen.add(manifest.path)
        for other in self._subproject.manifests:
            is_installed = other.path in manifest.includes and not manifest.includes[other.path]
            if is_installed and other.path not in seen:
                yield from self._with_includes(other, seen)


def _first_of_each_list(entries: list[Entry]) -> list[Entry]:
    """Keep one entry of each list. Main lists come first, since what they get serves the extras."""
    first: dict[tuple[Manifest, str], Entry] = {}
    for entry in reversed(entries):
        first[entry.manifest, entry.declaration.group] = entry
    return sorted(first.values(), key=lambda entry: entry.declaration.group != MAIN)
