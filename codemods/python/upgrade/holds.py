"""Finds what keeps a Python project below LangChain 1.x.

Such a project leaves the supervisor library all the same. It keeps its versions, and its
supervisors take the graph form on `create_react_agent`, which runs on 0.3 and on 1.x.
"""

from collections.abc import Iterator
from functools import cached_property

from codemods.knowledge.codes.upgrade import INTEGRATION_BREAKS, VERSIONS_KEPT
from codemods.knowledge.packages import pypi
from codemods.model.findings import Finding, Location
from codemods.model.sites import Coupling
from codemods.python.project import PythonCodebase
from codemods.python.upgrade.app_files import contents, importing_files
from codemods.python.upgrade.generation import Generation
from codemods.python.upgrade.manifests.model import Declaration
from codemods.python.upgrade.moved_imports import may_import_moved, names_without_home
from codemods.python.upgrade.old_interfaces import OLD_INTERFACE_WORDS, old_interfaces
from codemods.python.upgrade.subprojects import Subproject, Subprojects
from codemods.python.upgrade.targets import floors_for
from codemods.python.upgrade.versions import has_upper_bound, is_exact, lowest, stays_below

THINNED = "From langgraph 0.5, this stream needs `subgraphs=True` to carry every agent's tokens"
_RAISE_IT = "Raise it to a release that admits LangChain 1.x, or remove it."


class Holds:
    """What stands in the way of upgrading one project."""

    def __init__(
        self,
        subproject: Subproject,
        subprojects: Subprojects,
        project: PythonCodebase,
        generation: Generation,
    ) -> None:
        self._subproject, self._subprojects = subproject, subprojects
        self._project, self._generation = project, generation
        # The streams of tokens that the flow analysis found, and that an upgrade would thin.
        self.thinned_streams: list[Location] = []

    @cached_property
    def certain(self) -> list[Finding]:
        """The other packages that an upgrade is known to break. These block a forced one."""
        if not self._generation.may_be_on_0_3:
            return []
        paths = self._subprojects.containing(self._subproject, *OLD_INTERFACE_WORDS)
        modules = importing_files(self._project, filter(None, map(self._project.module, paths)))
        found = [finding for module in modules for finding in old_interfaces(self._project, module)]
        for declaration in self._subproject.declarations:
            found += self._needing_0_3(declaration)
        return found

    @property
    def reasons(self) -> list[Coupling]:
        """Every reason to keep the project's versions, if the graph form can run on them."""
        if not self._generation.may_be_on_0_3 or self._is_too_old_for_helpers():
            return []
        streams = dict.fromkeys(self.thinned_streams)
        return self._packages_and_names + [Coupling(VERSIONS_KEPT, at, THINNED) for at in streams]

    @cached_property
    def _packages_and_names(self) -> list[Coupling]:
        found = [
            Coupling(VERSIONS_KEPT, f.location, f"{f.message} {f.remedy}".rstrip("."))
            for f in (*self.certain, *self._removed_names())
        ]
        named = {reason.location for reason in found}
        for declaration in self._subproject.declarations:
            doubt = self._uneditable(declaration) or self._unproven(declaration)
            if doubt and declaration.location not in named:
                found.append(Coupling(VERSIONS_KEPT, declaration.location, doubt))
        return found

    def _is_too_old_for_helpers(self) -> bool:
        return self._subproject.installs_below("langgraph", pypi.GRAPH_FLOOR_IF_HELD)

    def _needing_0_3(self, declaration: Declaration) -> Iterator[Finding]:
        """Yield a finding if no release that this requirement admits installs beside 1.x."""
        name, specifier = declaration.name, declaration.specifier
        if name in pypi.releases() or declaration.is_url:
            return
        if last := pypi.LAST_FOR_0_3.get(name):
            if lowest(specifier) <= last:
                message = f"`{name}` needs LangChain 0.3, up to its release {last} at least."
                yield INTEGRATION_BREAKS.at(declaration.location, message, remedy=_RAISE_IT)
        elif is_exact(specifier):
            for lock in self._subproject.locks:
                if needs := lock.keeps_out_v1(name):
                    message = f"`{name}{specifier}` needs {needs}, so it cannot install beside 1.x."
                    yield INTEGRATION_BREAKS.at(declaration.location, message, remedy=_RAISE_IT)

    def _removed_names(self) -> Iterator[Finding]:
        """Yield the uses of names that 1.x removed and that no package took over."""
        for path in self._subprojects.sources(self._subproject):
            if not may_import_moved(contents(self._project, path)):
                continue
            module = self._project.module(path)
            if module and self._generation.holds_below_v1(path):
                found = names_without_home(self._project, module)
                yield from (finding for finding in found if finding.severity == "blocker")

    def _uneditable(self, declaration: Declaration) -> str:
        """Say so if this is a pin that must be raised, in a file that cannot be edited."""
        name, specifier = declaration.name, declaration.specifier
        if declaration not in self._subproject.uneditable or name == pypi.LIBRARY:
            return ""
        floor = floors_for([name, *pypi.HELPER_FLOORS]).get(name)
        if not floor or not stays_below(specifier, floor):
            return ""
        return (
            f"`{name}{specifier}` keeps out LangChain 1.x, in a file that cannot be edited. "
            f"It must admit {floor}"
        )

    def _unproven(self, declaration: Declaration) -> str:
        """Say so if nothing shows that this requirement can be met beside 1.x."""
        if not self._generation.is_pinned_below_v1:
            return ""
        if own := self._subprojects.named(declaration.name):
            return _own_package_below_v1(declaration, own, self._subproject)
        if not may_keep_out_v1(self._subproject, declaration):
            return ""
        requirement = f"`{declaration.name}{declaration.specifier}`"
        if declaration.is_url:
            requirement += " from a URL"
        return f"{requirement} builds on LangChain, and nothing shows that it admits 1.x"


def _own_package_below_v1(declaration: Declaration, own: Subproject, user: Subproject) -> str:
    """Say so if one of the repository's own packages keeps out 1.x, and is not upgraded itself."""
    if own is user or own.declares(pypi.LIBRARY):
        return ""
    for pin in own.declarations:
        if pin.name in pypi.CORE and stays_below(pin.specifier, pypi.FIRST_V1):
            return f"`{declaration.name}` needs `{pin.name}{pin.specifier}`, at {pin.location}"
    return ""


def streams_every_token(subproject: Subproject) -> bool:
    """Tell whether the project is kept on a langgraph that streams the tokens of subgraphs."""
    return (
        subproject.installs_below("langgraph", pypi.STREAMS_OWN_TOKENS)
        or subproject.installs_below(pypi.PREBUILT, pypi.STREAMS_OWN_TOKENS)
        or subproject.installs_below(pypi.LIBRARY, pypi.LIBRARY_FREES_PREBUILT)
    )


def may_keep_out_v1(subproject: Subproject, declaration: Declaration) -> bool:
    """Tell whether this asks for a package that builds on LangChain, in no release known to fit."""
    name, specifier = declaration.name, declaration.specifier
    if name == pypi.LIBRARY:
        return False
    if declaration.is_url:
        return pypi.is_family(name)
    if pypi.is_known(name) or any(lock.admits_v1(name) for lock in subproject.locks):
        return False
    if name in pypi.KNOWN_TO_ADMIT_V1:
        return stays_below(specifier, pypi.KNOWN_TO_ADMIT_V1[name])
    if pypi.is_family(name):
        return not declaration.is_constraint or has_upper_bound(specifier)
    is_locked_on_it = any(lock.builds_on_langchain(name) for lock in subproject.locks)
    return is_locked_on_it and has_upper_bound(specifier)
