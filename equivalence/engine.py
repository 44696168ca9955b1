"""The three ways to check: two folders, recording a baseline, and a folder against a baseline."""

import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import fields, replace
from typing import Any

from equivalence import baseline
from equivalence.changes.accounting import (
    account_for_changes,
    coverage_for_edits,
    coverage_of,
    with_outline,
)
from equivalence.compare.coverage import not_checked, savings
from equivalence.compare.judging import judge_recording
from equivalence.compare.task_context import no_longer_crossing
from equivalence.concealment import Concealer, without_error_messages
from equivalence.discovery.languages import languages, sites_of
from equivalence.discovery.loading import App
from equivalence.discovery.matching import Subject
from equivalence.discovery.step_limits import files_with_a_limit
from equivalence.discovery.teams import team_of
from equivalence.edge.check import compare_edge_with_record, compare_edges, record_edge
from equivalence.edge.doors.verdicts import unsent_requests
from equivalence.errors import CheckError
from equivalence.language import Entry, Language, Site
from equivalence.process import Probe
from equivalence.protocol import GraphInfo
from equivalence.recording import Recording, Traces, unused_scripts
from equivalence.results import CheckResult, LoadFailure, Verdict
from equivalence.settings import RunOptions, Settings, Side
from equivalence.sides import Job, find_counterparts, follow, play_all

NO_SUPERVISOR = "No supervisor was found."
NO_SETTINGS, NO_OPTIONS = Settings(), RunOptions()
Part = tuple[Recording, CheckResult]


def compare_folders(
    old: Side, new: Side, settings: Settings = NO_SETTINGS, options: RunOptions = NO_OPTIONS
) -> CheckResult:
    """Run both versions of an app on the old one's scenarios, and compare them."""
    job = Job(settings, options)
    parts = []
    for language, sites in wanted_sites(old, job):
        parts.append(_compare(old, new, language, sites, job))
    return _combine(parts, job)


def record(
    side: Side, settings: Settings = NO_SETTINGS, options: RunOptions = NO_OPTIONS
) -> tuple[str | None, CheckResult]:
    """Run an app, and give the text of a baseline, or None if not everything could be run."""
    job = Job(settings, replace(options, growth=True, shard=(1, 1)))
    parts = [_record(side, language, sites, job) for language, sites in wanted_sites(side, job)]
    result = _combine(parts, job)
    if result.verdict is not Verdict.EQUIVALENT:
        return None, result
    return baseline.dumps([recording for recording, _ in parts]), result


def compare_with_baseline(
    text: str, new: Side, settings: Settings = NO_SETTINGS, options: RunOptions = NO_OPTIONS
) -> CheckResult:
    """Compare an app with what `record` wrote."""
    return compare_with_recordings(baseline.loads(text), new, settings, options)


def compare_with_recordings(
    recordings: Sequence[Recording], new: Side, settings: Settings, options: RunOptions
) -> CheckResult:
    """Compare an app with a baseline that has been read."""
    job = Job(settings, options)
    known = {language.name: language for language in languages()}
    parts = []
    for whole in recordings:
        if whole.language not in known:
            raise CheckError(f"The baseline is of an unknown language, {whole.language}.")
        concealer = Concealer.for_sides(job, "new", baseline_version=whole.version)
        subjects = tuple(subject for subject in whole.subjects if job.wants(subject.file))
        recording = concealer.baseline(replace(whole, subjects=subjects))
        job.expect(recording.subjects, sides=1)
        with Probe("new", new, known[recording.language], settings) as probe:
            app = App(probe, lambda entry: job.report(f"loading {entry}"))
            follow(app, (load.entry for load in recording.loads))
            graphs, traces = _play_new(app, recording.subjects, job)
            played = graphs, concealer.traces(traces)
            result = judge_recording(recording, job, [], [app], played)
            coverage = coverage_for_edits(app, job)
            result = compare_edge_with_record(recording, app, graphs, job, result)
            result = account_for_changes(result, recording, app, played, coverage, job)
            parts.append((recording, concealer.result(result)))
    return _combine(parts, job)


def wanted_sites(side: Side, job: Job) -> Iterator[tuple[Language, list[Site]]]:
    """Find, for each language, the places where the supervisors to check are made."""
    for language in languages():
        sites = sites_of(language, side, job.settings)
        if not job.settings.entry:
            sites = [site for site in sites if job.wants(site.file)]
        if sites:
            yield language, sites


