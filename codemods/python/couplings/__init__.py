"""The code around a supervisor that depends on its workers being nodes."""

import ast
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from codemods.knowledge.codes import couplings as codes
from codemods.model.findings import Finding, Location
from codemods.model.sites import Coupling
from codemods.python.calls import SupervisorCall
from codemods.python.couplings.insiders import attachments, bound_to_the_graph, states_inside
from codemods.python.couplings.links import Links
from codemods.python.couplings.rewrites import Rewrite, rewrite_of
from codemods.python.couplings.search import Search
from codemods.python.couplings.shapes import Kind, Value, View
from codemods.python.couplings.strays import Strays
from codemods.python.couplings.teams import Team, describe_team
from codemods.python.couplings.trail import Trail, block_of
from codemods.python.couplings.verdicts import Verdicts, as_coupling, place, quote
from codemods.python.project import Project, Ref
from codemods.python.source import Module

MAX_NOTES = 3


@dataclass(frozen=True)
class Readers:
    couplings: list[Coupling]
    # These apply only if the supervisor's workers become tools.
    notes: list[Finding]
    # Every `.compile(...)` of this builder that was found.
    compiles: list[tuple[Module, ast.Call]]
    # Edits to make as tools. They are offered only where they leave no coupling.
    rewrites: list[Rewrite] = field(default_factory=list)


@dataclass(eq=False)
class _Subject:
    call: SupervisorCall
    team: Team
    trail: Trail
    couplings: list[Coupling]
    rewrites: dict[Coupling, Rewrite] = field(default_factory=dict)

    def may_reach(self, reader: Ref) -> bool:
        """Nothing leaves a notebook, except for code that runs it by its name."""
        home = self.call.module
        if not home.is_notebook or reader.module is home:
            return True
        return posixpath.basename(home.path) in reader.module.text


def find_readers(project: Project, calls: Sequence[SupervisorCall]) -> list[Readers]:
    """What reads each supervisor, in the order of `calls`, which are all of the project's."""
    if not calls:
        return []
    links = Links(project)
    search = Search(links, calls)
    bound = bound_to_the_graph(search, calls)
    subjects = [
        _Subject(call, describe_team(links, call), _follow(search, call), bound[call.node])
        for call in calls
    ]
    _join_nested_teams(subjects)
    strays = Strays(search, [subject.trail for subject in subjects])
    for subject in subjects:
        _add_own_readers(links, subject)
        _add_stray_readers(links, subject, strays)
    _add_wording_tests(strays, subjects)
    _withdraw_shared_rewrites(subjects)
    served = any(posixpath.basename(path) == "langgraph.json" for path in project.tree.paths())
    return [_readers(subject, _notes(search, subject, served)) for subject in subjects]


def _follow(search: Search, call: SupervisorCall) -> Trail:
    builder = (Ref(call.module, call.node), Value(Kind.BUILDER))
    return search.follow([builder], states_inside(search, call))


def _join_nested_teams(subjects: list[_Subject]) -> None:
    """A reader of an outer team may look for the members of an inner one."""
    by_call = {subject.call.node: subject for subject in subjects}
    for inner in subjects:
        for call, among_agents, value in inner.trail.arrivals:
            if among_agents and value.kind is Kind.GRAPH and call in by_call:
                by_call[call].team.take_in(inner.team)


def _add_own_readers(links: Links, subject: _Subject) -> None:
    team, trail = subject.team, subject.trail
    verdicts = Verdicts(links, team, trail, trail)
    for reading in dict.fromkeys(trail.readings):
        for coupling in verdicts.couplings(reading):
            subject.couplings.append(coupling)
            if rewrite := rewrite_of(links, team, trail, reading):
                subject.rewrites[coupling] = rewrite
    if trail.cut_short:
        evidence = "the graph goes through more code than the search follows"
        where = subject.call.module.location(subject.call.node)
        subject.couplings.append(Coupling(codes.SUBGRAPH_STATE, where, evidence))


def _add_stray_readers(links: Links, subject: _Subject, strays: Strays) -> None:
    verdicts = Verdicts(links, subject.team, subject.trail, strays.trail)
    for reading in strays.readings(subject.team, subject.trail):
        if subject.may_reach(reading.ref):
            subject.couplings += verdicts.couplings(reading)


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
    shared = {
        subject: len(posixpath.commonpath([subject.call.module.path, reader.module.path]))
        for subject in subjects
        if subject.may_reach(reader)
    }
    most = max(shared.values(), default=0)
    return [subject for subject in shared if subject.trail.is_lost or shared[subject] == most]


def _withdraw_shared_rewrites(subjects: list[_Subject]) -> None:
    """A reader of two supervisors cannot be changed for one: the other may keep its nodes."""
    reached = Counter(
        node for subject in subjects for node in {read.ref.node for read in subject.trail.readings}
    )
    for subject in subjects:
        if any(reached[edit.module.parents[edit.node]] > 1 for edit in subject.rewrites.values()):
            subject.rewrites.clear()


def _readers(subject: _Subject, remarks: Iterator[Finding]) -> Readers:
    undone = all(coupling in subject.rewrites for coupling in subject.couplings)
    rewrites = list(dict.fromkeys(subject.rewrites.values())) if undone else []
    left = [] if undone else subject.couplings
    couplings = {(c.code, c.location.path, c.location.line): c for c in reversed(left)}
    notes = list(dict.fromkeys(remarks))[:MAX_NOTES]
    notes += [codes.READER_REWRITTEN.at(edit.module.location(edit.node)) for edit in rewrites]
    compiles = [(ref.module, ref.node) for ref in dict.fromkeys(subject.trail.compiles)]
    return Readers(
        couplings=sorted(couplings.values(), key=_importance),
        notes=notes,
        compiles=[(module, node) for module, node in compiles if isinstance(node, ast.Call)],
        rewrites=rewrites,
    )


def _importance(coupling: Coupling) -> tuple[bool, bool, Location, str]:
    """The first coupling is given as the reason for the target."""
    in_tests = "test" in coupling.location.path
    return coupling.code not in codes.STRUCTURAL, in_tests, coupling.location, coupling.code.id


def _notes(search: Search, subject: _Subject, served: bool) -> Iterator[Finding]:
    trail = subject.trail
    for extras in attachments(search, subject.call)[:1]:
        message = "A worker attaches this to its message. As tools, only the content comes back."
        yield codes.OUTSIDE_READERS.at(place(extras), message)
    if exits := [site for site, value in trail.exits if value.view is View.TEAM]:
        message = f"{quote(exits[0])} hands the graph to a library, whose readers cannot be seen."
        yield codes.OUTSIDE_READERS.at(place(exits[0]), message)
    elif served and not trail.is_run and not trail.arrivals:
        yield codes.OUTSIDE_READERS.at(subject.call.module.location(subject.call.node))
    shown = (place(read.ref) for read in trail.readings if read.code is codes.OUTPUT_CHANGES)
    for location in {(at.path, at.line): at for at in shown}.values():
        yield codes.OUTPUT_CHANGES.at(location)
