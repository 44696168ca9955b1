"""Derives scenarios from the old side's team, and from the user's scripts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Any, Literal

from equivalence.discovery.teams import Route, Team, Worker
from equivalence.scenarios.histories import History
from equivalence.scenarios.state import Writes, has_keys, keys_with_reducers
from equivalence.settings import Script

Trouble = Literal["error", "validation", "tool error", "runaway"]
Pause = Literal["interrupt", "added message", "two pauses"]
Content = Literal["blocks", "image", "picture", "citation"]
Strain = Literal["long", "busy", "parallel", "own tools"]
Event = Literal[""] | Content | Strain | Trouble | Pause
Dimension = Literal["tool_calls", "workers", "turns", "depth"]

PAUSES = ("interrupt", "added message", "two pauses")
PARALLEL = ("parallel", "two pauses")
RUNAWAY_LIMIT = 12
FIRST_TOOLS = 3
MAX_TOOLS = 40
# More than the caps that people choose: 5 or 10 calls, the last 10 messages.
MANY_HANDOFFS = 11
# Each handoff makes the library's copy of a list with a reducer four times as long.
HANDOFFS_WITH_REDUCERS = 6
# LangGraph 0.6 allows 25 steps by default, and each stop of a route takes two.
MANY_STOPS, ROOMY_LIMIT = 8, 1000
# The library took 7 steps for these, since only handoffs counted. As tools they take 31.
OWN_CALLS_BEFORE_A_HANDOFF, HANDOFFS_AMONG_OWN_CALLS = 4, 3


@dataclass(frozen=True)
class Turn:
    """One user message, and the script for the models."""

    route: tuple[Route, ...] = ()
    """Workers to reach and supervisors' tools to call, in order."""
    event: Event = ""
    """Trouble and odd answers come at the route's last stop, or with no route at the start."""
    tool_calls: int | None = None
    """For each worker. By default it calls each of its first few tools once."""
    control_tool: str = ""
    """A handoff that a worker makes."""
    user: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)
    tool_results: Mapping[str, str] = field(default_factory=dict)
    tool_arguments: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    expect: str | None = None


@dataclass(frozen=True)
class Scenario:
    """A conversation to run on both sides."""

    name: str
    turns: tuple[Turn, ...]
    optional: bool = False
    """It feeds the app something that it may never meet. If the old app fails, it is skipped."""
    typical: bool = True
    """False for one that strains the app, and would distort the totals."""
    history: History = ""
    writes: Writes = ""
    hosted: bool = False
    """Start at the graph that has the team as a node."""
    grows: Dimension | None = None
    since: int = 1
    """The first version of baselines that holds it."""

    @property
    def events(self) -> set[Event]:
        return {turn.event for turn in self.turns}

    @property
    def pauses(self) -> bool:
        return not self.events.isdisjoint(PAUSES)

    @property
    def is_parallel(self) -> bool:
        return not self.events.isdisjoint(PARALLEL)

    @property
    def step_limit(self) -> int | None:
        if "runaway" in self.events:
            return RUNAWAY_LIMIT
        longest = max(max(len(turn.route), turn.tool_calls or 0) for turn in self.turns)
        return ROOMY_LIMIT if longest > MANY_STOPS else None


def derive(team: Team) -> Iterator[Scenario]:
    leaves = team.leaves()
    routes = tuple(route for route, _ in leaves)
    yield Scenario("direct answer", (Turn(),))
    for route in routes:
        yield Scenario(f"{_name(route)} alone", (Turn((route,)),))
    if not routes:
        return
    own = tuple((*at, tool) for at, one in team.teams() for tool in one.tools[:FIRST_TOOLS])
    chain = tuple(sorted((*own, *routes), key=lambda stop: _position(team, stop)))
    once_more = routes[:1] if len(chain) == 1 else ()
    yield Scenario("chain", (Turn((*chain, *once_more), tool_calls=1),))
    turns = (Turn(routes[:1], tool_calls=1), Turn(routes[-1:], tool_calls=0))
    yield Scenario("two turns", turns)
    yield from _disturbances(team, leaves)
    yield from _strains(team, routes)
    yield from _other_handoffs(team)
    if team.structured:
        yield Scenario("structured output", (Turn(routes[:1], tool_calls=0), Turn()))
    visits = (Turn(routes, tool_calls=0), Turn(routes[:1], tool_calls=0))
    if has_keys(team, "plain"):
        yield Scenario("state keys in and out", visits, optional=True, writes="plain")
    if has_keys(team, "objects"):
        yield Scenario("state keys that hold objects", visits, optional=True, writes="objects")
    if team.host_keys is not None:
        yield Scenario("from the outer graph", (Turn(routes[:1]),), optional=True, hosted=True)
    yield from _easily_lost(routes)
    yield from _own_tools_and_pictures(team, routes)


