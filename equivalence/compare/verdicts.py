"""Judges one supervisor from the traces of both sides."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from equivalence.compare.differences import between, difference, newly_invalid, shortfalls, slug
from equivalence.discovery.matching import Subject
from equivalence.probes.python.channel import Json
from equivalence.recording import MODES, Traces, trace_key
from equivalence.results import (
    Difference,
    GrowthRow,
    Mode,
    Outcome,
    ScenarioResult,
    SupervisorResult,
    Verdict,
    worst,
)
from equivalence.scenarios.catalog import Scenario
from equivalence.scenarios.trace import Trace

NOT_RECORDED = Trace(not_run="the baseline does not have this scenario: record it again")
COMPARISONS = {"parallel": newly_invalid, "busy": shortfalls}
DEFAULT_NAMES = ("", "LangGraph")


@dataclass(frozen=True)
class Judge:
    """`new` is None while a baseline is recorded."""

    subject: Subject
    scenarios: Sequence[Scenario]
    accept: Sequence[str]
    old: Traces
    new: Traces | None
    new_side_defines: Callable[[str], bool]
    """Whether the new source still has a function, given as `file:name`."""

    def supervisor(self, graph: Json | None, new_side_failed: bool, error: str) -> SupervisorResult:
        """`graph` is the new side's, if it was found. `error` may be one that the old had too."""
        subject, team = self.subject, self.subject.team
        result = SupervisorResult(
            label=subject.label,
            name=team.supervisor if team.name in DEFAULT_NAMES else team.name,
            path=subject.file,
            line=subject.line,
            workers=tuple("/".join(route) for route, _ in team.walk()),
            verdict=Verdict.UNCHECKED,
            migrated=not ((graph or {}).get("team") or {}).get("library"),
        )
        if not team.workers:
            return replace(
                result, reason="It was built with no workers, so there is nothing to run."
            )
        if graph is None and self.new is not None:
            if error and not new_side_failed:
                reason = f"The new app did not build it, and both sides failed with {error}"
                return replace(result, reason=reason)
            tools = ", ".join(sorted(team.handoff_tools))
            cause = "did not load" if new_side_failed else f"has no agent with the tools {tools}"
            gone = Difference(f"{subject.label}:graph:lost:supervisor", f"The new app {cause}.")
            return replace(result, verdict=Verdict.DIFFERENT, differences=(gone,))
        played = filter(self._applies, self.scenarios)
        runs = [(one, self._scenario(one, mode)) for one in played for mode in MODES]
        shown = tuple(run for one, run in runs if not one.grows)
        known = {found.id for run in shown for found in run.differences}
        shown += tuple(
            replace(run, typical=False)
            for one, run in runs
            if one.grows and any(not (d.accepted or d.id in known) for d in run.differences)
        )
        differences = self._labelled(self._structure(graph) if graph else ())
        if not any(run.first_difference for run in shown):  # Else it would only repeat them.
            differences += self._labelled(self._idle_functions())
        unreached = self._unreached()
        gaps = [f"{run.name}: {run.reason}" for run in shown if run.verdict is Verdict.UNCHECKED]
        gaps += [
            f"No scenario reached {worker}. To go on without it, accept {gap}."
            for worker in unreached
            if not self._accepts(gap := f"{subject.label}:unreached:{slug(worker)}")
        ]
        if shown and all(run.verdict is Verdict.SKIPPED for run in shown) and len(shown) > 4:
            gaps.append("No scenario could be run.")
        verdicts = [run.verdict for run in shown] + [
            Verdict.UNCHECKED if gaps else Verdict.EQUIVALENT
        ]
        verdicts += [Verdict.DIFFERENT for found in differences if not found.accepted]
        return replace(
            result,
            verdict=worst(verdicts),
            scenarios=shown,
            differences=differences,
            unreached=unreached,
            reason=gaps[0] if gaps else "",
        )

    def growth(self) -> Iterator[GrowthRow]:
        for scenario in self.scenarios:
            runs = (self._scenario(scenario, mode) for mode in MODES)
            run = next((run for run in runs if not run.reason), None) if scenario.grows else None
            if scenario.grows and run and run.old and run.new and not run.new.error:
                route, calls = scenario.turns[0].route, scenario.turns[0].tool_calls or 0
                sizes = calls, len(route), len(scenario.turns), max(map(len, route))
                yield GrowthRow(
                    self.subject.label, scenario.grows, *sizes, run.old.cost, run.new.cost
                )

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
        )
        compare = COMPARISONS.get(scenario.turns[0].event, between)
        found = [] if old.not_run or new is None or new.not_run else compare(old, new)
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
        if self._accepts(gap):
            return replace(result, verdict=Verdict.SKIPPED, reason=f"Accepted, although {trouble}")
        remedy = (
            "" if old.not_run else f" Mend it with state, config, context or stub, or accept {gap}."
        )
        reason = f"{trouble[0].upper()}{trouble[1:].rstrip('.')}.{remedy}"
        return replace(result, verdict=Verdict.UNCHECKED, reason=reason)

    def _applies(self, scenario: Scenario) -> bool:
        """Parallel handoffs need a model that may make them, and workers that run on their own."""
        if "parallel" not in scenario.events:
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

    def _structure(self, graph: Json) -> Iterator[Difference]:
        team = self.subject.team
        for what, before in (("checkpointer", team.checkpointer), ("store", team.store)):
            if before != graph[what]:
                old, new = before or "none", graph[what] or "none"
                text = f"The app's {what} was {old}, and is {new}."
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
        named = (replace(one, id=f"{self.subject.label}:{one.id}") for one in differences)
        return tuple(replace(one, accepted=one.accepted or self._accepts(one.id)) for one in named)

    def _accepts(self, identifier: str) -> bool:
        patterns = (".*".join(map(re.escape, pattern.split("*"))) for pattern in self.accept)
        return any(re.fullmatch(pattern, identifier) for pattern in patterns)


def _unmet_expectations(scenario: Scenario, trace: Trace) -> Iterator[Difference]:
    for turn, ending in zip(scenario.turns, trace.endings, strict=False):
        if turn.expect is not None and turn.expect not in ending.answer:
            text = f"The final answer does not contain the expected {turn.expect!r}."
            yield difference("run", "expected", scenario.name, text, turn.expect, ending.answer)


def _outcome(trace: Trace | None) -> Outcome | None:
    if trace is None or not trace.endings:
        return None
    last = trace.endings[-1]
    error = f"{last.error}: {last.error_text}" if last.error else None
    return Outcome(last.answer, error, trace.cost, trace.handoffs, trace.conversation)
