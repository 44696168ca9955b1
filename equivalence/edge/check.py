"""Runs the app's own code on the sides, once their scenarios have been played."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from equivalence.discovery.loading import App
from equivalence.discovery.matching import Subject
from equivalence.discovery.wiring import wired
from equivalence.edge import places
from equivalence.edge.imports import Imports, broken, import_all, modules_to_import
from equivalence.edge.outputs import without_noise
from equivalence.edge.runner import Runner
from equivalence.edge.verdicts import differences, expected_change, why_unchecked
from equivalence.edge_record import EdgeRecord, Run
from equivalence.language import Project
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
    """The first shard does this work for all."""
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
        project = old.language.project(old.side.folder)
        same_packages = (old.side.python, old.side.origin) == (new.side.python, new.side.origin)
        files = modules_to_import(project, new.language.project(new.side.folder), same_packages)
        tasks = self._tasks(project) if self._new_side_loads else []
        before, after = _on_both(old, new, lambda side: self._run_all(side, tasks))
        runs = [
            one if _alike(one, other) else self._steadied(old, one)
            for one, other in zip(before, after, strict=True)
        ]
        imports, new_imports = _on_both(old, new, lambda side: self._import_all(side, files, runs))
        record = self._record(old, project, runs, files, imports)
        return self._judged(record, after, new_imports)

    def record(self, old: Runner) -> tuple[EdgeRecord, CheckResult]:
        project = old.language.project(old.side.folder)
        runs = [self._steadied(old, run) for run in self._run_all(old, self._tasks(project))]
        files = modules_to_import(project, None, same_packages=False)
        record = self._record(old, project, runs, files, self._import_all(old, files, runs))
        return record, self._judged(record, record.runs, dict.fromkeys(record.imported, ()))

    def compare_with_record(self, record: EdgeRecord | None, new: Runner) -> CheckResult:
        """A command runs only if the user gives it now: a baseline's own are data."""
        if record is None:
            text = "Scripts, commands and imports: this baseline holds none. Record it again."
            return self._adding(CheckResult(not_checked=(NotChecked("scripts", text),)))
        commands, recorded = self.job.settings.run, {run.name for run in record.runs}
        runs = [run for run in record.runs if run.name in commands or not run.is_command]
        runs += [Run(c, True, failure="not in the baseline") for c in commands if c not in recorded]
        runs = runs if self._new_side_loads else []
        after = self._run_all(new, [run for run in runs if not why_unchecked(run)])
        imports = self._import_all(new, record.imported, runs)
        return self._judged(replace(record, runs=tuple(runs)), after, imports)

    @property
    def _new_side_loads(self) -> bool:
        """If not, its scripts could only fail for the same reason."""
        return all(failure.side == "old" for failure in self.result.failures)

    def _users(self, project: Project) -> list[str]:
        return places.users_of(project, {subject.file for subject in self.subjects})

    def _tasks(self, project: Project) -> list[Run]:
        scripts = places.scripts_among(self._users(project), project)
        return [*map(Run, scripts), *(Run(command, True) for command in self.job.settings.run)]

    def _run_all(self, side: Runner, tasks: Sequence[Run]) -> list[Run]:
        runs = []
        for task in tasks:
            self.job.report(f"running {task.name}")
            runs.append(side.command(task.name) if task.is_command else side.script(task.name))
        return runs

    def _steadied(self, old: Runner, first: Run) -> Run:
        if why := why_unchecked(first):
            return Run(first.name, first.is_command, failure=why)
        old.remove_files_made_by(first)
        return without_noise(first, *self._run_all(old, [first]))

    def _import_all(self, side: Runner, files: Sequence[str], after: Sequence[Run]) -> Imports:
        side.remove_files_made_by(*after)
        self.job.report("importing the other modules")
        return import_all(side, files, self.job.settings.timeout)

    def _record(
        self, old: Runner, project: Project, runs: list[Run], files: list[str], imports: Imports
    ) -> EdgeRecord:
        finished = (run for run in runs if run.reached_supervisor and not why_unchecked(run))
        ran = {place for run in finished for place in old.readers[run.name]}
        imported = {file for file in files if file in imports and not imports[file]}
        return EdgeRecord(
            runs=tuple(run if _output_counts(run) else replace(run, lines=()) for run in runs),
            imported=tuple(sorted(imported)),
            not_imported=tuple(sorted({*files} - imported)),
            readers_not_run=places.readers_not_run(self._users(project), project, old.workers, ran),
        )

    def _judged(self, old: EdgeRecord, runs: Sequence[Run], imports: Imports) -> CheckResult:
        by_name = {run.name: run for run in runs}
        found, changes = [], []
        for run in (run for run in old.runs if not why_unchecked(run)):
            new, counts = by_name[run.name], _output_counts(run)
            own = differences(run, new, self.job.settings, status_only=not counts)
            found += own
            if counts and all(one.accepted for one in own):
                changes.append(expected_change(run, new))
        known = {(failure.where, failure.why) for failure in self.result.failures}
        failures = [f for f in broken(set(old.imported), imports) if (f.where, f.why) not in known]
        return self._adding(
            CheckResult(
                failures=tuple(failures),
                differences=tuple(found),
                expected_changes=tuple(filter(None, changes)),
                not_checked=tuple(self._not_checked(old, imports)),
            )
        )

    def _not_checked(self, old: EdgeRecord, imports: Imports) -> Iterator[NotChecked]:
        if served := sorted({one.file for one in self.subjects if one.team.served}):
            text = "Clients of the graphs that a server or other code runs."
            yield NotChecked("readers", text, tuple(served))
        if old.readers_not_run:
            text = "Code that may read a graph's output and never ran. --run COMMAND can run it."
            yield NotChecked("readers", text, old.readers_not_run)
        if unfinished := [f"{r.name} ({why})" for r in old.runs if (why := why_unchecked(r))]:
            text = "Scripts and commands that could not finish on the old side."
            yield NotChecked("scripts", text, tuple(unfinished))
        if failing := [
            r.name for r in old.runs if r.is_command and r.status and not why_unchecked(r)
        ]:
            text = "The output of commands that fail on the old side too."
            yield NotChecked("scripts", text, tuple(failing))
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


def _output_counts(old: Run) -> bool:
    """Not that of failing tests, with their tracebacks, nor of a script that ran no supervisor."""
    return old.status == 0 if old.is_command else old.reached_supervisor


def _alike(old: Run, new: Run) -> bool:
    same_end = (old.status, old.failure) == (new.status, new.failure)
    return old == new if _output_counts(old) else same_end


def _on_both(old: Runner, new: Runner, work: Callable[[Runner], Done]) -> tuple[Done, Done]:
    with ThreadPoolExecutor(1) as thread:
        try:
            after = thread.submit(work, new)
            return work(old), after.result()
        except BaseException:
            new.cancel()
            raise