def _compare(old: Side, new: Side, language: Language, sites: list[Site], job: Job) -> Part:
    """Run both sides in one language. On a thread, the new side loads what the old one does."""
    entries: queue.SimpleQueue[Entry | None] = queue.SimpleQueue()

    def announce(entry: Entry) -> None:
        entries.put(entry)
        job.report(f"loading {entry}")

    with ExitStack() as stack:
        before = App(stack.enter_context(Probe("old", old, language, job.settings)), announce)
        after = App(stack.enter_context(Probe("new", new, language, job.settings)))
        if job.options.analysis:
            job.options.analysis.work_ahead()
        thread = stack.enter_context(ThreadPoolExecutor(1))
        stack.callback(after.probe.kill)  # After an error here, the thread must not play on.
        loading = thread.submit(follow, after, iter(entries.get, None))
        try:
            failures, found = load_old(before, sites, job)
        finally:
            entries.put(None)
        subjects = tuple(subject for subject, _ in found)
        job.expect(subjects, sides=2)

        def play_once_loaded() -> tuple[dict[str, GraphInfo], Traces]:
            loading.result()
            return _play_new(after, subjects, job)

        playing = thread.submit(play_once_loaded)
        concealer = Concealer.for_sides(job, "old", "new")
        recording = concealer.recording(_play_old(before, found, job))
        graphs, traces = playing.result()
        played = graphs, concealer.traces(traces)
        result = judge_recording(recording, job, failures, [before, after], played)
        coverage = coverage_for_edits(after, job)
        result = compare_edges(recording, before, after, graphs, job, result)
        result = account_for_changes(result, recording, after, played, coverage, job)
        return recording, concealer.result(result)


def _record(side: Side, language: Language, sites: list[Site], job: Job) -> Part:
    with Probe("old", side, language, job.settings) as probe:
        app = App(probe, lambda entry: job.report(f"loading {entry}"))
        failures, found = load_old(app, sites, job)
        job.expect((subject for subject, _ in found), sides=1)
        concealer = Concealer.for_sides(job, "old")
        recording = concealer.recording(_play_old(app, found, job))
        recording = with_outline(recording, coverage_of(app), job)
        result = judge_recording(recording, job, failures, [app], None)
        recording, result = record_edge(recording, app, job, result)
        return without_error_messages(recording), concealer.result(result)


def load_old(
    app: App, sites: list[Site], job: Job
) -> tuple[list[LoadFailure], list[tuple[Subject, GraphInfo]]]:
    """Load the old side. Give what did not load, and each top-level supervisor with its graph."""
    app.probe.start()
    failures = app.build(sites)
    uses_library = any(team_of(graph)["library"] for graph in app.graphs.with_teams())
    if uses_library:
        guessed_files = {site.file for site in sites if not site.certain}
        found = app.subjects(guessed_files)
    else:
        found = app.subjects(None)
    files = {subject.file for subject, _ in found}
    limited = files_with_a_limit(app.probe.side, files, app.probe.language.suffixes)
    wanted = []
    for subject, graph in found:
        if job.wants(subject.file):
            wanted.append((replace(subject, may_have_limit=subject.file in limited), graph))
    return failures, wanted


def _play_old(app: App, found: list[tuple[Subject, GraphInfo]], job: Job) -> Recording:
    subjects = tuple(subject for subject, _ in found)
    traces = play_all(app, {subject.label: graph for subject, graph in found}, subjects, job)
    return Recording(app.probe.language.name, app.loads, subjects, traces)


def _play_new(
    app: App, subjects: Sequence[Subject], job: Job
) -> tuple[dict[str, GraphInfo], Traces]:
    graphs = find_counterparts(app, subjects)
    return graphs, play_all(app, graphs, subjects, job)


def joined(results: Sequence[CheckResult], settings: Settings) -> CheckResult:
    """Make one result of those of different supervisors. What several of them say is kept once."""
    together = CheckResult()
    for field in fields(CheckResult):
        items: list[Any] = []
        for result in results:
            items += [item for item in getattr(result, field.name) if item not in items]
        kind = type(getattr(together, field.name))
        values: dict[str, Any] = {field.name: kind(items)}
        together = replace(together, **values)
    notes = tuple(together.notes)
    if together.supervisors:
        notes = tuple(note for note in notes if note != NO_SUPERVISOR)
    return replace(together, savings=savings(together, settings), notes=notes)


def _combine(parts: list[Part], job: Job) -> CheckResult:
    """Make one result of those of each language."""
    gaps = not_checked([recording for recording, _ in parts], job.settings)
    results = [CheckResult(not_checked=tuple(gaps)), *(result for _, result in parts)]
    combined = joined(results, job.settings)
    subjects: list[Subject] = []
    for recording, _ in parts:
        subjects += recording.subjects
    crossed = no_longer_crossing(zip(subjects, combined.supervisors, strict=True))
    combined = replace(combined, no_longer_crosses=crossed)
    if not combined.supervisors and not combined.failures:
        return replace(combined, notes=(*combined.notes, NO_SUPERVISOR))
    is_first_shard = job.options.shard[0] == 1
    covers_whole_app = not (job.options.paths or job.options.left_out)
    if is_first_shard and covers_whole_app:
        unsent = unsent_requests(combined.exchanges, job.settings)
        combined = replace(combined, not_checked=(*combined.not_checked, *unsent))
    unused = unused_scripts(subjects, job.settings)
    if unused and not combined.failures and covers_whole_app:
        teams = "; ".join(
            f"{one.label} has {', '.join(one.workers)}" for one in combined.supervisors
        )
        raise CheckError(f"No supervisor fits the script {unused[0].name!r}: {teams}.")
    return combined