def growth(team: Team) -> Iterator[Scenario]:
    leaves = sorted(team.leaves(), key=lambda leaf: (not leaf[1].tools, len(leaf[0])))
    if not leaves:
        return
    routes = tuple(route for route, _ in team.leaves())
    first = leaves[0][0]

    def grown(varies: Dimension, size: int, *turns: Turn) -> Scenario:
        return Scenario(f"growth: {varies.replace('_', ' ')} {size}", turns, grows=varies)

    for calls in (1, 3, 6) if leaves[0][1].tools else ():
        yield grown("tool_calls", calls, Turn((first,), tool_calls=calls))
    for count in sorted({min(size, len(routes)) for size in (1, 2, 3, 6)}):
        yield grown("workers", count, Turn(routes[:count], tool_calls=1))
    for count in (1, 2, 4):
        yield grown("turns", count, *[Turn((first,), tool_calls=1)] * count)
    for depth, route in sorted({len(route): route for route in reversed(routes)}.items()):
        yield grown("depth", depth, Turn((route,), tool_calls=1))


def from_script(script: Script, team: Team) -> Scenario | None:
    """Make a scenario of a user's script. None if it names what this team does not have."""
    stops = [route for route, _ in team.walk()]
    stops += [(*at, t) for at, one in team.teams() for t in (*one.tools, *one.control_tools)]
    known = {**{stop[-1]: stop for stop in reversed(stops)}, **{_name(s): s for s in stops}}
    if any(stop not in known for turn in script.turns for stop in turn.route):
        return None
    turns = tuple(
        Turn(
            route=tuple(known[stop] for stop in turn.route),
            user=turn.user,
            answers=turn.answers,
            tool_results=turn.tool_results,
            tool_arguments=turn.tool_arguments,
            expect=turn.expect,
        )
        for turn in script.turns
    )
    return Scenario(f"script: {script.name}", turns)


def _disturbances(team: Team, leaves: list[tuple[Route, Worker]]) -> Iterator[Scenario]:
    """Yield failures for every worker, and each other disturbance for the deepest that suits it."""

    def once(name: str, route: Route, event: Event, *, optional: bool = False) -> Scenario:
        turn = Turn((route,), event, tool_calls=0 if event in ("error", "validation") else 1)
        return Scenario(name.format(_name(route)), (turn,), optional)

    ranked = sorted(leaves, key=lambda leaf: (not leaf[1].tools, -len(leaf[0])))
    first, worker = ranked[0]
    yield once("interrupt and resume in {}", first, "interrupt")
    again = (Turn((first,), "error", tool_calls=0), Turn((first,), tool_calls=0))
    yield Scenario(f"{_name(first)} fails, then another turn", again)
    for route, _ in ranked[1:]:
        yield once("{} fails", route, "error")
    for route in [route for route, one in ranked if one.tools]:
        yield once("a tool of {} fails", route, "tool error")
    if worker.tools:
        yield Scenario(f"{_name(first)} runs away", (Turn((first,), "runaway"),))
    for tool in team.tools[:1]:
        yield once("the supervisor's {} fails", (tool,), "tool error")
    yield Scenario("the supervisor's model fails", (Turn(event="error"),))
    blocks = (Turn((first,), "blocks", tool_calls=0),)
    yield Scenario(f"{_name(first)} answers in content blocks", blocks, True, False, "mixed")
    for route in [route for route, worker in ranked if worker.custom][:1]:
        yield once("{} raises a validation error", route, "validation")
        yield once("{} answers with an image", route, "image", optional=True)


