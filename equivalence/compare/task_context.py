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
    failing_ids = {one.id for one in failing}
    accepted = []
    for one in found:
        if one.id not in failing_ids:
            _, kind, _ = parts_of(one)
            accepted.append(_accepted(one, KINDS.get(kind, VIEW)))
    return failing + accepted


def summaries(found: Iterable[Difference]) -> Iterator[Difference]:
    """Yield one accepted difference for each group of those that `judged` accepted."""
    causes = {one.cause.rpartition(":")[2] for one in found if one.accepted}
    for subject, text in dict((VIEW, *KINDS.values(), *EVENTS.values())).items():
        if slug(subject) in causes:
            yield replace(difference("task", "context", subject, text), accepted=True)


def no_longer_crossing(results: Iterable[tuple[Subject, SupervisorResult]]) -> tuple[str, ...]:
    """Say in words what no longer crosses a handoff, from what `judged` accepted."""
    phrases: list[str] = []
    for subject, result in results:
        directions = _directions(subject.team)
        for run in result.scenarios:
            for found in run.differences:
                if found.cause.endswith(CROSSES):
                    phrases.extend(_phrases_for(found, directions))
    return tuple(dict.fromkeys(phrases))


def _directions(team: Team) -> dict[str, str]:
    """Say which way a handoff to each agent goes, by the agent's name in a difference's id."""
    directions = {}
    for route, inner in team.teams():
        directions[slug("/".join((*route, inner.supervisor)))] = "to the supervisor"
    for route, _ in team.leaves():
        directions[slug("/".join(route))] = "to workers"
    return directions


def _phrases_for(found: Difference, directions: dict[str, str]) -> Iterator[str]:
    """Name what one difference shows to no longer cross."""
    agent, kind, what = parts_of(found)
    if kind == "key":
        yield f"the state key {what}"
    elif kind == "lost" and agent in directions:
        for pattern, words in CROSSING:
            if re.search(pattern, what):
                yield f"{words}, {directions[agent]}"


def _accepted(found: Difference, group: tuple[str, str]) -> Difference:
    return replace(found, accepted=True, cause=f"task:context:{slug(group[0])}")


class _Wrapper:
    """What a plain wrapper lets through, in one scenario."""

    def __init__(self, team: Team, old: Trace, new: Trace) -> None:
        self._tools = {worker.tool for _, worker in team.walk()}
        self._workers = ["/".join(route) for route, _ in team.walk()]
        self._workings = [*old.workings.items(), *new.workings.items()]

    def without_a_task(self, new: Trace) -> Iterator[Difference]:
        """Yield a difference for each worker that was started with nothing to work on."""
        lacking = []
        for step in new.steps:
            if step.kind == "input" and not any(map(self._is_task, step.seen)):
                lacking.append(step.agent)
        for agent in dict.fromkeys(lacking):
            text = f"{agent} gets neither the whole of its task nor the user's message."
            yield difference(agent, "lost", "task", text)

    def keeps(self, trace: Trace) -> Trace:
        """Cut a trace down to what a plain wrapper keeps."""
        inherited: dict[str, set[str]] = {}
        steps = []
        for step in trace.steps:
            if step.kind == "input":
                inherited[step.agent] = {seen.label for seen in step.seen}
                steps.append(Step(step.agent, step.kind))
                continue
            seen = self._own_view(step, inherited)
            setup = step.setup and self._setup(step.setup)
            steps.append(replace(step, seen=seen, last="", setup=setup))
        return replace(trace, steps=tuple(steps), endings=tuple(map(self._ending, trace.endings)))

    def _own_view(self, step: Step, inherited: dict[str, set[str]]) -> tuple[Seen, ...]:
        """List what a step saw, less what the workers that it is part of were started with."""
        hidden: set[str] = set()
        for worker in self._workers:
            if not _is_within(step.agent, worker):
                continue
            if worker not in inherited:
                return ()  # Of a worker that is no graph, it is not known what it was started with.
            hidden |= inherited[worker]
        return self._kept(step.seen, step.agent, hidden)

    def _is_task(self, seen: Seen) -> bool:
        return seen.whole and (seen.topic == USER or self._is_request(seen))

    def _is_request(self, seen: Seen) -> bool:
        return seen.topic.partition("'s arguments for ")[2] in self._tools

    def _kept(self, view: Iterable[Seen], agent: str, hidden: set[str]) -> tuple[Seen, ...]:
        """Drop from a view the `hidden` labels, others' workings, tasks, and what is not text."""
        dropped = set(hidden)
        for worker, labels in self._workings:
            if not _is_within(agent, worker):
                dropped.update(labels)
        kept = []
        for seen in view:
            if seen.label in dropped or self._is_request(seen) or seen.topic.endswith(NOT_TEXT):
                continue
            kept.append(replace(seen, speaker=""))
        return tuple(kept)

    def _setup(self, setup: Setup) -> Setup:
        """Blank out the workers' tools, quoted messages, and the settings on parallel calls."""
        tools = dict(setup.tools)
        for name in self._tools.intersection(setup.tools):
            tools[name] = "{}"
        settings = {}
        for name, value in setup.settings.items():
            if "parallel_tool" not in name + value:
                settings[name] = value
        return replace(setup, prompt=QUOTED.sub("<>", setup.prompt), tools=tools, settings=settings)

    def _ending(self, ending: Ending) -> Ending:
        keys = {name: value for name, value in ending.keys.items() if name in RESPONSE_KEYS}
        stored = self._kept(ending.stored, "", set())
        return replace(ending, answer="", speaker="", stored=stored, keys=keys)


def _is_within(agent: str, worker: str) -> bool:
    return f"{agent}/".startswith(f"{worker}/")
