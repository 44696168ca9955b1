"""What a lift would break, so that a package had better leave the library and keep its versions."""

from collections.abc import Iterator

from codemods.knowledge.codes.upgrade import DEFAULT_CHANGED, VERSIONS_KEPT
from codemods.knowledge.packages import npm
from codemods.knowledge.packages.script_moves import old_specifiers
from codemods.model.files import holds_helpers
from codemods.model.findings import Finding, Location
from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.model.sites import Coupling, Site
from codemods.model.tree import UnreadableFile
from codemods.typescript.library import LIBRARY
from codemods.typescript.packages import is_langchain
from codemods.typescript.project import ScriptCodebase
from codemods.typescript.upgrade import versions
from codemods.typescript.upgrade.moved_imports import removed_names
from codemods.typescript.upgrade.other_packages import needing_0_3
from codemods.typescript.upgrade.workspace_file import version_file
from codemods.typescript.upgrade.workspaces import Workspaces

# A copy of the project's own, which no range can raise.
OWN_COPIES = ("http:", "https:", "git", "file:", "link:", "patch:", "npm:", "./", "../")
THINNED = "From LangGraph 1.6, this stream needs `subgraphs: true` to carry every agent's tokens"
ASK = "Pass `subgraphs: true`. Each chunk then comes after its namespace."


class Obstacles:
    """Finds what holds each package. With `--target tools`, nothing does."""

    def __init__(self, project: ScriptCodebase, options: Options) -> None:
        self._project, self._packages = project, project.packages
        self._workspaces = Workspaces(project.packages)
        self._is_forced = options.target == "tools"
        self._found: dict[str, list[Coupling]] = {}

    def describe(self, site: Site) -> None:
        """Add to a site what keeps its package's versions, or that nothing does any more."""
        if site.current.is_tools:
            return
        path = site.location.path
        site.couplings[:0] = holds = self.of(path)
        if holds or site.current is not Form.GRAPH:
            return
        # Only a package that kept its versions has this helper and a LangGraph below the floor.
        release = self._graph_release(path)
        is_behind = release is not None and release < npm.FLOORS[npm.GRAPH]
        site.was_held = is_behind and "reactSupervisor" in self._packages.text(path)

    def _graph_release(self, path: str) -> npm.Version | None:
        home = versions.declaring(self._packages, path, npm.GRAPH)
        return versions.installed(self._packages, home, npm.GRAPH) if home else None

    def hold(self, path: str) -> bool:
        return bool(self.of(path))

    def of(self, path: str) -> list[Coupling]:
        """Return what holds the file's package, unless the helpers cannot run on its versions."""
        owner = self._workspaces.owner(path)
        if owner is None or self._is_forced:
            return []
        if owner not in self._found:
            can_stay = self._workspaces.is_before_1(owner) and self._helpers_run(owner)
            self._found[owner] = list(self._search(owner)) if can_stay else []
        return self._found[owner]

    def add_streams(self, path: str, streams: list[Location]) -> list[Finding]:
        """Hold the package if an upgrade would thin these streams. If it can't, return notes."""
        owner = self._workspaces.owner(path)
        release = self._graph_release(path)
        if owner is None or release is None or release >= npm.STREAMS_OWN_TOKENS:
            return []
        if self._is_forced or not self._helpers_run(owner):
            return [DEFAULT_CHANGED.at(s, f"{THINNED}.", remedy=ASK) for s in streams]
        found = [Coupling(VERSIONS_KEPT, stream, THINNED) for stream in streams]
        self._found[owner] = list(dict.fromkeys([*self.of(path), *found]))
        return []

    def _helpers_run(self, owner: str) -> bool:
        homes = [versions.declaring(self._packages, owner, name) for name in (npm.CORE, npm.GRAPH)]
        if not (homes[0] and homes[1]):
            return False
        release = versions.installed(self._packages, homes[1], npm.GRAPH)
        naming = self._project.mentioning("includeAgentName", "withAgentName")
        # The helpers pass that option on, whether or not the app gives it.
        own = (path for path in naming if not holds_helpers(self._project.tree, path))
        has_names = any(self._workspaces.owner(path) == owner for path in own)
        floor = npm.HAS_AGENT_NAMES if has_names else npm.GRAPH_FLOOR_IF_HELD
        return release is not None and release >= floor

    def _search(self, owner: str) -> Iterator[Coupling]:
        group = sorted(filter(self._workspaces.is_before_1, self._workspaces.moving_with(owner)))
        catalogs = self._workspaces.catalogs_of(group)
        for path in dict.fromkeys([*group, *self._workspaces.shared_files(owner)]):
            yield from self._own_copies(path, catalogs)
        for manifest in group:
            for found in needing_0_3(self._packages, manifest):
                remedy = found.remedy if found.severity == "blocker" else ""
                yield Coupling(
                    VERSIONS_KEPT, found.location, f"{found.message} {remedy}".rstrip(". ")
                )
        old = old_specifiers()
        paths = [
            path
            for path in self._project.mentioning("langchain")
            if self._workspaces.owner(path) in group and self._project.imported_by(path) & old
        ]
        for source in self._project.sources(paths):
            for gone in removed_names(self._project, source):
                yield Coupling(VERSIONS_KEPT, gone.location, gone.message.rstrip("."))

    def _own_copies(self, path: str, catalogs: set[str]) -> Iterator[Coupling]:
        try:
            file = version_file(path, self._project.tree.read(path))
        except UnreadableFile:
            return
        for name, spec in file.specs(catalogs):
            follows_core = is_langchain(name) and name not in (*npm.INDEPENDENT, LIBRARY)
            if follows_core and spec.startswith(OWN_COPIES):
                evidence = f"{name} is the project's own copy, which cannot be raised to 1.x"
                yield Coupling(VERSIONS_KEPT, file.location(name), evidence)
