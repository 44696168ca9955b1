"""Judges a migration in which, by the user's choice, each worker is a plain tool with a task.

Both traces are cut down to what a plain wrapper keeps. What still differs fails, and all other
differences are accepted.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from equivalence.compare.differences import RESPONSE_KEYS, difference, parts_of, slug
from equivalence.discovery.matching import Subject
from equivalence.discovery.teams import Team
from equivalence.results import Difference, SupervisorResult
from equivalence.scenarios.catalog import Scenario
from equivalence.scenarios.markers import CITATION, USER
from equivalence.scenarios.trace import Ending, Seen, Setup, Step, Trace

Comparison = Callable[[Trace, Trace], list[Difference]]

QUOTED = re.compile(r"<(?:[^<>]*'s |an earlier )[^<>]*>(?: \.\.\. <[^<>]*>)*")
NOT_TEXT = ("media", "hidden reasoning", CITATION)
AT_ONCE = "The supervisor's model may now call several workers at once, and each may pause."
FAILURES = "A worker's failures are handled in another way, and may leave a call unanswered."
LIMIT = "A recursion limit from the caller may no longer bind the workers."
# By scenario: a plain wrapper changes how these go, from start to end.
EVENTS = {
    "parallel": ("parallel calls", AT_ONCE),
    "two pauses": ("parallel calls", AT_ONCE),
    "error": ("failures", FAILURES),
    "tool error": ("failures", FAILURES),
    "validation": ("failures", FAILURES),
    "runaway": ("limit", LIMIT),
    "own tools": ("own tools", "The supervisor's own tool calls count against the step limit."),
    "added message": ("pauses", "A message added during a pause may come before a call's result."),
}
KINDS = {
    "tool": ("tools", "The workers' tools have other names, descriptions or arguments."),
    "setting": ("parallel calls", AT_ONCE),
    "key": ("state", "State keys no longer pass between the supervisor and its workers."),
}
VIEW = ("view", "Workers see only a written task, and only their answer's text comes back.")
CROSSES = (":task:context:view", ":task:context:state")
CROSSING = (
    (r"user-message|an-earlier-message|user-caption|caller-system", "the user's conversation"),
    (r"-answer$|-own-text$", "other agents' answers"),
    (r"^result-of-|-arguments-for-", "other agents' tool calls and results"),
    (r"^media$", "images and files"),
    (r"-citation$", "citations"),
)


def judged(
    compare: Comparison, old: Trace, new: Trace, scenario: Scenario, team: Team
) -> list[Difference]:
    """Compare two runs, and accept the differences that come with a plain wrapper."""
    turn, found = scenario.turns[0], compare(old, new)
    if turn.event in EVENTS and turn.route:
        return [_accepted(one, EVENTS[turn.event]) for one in found]
    wrapper = _Wrapper(team, old, new)
    failing = [*wrapper.without_a_task(new), *compare(wrapper.keeps(old), wrapper.keeps(new))]
    ids = {one.id for one in failing}
    rest = (one for one in found if one.id not in ids)
    return [*failing, *(_accepted(one, KINDS.get(parts_of(one)[1], VIEW)) for one in rest)]


def summaries(found: Iterable[Difference]) -> Iterator[Difference]:
    """Yield one accepted difference for each group of those that `judged` accepted."""
    causes = {one.cause.rpartition(":")[2] for one in found if one.accepted}
    for subject, text in dict((VIEW, *KINDS.values(), *EVENTS.values())).items():
        if slug(subject) in causes:
            yield replace(difference("task", "context", subject, text), accepted=True)


def no_longer_crossing(results: Iterable[tuple[Subject, SupervisorResult]]) -> tuple[str, ...]:
    """Say in words what no longer crosses a handoff, from what `judged` accepted."""
    phrases = []
    for subject, result in results:
        team = subject.team
        ways = {(*route, one.supervisor): "to the supervisor" for route, one in team.teams()}
        ways |= {route: "to workers" for route, _ in team.leaves()}
        way_to = {slug("/".join(route)): way for route, way in ways.items()}
        found = (one for run in result.scenarios for one in run.differences)
        for agent, kind, what in (parts_of(one) for one in found if one.cause.endswith(CROSSES)):
            if kind == "key":
                phrases.append(f"the state key {what}")
            elif kind == "lost" and agent in way_to:
                named = (words for form, words in CROSSING if re.search(form, what))
                phrases += (f"{words}, {way_to[agent]}" for words in named)
    return tuple(dict.fromkeys(phrases))


def _accepted(found: Difference, group: tuple[str, str]) -> Difference:
    return replace(found, accepted=True, cause=f"task:context:{slug(group[0])}")


class _Wrapper:
    """What a plain wrapper lets through, in one scenario."""

    def __init__(self, team: Team, old: Trace, new: Trace) -> None:
        self._tools = {worker.tool for _, worker in team.walk()}
        self._workers = ["/".join(route) for route, _ in team.walk()]
        self._workings = [*old.workings.items(), *new.workings.items()]

    def without_a_task(self, new: Trace) -> Iterator[Difference]:
        started = (step for step in new.steps if step.kind == "input")
        lacking = (s.agent for s in started if not any(map(self._is_task, s.seen)))
        for agent in dict.fromkeys(lacking):
            text = f"{agent} gets neither the whole of its task nor the user's message."
            yield difference(agent, "lost", "task", text)

    def keeps(self, trace: Trace) -> Trace:
        inherited: dict[str, set[str]] = {}
        steps = []
        for step in trace.steps:
            if step.kind == "input":
                inherited[step.agent] = {seen.label for seen in step.seen}
                steps.append(Step(step.agent, step.kind))
                continue
            within = [worker for worker in self._workers if _is_within(step.agent, worker)]
            hidden = set[str]().union(*(inherited.get(worker, ()) for worker in within))
            # Of a worker that is no graph, it is not known what it was started with.
            seen = (
                self._kept(step.seen, step.agent, hidden) if inherited.keys() >= {*within} else ()
            )
            setup = step.setup and self._setup(step.setup)
            steps.append(replace(step, seen=seen, last="", setup=setup))
        return replace(trace, steps=tuple(steps), endings=tuple(map(self._ending, trace.endings)))

    def _is_task(self, seen: Seen) -> bool:
        return seen.whole and (seen.topic == USER or self._is_request(seen))

    def _is_request(self, seen: Seen) -> bool:
        return seen.topic.partition("'s arguments for ")[2] in self._tools

    def _kept(self, view: Iterable[Seen], agent: str, hidden: set[str]) -> tuple[Seen, ...]:
        others = (labels for worker, labels in self._workings if not _is_within(agent, worker))
        hidden = hidden.union(*others)
        return tuple(
            replace(seen, speaker="")
            for seen in view
            if not (seen.label in hidden or self._is_request(seen) or seen.topic.endswith(NOT_TEXT))
        )

    def _setup(self, setup: Setup) -> Setup:
        tools = {name: "{}" if name in self._tools else t for name, t in setup.tools.items()}
        settings = {k: v for k, v in setup.settings.items() if "parallel_tool" not in k + v}
        return replace(setup, prompt=QUOTED.sub("<>", setup.prompt), tools=tools, settings=settings)

    def _ending(self, ending: Ending) -> Ending:
        keys = {name: value for name, value in ending.keys.items() if name in RESPONSE_KEYS}
        stored = self._kept(ending.stored, "", set())
        return replace(ending, answer="", speaker="", stored=stored, keys=keys)


def _is_within(agent: str, worker: str) -> bool:
    return f"{agent}/".startswith(f"{worker}/")
