"""The entry to the flow analysis: from a project's programs to the facts about each supervisor."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from codemods.flow import clients
from codemods.flow.analysis import Analysis, lost
from codemods.flow.cells import TooMuchCode
from codemods.flow.groups import Group, find_groups, with_importers
from codemods.flow.nesting import share_among_nested
from codemods.model import ir
from codemods.model.facts import Escape, Fact, Kind, Team, Use, Value, place_at
from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS, bytes_of
from codemods.model.findings import Location
from codemods.model.served import ServedGraph
from codemods.model.tree import SourceTree, folders_above

Result = TypeVar("Result")

# The budget of one connected group of supervisors.
MAX_STEPS = 1_000_000
# The files that make a folder something to install, import or deploy.
_PACKAGING = (
    "__init__.py",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "Pipfile",
    "package.json",
    "Dockerfile",
)
# A query for the columns in which LangGraph's checkpointers keep messages.
_QUERY_OF_MESSAGES = re.compile(
    rb"select\s[^;]{0,300}?(?:(?<!\()\*|\b(?:checkpoint|blob|value|metadata)\b)[^;]{0,300}?"
    rb"\bfrom\W+(?:\w+\W+)?(?:checkpoints|checkpoint_blobs|checkpoint_writes|writes)\b",
    re.IGNORECASE,
)


def find_teams(
    programs: Sequence[ir.Program], tree: SourceTree, served: Sequence[ServedGraph]
) -> dict[Location, Team]:
    """Follow every supervisor of the programs, and give its team by its place."""
    teams: dict[Location, Team] = {}
    served_graphs: dict[str, list[Value]] = defaultdict(list)
    attempts = _Attempts()
    for program in programs:
        if not program.sites:
            continue
        found: dict[Location, Team] = {}
        for group in find_groups(program, tree, served):
            found |= _follow_supervisors(attempts, program, group, served_graphs)
        _add_unseen_callers(found, program, tree)
        teams |= found
    for program in programs:
        for fact in _follow_clients(attempts, program, tree, served_graphs):
            if fact.value.site in teams:
                teams[fact.value.site].facts.append(fact)
    _add_queries(teams, tree)
    share_among_nested(teams)
    return teams


class _Attempts:
    """Runs the analysis of a group, and runs it again on fewer files if its budget is used up."""

    def __init__(self) -> None:
        self._failures = 0

    def run(
        self, program: ir.Program, group: Group, solve: Callable[[Analysis], Result]
    ) -> Result | None:
        # Where many groups import one large package, each would spend its whole budget on that.
        first_budget = MAX_STEPS if self._failures < 2 else MAX_STEPS / 10
        for horizon, budget in ((float("inf"), first_budget), (1, MAX_STEPS)):
            try:
                return solve(Analysis(program, group, horizon, budget))
            except (TooMuchCode, RecursionError):
                self._failures += 1
        return None


def _follow_supervisors(
    attempts: _Attempts, program: ir.Program, group: Group, served_graphs: dict[str, list[Value]]
) -> dict[Location, Team]:
    """Find the teams of one group, and add those that a server has to `served_graphs`."""

    def solve(analysis: Analysis) -> dict[Location, Team]:
        teams = analysis.teams()
        for graph_id, graphs in analysis.served_graphs.items():
            served_graphs[graph_id] += graphs
        return teams

    return attempts.run(program, group, solve) or {site: lost(site) for site in group.sites}


def _follow_clients(
    attempts: _Attempts,
    program: ir.Program,
    tree: SourceTree,
    served_graphs: dict[str, list[Value]],
) -> list[Fact]:
    """Follow the served graphs into the program's clients, whichever language serves them."""
    paths = tree.containing(clients.MARKS, program.endings) if served_graphs else []
    if not paths:
        return []
    group = Group([], with_importers(program, paths))
    facts = attempts.run(program, group, lambda analysis: analysis.facts_of_clients(served_graphs))
    if facts is not None:
        return facts
    place = place_at(Location(paths[0]))
    return [Fact(graph, Use.LOST, place) for graphs in served_graphs.values() for graph in graphs]


def _add_queries(teams: dict[Location, Team], tree: SourceTree) -> None:
    """Record the SQL that reads stored threads, for each team that has a lasting checkpointer."""
    stored = [site for site, team in teams.items() if any(team.savers.values())]
    if not stored:
        return
    for path in tree.containing([b"checkpoint"], (*PYTHON_ENDINGS, *SCRIPT_ENDINGS, ".sql")):
        data = bytes_of(tree, path)
        if query := _QUERY_OF_MESSAGES.search(data):
            place = place_at(Location(path, data.count(b"\n", 0, query.start()) + 1))
            for site in stored:
                fact = Fact(Value(site, Kind.GRAPH), Use.ESCAPE, place, Escape.SQL)
                teams[site].facts.append(fact)


def _add_unseen_callers(teams: dict[Location, Team], program: ir.Program, tree: SourceTree) -> None:
    """Record that a graph which nothing here runs is run from elsewhere."""
    nested = {site for team in teams.values() for site in team.nested}
    for site, team in teams.items():
        escapes = any(fact.use is Use.ESCAPE for fact in team.facts)
        if team.is_run or escapes or site in nested or _is_loose_script(site.path, program, tree):
            continue
        graph = Value(site, Kind.GRAPH)
        team.facts.append(Fact(graph, Use.ESCAPE, place_at(site), Escape.NEVER_RUN))


def _is_loose_script(path: str, program: ir.Program, tree: SourceTree) -> bool:
    """Whether nothing suggests that other code may load the file."""
    for folder in folders_above(path):
        if any(tree.exists(posixpath.join(folder, name)) for name in _PACKAGING):
            return False
    is_imported = any(program.importers(path))
    return not is_imported and not tree.containing(program.loaders, program.endings)
