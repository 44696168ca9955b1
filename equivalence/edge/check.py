"""Runs the app's own code on the sides, once their scenarios have been played."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from equivalence.discovery.loading import App
from equivalence.discovery.wiring import wired
from equivalence.edge import places, readers
from equivalence.edge.drivers import DRIVERS
from equivalence.edge.imports import Imports, broken, import_all, modules_to_import
from equivalence.edge.runner import Runner
from equivalence.edge.scope import Scope
from equivalence.edge.verdicts import why_unchecked
from equivalence.edge_record import DriverName, EdgeRecord, Run
from equivalence.protocol import GraphInfo
from equivalence.recording import Recording
from equivalence.results import CheckResult, NotChecked
from equivalence.sides import Job

Done = TypeVar("Done")
FIRST_VERSION_WITH_DOORS = 3


def compare_edges(
    old: Recording,
    before: App,
    after: App,
    graphs: Mapping[str, GraphInfo],
    job: Job,
    so_far: CheckResult,
) -> CheckResult:
    """Add to the scenarios' result. `graphs` are the new side's, by the supervisor's label."""
    if not _applies(old, job):
        return so_far
    with _runner(old, before, {}, job) as one, _runner(old, after, graphs, job) as other:
        return _Edge(old, _scope(old, one, job), job, so_far).compare(one, other)


def record_edge(
    old: Recording, app: App, job: Job, so_far: CheckResult
) -> tuple[Recording, CheckResult]:
    """Run the app's own code, and add what it did to a recording and to the scenarios' result."""
    if not _applies(old, job):
        return old, so_far
    with _runner(old, app, {}, job) as runner:
        record, result = _Edge(old, _scope(old, runner, job), job, so_far).record(runner)
    return replace(old, edge=record), result


def compare_edge_with_record(
    old: Recording, app: App, graphs: Mapping[str, GraphInfo], job: Job, so_far: CheckResult
) -> CheckResult:
    """Repeat a baseline's runs of the app's own code, and add to the scenarios' result."""
    if not _applies(old, job):
        return so_far
    with _runner(old, app, graphs, job) as runner:
        return _Edge(old, _scope(old, runner, job), job, so_far).compare_with_record(runner)


def _applies(old: Recording, job: Job) -> bool:
    """Tell whether there is work here. The first shard does it for all."""
    return bool(old.subjects) and job.options.shard[0] == 1


def _runner(old: Recording, app: App, graphs: Mapping[str, GraphInfo], job: Job) -> Runner:
    teams = []
    for subject in old.subjects:
        team = subject.team
        if subject.label in graphs:
            team = wired(team, app.graphs, graphs[subject.label])
        teams.append(team)
    return Runner(app, teams, job.settings)


def _scope(old: Recording, side: Runner, job: Job) -> Scope:
    project = side.language.project(side.side)
    return Scope(project, {one.file for one in old.subjects}, job.settings, job.options.analysis)


