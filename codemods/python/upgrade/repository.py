"""What the upgrade's rules ask about the projects of a repository. Each answer is kept."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from codemods.knowledge.packages.pypi import OLD_STEP_LIMIT
from codemods.model.options import Options
from codemods.model.sites import Coupling
from codemods.model.workspace import Workspace
from codemods.python.project import PythonCodebase
from codemods.python.source import Module
from codemods.python.upgrade.app_files import contents
from codemods.python.upgrade.generation import Generation
from codemods.python.upgrade.holds import Holds
from codemods.python.upgrade.step_limit import sets_default_limit
from codemods.python.upgrade.subprojects import Subproject, Subprojects
from codemods.python.upgrade.surroundings import Surroundings


class Repository:
    """The Python code and manifests as they were before the migration."""

    def __init__(self, workspace: Workspace, project: PythonCodebase, options: Options) -> None:
        self._workspace, self.project, self.options = workspace, project, options
        self._generations: dict[Subproject, Generation] = {}
        self._holds: dict[Subproject, Holds] = {}
        self._surroundings: dict[Subproject, Surroundings] = {}

    @cached_property
    def subprojects(self) -> Subprojects:
        return Subprojects(self._workspace)

    def generation(self, subproject: Subproject) -> Generation:
        if subproject not in self._generations:
            self._generations[subproject] = Generation(subproject, self.subprojects, self.project)
        return self._generations[subproject]

    def holds(self, subproject: Subproject) -> Holds:
        if subproject not in self._holds:
            generation = self.generation(subproject)
            self._holds[subproject] = Holds(subproject, self.subprojects, self.project, generation)
        return self._holds[subproject]

    def holds_on(self, subprojects: Iterable[Subproject]) -> list[Coupling]:
        """Return what holds these projects, or another that installs from their manifests."""
        if self.options.target == "tools":
            return []
        return [hold for p in self.moving_with(subprojects) for hold in self.holds(p).reasons]

    def moving_with(self, subprojects: Iterable[Subproject]) -> list[Subproject]:
        """Return these projects, and those that include a file whose pins they must raise."""
        found = []
        for subproject in subprojects:
            found.append(subproject)
            if self.generation(subproject).is_pinned_below_v1:
                found += self.subprojects.sharing(subproject)
        return list(dict.fromkeys(found))

    def ran_below_v1(self, path: str) -> bool:
        """Tell whether the code in this file ran on releases from before 1.0."""
        serving = self.subprojects.serving(path)
        return any(self.generation(subproject).holds_below_v1(path) for subproject in serving)

    def step_limit(self, path: str) -> int | None:
        """Return the default recursion limit that a graph in this file had, and must now bind."""
        if "changed-defaults" not in self.options.rules:
            return None
        serving = self.subprojects.serving(path)
        had_limit = any(self.generation(subproject).has_step_limit(path) for subproject in serving)
        return OLD_STEP_LIMIT if had_limit else None

    def sets_default_limit(self, path: str) -> bool:
        """Tell whether the file's project sets the default limit by an environment variable."""
        return sets_default_limit(self.project, self.around(path))

    def around(self, path: str) -> Surroundings:
        """Return the files of a file's project that have to do with agents or their settings."""
        owner = self.subprojects.owner(path)
        if owner not in self._surroundings:
            words = (b"lang", b"agent", b"LANGGRAPH", b"relevant_documents")
            paths = self.subprojects.containing(owner, *words)
            self._surroundings[owner] = Surroundings(self.project, paths)
        return self._surroundings[owner]

    def modules(
        self, subproject: Subproject, may_matter: Callable[[bytes], object]
    ) -> Iterator[Module]:
        """Parse those of a project's files that name LangChain and whose bytes pass the test."""
        for path in self.subprojects.sources(subproject):
            if may_matter(contents(self.project, path)) and (module := self.project.module(path)):
                yield module
