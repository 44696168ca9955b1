"""Takes each side through loading and playing. The two run at once, in a thread each."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from equivalence.discovery.loading import App
from equivalence.discovery.matching import Subject, counterparts
from equivalence.language import Entry, Site
from equivalence.protocol import GraphInfo
from equivalence.recording import MODES, Traces, scenarios_for, trace_key
from equivalence.scenarios.play import Player
from equivalence.settings import Progress, RunOptions, Settings


@dataclass
class Job:
    """What both sides are asked to do, and how far they are."""

    settings: Settings
    options: RunOptions
    _done: int = 0
    _total: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def expect(self, subjects: Iterable[Subject], sides: int) -> None:
        scenarios = sum(len(scenarios_for(s, self.settings, self.options)) for s in subjects)
        self._total += scenarios * len(MODES) * sides

    def report(self, doing: str, finished: int = 0) -> None:
        with self._lock:
            self._done += finished
            if self.options.progress:
                self.options.progress(Progress(self._done, self._total, doing))

    def wants(self, file: str) -> bool:
        """Whether the supervisors in this file are to be checked."""
        if file in self.options.left_out:
            return False
        paths = [path.strip("/").removeprefix("./") for path in self.options.paths]
        return not paths or any(p in ("", ".") or f"{file}/".startswith(f"{p}/") for p in paths)


def play_all(
    app: App, graphs: Mapping[str, GraphInfo], subjects: Iterable[Subject], job: Job
) -> Traces:
    """Run every scenario of each subject that this side has a graph for."""
    traces = {}
    for subject in subjects:
        if subject.label not in graphs or not subject.team.workers:
            continue
        player = Player(app.probe, app.graphs, graphs[subject.label], subject.team, job.settings)
        for scenario in scenarios_for(subject, job.settings, job.options):
            for mode in MODES:
                traces[trace_key(subject, scenario, mode)] = player.play(scenario, mode)
                job.report(f"{subject.label}: {scenario.name}", finished=1)
    return traces


def follow(app: App, entries: Iterable[Entry]) -> None:
    """Load the new side in the way that the old side was loaded."""
    app.probe.start()
    for entry in entries:
        is_file = entry.file.endswith(app.probe.language.suffixes)
        if not is_file or (app.probe.side.folder / entry.file).exists():
            app.load(entry)


def find_counterparts(app: App, subjects: Iterable[Subject]) -> dict[str, GraphInfo]:
    """Find the new graph for each label. A supervisor may have moved to another file."""
    staffed = [subject for subject in subjects if subject.team.workers]
    matches = counterparts(staffed, app.graphs)
    if None in matches.values() and not any(app.failures.values()):
        sites: list[Site] = app.probe.language.find_sites(app.probe.side)
        app.build(sites)
        matches = counterparts(staffed, app.graphs)
    return {label: graph for label, graph in matches.items() if graph}
