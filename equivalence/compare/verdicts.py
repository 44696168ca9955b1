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
from equivalence.scenarios.trace import Trace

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
        standing: tuple[Difference, ...] = ()
        if graph:
            standing = self._standing_differences(graph, played)
        standing, runs = self._with_causes(standing, played)
        unreached = self._unreached_workers()
        gaps = self._gaps(runs, unreached)
        verdicts = [run.verdict for run in runs]
        if gaps:
            verdicts.append(Verdict.UNCHECKED)
            reason = gaps[0]
        else:
            verdicts.append(Verdict.EQUIVALENT)
            reason = ""
        if _failing(standing):
            verdicts.append(Verdict.DIFFERENT)
        return replace(
            result,
            verdict=worst(verdicts),
            scenarios=runs,
            differences=standing,
            unreached=unreached,
            reason=reason,
        )

    def growth(self) -> Iterator[GrowthRow]:
        """Yield the cost of each growth scenario, from a run in which both sides did the same."""
        for scenario in self.scenarios:
            if not scenario.grows:
                continue
            run = self._first_billed_run(scenario)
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

    def _first_billed_run(self, scenario: Scenario) -> ScenarioResult | None:
        for mode in MODES:
            run = self.judge(scenario, mode)
            if run.is_billed:
                return run
        return None

    def expected_changes(self) -> Iterator[ExpectedChange]:
        """Yield a change for each scenario in which a worker's apology became an error."""
        for scenario in self.scenarios:
            if any(self._lost_its_apology(scenario, mode) for mode in MODES):
                yield ExpectedChange(f"{self.subject.label}: {scenario.name}", NO_APOLOGY)

    def _lost_its_apology(self, scenario: Scenario, mode: Mode) -> bool:
        old, new = self.old_trace(scenario, mode), self.new_trace(scenario, mode)
        return new is not None and self.only_the_apology_is_gone(scenario, old, new)

    def _unjudged(self, graph: GraphInfo | None) -> SupervisorResult:
        """Describe the supervisor, with "unchecked" as its verdict so far."""
        subject, team = self.subject, self.subject.team
        name = team.name
        if name in DEFAULT_NAMES:
            name = team.supervisor
        uses_library = graph is not None and team_of(graph)["library"]
        return SupervisorResult(
            label=subject.label,
            name=name,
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
        for scenario in self.scenarios:
            if not self._applies(scenario):
                continue
            runs = [(scenario, self.judge(scenario, mode)) for mode in MODES]
            if scenario.grows:
                for_growth.extend(runs)
            else:
                played.extend(runs)
        known_ids = {found.id for found in _differences_in(played)}
        for scenario, run in for_growth:
            failing_ids = {found.id for found in _failing(run.differences)}
            if failing_ids - known_ids:
                played.append((scenario, replace(run, typical=False)))
        return played

    def _applies(self, scenario: Scenario) -> bool:
        """Whether the old app's models could do what the scenario asks of them."""
        traces = [self.old_trace(scenario, mode) for mode in MODES]
        if "picture" in scenario.events:
            return any(_stores_media(trace) for trace in traces)
        if not scenario.is_parallel:
            return True
        has_broken_worker = any(map(self._fails_alone, scenario.turns[0].route))
        return not has_broken_worker and any(trace.reached for trace in traces)

    def _fails_alone(self, worker: Sequence[str]) -> bool:
        """Whether the old app fails, in every mode, when only this worker is called."""
        alone = Scenario(f"{'/'.join(worker)} alone", ())
        for mode in MODES:
            trace = self.old_trace(alone, mode)
            if not (trace.trouble and trace.endings):
                return False
        return True

    def _standing_differences(self, graph: GraphInfo, played: Played) -> tuple[Difference, ...]:
        """List the differences that belong to no scenario."""
        old, new = self.own_traces(self.old), self.own_traces(self.new)
        is_helper = partial(self.new_code.is_helper, graph["file"])
        found = self.labelled([*self._structure(graph), *changed_definitions(old, new, is_helper)])
        a_hook_differs = any(":hook:" in one.id for one in found)
        a_run_differs = any(run.first_difference for _, run in played)
        # Any other difference may be why a function no longer runs.
        if not a_hook_differs and not a_run_differs:
            found += self.labelled(self._idle_functions())
        return found + self.labelled(task_context.summaries(_differences_in(played)))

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
        idle: set[str] = set()
        for mode in MODES:
            idle |= self._idle_in(mode)
        for function in sorted(idle):
            if not self.new_code.has_own_function(function):
                continue
            file, _, name = function.partition(":")
            text = f"The function {name} in {file} ran in the old app, and no longer does."
            yield difference("function", "idle", name, text)

    def _idle_in(self, mode: Mode) -> set[str]:
        """Find the functions, as `file:name`, that only the old app ran in this mode."""
        ran_before: set[str] = set()
        names_now: set[str] = set()  # Without their files, since a function may have moved.
        for scenario in self.scenarios:
            old, new = self.old_trace(scenario, mode), self.new_trace(scenario, mode)
            if new is None:
                continue
            names_now.update(_without_file(function) for function in new.ran)
            if not old.trouble:
                ran_before.update(old.ran)
        return {function for function in ran_before if _without_file(function) not in names_now}

    def _with_causes(
        self, standing: Sequence[Difference], played: Played
    ) -> tuple[tuple[Difference, ...], tuple[ScenarioResult, ...]]:
        """Set the `cause` of each difference that follows from another."""
        runs = []
        for scenario, result in played:
            steps = self.old_trace(scenario, result.mode).steps
            agents = frozenset(slug(step.agent) for step in steps)
            runs.append(Run(scenario, _failing(result.differences), agents))
        causes = causes_of(_failing(standing), runs)

        def explained(differences: Iterable[Difference]) -> tuple[Difference, ...]:
            with_causes = []
            for found in differences:
                if found.accepted:
                    with_causes.append(found)
                else:
                    with_causes.append(replace(found, cause=causes.get(found.id, "")))
            return tuple(with_causes)

        results = []
        for _, result in played:
            results.append(replace(result, differences=explained(result.differences)))
        return explained(standing), tuple(results)

    def _unreached_workers(self) -> tuple[str, ...]:
        """Name the workers that this shard's scenarios set out to reach, and did not."""
        workers = {route for route, _ in self.subject.team.walk()}
        planned: set[str] = set()
        reached: set[str] = set()
        for scenario in self.scenarios:
            for turn in scenario.turns:
                for stop in workers.intersection(turn.route):
                    planned.add("/".join(stop))
            for mode in MODES:
                reached.update(self.old_trace(scenario, mode).reached)
        return tuple(sorted(planned - reached))

    def _gaps(self, runs: Sequence[ScenarioResult], unreached: Iterable[str]) -> list[str]:
        """Say what keeps the verdict from being "equivalent", though nothing may differ."""
        gaps = []
        for run in runs:
            if run.verdict is Verdict.UNCHECKED:
                gaps.append(f"{run.name}: {run.reason}")
        for worker in unreached:
            gap = f"{self.subject.label}:unreached:{slug(worker)}"
            if not self.settings.accepts(gap):
                gaps.append(f"No scenario reached {worker}. To go on without it, accept {gap}.")
        if len(runs) > FEW_RUNS and all(run.verdict is Verdict.SKIPPED for run in runs):
            gaps.append("No scenario could be run.")
        return gaps


def _service(what: str, before: str | None, after: str | None) -> Iterator[Difference]:
    """Yield a difference if the app's checkpointer or store, as `what` says, changed or is gone."""
    old, new = before or "none", after or "none"
    if alike(old, new):
        return
    if after:
        text = f"The app's {what} was {old}, and is {new}."
    else:
        text = f"The app lost its {what}, {old}."
    yield difference("graph", "changed", what, text, old, new)


def _stores_media(trace: Trace) -> bool:
    """Whether an image or a file is in the stored conversation after any turn."""
    for ending in trace.endings:
        for seen in ending.stored:
            if seen.topic == "media":
                return True
    return False


def _without_file(function: str) -> str:
    """Take the name from `file:name`."""
    return function.partition(":")[2]


def _differences_in(played: Played) -> Iterator[Difference]:
    for _, run in played:
        yield from run.differences


def _failing(differences: Iterable[Difference]) -> list[Difference]:
    return [found for found in differences if not found.accepted]
