"""The entry to the flow analysis: from a project's programs to the facts about each supervisor."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress

from codemods.flow.analysis import Analysis, lost
from codemods.flow.cells import TooMuchCode
from codemods.flow.groups import Group, find_groups
from codemods.flow.nesting import share_among_nested
from codemods.model import ir
from codemods.model.facts import Escape, Fact, Kind, Team, Use, Value, place_at
from codemods.model.findings import Location
from codemods.model.served import ServedGraph
from codemods.model.tree import SourceTree, folders_above

# How many imports away a file may be. Where following all takes too long, the second is tried.
_HORIZONS = (float("inf"), 1)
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


def find_teams(
    programs: Sequence[ir.Program], tree: SourceTree, served: Sequence[ServedGraph]
) -> dict[Location, Team]:
    """Follow every supervisor of the programs, and give its team by its place."""
    teams: dict[Location, Team] = {}
    for program in programs:
        if not program.sites:
            continue
        found: dict[Location, Team] = {}
        for group in find_groups(program, tree, served):
            found |= _analyse(program, group)
        _add_unseen_callers(found, program, tree)
        teams |= found
    share_among_nested(teams)
    return teams


def _analyse(program: ir.Program, group: Group) -> dict[Location, Team]:
    for horizon in _HORIZONS:
        with suppress(TooMuchCode, RecursionError):
            return Analysis(program, group, horizon).teams()
    return {site: lost(site) for site in group.sites}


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