@dataclass(frozen=True)
class _Edge:
    """The code around one language's supervisors. Each method adds its findings to a result."""

    old: Recording
    scope: Scope
    job: Job
    result: CheckResult

    def compare(self, old: Runner, new: Runner) -> CheckResult:
        same_packages = (old.side.python, old.side.origin) == (new.side.python, new.side.origin)
        new_project = new.language.project(new.side)
        files = modules_to_import(self.scope.project, new_project, same_packages)
        tasks = self._tasks() if self._new_side_loads else []
        at_once = [task for task in tasks if not DRIVERS[task.driver].repeats_old_run]
        before, after = _on_both(
            new, lambda: self._run_all(old, tasks), lambda: self._run_all(new, at_once)
        )
        later = [run for run in before if DRIVERS[run.driver].repeats_old_run]
        after += self._repeat(new, later)
        runs = []
        for run in before:
            if _is_matched(run, after):
                runs.append(run)
            else:
                runs.append(self._steadied(old, run))
        imports, new_imports = _on_both(
            new,
            lambda: self._import_all(old, files, runs),
            lambda: self._import_all(new, files, runs),
        )
        return self._judged(self._record(runs, files, imports), after, new_imports)

    def record(self, old: Runner) -> tuple[EdgeRecord, CheckResult]:
        runs = [self._steadied(old, run) for run in self._run_all(old, self._tasks())]
        files = modules_to_import(self.scope.project, None, same_packages=False)
        record = self._record(runs, files, self._import_all(old, files, runs))
        return record, self._judged(record, record.runs, dict.fromkeys(record.imported, ()))

    def compare_with_record(self, new: Runner) -> CheckResult:
        record = self.old.edge or EdgeRecord()
        runs: list[Run] = []
        if self._new_side_loads:
            for name, driver in DRIVERS.items():
                runs += driver.recorded(_by_driver(name, record.runs), self.job.settings)
        # A baseline holds no output to set the new side's beside.
        after = [replace(run, lines=()) for run in self._repeat(new, runs)]
        imports = self._import_all(new, record.imported, runs)
        return self._judged(replace(record, runs=tuple(runs)), after, imports)

    @property
    def _new_side_loads(self) -> bool:
        """Whether the new side loaded. If not, its scripts could only fail for the same reason."""
        return all(failure.side == "old" for failure in self.result.failures)

    def _tasks(self) -> list[Run]:
        tasks: list[Run] = []
        for driver in DRIVERS.values():
            tasks += driver.tasks(self.scope)
        return tasks

    def _run_all(self, side: Runner, tasks: Sequence[Run]) -> list[Run]:
        runs = []
        for task in tasks:
            self.job.report(f"running {task.name}")
            runs.append(DRIVERS[task.driver].run(side, task, self.scope))
        return runs

    def _repeat(self, side: Runner, runs: Sequence[Run]) -> list[Run]:
        worth_repeating = [run for run in runs if DRIVERS[run.driver].is_worth_repeating(run)]
        return self._run_all(side, worth_repeating)

    def _steadied(self, old: Runner, first: Run) -> Run:
        """Run the old side again, and keep only what both of its runs agree on."""
        if why := why_unchecked(first):
            return Run(first.name, first.driver, failure=why)
        old.remove_files_made_by(first)
        repeats = self._repeat(old, [first])
        if not repeats:
            return first
        return DRIVERS[first.driver].without_noise(first, repeats[0])

    def _import_all(self, side: Runner, files: Sequence[str], after: Sequence[Run]) -> Imports:
        side.remove_files_made_by(*after)
        self.job.report("importing the other modules")
        return import_all(side, files, self.job.settings.timeout)

    def _record(self, runs: list[Run], files: list[str], imports: Imports) -> EdgeRecord:
        """Sum up the old side: its runs, its imports, and the readers that no run covered."""
        calls: set[str] = set()
        executed: set[str] = set()
        for run in runs:
            if run.reached_supervisor and not why_unchecked(run):
                calls.update(run.graph_calls)
                executed.update(run.executed)
        for trace in self.old.traces.values():
            executed.update(trace.ran)
        imported = {file for file in files if file in imports and not imports[file]}
        return EdgeRecord(
            runs=tuple(runs),
            imported=tuple(sorted(imported)),
            not_imported=tuple(sorted({*files} - imported)),
            readers_not_run=places.calls_not_made(self.scope.graph_calls, calls),
            readers_needing_keep=tuple(readers.needing_keep(self.scope, runs, executed)),
        )

    def _judged(self, old: EdgeRecord, runs: Sequence[Run], imports: Imports) -> CheckResult:
        """Compare the new side's runs and imports with the old record, and add to the result."""
        result = self.result
        differences = list(result.differences)
        expected_changes = list(result.expected_changes)
        exchanges = list(result.exchanges)
        gaps = [*result.not_checked, *self._not_checked(old, imports)]
        executed: set[str] = set()
        for name, driver in DRIVERS.items():
            before = _by_driver(name, old.runs)
            after = {run.name: run for run in _by_driver(name, runs)}
            gaps += driver.gaps(before, after, self.scope)
            for run in before:
                if run.name not in after or not driver.can_compare(run, after[run.name]):
                    continue
                found = driver.compare(run, after[run.name], self.job.settings)
                differences += found.differences
                exchanges += found.exchanges
                if found.expected_change:
                    expected_changes.append(found.expected_change)
                if run.reached_supervisor:
                    executed |= after[run.name].executed
        failures = list(result.failures)
        known = {(failure.where, failure.why) for failure in result.failures}
        for failure in broken(set(old.imported), imports):
            if (failure.where, failure.why) not in known:
                failures.append(failure)
        return replace(
            result,
            failures=tuple(failures),
            differences=tuple(differences),
            expected_changes=tuple(expected_changes),
            exchanges=tuple(exchanges),
            not_checked=tuple(gaps),
            readers_not_run=tuple(reader.place for reader in old.readers_needing_keep),
            edge_ran=frozenset(executed),
        )

    def _not_checked(self, old: EdgeRecord, imports: Imports) -> Iterator[NotChecked]:
        if self.old.version == 1:
            text = "Scripts, commands and imports: this baseline holds none. Record it again."
            yield NotChecked("scripts", text)
        if self.old.version < FIRST_VERSION_WITH_DOORS and self.scope.doors:
            text = "Routes and pages: this baseline holds none. Record it again."
            yield NotChecked("routes", text, tuple(door.name for door in self.scope.doors))
        if served := sorted({one.file for one in self.old.subjects if one.team.served}):
            text = "Clients of the graphs that a server or other code runs."
            yield NotChecked("readers", text, tuple(served))
        if old.readers_not_run:
            text = "Code that may read a graph's output and never ran. --run COMMAND can run it."
            yield NotChecked("readers", text, old.readers_not_run)
        supervisors, settings = self.result.supervisors, self.job.settings
        yield from readers.lost_keep(old.readers_needing_keep, supervisors, settings)
        not_in_time = [file for file in old.imported if file not in imports]
        left = [*old.not_imported, *not_in_time]
        if left:
            text = "Modules that did not import on the old side, or not in time."
            yield NotChecked("modules", text, tuple(sorted(left)))


def _by_driver(name: DriverName, runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.driver == name]


def _is_matched(old: Run, new_runs: Sequence[Run]) -> bool:
    """Tell whether the new side did just the same, so that there is no noise to find."""
    for new in _by_driver(old.driver, new_runs):
        if new.name != old.name:
            continue
        if old.visits or DRIVERS[old.driver].output_counts(old):
            return old == new and old.lines == new.lines
        return (old.status, old.failure) == (new.status, new.failure)
    return False


def _on_both(
    new: Runner, on_old_side: Callable[[], Done], on_new_side: Callable[[], Done]
) -> tuple[Done, Done]:
    """Do both sides' work at once. After an error or an interrupt, `new` is cancelled."""
    with ThreadPoolExecutor(1) as thread:
        try:
            after = thread.submit(on_new_side)
            return on_old_side(), after.result()
        except BaseException:
            new.cancel()
            raise