def _strains(team: Team, routes: tuple[Route, ...]) -> Iterator[Scenario]:
    # Backwards, so that each worker that led the chain is now shown the others' answers.
    backwards = Turn(routes[::-1], "long", tool_calls=0)
    yield Scenario("long conversation", (backwards,), True, False, "long")
    count = HANDOFFS_WITH_REDUCERS if keys_with_reducers(team) else MANY_HANDOFFS
    again = Turn(tuple(islice(cycle(routes), count)), "busy", tool_calls=0)
    yield Scenario("back and forth", (again,), optional=True, typical=False)
    if pair := _pair(routes):
        at_once = Turn(pair, "parallel", tool_calls=0)
        yield Scenario("two handoffs at once", (at_once,), optional=True, typical=False)
    for route, worker in team.leaves():
        if len(worker.tools) > FIRST_TOOLS:
            every = Turn((route,), tool_calls=min(len(worker.tools), MAX_TOOLS))
            yield Scenario(f"{_name(route)} uses every tool", (every,), typical=False)
    for at, one in team.teams():
        if len(one.tools) > FIRST_TOOLS:
            every = Turn(tuple((*at, tool) for tool in one.tools[:MAX_TOOLS]))
            name = _name((*at, one.supervisor))
            yield Scenario(f"{name} uses every tool", (every,), typical=False)


def _easily_lost(routes: tuple[Route, ...]) -> Iterator[Scenario]:
    first = max(routes, key=len)
    turns = {
        f"{_name(first)} cites a source": Turn((first,), "citation", tool_calls=0),
        # The second visit shows whether the worker, too, gets a valid conversation afterwards.
        "a message added during a pause": Turn((first, first), "added message", tool_calls=1),
        "two pauses at once": Turn(_pair(routes), "two pauses", tool_calls=0),
    }
    for name, turn in turns.items():
        if turn.route:
            yield Scenario(name, (turn,), optional=True, typical=False, since=2)


def _own_tools_and_pictures(team: Team, routes: tuple[Route, ...]) -> Iterator[Scenario]:
    turns = {f"{_name(routes[0])} draws a picture": Turn(routes[:1], "picture", tool_calls=0)}
    for at, one in team.teams():
        if one.tools and one.leaves():
            own_calls = ((*at, one.tools[0]),) * OWN_CALLS_BEFORE_A_HANDOFF
            route = (*own_calls, (*at, *one.leaves()[0][0])) * HANDOFFS_AMONG_OWN_CALLS
            name = f"{_name((*at, one.supervisor))} often uses its own tools"
            turns[name] = Turn(route, "own tools", tool_calls=0)
    for name, turn in turns.items():
        yield Scenario(name, (turn,), optional=True, typical=False, since=3)


def _pair(routes: tuple[Route, ...]) -> tuple[Route, ...]:
    """Pick two stops under different workers of the top-level supervisor, or none."""
    pair = tuple({route[0]: route for route in routes}.values())[:2]
    return pair if len(pair) == 2 else ()


def _other_handoffs(team: Team) -> Iterator[Scenario]:
    for at, one in team.teams():
        before = tuple((*at, *route) for route, _ in one.leaves()[:1])
        for tool in one.control_tools:
            yield Scenario(
                f"{_name((*at, one.supervisor))} uses {tool}", (Turn((*before, (*at, tool))),)
            )
    for route, worker in team.leaves():
        for tool in worker.control_tools:
            yield Scenario(f"{_name(route)} uses {tool}", (Turn((route,), control_tool=tool),))


def _position(team: Team, stop: Route) -> tuple[int, ...]:
    """Rank a stop, so that in a chain each supervisor calls its tools and then its workers."""
    names = [worker.name for worker in team.workers]
    if stop[0] not in names:
        return (-1,)
    nested = team.workers[names.index(stop[0])].team
    return (names.index(stop[0]), *(_position(nested, stop[1:]) if nested else ()))


def _name(route: Route) -> str:
    return "/".join(route)
