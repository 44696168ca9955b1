"""The one pipeline: find all sites, gather all facts, choose the forms, then rewrite.

Each phase ends in both languages before the next begins, so that a client in one language can
affect a graph in the other.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

from codemods.agents import AgentJudge, supervisors_on_react_agent
from codemods.flow.teams import find_teams
from codemods.forms import choose_forms
from codemods.model.agents import AgentAnalysis
from codemods.model.edited_tree import EditedTree
from codemods.model.facts import Team
from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS, SIGNS_OF_AGENTS
from codemods.model.findings import Finding, Location
from codemods.model.forms import Form
from codemods.model.ir import Program
from codemods.model.options import Options
from codemods.model.served import served_graphs
from codemods.model.sites import Neighbour, Site
from codemods.model.tree import SourceTree
from codemods.model.workspace import FileChange, Workspace
from codemods.storage import setup_steps


class Language(Protocol):
    """What differs between languages: parsing and printing."""

    def program(self) -> Program:
        """Find the supervisors, and give the project's code as the flow analysis reads it."""

    def describe_sites(self, teams: Mapping[Location, Team]) -> list[Site]:
        """Describe each selected supervisor, with what its call alone tells."""

    def library_users(self) -> list[str]:
        """The selected files that use the library, or may and cannot be read."""

    def find_neighbours(self) -> list[Neighbour]:
        """The other multi-agent patterns in the selected files."""

    def rewrite(self, sites: list[Site], analyse_agents: AgentAnalysis) -> None:
        """Write the sites that change, and all that follows, to the workspace."""


@dataclass(frozen=True)
class Plan:
    sites: list[Site]
    findings: list[Finding]
    changes: list[FileChange]
    library_users: list[str]
    neighbours: list[Neighbour]
    commands: list[str]
    # The projects were searched for what is deprecated, as they are when they leave the library.
    names_all_deprecations: bool = False

    @property
    def blockers(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "blocker"]


def plan_migration(tree: SourceTree, options: Options) -> Plan:
    workspace = Workspace(tree)
    languages = list(_languages(workspace, options))
    teams = find_teams([language.program() for language in languages], tree, served_graphs(tree))

    sites_in = {language: language.describe_sites(teams) for language in languages}
    sites = [site for found in sites_in.values() for site in found]
    workspace.report(*choose_forms(sites, teams, options))

    users: list[str] = []
    neighbours: list[Neighbour] = []
    for language in languages:
        users += language.library_users()
        if options.find_neighbours:
            neighbours += [n for n in language.find_neighbours() if n.location not in teams]
        language.rewrite(sites_in[language], AgentJudge(tree, sites, options))
    workspace.report(*supervisors_on_react_agent(sites, workspace))
    if workspace.changes():
        workspace.report(*setup_steps(tree, EditedTree(tree, workspace.changes())))
    return Plan(
        sites=sorted((s for s in sites if _is_listed(s, options)), key=lambda site: site.location),
        findings=sorted(dict.fromkeys(workspace.findings), key=lambda f: (f.location, f.code.id)),
        changes=workspace.changes(),
        library_users=sorted(users),
        neighbours=sorted(neighbours, key=lambda neighbour: neighbour.location),
        commands=list(dict.fromkeys(workspace.commands)),
        names_all_deprecations=options.rules >= {"react-workers", "deprecations"}
        and any(site.current is Form.LIBRARY or site.was_held for site in sites),
    )


def _is_listed(site: Site, options: Options) -> bool:
    stays_as_tools = site.current.is_tools and site.wanted is not None and not site.changes
    if not stays_as_tools:
        return True
    return options.lists_plain if site.is_plain else options.lists_migrated


def _languages(workspace: Workspace, options: Options) -> Iterator[Language]:
    # A front end is imported only for a tree that may need it: imports cost more than the search.
    if workspace.tree.containing(SIGNS_OF_AGENTS, PYTHON_ENDINGS):
        from codemods.python.language import PythonLanguage

        yield PythonLanguage(workspace, options)
    if workspace.tree.containing([b"langgraph"], SCRIPT_ENDINGS):
        from codemods.typescript.language import TypeScriptLanguage

        yield TypeScriptLanguage(workspace, options)
