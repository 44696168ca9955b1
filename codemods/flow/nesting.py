"""Passes facts between supervisors where one is a worker of another."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from codemods.model.facts import Actor, Fact, Insider, Kind, Option, Team, Use, View
from codemods.model.findings import Location

# These are about one graph's own nodes and steps, and show no message of a team inside it.
_OF_THE_GRAPH = (
    Kind.BUILDER,
    Kind.NODE,
    Kind.INTERNALS,
    Kind.UPDATE,
    Kind.STEPS,
    Kind.NEXT,
    Kind.METADATA,
)
_STRUCTURAL_USES = (Use.JUMP, Use.OPTION, Use.EXTEND, Use.GOTO, Use.THREAD, Use.SAVE)


def share_among_nested(teams: dict[Location, Team]) -> None:
    """Give each team the facts of its outer and inner teams that bear on it."""
    inner_of: dict[Location, list[Location]] = {}
    for site, team in teams.items():
        inner_of[site] = [inner for inner in team.nested if inner in teams and inner != site]
    try:
        inner_first = list(TopologicalSorter(inner_of).static_order())
    except CycleError:  # One factory makes teams of teams.
        inner_first = [*teams, *teams]
    for site in inner_first:
        for inner in inner_of[site]:
            _inherit(teams[site], _facts_for_outer(teams[inner]))
    for site in reversed(inner_first):
        for inner in inner_of[site]:
            _inherit(teams[inner], _facts_for_inner(teams[site]))
            teams[inner].runs = list(dict.fromkeys([*teams[inner].runs, *teams[site].runs]))


def _facts_for_outer(inner: Team) -> Iterator[Fact]:
    """The outer conversation passes through the inner team's hooks and workers."""
    for fact in inner.facts:
        is_inside = fact.value.view in (View.HOOK, View.MEMBER)
        if fact.how is Option.OWN_CHECKPOINTS:
            yield fact._replace(how=Option.WORKER_CHECKPOINTS)
        elif fact.use is Use.THREAD:
            yield fact._replace(how=Actor.WORKER)
        elif is_inside and (fact.use not in _STRUCTURAL_USES or fact.how is Option.NAMESPACE):
            yield fact


def _facts_for_inner(outer: Team) -> Iterator[Fact]:
    """The outer team's readers see inner steps if they look inside, or get the full history."""
    for fact in outer.facts:
        stream = fact.value.stream
        shows_steps = outer.full_history or (stream is not None and stream.mode == "messages")
        is_on_messages = not fact.is_about(*_OF_THE_GRAPH) and fact.use not in _STRUCTURAL_USES
        sees_every_run = fact.looks_inside_nodes or fact.how is Insider.TOOL_CALLBACK
        if sees_every_run or (shows_steps and is_on_messages and not fact.value.newest):
            yield fact


def _inherit(team: Team, facts: Iterable[Fact]) -> None:
    """Add one fact of each sort. That is enough to decide, and keeps a deep nesting cheap."""
    sorts = {_sort_of(fact) for fact in team.facts}
    for fact in list(facts):
        if stream := fact.value.stream:
            # No wrap reaches into a nested team, and a plain stream shows none of its steps.
            inside = stream._replace(graph=None) if stream.is_deep else None
            fact = fact._replace(value=fact.value._replace(stream=inside))
        if _sort_of(fact) not in sorts:
            sorts.add(_sort_of(fact))
            team.facts.append(fact)


def _sort_of(fact: Fact) -> object:
    """All that a fact says, less its supervisor and its place."""
    frame = fact.place.frame
    return fact.value[1:], fact.use, fact[3:], frame is not None and frame.is_in_dump
