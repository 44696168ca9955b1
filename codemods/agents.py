"""Decides which agents on `create_react_agent` the app could not tell from `create_agent`.

The flow analysis runs a second time, with each such call as a source beside the supervisors.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from codemods.flow.teams import find_teams
from codemods.knowledge.codes.upgrade import REACT_WORKER_LEFT
from codemods.knowledge.react_supervisors import keeps_versions
from codemods.model.agents import AgentSite, AgentUse, Call
from codemods.model.facts import Escape, Fact, Team, Use, View
from codemods.model.findings import Finding, Location
from codemods.model.ir import Program
from codemods.model.options import Options
from codemods.model.served import served_graphs
from codemods.model.sites import Site
from codemods.model.tree import SourceTree
from codemods.model.workspace import Workspace
from codemods.rules.agent_nodes import noticed_by

_NEW_NAME = {"python": "model", "typescript": "model_request"}
# The helper that keeps a supervisor's inner nodes, and the function that it calls.
_ON_REACT_AGENT = {
    "python": ("react_supervisor", "create_react_agent"),
    "typescript": ("reactSupervisor", "createReactAgent"),
}
# These only guess at a caller. A worker has one that is known: its supervisor.
_GUESSES = (Escape.NEVER_RUN, Escape.UNCALLED, Escape.LOADER)
_FROM_OWN_GRAPH = (View.OUTER, View.ABOVE)


class AgentJudge:
    """Judges agents by their uses, once the sites' forms are chosen. It is an `AgentAnalysis`."""

    def __init__(self, tree: SourceTree, sites: Sequence[Site], options: Options) -> None:
        self._tree, self._options = tree, options
        self._sites = {site.location: site for site in sites}

    def __call__(
        self,
        program_with: Callable[[Collection[Call]], Program],
        agents: Mapping[Call, AgentSite],
    ) -> dict[Call, AgentUse]:
        program = program_with(agents)
        teams = find_teams([program], self._tree, served_graphs(self._tree))
        supervisors = _supervisors_of(agents.values(), teams)
        renamed = f"the node `agent` would be named `{_NEW_NAME[program.language]}`"
        uses = {}
        for call, agent in agents.items():
            leads = supervisors[agent.location]
            own = [f for f in teams[agent.location].facts if f.value.site == agent.location]
            reasons = list(_direct_reasons(own, is_worker=bool(leads)))
            for lead in leads:
                reasons += self._supervisors_reasons(lead, teams[lead])
            objection = f"{reasons[0]}, and {renamed}" if reasons else ""
            uses[call] = AgentUse(objection, tuple(leads))
        return uses

    def _supervisors_reasons(self, place: Location, team: Team) -> Iterator[str]:
        """Yield the ways in which a supervisor's users see inside its workers."""
        site = self._sites.get(place)
        if site is None or place in self._options.declined:
            yield f"its supervisor at {place} was not chosen"
            return
        if site.reads_inner_nodes:
            yield "a reader of its supervisor names a node inside it"
        # As tools, workers' nodes show under other names anyway. `migrate threads` converts the
        # stored threads, but only Python's.
        is_tools = site.target == "tools"
        if site.threads_stored_at and not (is_tools and site.language == "python"):
            where = team.served[0].location if team.served else site.threads_stored_at
            yield f"{where} stores its threads"
        if not is_tools:
            yield from _reasons([fact for fact in team.facts if fact.looks_inside_nodes])


def supervisors_on_react_agent(sites: Iterable[Site], workspace: Workspace) -> Iterator[Finding]:
    """Name each file in which a graph's own supervisor was left on the deprecated function."""
    seen = set()
    for site in sites:
        path = site.location.path
        # Below 1.x, where such a project stays, the function is not deprecated.
        if site.target != "graph" or keeps_versions(site) or path in seen:
            continue
        seen.add(path)
        helper, function = _ON_REACT_AGENT[site.language]
        if helper.encode() in workspace.read(path):
            message = (
                f"`{helper}` runs on the deprecated `{function}`, to keep its nodes: {site.reason}."
            )
            remedy = "Change that code, then run `migrate apply --target tools`."
            yield REACT_WORKER_LEFT.at(site.location, message, remedy=remedy)


def _supervisors_of(
    agents: Iterable[AgentSite], teams: Mapping[Location, Team]
) -> dict[Location, list[Location]]:
    """Return each agent's supervisors: those that the syntax shows, and those that flow does."""
    found = {agent.location: list(agent.supervisors) for agent in agents}
    for site in sorted(teams.keys() - found.keys()):
        for inner in teams[site].nested:
            if inner in found and site not in found[inner]:
                found[inner].append(site)
    return found


def _direct_reasons(facts: list[Fact], *, is_worker: bool) -> Iterator[str]:
    if is_worker:
        facts = [fact for fact in facts if fact.how not in _GUESSES]
    return _reasons(list(filter(_sees_its_nodes, facts)))


def _sees_its_nodes(fact: Fact) -> bool:
    """Tell whether a fact may be about the agent's nodes, and not those of a graph around it."""
    if fact.value.view not in _FROM_OWN_GRAPH or fact.looks_inside_nodes:
        return True
    stream = fact.value.stream
    has_its_tokens = stream is not None and stream.mode == "messages"
    is_lost_sight_of = fact.use is Use.ESCAPE and fact.value.is_runnable
    return has_its_tokens or is_lost_sight_of or fact.use is Use.SAVE


def _reasons(facts: list[Fact]) -> Iterator[str]:
    for fact in sorted(facts, key=lambda fact: fact.place.location):
        if how := noticed_by(fact):
            yield f"{fact.place.location} {how}"
