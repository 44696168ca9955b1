"""Whether a project runs on LangChain 1.x already, by its manifests and its imports."""

import re
from functools import cached_property

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from codemods.knowledge.packages.pypi import (
    CORE,
    FIRST_V1,
    LIBRARY,
    LIBRARY_ADMITS_V1,
    PREBUILT,
    STEP_LIMIT_GONE,
    TOOL_ERRORS_RAISE,
    releases,
)
from codemods.python.project import PythonCodebase
from codemods.python.upgrade.app_files import contents, imported_files
from codemods.python.upgrade.manifests.model import Declaration
from codemods.python.upgrade.moved_imports import may_import_moved, relies_on_removed_path
from codemods.python.upgrade.subprojects import Subproject, Subprojects
from codemods.python.upgrade.versions import lower_bound, lowest, stays_below

_COMMUNITY = "langchain-community"
# The first two 1.x releases of langgraph-prebuilt still sent a tool's exception to the model.
_NEW_FROM = {**dict.fromkeys(CORE, FIRST_V1), PREBUILT: TOOL_ERRORS_RAISE}
_ONLY_IN_V1 = re.compile(
    rb"from langchain(?:_classic|\.messages|\.agents\.middleware)\b"
    rb"|from langchain\.agents import [\w, (\s]*\bcreate_agent\b"
)


class Generation:
    """Tells which generation of LangChain one project runs on. Ask only about its own files."""

    def __init__(
        self, subproject: Subproject, subprojects: Subprojects, project: PythonCodebase
    ) -> None:
        self._subproject, self._project = subproject, project
        self._sources = subprojects.sources(subproject)

    @cached_property
    def is_pinned_below_v1(self) -> bool:
        declarations = self._subproject.declarations
        if any(
            d.name in _NEW_FROM and stays_below(d.specifier, _NEW_FROM[d.name])
            for d in declarations
        ):
            return True
        old = {name for name, version in self._locked if version < _NEW_FROM[name]}
        if self._requires_v1:
            # A lock file that contradicts its manifest is stale.
            return old == {PREBUILT}
        if old or any(map(_holds_core_down, declarations)):
            return True
        return not self._locked and _holds_community_down(declarations)

    @cached_property
    def may_be_below_v1(self) -> bool:
        """Whether it is pinned below 1.x, or has open requirements that may be met by 0.3."""
        return self.is_pinned_below_v1 or not (self._requires_v1 or self._locked)

    @cached_property
    def may_be_on_0_3(self) -> bool:
        """Whether LangChain itself may be below 1.0, and not only an early langgraph-prebuilt."""
        locked = [version for name, version in self._locked if name in CORE]
        is_locked_on_v1 = bool(locked) and min(locked) >= FIRST_V1
        return self.may_be_below_v1 and not self._requires_v1 and not is_locked_on_v1

    def holds_below_v1(self, path: str) -> bool:
        if self.is_pinned_below_v1 or not self.may_be_below_v1:
            return self.is_pinned_below_v1
        if not self._on_removed_paths or not self._has_v1_code:
            return bool(self._on_removed_paths)
        # Code for both generations stands side by side, as in a collection of examples.
        module = self._project.module(path)
        app = imported_files(self._project, [module] if module else [])
        return any(module.path in self._on_removed_paths for module in app)

    @property
    def imports_removed_paths(self) -> bool:
        return self.may_be_below_v1 and bool(self._on_removed_paths)

    def has_step_limit(self, path: str) -> bool:
        return self.is_pinned_to_step_limit or self.holds_below_v1(path)

    @cached_property
    def is_pinned_to_step_limit(self) -> bool:
        specifiers = [d.specifier for d in self._subproject.declarations if d.name == "langgraph"]
        locked = [version for name, version in self._locked if name == "langgraph"]
        return (
            self.is_pinned_below_v1
            or any(stays_below(specifier, STEP_LIMIT_GONE) for specifier in specifiers)
            or any(
                FIRST_V1 <= version < STEP_LIMIT_GONE and all(version in s for s in specifiers)
                for version in locked
            )
        )

    @cached_property
    def _requires_v1(self) -> bool:
        bounds = (lower_bound(d.specifier) for d in self._subproject.declarations if d.name in CORE)
        return any(bound and bound >= FIRST_V1 for bound in bounds)

    @cached_property
    def _locked(self) -> list[tuple[str, Version]]:
        locked = (pair for lock in self._subproject.locks for pair in lock.versions.items())
        return [(name, version) for name, version in locked if name in _NEW_FROM]

    @cached_property
    def _on_removed_paths(self) -> set[str]:
        return {
            path
            for path in self._sources
            if may_import_moved(contents(self._project, path))
            and (module := self._project.module(path))
            and relies_on_removed_path(self._project, module)
        }

    @cached_property
    def _has_v1_code(self) -> bool:
        return any(_ONLY_IN_V1.search(contents(self._project, path)) for path in self._sources)


def _holds_community_down(declarations: list[Declaration]) -> bool:
    """Tell whether a pin, such as `requests==2.32.3`, keeps langchain-community on 0.3."""
    needs = releases()[_COMMUNITY].needs
    return any(d.name == _COMMUNITY for d in declarations) and any(
        stays_below(d.specifier, lowest(SpecifierSet(needs[d.name])))
        for d in declarations
        if d.name in needs
    )


def _holds_core_down(declaration: Declaration) -> bool:
    """Tell whether this keeps the library or a provider package at a release for core 0.3."""
    name = declaration.name
    if name == LIBRARY:
        return stays_below(declaration.specifier, LIBRARY_ADMITS_V1)
    is_provider = name.startswith("langchain-") and name in releases() and name not in CORE
    return is_provider and stays_below(declaration.specifier, releases()[name].version)
