"""Judges one supervisor from the traces of both sides."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from equivalence.compare import task_context
from equivalence.compare.causes import Run, causes_of
from equivalence.compare.definitions import changed_definitions
from equivalence.compare.differences import (
    between,
    difference,
    in_any_order,
    newly_invalid,
    parts_of,
    shortfalls,
    slug,
)
from equivalence.discovery.matching import Subject
from equivalence.discovery.teams import team_of
from equivalence.protocol import GraphInfo
from equivalence.recording import MODES, Traces, trace_key
from equivalence.results import (
    SAVING_OPTIONS,
    Difference,
    ExpectedChange,
    GrowthRow,
    Mode,
    Outcome,
    Saving,
    ScenarioResult,
    SupervisorResult,
    Verdict,
    worst,
)
from equivalence.scenarios.actors import RUNAWAY_CALLS
from equivalence.scenarios.catalog import RUNAWAY_LIMIT, Scenario
from equivalence.scenarios.renames import alike, shown
from equivalence.scenarios.trace import Trace
from equivalence.settings import Settings

NOT_RECORDED = Trace(not_run="the baseline does not have this scenario: record it again")
COMPARISONS = {
    "parallel": newly_invalid,
    "two pauses": newly_invalid,
    "added message": in_any_order,
    "busy": shortfalls,
}
NO_APOLOGY = (
    "- at a recursion limit, which this app never sets, the worker apologises\n"
    "+ the run raises GraphRecursionError"
)
DEFAULT_NAMES = ("", "LangGraph")


@dataclass(frozen=True)
class Judge:
    """`new` is None while a baseline is recorded."""

    subject: Subject
    scenarios: Sequence[Scenario]
    settings: Settings
    old: Traces
    new: Traces | None
    new_side_defines: Callable[[str], bool]
    """Whether the new source still has a function, given as `file:name`."""

    def supervisor(
        self, graph: GraphInfo | None, new_side_failed: bool, error: str
    ) -> SupervisorResult:
        """`graph` is the new side's, if it was found. `error` may be one that the old had too."""
        subject, team = self.subject, self.subject.team
        result = SupervisorResult(
            label=subject.label,
            name=team.supervisor if team.name in DEFAULT_NAMES else team.name,
            path=subject.file,
            line=subject.line,
            workers=tuple("/".join(route) for route, _ in team.walk()),
            verdict=Verdict.UNCHECKED,
            migrated=not (graph and team_of(graph)["library"]),
        )
        if not team.workers:
            return replace(
                result, reason="It was built with no workers, so there is nothing to run."
            )
        if graph is None and self.new is not None:
            if error and not new_side_failed:
                reason = f"The new app did not build it, and both sides failed with {error}"
                return replace(result, reason=reason)
            workers = ", ".join(worker.name for worker in team.workers)
            cause = "did not load" if new_side_failed else f"has no agent that leads to {workers}"
            gone = Difference(f"{subject.label}:graph:lost:supervisor", f"The new app {cause}.")
            return replace(result, verdict=Verdict.DIFFERENT, differences=(gone,))
        played = self._played()
        differences = self._standing(graph, [run for _, run in played])
        differences, runs = self._explained(differences, played)
        unreached = self._unreached()
        gaps = [f"{run.name}: {run.reason}" for run in runs if run.verdict is Verdict.UNCHECKED]
        gaps += [
            f"No scenario reached {worker}. To go on without it, accept {gap}."
            for worker in unreached
            if not self.settings.accepts(gap := f"{subject.label}:unreached:{slug(worker)}")
        ]
        if runs and all(run.verdict is Verdict.SKIPPED for run in runs) and len(runs) > 4:
            gaps.append("No scenario could be run.")
        verdicts = [run.verdict for run in runs] + [
            Verdict.UNCHECKED if gaps else Verdict.EQUIVALENT
        ]
        verdicts += [Verdict.DIFFERENT for found in differences if not found.accepted]
        return replace(
            result,
            verdict=worst(verdicts),
            scenarios=runs,
            differences=differences,
            unreached=unreached,
            reason=gaps[0] if gaps else "",
        )

    def _played(self) -> list[tuple[Scenario, ScenarioResult]]:
        """A run for growth counts only if it shows a difference that no other run does."""
        scenarios = filter(self._applies, self.scenarios)
        runs = [(one, self._scenario(one, mode)) for one in scenarios for mode in MODES]
        known = {found.id for one, run in runs if not one.grows for found in run.differences}
        return [
            (one, replace(run, typical=False) if one.grows else run)
            for one, run in runs
            if not one.grows or any(not (d.accepted or d.id in known) for d in run.differences)
        ]

    def _standing(
        self, graph: GraphInfo | None, runs: Sequence[ScenarioResult]
    ) -> tuple[Difference, ...]:
        """The differences that belong to no scenario."""
        if graph is None:
            return ()
        old, new = (self._of_subject(traces) for traces in (self.old, self.new or {}))
        found = self._labelled([*self._structure(graph), *changed_definitions(old, new)])
        is_explained = any(":hook:" in one.id for one in found)
        if not (is_explained or any(run.first_difference for run in runs)):
            found += self._labelled(self._idle_functions())
        in_runs = (one for run in runs for one in run.differences)
        return found + self._labelled(task_context.summaries(in_runs))

    def _explained(
        self, standing: Sequence[Difference], played: Sequence[tuple[Scenario, ScenarioResult]]
    ) -> tuple[tuple[Difference, ...], tuple[ScenarioResult, ...]]:
        """Both again, with the `cause` of each difference that follows from another."""
        runs = [
            Run(
                scenario,
                [one for one in run.differences if not one.accepted],
                frozenset(slug(step.agent) for step in self._old(scenario, run.mode).steps),
            )
            for scenario, run in played
        ]
        causes = causes_of([one for one in standing if not one.accepted], runs)

        def explained(found: Iterable[Difference]) -> tuple[Difference, ...]:
            return tuple(
                one if one.accepted else replace(one, cause=causes.get(one.id, "")) for one in found
            )

        results = (replace(run, differences=explained(run.differences)) for _, run in played)
        return explained(standing), tuple(results)

    def _of_subject(self, traces: Traces) -> list[Trace]:
        keys = (trace_key(self.subject, one, mode) for one in self.scenarios for mode in MODES)
        return [traces[key] for key in keys if key in traces]

    def growth(self) -> Iterator[GrowthRow]:
        for scenario in self.scenarios:
            runs = (self._scenario(scenario, mode) for mode in MODES)
            run = next((run for run in runs if run.is_billed), None) if scenario.grows else None
            if scenario.grows and run and run.old and run.new:
                route, calls = scenario.turns[0].route, scenario.turns[0].tool_calls or 0
                sizes = calls, len(route), len(scenario.turns), max(map(len, route))
                yield GrowthRow(
                    self.subject.label, scenario.grows, *sizes, run.old.cost, run.new.cost
                )

    def expected_changes(self) -> Iterator[ExpectedChange]:
        for scenario in self.scenarios:
            keys = (trace_key(self.subject, scenario, mode) for mode in MODES)
            pairs = ((self.old.get(key), (self.new or {}).get(key)) for key in keys)
            if any(a and b and self._only_the_apology_is_gone(scenario, a, b) for a, b in pairs):
                yield ExpectedChange(f"{self.subject.label}: {scenario.name}", NO_APOLOGY)

    def _scenario(self, scenario: Scenario, mode: Mode) -> ScenarioResult:
        old = self._old(scenario, mode)
        new = None if self.new is None else self.new.get(trace_key(self.subject, scenario, mode))
        result = ScenarioResult(
            scenario.name,
            mode,
            Verdict.EQUIVALENT,
            _outcome(old),
            _outcome(new),
            typical=scenario.typical,
            skipped_workers=_skipped_workers(old, new) if new else (),
        )
        found = (
            self._compare(scenario, old, new) if new and not (old.not_run or new.not_run) else []
        )
        if not (new or old).trouble:
            found += _unmet_expectations(scenario, new or old)
        result = replace(result, differences=self._labelled(found))
        if old.trouble and not old.not_run and old.endings[-1].error != "Stopped":
            other = self._old(scenario, "async" if mode == "sync" else "sync")
            async_only = mode == "sync" and old.endings[-1].error == "NotImplementedError"
            if scenario.optional or async_only or not other.trouble:
                reason = f"The old app does not support it: {old.trouble}"
                return replace(result, verdict=Verdict.SKIPPED, differences=(), reason=reason)
        if result.first_difference:
            return replace(result, verdict=Verdict.DIFFERENT)
        trouble = old.not_run or (old.trouble and f"the old app fails with {old.trouble}")
        trouble = trouble or (new.not_run if new else "")
        if not trouble and not scenario.hosted and not old.cost.model_calls:
            trouble = "no chat model of LangChain's was called"
        if not trouble:
            return result
        gap = f"{self.subject.label}:unchecked:{slug(scenario.name)}"
        if self.settings.accepts(gap):
            return replace(result, verdict=Verdict.SKIPPED, reason=f"Accepted, although {trouble}")
        remedy = (
            "" if old.not_run else f" Mend it with state, config, context or stub, or accept {gap}."
        )
        reason = f"{trouble[0].upper()}{trouble[1:].rstrip('.')}.{remedy}"
        return replace(result, verdict=Verdict.UNCHECKED, reason=reason)

    def _compare(self, scenario: Scenario, old: Trace, new: Trace) -> list[Difference]:
        compare = COMPARISONS.get(scenario.turns[0].event, between)
        if self.settings.task_context:
            return task_context.judged(compare, old, new, scenario, self.subject.team)
        if self._only_the_apology_is_gone(scenario, old, new):
            return [one for one in compare(old, new) if parts_of(one)[1] not in ("count", "error")]
        return compare(old, new)

    def _only_the_apology_is_gone(self, scenario: Scenario, old: Trace, new: Trace) -> bool:
        """At a limit that only the check sets, `create_react_agent` apologised. Both runs stop."""
        if "runaway" not in scenario.events or self.subject.may_have_limit:
            return False
        setups = (s.setup for trace in self._of_subject(self.old) for s in trace.steps if s.setup)
        if {setup.settings.get("the run's limit") for setup in setups} - {None, str(RUNAWAY_LIMIT)}:
            return False
        errors = [ending.error for trace in (old, new) for ending in trace.endings]
        return errors == ["", "GraphRecursionError"] and old.cost.model_calls < RUNAWAY_CALLS

    def _applies(self, scenario: Scenario) -> bool:
        """Parallel handoffs need a model that may make them, and workers that run on their own."""
        if not scenario.is_parallel:
            return True
        alone = [Scenario(f"{'/'.join(stop)} alone", ()) for stop in scenario.turns[0].route]
        traces = [[self._old(one, mode) for mode in MODES] for one in alone]
        broken = any(all(trace.trouble and trace.endings for trace in runs) for runs in traces)
        return not broken and any(self._old(scenario, mode).reached for mode in MODES)

    def _idle_functions(self) -> Iterator[Difference]:
        """A guard or a logger leaves no mark on a scripted conversation, except that it runs."""
        idle: set[str] = set()
        for mode in MODES:
            keys = [trace_key(self.subject, scenario, mode) for scenario in self.scenarios]
            pairs = [
                (self.old[k], self.new[k])
                for k in keys
                if k in self.old and self.new and k in self.new
            ]
            running = {name.partition(":")[2] for _, new in pairs for name in new.ran}
            ran = {name for old, _ in pairs if not old.trouble for name in old.ran}
            idle |= {name for name in ran if name.partition(":")[2] not in running}
        for function in filter(self.new_side_defines, sorted(idle)):
            file, _, name = function.partition(":")
            text = f"The function {name} in {file} ran in the old app, and no longer does."
            yield difference("function", "idle", name, text)

    def _old(self, scenario: Scenario, mode: Mode) -> Trace:
        return self.old.get(trace_key(self.subject, scenario, mode), NOT_RECORDED)

    def _structure(self, graph: GraphInfo) -> Iterator[Difference]:
        team = self.subject.team
        for what, before, after in (
            ("checkpointer", team.checkpointer, graph["checkpointer"]),
            ("store", team.store, graph["store"]),
        ):
            old, new = before or "none", after or "none"
            if not alike(old, new):
                dropped = f"The app lost its {what}, {old}."
                text = f"The app's {what} was {old}, and is {new}." if after else dropped
                yield difference("graph", "changed", what, text, old, new)
        if team.name not in (*DEFAULT_NAMES, graph["name"]):
            text = f"The graph's name was {team.name}, and is {graph['name']}."
            yield difference("graph", "changed", "name", text, team.name, graph["name"])

    def _unreached(self) -> tuple[str, ...]:
        """Among the workers that this shard's scenarios set out to reach."""
        workers = {route for route, _ in self.subject.team.walk()}
        planned = (stop for one in self.scenarios for turn in one.turns for stop in turn.route)
        traces = (self._old(scenario, mode) for scenario in self.scenarios for mode in MODES)
        reached = {worker for trace in traces for worker in trace.reached}
        return tuple(sorted({"/".join(stop) for stop in planned if stop in workers} - reached))

    def _labelled(self, differences: Iterable[Difference]) -> tuple[Difference, ...]:
        def labelled(one: Difference) -> Difference:
            label = self.subject.label
            named = replace(one, id=f"{label}:{one.id}", cause=one.cause and f"{label}:{one.cause}")
            return replace(named, accepted=one.accepted or self.settings.accepts(named.id))

        return tuple(map(labelled, differences))


def _skipped_workers(old: Trace, new: Trace) -> tuple[str, ...]:
    before, after = (Counter(s.agent for s in one.steps if s.kind == "input") for one in (old, new))
    return tuple(sorted({*(before - after), *set(old.reached).difference(new.reached)}))


def _unmet_expectations(scenario: Scenario, trace: Trace) -> Iterator[Difference]:
    for turn, ending in zip(scenario.turns, trace.endings, strict=False):
        if turn.expect is not None and turn.expect not in ending.answer:
            text = f"The final answer does not contain the expected {turn.expect!r}."
            yield difference("run", "expected", scenario.name, text, turn.expect, ending.answer)


def _outcome(trace: Trace | None) -> Outcome | None:
    if trace is None or not trace.endings:
        return None
    last = trace.endings[-1]
    error = shown(f"{last.error}: {last.error_text}") if last.error else None
    cost, spared = trace.full_cost, trace.avoidable_tokens
    savings = tuple(Saving(name, cost.tokens - spared.get(name, 0)) for name in SAVING_OPTIONS)
    return Outcome(last.answer, error, cost, trace.handoffs, trace.conversation, savings)
