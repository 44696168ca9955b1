"""Gives one supervisor its verdict, from its runs and from what it is made of."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from equivalence.compare import task_context
from equivalence.compare.causes import Run, causes_of
from equivalence.compare.definitions import changed_definitions
from equivalence.compare.differences import difference, slug
from equivalence.compare.new_code import NewCode
from equivalence.compare.runs import RunJudge
from equivalence.discovery.teams import team_of
from equivalence.protocol import GraphInfo
from equivalence.recording import MODES
from equivalence.results import (
    Difference,
    ExpectedChange,
    GrowthRow,
    Mode,
    ScenarioResult,
    SupervisorResult,
    Verdict,
    worst,
)
from equivalence.scenarios.catalog import Scenario
from equivalence.scenarios.renames import alike

NO_APOLOGY = (
    "- at a recursion limit, which this app never sets, the worker apologises\n"
    "+ the run raises GraphRecursionError"
)
DEFAULT_NAMES = ("", "LangGraph")
# A shard with no more runs than this may hold only scenarios that do not apply.
FEW_RUNS = 4
Played = list[tuple[Scenario, ScenarioResult]]


@dataclass(frozen=True)
class Judge(RunJudge):
    """Judges a supervisor as a whole."""

    new_code: NewCode

    def supervisor(
        self, graph: GraphInfo | None, new_side_failed: bool, error: str
    ) -> SupervisorResult:
        """Give the verdict. `graph` is the new side's, and `error` is why that may be missing."""
        result = self._unjudged(graph)
        if not self.subject.team.workers:
            reason = "It was built with no workers, so there is nothing to run."
            return replace(result, reason=reason)
        if graph is None and self.new is not None:
            return self._missing(result, new_side_failed, error)
        played = self._played()
        standing = self._standing_differences(graph, played) if graph else ()
        standing, runs = self._with_causes(standing, played)
        unreached = self._unreached_workers()
        gaps = self._gaps(runs, unreached)
        verdicts = [run.verdict for run in runs]
        verdicts.append(Verdict.UNCHECKED if gaps else Verdict.EQUIVALENT)
        if any(not found.accepted for found in standing):
            verdicts.append(Verdict.DIFFERENT)
        return replace(
            result,
            verdict=worst(verdicts),
            scenarios=runs,
            differences=standing,
            unreached=unreached,
            reason=gaps[0] if gaps else "",
        )

    def growth(self) -> Iterator[GrowthRow]:
        """Yield the cost of each growth scenario, from a run in which both sides did the same."""
        for scenario in self.scenarios:
            if not scenario.grows:
                continue
            runs = (self.judge(scenario, mode) for mode in MODES)
            run = next((one for one in runs if one.is_billed), None)
            if run and run.old and run.new:
                turn = scenario.turns[0]
                yield GrowthRow(
                    self.subject.label,
                    scenario.grows,
                    tool_calls=turn.tool_calls or 0,
                    workers=len(turn.route),
                    turns=len(scenario.turns),
                    depth=max(map(len, turn.route)),
                    old=run.old.cost,
                    new=run.new.cost,
                )

    def expected_changes(self) -> Iterator[ExpectedChange]:
        for scenario in self.scenarios:
            if any(self._lost_its_apology(scenario, mode) for mode in MODES):
                yield ExpectedChange(f"{self.subject.label}: {scenario.name}", NO_APOLOGY)

    def _lost_its_apology(self, scenario: Scenario, mode: Mode) -> bool:
        old, new = self.old_trace(scenario, mode), self.new_trace(scenario, mode)
        return new is not None and self.only_the_apology_is_gone(scenario, old, new)

    def _unjudged(self, graph: GraphInfo | None) -> SupervisorResult:
        subject, team = self.subject, self.subject.team
        uses_library = graph is not None and team_of(graph)["library"]
        return SupervisorResult(
            label=subject.label,
            name=team.supervisor if team.name in DEFAULT_NAMES else team.name,
            path=subject.file,
            line=subject.line,
            workers=tuple("/".join(route) for route, _ in team.walk()),
            verdict=Verdict.UNCHECKED,
            migrated=not uses_library,
        )

    def _missing(
        self, result: SupervisorResult, new_side_failed: bool, error: str
    ) -> SupervisorResult:
        """Judge a supervisor that the new app did not build."""
        if error and not new_side_failed:
            reason = f"The new app did not build it, and both sides failed with {error}"
            return replace(result, reason=reason)
        workers = ", ".join(worker.name for worker in self.subject.team.workers)
        cause = "did not load" if new_side_failed else f"has no agent that leads to {workers}"
        lost = Difference(f"{self.subject.label}:graph:lost:supervisor", f"The new app {cause}.")
        return replace(result, verdict=Verdict.DIFFERENT, differences=(lost,))

    def _played(self) -> Played:
        """Judge every run. One for growth is listed only if it shows a difference of its own."""
        played: Played = []
        for_growth: Played = []
        for scenario in filter(self._applies, self.scenarios):
            runs = [(scenario, self.judge(scenario, mode)) for mode in MODES]
            (for_growth if scenario.grows else played).extend(runs)
        known = {found.id for _, run in played for found in run.differences}
        for scenario, run in for_growth:
            if any(not found.accepted and found.id not in known for found in run.differences):
                played.append((scenario, replace(run, typical=False)))
        return played

    def _applies(self, scenario: Scenario) -> bool:
        """Whether the old app's models could do what the scenario asks of them."""
        traces = [self.old_trace(scenario, mode) for mode in MODES]
        if "picture" in scenario.events:
            stored = (seen for one in traces for ending in one.endings for seen in ending.stored)
            return any(seen.topic == "media" for seen in stored)
        if not scenario.is_parallel:
            return True
        has_broken_worker = any(map(self._fails_alone, scenario.turns[0].route))
        return not has_broken_worker and any(trace.reached for trace in traces)

    def _fails_alone(self, worker: Sequence[str]) -> bool:
        alone = Scenario(f"{'/'.join(worker)} alone", ())
        traces = (self.old_trace(alone, mode) for mode in MODES)
        return all(trace.trouble and trace.endings for trace in traces)

    def _standing_differences(self, graph: GraphInfo, played: Played) -> tuple[Difference, ...]:
        """List the differences that belong to no scenario."""
        old, new = self.own_traces(self.old), self.own_traces(self.new)
        is_helper = partial(self.new_code.is_helper, graph["file"])
        found = self.labelled([*self._structure(graph), *changed_definitions(old, new, is_helper)])
        runs = [run for _, run in played]
        # Any other difference may be why a function no longer runs.
        a_hook_differs = any(":hook:" in one.id for one in found)
        if not a_hook_differs and not any(run.first_difference for run in runs):
            found += self.labelled(self._idle_functions())
        in_runs = (one for run in runs for one in run.differences)
        return found + self.labelled(task_context.summaries(in_runs))

    def _structure(self, graph: GraphInfo) -> Iterator[Difference]:
        """Compare the graph's checkpointer, store and name."""
        team = self.subject.team
        yield from _service("checkpointer", team.checkpointer, graph["checkpointer"])
        yield from _service("store", team.store, graph["store"])
        if team.name not in (*DEFAULT_NAMES, graph["name"]):
            text = f"The graph's name was {team.name}, and is {graph['name']}."
            yield difference("graph", "changed", "name", text, team.name, graph["name"])

    def _idle_functions(self) -> Iterator[Difference]:
        """Find the app's functions that no longer run. A guard or a logger leaves no other mark."""
        idle = {function for mode in MODES for function in self._idle_in(mode)}
        for function in filter(self.new_code.has_own_function, sorted(idle)):
            file, _, name = function.partition(":")
            text = f"The function {name} in {file} ran in the old app, and no longer does."
            yield difference("function", "idle", name, text)

    def _idle_in(self, mode: Mode) -> set[str]:
        ran_before: set[str] = set()
        names_now: set[str] = set()  # Without their files, since a function may have moved.
        for scenario in self.scenarios:
            old, new = self.old_trace(scenario, mode), self.new_trace(scenario, mode)
            if new is None:
                continue
            names_now.update(function.partition(":")[2] for function in new.ran)
            if not old.trouble:
                ran_before.update(old.ran)
        return {one for one in ran_before if one.partition(":")[2] not in names_now}

    def _with_causes(
        self, standing: Sequence[Difference], played: Played
    ) -> tuple[tuple[Difference, ...], tuple[ScenarioResult, ...]]:
        """Set the `cause` of each difference that follows from another."""
        runs = []
        for scenario, result in played:
            agents = frozenset(
                slug(one.agent) for one in self.old_trace(scenario, result.mode).steps
            )
            runs.append(Run(scenario, _failing(result.differences), agents))
        causes = causes_of(_failing(standing), runs)

        def explain(found: Difference) -> Difference:
            return found if found.accepted else replace(found, cause=causes.get(found.id, ""))

        results = [
            replace(result, differences=tuple(map(explain, result.differences)))
            for _, result in played
        ]
        return tuple(map(explain, standing)), tuple(results)

    def _unreached_workers(self) -> tuple[str, ...]:
        """Name the workers that this shard's scenarios set out to reach, and did not."""
        workers = {route for route, _ in self.subject.team.walk()}
        planned: set[str] = set()
        reached: set[str] = set()
        for scenario in self.scenarios:
            stops = {stop for turn in scenario.turns for stop in turn.route}
            planned.update("/".join(stop) for stop in stops & workers)
            for mode in MODES:
                reached.update(self.old_trace(scenario, mode).reached)
        return tuple(sorted(planned - reached))

    def _gaps(self, runs: Sequence[ScenarioResult], unreached: Iterable[str]) -> list[str]:
        """Say what keeps the verdict from being "equivalent", though nothing may differ."""
        gaps = [f"{run.name}: {run.reason}" for run in runs if run.verdict is Verdict.UNCHECKED]
        for worker in unreached:
            gap = f"{self.subject.label}:unreached:{slug(worker)}"
            if not self.settings.accepts(gap):
                gaps.append(f"No scenario reached {worker}. To go on without it, accept {gap}.")
        if len(runs) > FEW_RUNS and all(run.verdict is Verdict.SKIPPED for run in runs):
            gaps.append("No scenario could be run.")
        return gaps


def _service(what: str, before: str | None, after: str | None) -> Iterator[Difference]:
    old, new = before or "none", after or "none"
    if alike(old, new):
        return
    text = (
        f"The app's {what} was {old}, and is {new}."
        if after
        else f"The app lost its {what}, {old}."
    )
    yield difference("graph", "changed", what, text, old, new)


def _failing(differences: Iterable[Difference]) -> list[Difference]:
    return [found for found in differences if not found.accepted]
