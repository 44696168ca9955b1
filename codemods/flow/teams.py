"""The facts about each supervisor of a program, with those that nested teams share."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from codemods.flow.analysis import Analysis, lost
from codemods.flow.cells import TooMuchCode
from codemods.model import ir
from codemods.model.facts import Fact, Kind, Place, Spot, Team, Use, Value, View
from codemods.model.files import bytes_of, holds_helpers
from codemods.model.findings import Location
from codemods.model.tree import SourceTree, folders_above

SERVES = "serves the graph to clients that cannot be seen"
# Where following every import takes too long, the more distant files count as out of sight.
_HORIZONS = (float("inf"), 1)
_PACKAGING = (
    "__init__.py",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "Pipfile",
    "package.json",
    "Dockerfile",
)
_SETTINGS = (".json", ".yaml", ".yml", ".toml")
_OF_THE_GRAPH = (
    Kind.BUILDER,
    Kind.NODE,
    Kind.INTERNALS,
    Kind.UPDATE,
    Kind.STEPS,
    Kind.NEXT,
    Kind.METADATA,
)


def find_teams(program: ir.Program, tree: SourceTree) -> dict[Location, Team]:
    sites = program.sites
    if not sites:
        return {}
    importing = _importing(program, (site.path for site in sites))
    # A jump matters even in a file that no import leads to, if a worker is loaded by name.
    jumping = [
        p
        for p in tree.containing([b"langgraph"], program.endings)
        if b"Command.PARENT" in bytes_of(tree, p)
    ]
    roots = [*importing, *(path for path in jumping if not holds_helpers(tree, path))]
    unseen = dict(_loaded_unseen(program, tree, importing))
    teams = {site: lost(site) for site in sites}
    for horizon in _HORIZONS:
        with suppress(TooMuchCode, RecursionError):
            teams = Analysis(program, roots, horizon).teams(sites, unseen)
            break
    for team in teams.values():
        team.is_served = any(fact.detail == SERVES for fact in team.facts)
    _add_unseen_callers(teams, program, tree)
    _share_among_nested(teams)
    return teams


def _importing(program: ir.Program, paths: Iterable[str]) -> list[str]:
    """These files, and those that import them, however indirectly."""
    found = dict.fromkeys(paths)
    waiting = list(found)
    while waiting:
        more = [path for path in program.importers(waiting.pop()) if path not in found]
        found.update(dict.fromkeys(more))
        waiting += more
    return list(found)


def _loaded_unseen(
    program: ir.Program, tree: SourceTree, paths: Sequence[str]
) -> Iterator[tuple[str, tuple[Location, str]]]:
    """The files that a server, a loader or a file that cannot be read may take a graph from."""
    words = {path: _module_name(path).encode() for path in paths}
    unreadable = "cannot be read, and may use the graph"
    for word in set(words.values()):
        named = [path for path in paths if words[path] == word]
        for other in tree.containing([word], program.endings):
            if other in program.unreadable or not (data := bytes_of(tree, other)):
                how = unreadable
            elif any(loader in data for loader in program.loaders):
                how = "may load the graph by name"
            else:
                continue
            yield from ((path, (Location(other), how)) for path in named if path != other)
        for other in tree.out_of_reach(word, program.endings):
            yield from ((path, (Location(other), unreadable)) for path in named)
    for settings in tree.containing([b"graphs"], _SETTINGS):
        data = bytes_of(tree, settings)
        for path, word in words.items():
            if posixpath.basename(path).encode() + b":" in data or b"." + word + b":" in data:
                yield path, (Location(settings), SERVES)


def _add_unseen_callers(teams: dict[Location, Team], program: ir.Program, tree: SourceTree) -> None:
    """What nothing here runs is run from elsewhere, unless the project is one loose script."""
    nested = {site for team in teams.values() for site in team.nested}
    for site, team in teams.items():
        if team.is_run or site in nested or any(fact.use is Use.ESCAPE for fact in team.facts):
            continue
        folders = folders_above(site.path)
        if (
            any(tree.exists(posixpath.join(up, name)) for up in folders for name in _PACKAGING)
            or any(program.importers(site.path))
            or tree.containing(program.loaders, program.endings)
        ):
            how = "makes a graph that nothing in the project runs"
            team.facts.append(
                Fact(Value(site, Kind.GRAPH), Use.ESCAPE, Place(Spot(site), None), how)
            )


def _module_name(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if name in ("__init__", "index") and folder else name


def _share_among_nested(teams: dict[Location, Team]) -> None:
    inner_of = {
        site: [n for n in team.nested if n in teams and n != site] for site, team in teams.items()
    }
    try:
        inner_first = list(TopologicalSorter(inner_of).static_order())
    except CycleError:  # One factory makes teams of teams.
        inner_first = [*teams, *teams]
    for site in inner_first:
        for inner in inner_of[site]:
            # The outer conversation passes through the inner team's hooks and workers.
            _inherit(teams[site], (f for f in teams[inner].facts if _reads_from_inside(f)))
            _inherit(
                teams[site],
                (
                    f._replace(detail="worker_checkpoints")
                    for f in teams[inner].facts
                    if f.detail == "own_checkpoints"
                ),
            )
    for site in reversed(inner_first):
        for inner in inner_of[site]:
            _inherit(teams[inner], (f for f in teams[site].facts if _sees_inner(f, teams[site])))


def _reads_from_inside(fact: Fact) -> bool:
    return fact.value.view in (View.HOOK, View.MEMBER) and fact.use not in (Use.JUMP, Use.OPTION)


def _sees_inner(fact: Fact, outer: Team) -> bool:
    stream = fact.value.stream
    if (stream and stream.is_deep) or fact.detail in ("subgraphs", "checkpoint_ns"):
        return True
    is_on_messages = not fact.is_about(*_OF_THE_GRAPH) and fact.use not in (
        Use.JUMP,
        Use.OPTION,
        Use.CALL,
    )
    shows_steps = outer.full_history or (stream is not None and stream.mode == "messages")
    return shows_steps and is_on_messages and not fact.value.newest


def _inherit(team: Team, facts: Iterable[Fact]) -> None:
    """One fact of each sort is enough to decide, and keeps a deep nesting cheap."""
    sorts = {_sort(fact) for fact in team.facts}
    for fact in list(facts):
        if stream := fact.value.stream:
            # No wrap reaches into a nested team, and a plain stream shows none of its steps.
            inside = stream._replace(graph=None) if stream.is_deep else None
            fact = fact._replace(value=fact.value._replace(stream=inside))
        if _sort(fact) not in sorts:
            sorts.add(_sort(fact))
            team.facts.append(fact)


def _sort(fact: Fact) -> object:
    return fact.value[1:], fact.use, fact.detail, fact.texts, fact.numbers, fact.is_open
