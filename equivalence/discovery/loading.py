"""Loads a side: tries entry points until each supervisor is built."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import PurePosixPath

from equivalence.discovery.advice import explain, never_built, setting
from equivalence.discovery.dead_files import marked_if_dead
from equivalence.discovery.matching import Subject
from equivalence.discovery.teams import Graphs, team_of
from equivalence.language import Entry, Site
from equivalence.process import Probe, ProbeEnded
from equivalence.protocol import GraphInfo, Json
from equivalence.results import LoadFailure, Verdict

MAX_TRIES = 5


@dataclass(frozen=True)
class Load:
    """An entry point that the old side ran, with the errors that it had there."""

    entry: Entry
    errors: tuple[str, ...]
    made_up: tuple[str, ...] = ()
    """Parameters of its factory that got stand-ins."""


class App:
    """What has been loaded into one probe."""

    def __init__(self, probe: Probe, before_load: Callable[[Entry], None] | None = None) -> None:
        self.probe = probe
        self.graphs = Graphs()
        self.failures: dict[Entry, list[Json]] = {}
        self._before_load = before_load
        self._served_files: set[str] = set()
        self._made_up: dict[Entry, tuple[str, ...]] = {}
        self._dummies: tuple[str, ...] = ()
        self._lenient = False

    def load(self, entry: Entry) -> None:
        """Have the probe run an entry point, once, and keep its graphs and its failures."""
        if entry in self.failures:
            return
        if self._before_load and not self.probe.ended:
            self._before_load(entry)
        try:
            reply = self.probe.request({"type": "load", **asdict(entry)})
        except ProbeEnded as ended:
            reply = {"failures": [{**ended.place, "why": str(ended), "fatal": True}]}
        if "fault" in reply:
            reply = {"failures": [{"why": reply["fault"], "fatal": True}]}
        self.failures[entry] = reply["failures"]
        self._made_up[entry] = tuple(reply.get("made_up", ()))
        if "graphs" in reply:
            self.graphs.update(reply["graphs"], _how_loaded(entry))

    @property
    def loads(self) -> tuple[Load, ...]:
        loads = []
        for entry, failures in self.failures.items():
            errors = tuple(failure["why"] for failure in failures)
            loads.append(Load(entry, errors, self._made_up[entry]))
        return tuple(loads)

    def build(self, sites: Iterable[Site]) -> list[LoadFailure]:
        """Try each site's entry points in turn. Returns why some were not built."""
        failed: list[tuple[Site, tuple[Entry, Json] | None]] = []
        working: list[str] = []
        for site in sites:
            count = len(self.graphs.with_teams())
            tried = self._try_with_dummies(site, count)
            if not (self._lenient or self._is_built(site, count)) and self._need_service(tried):
                self._lenient = True
                again = self._try_with_dummies(site, count)
                self._lenient = self._is_built(site, count)
                if self._lenient:
                    tried = again
            built = self._is_built(site, count)
            first = self._first_failure(tried, built=built, certain=site.certain)
            if first or (site.certain and not built):
                failed.append((replace(site, attempts=tuple(tried)), first))
            elif built:
                loaded = [entry for entry in tried if entry in self.failures]
                if loaded:
                    working.append(str(loaded[-1]))
        missing = self._missing_packages([site for site, first in failed if first])
        distinct = {}
        for site, first in failed:
            if first:
                explained = explain(self.probe.name, *first, Verdict.UNCHECKED, missing)
                failure = marked_if_dead(site, explained)
            else:
                failure = never_built(site, self._made_up)
            distinct[failure.where, failure.why] = _keeping(working, failure)
        return list(distinct.values())

    def _missing_packages(self, sites: Sequence[Site]) -> list[str]:
        """List all the packages that are missing, so that one round of installing is enough."""
        if not sites or self.probe.ended:
            return []
        files = []
        for site in sites:
            files += [entry.file for entry in site.attempts]
        needed = self.probe.language.project(self.probe.side).packages(files)
        with suppress(ProbeEnded):
            reply = self.probe.request({"type": "missing", "modules": needed, "files": files})
            return list(reply.get("modules", ()))
        return []

    def subjects(self, files: set[str] | None) -> list[tuple[Subject, GraphInfo]]:
        """List the top-level supervisors. Those not made by the library count only in `files`."""
        led = []
        for graph in self.graphs.with_teams():
            if team_of(graph)["library"] or files is None or graph["file"] in files:
                led.append(graph)
        top = self.graphs.top_level(led)
        ranks: Counter[object] = Counter()
        per_file: Counter[str] = Counter()
        first_entry: dict[object, str] = {}
        subjects = []
        for graph in led:
            team, entry = self.graphs.team(graph), self.graphs.entry_of[graph["id"]]
            is_served = graph["file"] in self._served_files or not graph["compiled"]
            team = replace(team, served=is_served)
            kind = entry, frozenset((*team.handoff_tools, *team.tools, *team.control_tools))
            ranks[kind] += 1
            # A file that is imported and then run as a script builds its supervisors twice.
            same = graph["file"], graph["line"], repr(team)
            if graph in top and first_entry.setdefault(same, entry) == entry:
                file = graph["file"] or entry
                per_file[file] += 1
                label = file if per_file[file] == 1 else f"{file}#{per_file[file]}"
                names = tuple(graph.get("names", ()))
                subject = Subject(label, file, graph["line"], entry, ranks[kind] - 1, team, names)
                subjects.append((subject, graph))
        return subjects

    def error_in(self, subject: Subject) -> str:
        """Say what went wrong on the last try of the supervisor's own file."""
        own = [found for entry, found in self.failures.items() if entry.file == subject.file]
        if not own or not own[-1]:
            return ""
        failure = own[-1][0]
        return f"{failure['why']} ({failure.get('where')})"

    def _try_with_dummies(self, site: Site, count_before: int) -> list[Entry]:
        tried = self._try(site, count_before)
        for _ in range(MAX_TRIES):
            wanted = self._unset_variables(tried)
            if not wanted or self._is_built(site, count_before):
                break
            self._dummies += wanted
            tried = self._try(site, count_before)
        return tried

    def _failures_of(self, entries: Iterable[Entry]) -> Iterator[Json]:
        for entry in entries:
            yield from self.failures.get(entry, ())

    def _need_service(self, entries: Iterable[Entry]) -> bool:
        if self.probe.ended:
            return False
        return any(failure.get("needs_service") for failure in self._failures_of(entries))

    def _try(self, site: Site, count_before: int) -> list[Entry]:
        attempts = [
            replace(entry, dummies=self._dummies, lenient=self._lenient) for entry in site.attempts
        ]
        for entry in attempts:
            if self._is_built(site, count_before, compiled=True):
                break
            self.load(entry)
        for entry in site.served:
            self._served_files.add(site.file)
            self.load(replace(entry, dummies=self._dummies, lenient=self._lenient))
        return attempts

    def _unset_variables(self, entries: Iterable[Entry]) -> tuple[str, ...]:
        """List the unset variables that may lie behind the first failure, which others follow."""
        first_failure = next(self._failures_of(entries), {})
        unset = first_failure.get("unset", ())
        return tuple(name for name in dict.fromkeys(unset) if name not in self._dummies)

    def _is_built(self, site: Site, count_before: int, *, compiled: bool = False) -> bool:
        """Whether the site's supervisor exists. `count_before` supervisors did before its tries."""
        teams = self.graphs.with_teams()
        found = [graph for graph in teams if graph["file"] == site.file]
        if site.lines:
            first, last = site.lines
            found = [graph for graph in found if first <= graph["line"] <= last]
        elif not found:
            found = teams[count_before:]
        if compiled:
            return any(graph["compiled"] for graph in found)
        return bool(found)

    def _first_failure(
        self, entries: Iterable[Entry], *, built: bool, certain: bool
    ) -> tuple[Entry, Json] | None:
        """Pick the failure to report. A try whose failures were all passed over explains least."""

        def went_on(entry: Entry) -> bool:
            return all(failure.get("passed_over") for failure in self.failures.get(entry, ()))

        for entry in sorted(entries, key=went_on):
            if not certain and went_on(entry):
                continue
            for failure in self.failures.get(entry, ()):
                if not built or failure.get("fatal"):
                    return entry, {**failure, "made_up": self._made_up[entry]}
        return None


