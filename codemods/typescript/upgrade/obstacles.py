"""What a lift would break, so that a package had better leave the library and keep its versions."""

from collections.abc import Iterator

from codemods.knowledge.codes.typescript import VERSIONS_KEPT
from codemods.knowledge.codes.upgrade import DEFAULT_CHANGED
from codemods.knowledge.packages import npm
from codemods.knowledge.packages.script_moves import old_specifiers
from codemods.model.findings import Finding, Location
from codemods.model.options import Options
from codemods.model.sites import Coupling
from codemods.model.tree import UnreadableFile
from codemods.typescript.library import LIBRARY
from codemods.typescript.packages import is_langchain
from codemods.typescript.project import Project
from codemods.typescript.upgrade import versions
from codemods.typescript.upgrade.manifest import Manifest
from codemods.typescript.upgrade.moved_imports import removed_names
from codemods.typescript.upgrade.workspaces import Workspaces

# A copy of the project's own, which no range can raise.
OWN_COPIES = ("http:", "https:", "git", "file:", "link:", "patch:", "./", "../")
THINNED = "From LangGraph 1.6, this stream needs `subgraphs: true` to carry every agent's tokens"
ASK = "Pass `subgraphs: true`. Each chunk then comes after its namespace."


class Obstacles:
    def __init__(self, project: Project, options: Options) -> None:
        self._project, self._packages = project, project.packages
        self._workspaces = Workspaces(project.packages)
        self._is_forced = options.target == "tools"
        self._found: dict[str, list[Coupling]] = {}

    def hold(self, path: str) -> bool:
        return bool(self.of(path))

    def of(self, path: str) -> list[Coupling]:
        """Those of the file's package. None count where the helpers could not run below 1.0."""
        owner = self._workspaces.owner(path)
        if owner is None or self._is_forced:
            return []
        if owner not in self._found:
            can_stay = self._workspaces.is_before_1(owner) and self._helpers_run(owner)
            self._found[owner] = list(self._search(owner)) if can_stay else []
        return self._found[owner]

    def add_streams(self, path: str, streams: list[Location]) -> list[Finding]:
        """Count these streams of tokens, if a lift would thin them. Else, returns notes on them."""
        owner = self._workspaces.owner(path)
        home = versions.declaring(self._packages, path, npm.GRAPH)
        release = versions.installed(self._packages, home, npm.GRAPH) if home else None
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
        has_names = any(self._workspaces.owner(path) == owner for path in naming)
        floor = npm.HAS_AGENT_NAMES if has_names else npm.GRAPH_FLOOR_IF_HELD
        return release is not None and release >= floor

    def _search(self, owner: str) -> Iterator[Coupling]:
        group = sorted(filter(self._workspaces.is_before_1, self._workspaces.moving_with(owner)))
        for manifest in group:
            yield from self._unliftable(manifest)
        old = old_specifiers()
        paths = [
            path
            for path in self._project.mentioning("langchain")
            if self._workspaces.owner(path) in group and self._project.imported_by(path) & old
        ]
        for source in self._project.sources(paths):
            for gone in removed_names(self._project, source):
                yield Coupling(VERSIONS_KEPT, gone.location, gone.message.rstrip("."))

    def _unliftable(self, path: str) -> Iterator[Coupling]:
        try:
            manifest = Manifest(path, self._project.tree.read(path))
        except UnreadableFile:
            return
        for name, spec in manifest.specs():
            follows_core = is_langchain(name) and name not in (*npm.INDEPENDENT, LIBRARY)
            if follows_core and spec.startswith(OWN_COPIES):
                evidence = f"{name} is the project's own copy, which cannot be raised to 1.x"
                yield Coupling(VERSIONS_KEPT, manifest.location(name), evidence)
            elif successor := npm.STUCK_BELOW_1.get(name):
                evidence = f"{name} does not install beside 1.x, and {successor} replaces it"
                yield Coupling(VERSIONS_KEPT, manifest.location(name), evidence)
