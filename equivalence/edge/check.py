"""Runs the app's own code on the sides, once their scenarios have been played."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from equivalence.discovery.loading import App
from equivalence.discovery.matching import Subject
from equivalence.discovery.wiring import wired
from equivalence.edge import places
from equivalence.edge.drivers import DRIVERS, Scope
from equivalence.edge.imports import Imports, broken, import_all, modules_to_import
from equivalence.edge.outputs import without_noise
from equivalence.edge.runner import Runner
from equivalence.edge.verdicts import expected_change, why_unchecked
from equivalence.edge_record import DriverName, EdgeRecord, Run
from equivalence.protocol import GraphInfo
from equivalence.recording import Recording
from equivalence.results import CheckResult, NotChecked
from equivalence.sides import Job

Done = TypeVar("Done")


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
        return _Edge(old.subjects, job, so_far).compare(one, other)


def record_edge(
    old: Recording, app: App, job: Job, so_far: CheckResult
) -> tuple[Recording, CheckResult]:
    if not _applies(old, job):
        return old, so_far
    with _runner(old, app, {}, job) as runner:
        record, result = _Edge(old.subjects, job, so_far).record(runner)
    return replace(old, edge=record), result


def compare_edge_with_record(
    old: Recording, app: App, graphs: Mapping[str, GraphInfo], job: Job, so_far: CheckResult
) -> CheckResult:
    if not _applies(old, job):
        return so_far
    with _runner(old, app, graphs, job) as runner:
        return _Edge(old.subjects, job, so_far).compare_with_record(old.edge, runner)


def _applies(old: Recording, job: Job) -> bool:
    """Tell whether there is work here. The first shard does it for all."""
    return bool(old.subjects) and job.options.shard[0] == 1


def _runner(old: Recording, app: App, graphs: Mapping[str, GraphInfo], job: Job) -> Runner:
    teams = [
        wired(one.team, app.graphs, graphs[one.label]) if one.label in graphs else one.team
        for one in old.subjects
    ]
    return Runner(app, teams, job.settings)


@dataclass(frozen=True)
class _Edge:
    """The code around one language's supervisors. Each method adds its findings to a result."""

    subjects: Sequence[Subject]
    job: Job
    result: CheckResult

    def compare(self, old: Runner, new: Runner) -> CheckResult:
        scope = self._scope(old)
        same_packages = (old.side.python, old.side.origin) == (new.side.python, new.side.origin)
        files = modules_to_import(scope.project, self._scope(new).project, same_packages)
        tasks = _tasks(scope) if self._new_side_loads else []
        before, after = _on_both(old, new, lambda side: self._run_all(side, tasks))
        runs = [
            one if _alike(one, other) else self._steadied(old, one)
            for one, other in zip(before, after, strict=True)
        ]
        imports, new_imports = _on_both(old, new, lambda side: self._import_all(side, files, runs))
        record = self._record(old, scope, runs, files, imports)
        return self._judged(record, after, new_imports)

    def record(self, old: Runner) -> tuple[EdgeRecord, CheckResult]:
        scope = self._scope(old)
        runs = [self._steadied(old, run) for run in self._run_all(old, _tasks(scope))]
        files = modules_to_import(scope.project, None, same_packages=False)
        record = self._record(old, scope, runs, files, self._import_all(old, files, runs))
        return record, self._judged(record, record.runs, dict.fromkeys(record.imported, ()))

    def compare_with_record(self, record: EdgeRecord | None, new: Runner) -> CheckResult:
        if record is None:
            text = "Scripts, commands and imports: this baseline holds none. Record it again."
            result = self._adding(CheckResult(not_checked=(NotChecked("scripts", text),)))
            return replace(self, result=result).compare_with_record(EdgeRecord(), new)
        runs: list[Run] = []
        if self._new_side_loads:
            for name, driver in DRIVERS.items():
                runs += driver.recorded(_by_driver(name, record.runs), self.job.settings)
        after = self._run_all(new, [run for run in runs if not why_unchecked(run)])
        imports = self._import_all(new, record.imported, runs)
        # A baseline holds no output to set the new side's beside.
        after = [replace(run, lines=()) for run in after]
        return self._judged(replace(record, runs=tuple(runs)), after, imports)

    @property
    def _new_side_loads(self) -> bool:
        """Whether the new side loaded. If not, its scripts could only fail for the same reason."""
        return all(failure.side == "old" for failure in self.result.failures)

    def _scope(self, side: Runner) -> Scope:
        project = side.language.project(side.side)
        users = places.users_of(project, {subject.file for subject in self.subjects})
        return Scope(project, users, self.job.settings)

    def _run_all(self, side: Runner, tasks: Sequence[Run]) -> list[Run]:
        runs = []
        for task in tasks:
            self.job.report(f"running {task.name}")
            runs.append(DRIVERS[task.driver].run(side, task))
        return runs

    def _steadied(self, old: Runner, first: Run) -> Run:
        """Run the old side again, and keep only what both of its runs agree on."""
        if why := why_unchecked(first):
            return Run(first.name, first.driver, failure=why)
        old.remove_files_made_by(first)
        return without_noise(first, *self._run_all(old, [first]))

    def _import_all(self, side: Runner, files: Sequence[str], after: Sequence[Run]) -> Imports:
        side.remove_files_made_by(*after)
        self.job.report("importing the other modules")
        return import_all(side, files, self.job.settings.timeout)

    def _record(
        self, old: Runner, scope: Scope, runs: list[Run], files: list[str], imports: Imports
    ) -> EdgeRecord:
        finished = (run for run in runs if run.reached_supervisor and not why_unchecked(run))
        ran = {place for run in finished for place in old.readers[run.name]}
        imported = {file for file in files if file in imports and not imports[file]}
        return EdgeRecord(
            runs=tuple(runs),
            imported=tuple(sorted(imported)),
            not_imported=tuple(sorted({*files} - imported)),
            readers_not_run=places.readers_not_run(scope.users, scope.project, old.workers, ran),
        )

    def _judged(self, old: EdgeRecord, runs: Sequence[Run], imports: Imports) -> CheckResult:
        found, changes, gaps = [], [], [*self._not_checked(old, imports)]
        for name, driver in DRIVERS.items():
            before = _by_driver(name, old.runs)
            after = {run.name: run for run in _by_driver(name, runs)}
            gaps += driver.gaps(before, after)
            for run in before:
                if run.name not in after or not driver.can_compare(run, after[run.name]):
                    continue
                own = driver.differences(run, after[run.name], self.job.settings)
                found += own
                if driver.output_counts(run) and all(one.accepted for one in own):
                    changes.append(expected_change(run, after[run.name]))
        known = {(failure.where, failure.why) for failure in self.result.failures}
        failures = [f for f in broken(set(old.imported), imports) if (f.where, f.why) not in known]
        return self._adding(
            CheckResult(
                failures=tuple(failures),
                differences=tuple(found),
                expected_changes=tuple(filter(None, changes)),
                not_checked=tuple(gaps),
            )
        )

    def _not_checked(self, old: EdgeRecord, imports: Imports) -> Iterator[NotChecked]:
        if served := sorted({one.file for one in self.subjects if one.team.served}):
            text = "Clients of the graphs that a server or other code runs."
            yield NotChecked("readers", text, tuple(served))
        if old.readers_not_run:
            text = "Code that may read a graph's output and never ran. --run COMMAND can run it."
            yield NotChecked("readers", text, old.readers_not_run)
        if left := [*old.not_imported, *(file for file in old.imported if file not in imports)]:
            text = "Modules that did not import on the old side, or not in time."
            yield NotChecked("modules", text, tuple(sorted(left)))

    def _adding(self, found: CheckResult) -> CheckResult:
        result = self.result
        return replace(
            result,
            failures=result.failures + found.failures,
            differences=result.differences + found.differences,
            expected_changes=result.expected_changes + found.expected_changes,
            not_checked=result.not_checked + found.not_checked,
        )


def _tasks(scope: Scope) -> list[Run]:
    return [task for driver in DRIVERS.values() for task in driver.tasks(scope)]


def _by_driver(name: DriverName, runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.driver == name]


def _alike(old: Run, new: Run) -> bool:
    if DRIVERS[old.driver].output_counts(old):
        return old == new and old.lines == new.lines
    return (old.status, old.failure) == (new.status, new.failure)


def _on_both(old: Runner, new: Runner, work: Callable[[Runner], Done]) -> tuple[Done, Done]:
    with ThreadPoolExecutor(1) as thread:
        try:
            after = thread.submit(work, new)
            return work(old), after.result()
        except BaseException:
            new.cancel()
            raise
