"""Judges all the supervisors of one language, and gathers the outcome in one result."""

from dataclasses import replace

from equivalence.compare.new_code import NewCode
from equivalence.compare.verdicts import Judge
from equivalence.discovery.dead_files import without_dead_files
from equivalence.discovery.loading import App, new_failures, notes_on, parse_entry
from equivalence.protocol import GraphInfo
from equivalence.recording import Recording, Traces, scenarios_for
from equivalence.results import CheckResult, ExpectedChange, GrowthRow, LoadFailure
from equivalence.sides import Job


def judge_recording(
    old: Recording,
    job: Job,
    failures: list[LoadFailure],
    apps: list[App],
    played: tuple[dict[str, GraphInfo], Traces] | None,
) -> CheckResult:
    """Compare the old side's recording with what the new side `played`: its graphs and traces.

    `failures` are the old side's, and `apps` are the sides that ran, the new one last. While a
    baseline is recorded there is no new side, and `played` is None.
    """
    last_app = apps[-1]
    graphs, traces = played or ({}, None)
    only_new = []
    if played and old.subjects:  # With nothing to compare, another error proves no difference.
        only_new = _failures_of_new_side(old, failures, last_app)
    analysis = job.options.analysis if played else None
    judges = _judges(old, traces, NewCode(last_app.probe.side.folder, analysis), job)
    supervisors = []
    for judge in judges:
        graph = graphs.get(judge.subject.label)
        judged = judge.supervisor(graph, bool(only_new), last_app.error_in(judge.subject))
        places = last_app.graphs.places_of_teams(graph) if graph else ()
        supervisors.append(replace(judged, made_at=places))
    growth: list[GrowthRow] = []
    expected_changes: list[ExpectedChange] = []
    for judge in judges:
        growth += judge.growth()
        expected_changes += judge.expected_changes()
    stopped = []
    for app in apps:
        stopped.extend(app.probe.stopped)
    notes: tuple[str, ...] = ()
    if old.subjects:
        notes = tuple(notes_on(old.loads, {failure.why for failure in failures}))
    in_live_files, dead = without_dead_files(failures, is_app_alive=bool(old.subjects))
    return CheckResult(
        supervisors=tuple(supervisors),
        failures=(*in_live_files, *only_new),
        growth=tuple(growth),
        expected_changes=tuple(expected_changes),
        stopped=tuple(dict.fromkeys(stopped)),
        not_checked=dead,
        notes=notes,
    )


def _failures_of_new_side(
    old: Recording, old_failures: list[LoadFailure], new: App
) -> list[LoadFailure]:
    # In a file that does not load on the old side, another error may only follow from that one.
    unloaded = {parse_entry(failure.entry).file for failure in old_failures}
    loaded = [load for load in old.loads if load.entry.file not in unloaded]
    return new_failures(loaded, new)


def _judges(old: Recording, traces: Traces | None, new_code: NewCode, job: Job) -> list[Judge]:
    """Make a judge for each supervisor, with the scenarios that the recording's version has."""
    judges = []
    for subject in old.subjects:
        scenarios = scenarios_for(subject, job.settings, job.options)
        recorded = [scenario for scenario in scenarios if scenario.since <= old.version]
        judges.append(Judge(subject, recorded, job.settings, old.traces, traces, new_code))
    return judges
