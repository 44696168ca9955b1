"""Loads both sides in the user's own environment, and rehearses them on scripted models."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from hashlib import sha256

from equivalence.discovery.loading import App
from equivalence.discovery.matching import Subject
from equivalence.discovery.sources import source_files
from equivalence.discovery.teams import Team
from equivalence.discovery.wiring import wired
from equivalence.engine import load_old, wanted_sites
from equivalence.language import Language
from equivalence.live.keys import Keys
from equivalence.live.meter import Unfinished
from equivalence.process import Listener, Probe
from equivalence.protocol import GraphInfo, Json
from equivalence.results import Mode, SideName
from equivalence.scenarios.catalog import Scenario, Turn
from equivalence.scenarios.play import Player
from equivalence.settings import Settings, Side
from equivalence.sides import Job, find_counterparts, follow


class LiveProbe(Probe):
    """A probe whose models ask before each call, and are real only if a request says `live`."""

    def __init__(
        self,
        name: SideName,
        side: Side,
        language: Language,
        settings: Settings,
        environment: Mapping[str, str],
        keys: Keys,
    ) -> None:
        super().__init__(name, side, language, settings, live_env=environment)
        self.keys = keys
        self.models: set[str] = set()

    def request(
        self, request: Json, listener: Listener | None = None, seconds: float | None = None
    ) -> Json:
        def listen(event: Json) -> Json | None:
            if event["type"] == "permit":
                self.keys.learn(event.pop("secrets"))
                model = " at ".join(filter(None, [event["model"].strip(), event["host"]]))
                event["model"] = self.keys.hide(model)
                self.models.add(event["model"])
                if not request.get("live"):
                    return None
            return listener(event) if listener else None

        return super().request(request, listen, seconds)


@dataclass(frozen=True)
class Contender:
    """One supervisor on one side, ready for questions."""

    probe: LiveProbe
    graph: int
    team: Team
    """The old side's, with this side's tool for each worker."""
    mode: Mode
    fingerprint: str
    """Changes with the side's code, prompts, models and settings."""


@dataclass(frozen=True)
class Pair:
    """A supervisor before and after."""

    label: str
    old: Contender
    new: Contender


def load_pairs(
    sides: tuple[Side, Side],
    labels: list[str],
    job: Job,
    environment: Mapping[str, str],
    keys: Keys,
    stack: ExitStack,
) -> list[Pair]:
    """Load both sides of the supervisors with these labels. Their processes end with `stack`."""
    pairs: list[Pair] = []
    causes: list[str] = []
    settings = job.settings
    for language, sites in wanted_sites(sides[0], job):
        old = LiveProbe("old", sides[0], language, settings, environment, keys)
        before = App(stack.enter_context(old))
        _, loaded = load_old(before, sites, job)
        found = [(subject, graph) for subject, graph in loaded if subject.label in labels]
        causes += _load_errors(before)
        if not found:
            continue
        new = LiveProbe("new", sides[1], language, settings, environment, keys)
        after = App(stack.enter_context(new))
        follow(after, (load.entry for load in before.loads))
        graphs = find_counterparts(after, [subject for subject, _ in found])
        causes += _load_errors(after)
        for subject, graph in found:
            if subject.label in graphs:
                first = _rehearsed(old, before, graph, subject, settings)
                second = _rehearsed(new, after, graphs[subject.label], subject, settings)
                pairs.append(Pair(subject.label, first, second))
    if missing := set(labels) - {pair.label for pair in pairs}:
        cause = "".join(f": {cause}" for cause in causes[:1])
        raise Unfinished(f"{min(missing)} did not load with your environment's variables{cause}")
    return pairs


def _load_errors(app: App) -> Iterator[str]:
    return (error for load in app.loads for error in load.errors)


def _rehearsed(
    probe: LiveProbe, app: App, graph: GraphInfo, subject: Subject, settings: Settings
) -> Contender:
    """Run each worker and tool once, scripted, to learn the models and whether it is async only."""
    team = subject.team
    own_tools = [(*at, tool) for at, one in team.teams() for tool in one.tools]
    most_tools = max(len(worker.tools) for _, worker in team.walk())
    turn = Turn((*(route for route, _ in team.leaves()), *own_tools), tool_calls=most_tools)
    player = Player(probe, app.graphs, graph, team, replace(settings, real_tools=()))
    scenario = Scenario("rehearsal", (turn,))
    mode: Mode = "sync"
    trace = player.play(scenario, mode)
    if trace.trouble and not (in_async := player.play(scenario, "async")).trouble:
        mode, trace = "async", in_async
    setups = sorted({repr(step.setup) for step in trace.steps})
    given = settings.state, settings.context, settings.config, settings.resume
    digest = sha256(ascii([setups, given, sorted(probe.models)]).encode())
    for file in source_files(probe.side.folder, probe.language.suffixes):
        digest.update(file.read_bytes())
    return Contender(probe, graph["id"], wired(team, app.graphs, graph), mode, digest.hexdigest())