def _how_loaded(entry: Entry) -> str:
    """Describe an entry point with the way in which it was run."""
    words = [str(entry)]
    if entry.main:
        words.append("as a script")
    words += entry.dummies
    if entry.lenient:
        words.append("leniently")
    return " ".join(words)


def _keeping(working: Sequence[str], failure: LoadFailure) -> LoadFailure:
    """Add the entry points that worked to advice on `entry`, which ends the search for them."""
    if not working or not any(line.startswith("entry") for line in failure.settings):
        return failure
    return replace(failure, settings=(*failure.settings, setting("entry", dict.fromkeys(working))))


def notes_on(loads: Sequence[Load], reported: Collection[str]) -> Iterator[str]:
    """Say what a reader should know of how the old app was loaded, beyond the failures reported."""
    dummies = loads[-1].entry.dummies if loads else ()
    if dummies:
        yield f"To load the app, dummy values were given to {', '.join(dummies)}."
    last_tries = {replace(load.entry, dummies=(), lenient=False): load for load in loads}
    for load in last_tries.values():
        if load.made_up and not load.errors:
            yield (
                f"{load.entry} was called with stand-ins for {', '.join(load.made_up)}. "
                "To check it with the app's own, give the arguments in `entry`."
            )
        if load.errors and set(reported).isdisjoint(load.errors):
            yield (
                f"Part of {load.entry} failed in the old app too, and was passed over: "
                f"{load.errors[0]}"
            )


def parse_entry(text: str) -> Entry:
    file, _, name = text.partition(":")
    return Entry(PurePosixPath(file.strip().replace("\\", "/")).as_posix(), name.strip())


def site_for(entry: Entry) -> Site:
    """Make a site for an entry point from the settings. A bare file is imported, then run."""
    if entry.name:
        return Site(str(entry), None, (entry,))
    return Site(entry.file, None, (entry, Entry(entry.file, main=True)))


def new_failures(old: Iterable[Load], new: App) -> list[LoadFailure]:
    """List what goes wrong on the new side only."""
    found = []
    for load in old:
        failures = new.failures.get(load.entry, [])
        kinds = {error.partition(":")[0] for error in load.errors}
        for failure in failures:
            why = failure["why"]
            worse = len(failures) > len(load.errors) or why.partition(":")[0] not in kinds
            if worse and why not in load.errors:
                found.append(explain("new", load.entry, failure, Verdict.DIFFERENT))
                break
    return list({(failure.where, failure.why): failure for failure in found}.values())
