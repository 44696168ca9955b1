"""The code around a supervisor that depends on its workers being nodes."""

import ast
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from codemods.codes import couplings as codes
from codemods.findings import Finding, Location
from codemods.python.calls import SupervisorCall
from codemods.python.couplings.insiders import bound_to_the_graph, states_inside
from codemods.python.couplings.links import Links
from codemods.python.couplings.search import Search
from codemods.python.couplings.shapes import Kind, Value, View
from codemods.python.couplings.strays import Strays
from codemods.python.couplings.teams import Team, describe_team
from codemods.python.couplings.trail import Trail, block_of
from codemods.python.couplings.verdicts import Verdicts, as_coupling, place, quote
from codemods.python.project import Project, Ref
from codemods.python.source import Module
from codemods.sites import Coupling

MAX_NOTES = 3


@dataclass(frozen=True)
class Readers:
    couplings: list[Coupling]
    # These apply only if the supervisor's workers become tools.
    notes: list[Finding]
    # Every `.compile(...)` of this builder that was found.
    compiles: list[tuple[Module, ast.Call]]


@dataclass(eq=False)
class _Subject:
    call: SupervisorCall
    team: Team
    trail: Trail
    couplings: list[Coupling]

    @property
    def is_lost(self) -> bool:
        """Whether the graph may be run by code that the search did not reach."""
        return not self.trail.runs or bool(self.trail.exits)


def find_readers(project: Project, calls: Sequence[SupervisorCall]) -> list[Readers]:
    """What reads each supervisor, in the order of `calls`."""
    if not calls:
        return []
    links = Links(project)
    search = Search(links, calls)
    bound = bound_to_the_graph(search, list(calls))
    subjects = [
        _Subject(
            call, describe_team(links, call), search.follow(_seeds(search, call)), bound[call.node]
        )
        for call in calls
    ]
    _join_nested_teams(subjects)
    strays = Strays(search, [subject.trail for subject in subjects])
    for subject in subjects:
        team, trail, lost = subject.team, subject.trail, subject.is_lost
        subject.couplings += Verdicts(links, team, trail).couplings(dict.fromkeys(trail.readings))
        subject.couplings += Verdicts(links, team, strays.trail, lost).couplings(
            strays.readings(team, lost)
        )
        if trail.cut_short:
            evidence = "the graph goes through more code than the search follows"
            subject.couplings.append(Coupling(codes.SUBGRAPH_STATE, _place(subject.call), evidence))
    _add_wording_tests(strays, subjects)
    return [_readers(subject) for subject in subjects]


def _seeds(search: Search, call: SupervisorCall) -> Iterator[tuple[Ref, Value]]:
    yield Ref(call.module, call.node), Value(Kind.BUILDER)
    yield from states_inside(search, call)


def _join_nested_teams(subjects: list[_Subject]) -> None:
    """A reader of an outer team may look for the members of an inner one."""
    by_call = {subject.call.node: subject for subject in subjects}
    for inner in subjects:
        for call, among_agents, value in inner.trail.arrivals:
            if among_agents and value.kind is Kind.GRAPH and call in by_call:
                by_call[call].team.take_in(inner.team)


def _add_wording_tests(strays: Strays, subjects: list[_Subject]) -> None:
    by_block: dict[ast.AST, list[_Subject]] = defaultdict(list)
    for subject in subjects:
        for block in subject.trail.blocks:
            by_block[block].append(subject)
    for reading, unreached in strays.wording_tests():
        owners = _nearest(reading.ref, subjects) if unreached else by_block[block_of(reading.ref)]
        for subject in owners:
            subject.couplings.append(as_coupling(reading))


def _nearest(reader: Ref, subjects: list[_Subject]) -> list[_Subject]:
    """The supervisors that were lost, and those that share the most folders with the reader."""

    def shared(subject: _Subject) -> int:
        return len(posixpath.commonpath([subject.call.module.path, reader.module.path]))

    most = max(map(shared, subjects))
    return [subject for subject in subjects if subject.is_lost or shared(subject) == most]


def _readers(subject: _Subject) -> Readers:
    couplings = {(c.code, c.location.path, c.location.line): c for c in reversed(subject.couplings)}
    compiles = [(ref.module, ref.node) for ref in dict.fromkeys(subject.trail.compiles)]
    return Readers(
        couplings=sorted(couplings.values(), key=_importance),
        notes=list(dict.fromkeys(_notes(subject)))[:MAX_NOTES],
        compiles=[(module, node) for module, node in compiles if isinstance(node, ast.Call)],
    )


def _importance(coupling: Coupling) -> tuple[bool, bool, Location, str]:
    """The first coupling is given as the reason for the target."""
    in_tests = "test" in coupling.location.path
    return coupling.code not in codes.STRUCTURAL, in_tests, coupling.location, coupling.code.id


def _notes(subject: _Subject) -> Iterator[Finding]:
    for site, value in subject.trail.exits[:1]:
        if value.view is View.TEAM:
            message = f"{quote(site)} hands the graph to a library, whose readers cannot be seen."
            yield codes.OUTSIDE_READERS.at(place(site), message)
    for reading in subject.trail.readings:
        if reading.code is codes.OUTPUT_CHANGES:
            yield reading.code.at(place(reading.ref))


def _place(call: SupervisorCall) -> Location:
    return call.module.location(call.node)
