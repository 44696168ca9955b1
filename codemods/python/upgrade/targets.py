"""Chooses the release that each of a project's packages must at least have after the upgrade."""

from collections.abc import Iterable

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from codemods.knowledge.packages.pypi import (
    LIBRARY,
    PREBUILT,
    PYTHON_FOR_NEWEST,
    Table,
    is_family,
    releases,
)
from codemods.knowledge.packages.storage import (
    CHECKPOINT_FOR_NEW_SAVERS,
    OLDEST_SAVER_FOR_V1,
    PYTHON_TABLE_CHANGES,
)
from codemods.python.upgrade.manifests.model import Declaration
from codemods.python.upgrade.subprojects import Subproject
from codemods.python.upgrade.versions import is_exact, lower_bound, lowest, stays_below


def floors_for(packages: Iterable[str], table: Table = "lowest") -> dict[str, Version]:
    """Return the floor of each of these packages that the table has, and of all that they need."""
    floors: dict[str, Version] = {}
    pending = [(name, "") for name in packages if name in releases(table)]
    while pending:
        name, specifier = pending.pop()
        release = releases(table).get(name)
        if release and name not in floors:
            floors[name] = release.version
            pending += release.needs.items()
        if needed := lower_bound(SpecifierSet(specifier)):
            floors[name] = max(floors.get(name, needed), needed)
    return floors


class Targets:
    """The floors for one project, and the exact pins that are known to go together.

    Floors are the lowest releases that work. But a list with only some exact pins goes to the
    newest releases: an old release often fails beside the newest of what it needs, and only a
    frozen list, which pins everything, keeps those out. Where the project's Python or its saver is
    too old for the newest releases, its exact pins become ranges.
    """

    def __init__(
        self,
        subproject: Subproject,
        needed: set[str],
        integrations: dict[str, Version],
        *,
        leaves_0_3: bool,
    ) -> None:
        """The new code imports the `needed` packages. `integrations` fail below their versions."""
        self._declarations = [d for manifest in subproject.manifests for d in manifest.declarations]
        # A project that is on 1.x already has provider packages that fit it.
        providers = {d.name for d in subproject.declarations} if leaves_0_3 else set()
        staying = _savers_that_can_stay(subproject, floors_for(needed | providers))
        providers -= staying
        self.floors = floors_for(needed | providers) | integrations
        self._table: Table = "lowest"

        exact_pins = [d for d in self._declarations if is_exact(d.specifier) and d.name != LIBRARY]
        # Nobody asks for this package by hand, so a pin of it comes from `pip freeze`.
        self._is_frozen = any(pin.name == PREBUILT for pin in exact_pins)
        has_old_python = subproject.python is not None and subproject.python < PYTHON_FOR_NEWEST
        self._runs_newest = not has_old_python and not staying
        must_repin = any(is_family(pin.name) and self.is_too_low(pin) for pin in exact_pins)
        if must_repin and not self._is_frozen and self._runs_newest:
            self._aim_at_newest(needed, providers)

    def is_too_low(self, declaration: Declaration) -> bool:
        """Tell whether a requirement admits no release from its package's floor on."""
        floor = self.floors.get(declaration.name)
        return floor is not None and stays_below(declaration.specifier, floor)

    def can_pin_at_floor(self, name: str) -> bool:
        """Tell whether the package's floor, as an exact pin, suits the other requirements."""
        if not self._is_frozen and not self._runs_newest and is_family(name):
            return False
        return self._suits_others(name, self.floors[name], self._table)

    def pin_for_new(self, name: str) -> str | None:
        """Return an exact pin for a package that is added, if one is known to suit the others."""
        table: Table = "lowest" if self._is_frozen else "newest"
        if table == "newest" and not self._runs_newest:
            return None
        release = releases(table).get(name)
        if not release or release.version < self.floors[name]:
            return None
        if not self._suits_others(name, release.version, table):
            return None
        return f"=={release.version}"

    def _aim_at_newest(self, needed: set[str], providers: set[str]) -> None:
        """Raise to its newest release the floor of each package that is capped below that."""
        self._table = "newest"
        brought = floors_for(needed, "newest")
        misfits = {d.name for d in self._declarations if _may_refuse(d.name, brought)}
        behind = self._capped_below(floors_for(providers | misfits, "newest"))
        newest = floors_for(needed | behind, "newest")
        for name in self._capped_below(newest):
            self.floors[name] = newest[name]

    def _capped_below(self, versions: dict[str, Version]) -> set[str]:
        """Return the packages that the project keeps below these versions."""
        capped = set()
        for declaration in self._declarations:
            version = versions.get(declaration.name)
            if version and stays_below(declaration.specifier, version):
                capped.add(declaration.name)
        return capped

    def _suits_others(self, name: str, version: Version, table: Table) -> bool:
        """Tell whether a release admits the project's other requirements, as far as is known."""
        release = releases(table).get(name)
        if not release or release.version != version:
            return True
        return all(
            self._will_meet(other, SpecifierSet(release.needs[other.name]))
            for other in self._declarations
            if other.name in release.needs
        )

    def _will_meet(self, declaration: Declaration, wanted: SpecifierSet) -> bool:
        """Tell whether a requirement, once it is raised, shares a release with `wanted`."""
        if self.is_too_low(declaration):
            return not stays_below(wanted, self.floors[declaration.name])
        if stays_below(declaration.specifier, lowest(wanted)):
            return False
        return not stays_below(wanted, lowest(declaration.specifier))


def _savers_that_can_stay(subproject: Subproject, floors: dict[str, Version]) -> set[str]:
    """Return the savers that are pinned before a change of their tables, and need not move."""
    checkpoint, too_new = "langgraph-checkpoint", Version(CHECKPOINT_FOR_NEW_SAVERS)
    starts = [lowest(d.specifier) for d in subproject.declarations if d.name == checkpoint]
    # The command brings LangGraph's server, which needs the later checkpoint.
    if subproject.declares("langgraph-cli") or max([floors[checkpoint], *starts]) >= too_new:
        return set()
    staying = set()
    for change in PYTHON_TABLE_CHANGES:
        for pin in subproject.declarations:
            is_before = stays_below(pin.specifier, Version(change.release))
            is_too_old = stays_below(pin.specifier, Version(OLDEST_SAVER_FOR_V1))
            if pin.name == change.package and is_before and not is_too_old:
                staying.add(pin.name)
    return staying


def _may_refuse(package: str, versions: dict[str, Version]) -> bool:
    """Tell whether a package's early releases for 1.x keep out one of these versions."""
    release = releases().get(package)
    if not release or package in versions:
        return False
    return any(
        stays_below(SpecifierSet(specifier), versions[name])
        for name, specifier in release.needs.items()
        if name in versions and is_family(name)
    )
