"""Runs a scenario on one side."""

import uuid
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Any, cast

from equivalence import protocol
from equivalence.discovery.step_limits import callers_limit
from equivalence.discovery.teams import Graphs, Route, Team
from equivalence.discovery.wiring import wired
from equivalence.probes.python.excerpts import whole_words
from equivalence.process import Probe, ProbeEnded
from equivalence.protocol import GraphInfo, Resume, RunRequest, RunResult
from equivalence.results import Cost, Message, Mode
from equivalence.scenarios.actors import PLANNED
from equivalence.scenarios.catalog import Scenario, Turn
from equivalence.scenarios.definitions import Definitions
from equivalence.scenarios.histories import earlier_messages
from equivalence.scenarios.markers import ADDED, USER, draws_pictures, lengthy, size
from equivalence.scenarios.observer import Observer, Supervisor
from equivalence.scenarios.state import initial_state
from equivalence.scenarios.trace import Ending, Step, Trace
from equivalence.settings import Settings

AT_ONCE = "two pauses at once"
MAX_RESUMES = 50
LONG_QUESTION = 12_000
SHOWN_CHARACTERS = 2_000
ERROR_CHARACTERS = 300
WATCHED_CONFIG = {"migrate_check": "passed on"}
QUESTION = "Can you help with this request. It is the question that the user asks in this turn."


class Player:
    """Plays scenarios on one supervisor of one side."""

    def __init__(
        self, probe: Probe, graphs: Graphs, graph: GraphInfo, team: Team, settings: Settings
    ) -> None:
        """Prepare to play on `graph`. `team` is as the old side has it."""
        self.probe, self.graphs, self.graph = probe, graphs, graph
        self.team, self.settings = wired(team, graphs, graph), settings
        folder = str(probe.side.folder.resolve())
        self.supervisor = Supervisor(graphs, graph, self.team, Definitions(folder), folder)
        self._models: dict[str, str] = {}

    def play(self, scenario: Scenario, mode: Mode) -> Trace:
        if self.probe.ended:
            return Trace(not_run=f"the {self.probe.name} app's process had already ended")
        if "picture" in scenario.events and not self._may_draw(scenario.turns[0].route[0]):
            return Trace(not_run="its model draws no pictures")
        start = self.graphs.host(self.graph) if scenario.hosted else self.graph
        if start is None:
            return Trace(endings=(Ending(error="missing", error_text="no graph has it as a node"),))
        lend = scenario.pauses or (self.team.served and len(scenario.turns) > 1)
        run = _Run(self, scenario, mode, start, lend_memory=lend)
        trace = run.trace()
        if run.needs_memory:  # A server gives such an app its checkpointer.
            trace = _Run(self, scenario, mode, start, lend_memory=True).trace()
        self._models.update({step.agent: step.setup.model for step in trace.steps if step.setup})
        if scenario.is_parallel:
            return _validity_only(trace)
        if "own tools" in scenario.events:  # Only how it ends is compared.
            endings = tuple(replace(ending, stored=()) for ending in trace.endings)
            return replace(trace, steps=(), endings=endings, handoffs=())
        return trace

    def step_limit(self, scenario: Scenario) -> int | None:
        """Choose the limit to pass. Own tool calls are tried under the one that this side has."""
        if "own tools" in scenario.events:
            return callers_limit(self.probe.side, self.graph["file"])
        return scenario.step_limit

    def _may_draw(self, worker: Route) -> bool:
        """Whether the worker's model is one that draws, or has not shown yet which it is."""
        model = self._models.get("/".join(worker))
        return model is None or draws_pictures(model)


class _Run:
    def __init__(
        self, player: Player, scenario: Scenario, mode: Mode, start: GraphInfo, *, lend_memory: bool
    ) -> None:
        self.needs_memory = False
        self._player, self._scenario = player, scenario
        self._observer = Observer(player.supervisor, scenario, player.settings)
        self._messages: list[protocol.Message] = []
        self._ran: set[str] = set()
        self._resumes = 0
        self._request: RunRequest = {
            "type": "run",
            "graph": start["id"],
            "mode": mode,
            "fresh": False,
            "thread": str(uuid.uuid5(uuid.NAMESPACE_URL, "migrate check")),
            "memory": lend_memory,
            "brief": len(scenario.turns) == 1 and not scenario.pauses,
            "history": [],
            "user": None,
            "state": {},
            "carry": False,
            "resume": None,
            "config": {**WATCHED_CONFIG, **player.settings.config},
            "context": dict(player.settings.context),
            "limit": player.step_limit(scenario),
        }

    def trace(self) -> Trace:
        observer, endings = self._observer, []
        for number, turn in enumerate(self._scenario.turns):
            observer.begin(turn, number)
            try:
                endings.append(self._turn(turn, first=number == 0))
            except ProbeEnded as ended:
                text = f"{ended} ({ended.where})" if ended.where else str(ended)
                endings.append(Ending(error="Stopped", error_text=text, planned=False))
            if not endings[-1].planned:
                break
        bill, stored = observer.bill, self._messages
        return Trace(
            steps=tuple(observer.steps),
            endings=tuple(endings),
            cost=Cost(len(stored), size(stored), bill.conversation_tokens, bill.model_calls),
            reached=tuple(sorted("/".join(route) for route in observer.reached if route)),
            ran=tuple(sorted(self._ran)),
            definitions=observer.definitions,
            refusals=tuple(sorted(observer.refusals, key=astuple)),
            handoffs=observer.handoffs.results(),
            conversation=tuple(map(_for_display, stored)),
            workings=observer.workings,
            avoidable_tokens=bill.avoidable_tokens,
        )

    def _turn(self, turn: Turn, *, first: bool) -> Ending:
        player, facts, team = self._player, self._observer.facts, self._player.team
        history = earlier_messages(self._scenario.history if first else "", facts)
        question = lengthy(LONG_QUESTION) if turn.event == "long" else QUESTION
        user = facts.adopt(USER, turn.user) if turn.user else facts.plant(USER, question)
        # Without a checkpointer, an app passes its history and its state in on every turn.
        remembers = team.checkpointer or self._request["memory"]
        keys = (team.host_keys or {}) if self._scenario.hosted else team.keys
        state = {
            **initial_state(keys, marked=self._scenario.writes == "plain"),
            **player.settings.state,
        }
        result = self._send(
            fresh=first,
            history=history,
            user=user,
            state=state if first or not remembers else {},
            carry=not remembers,
        )
        pauses: list[str] = []
        while (result["interrupts"] or result["paused"]) and len(pauses) < MAX_RESUMES:
            so_far = sum(step.kind == "model call" for step in self._observer.steps)
            pauses.append(f"{facts.as_text(result['interrupts'])} after {so_far} model calls")
            if not result["paused"]:
                self.needs_memory = not remembers
                break
            resume = self._resume(result["interrupts"])
            if resume and turn.event == "added message" and PLANNED in result["interrupts"]:
                resume["user"] = facts.plant(ADDED, "One more thing.")
            result = self._send(resume=resume)
        return self._ending(turn, result, tuple(pauses))

    def _send(self, **fields: Any) -> RunResult:
        result = self._player.probe.request({**self._request, **fields}, self._observer)
        if "fault" in result:
            raise ProbeEnded(result["fault"])
        self._ran.update(result.get("ran", ()))
        return cast(RunResult, result)

    def _resume(self, interrupts: list[object]) -> Resume | None:
        given = () if PLANNED in interrupts[:1] else self._player.settings.resume
        answer = answer_to(interrupts, given, self._resumes)
        self._resumes += bool(given and interrupts)
        return answer

    def _ending(self, turn: Turn, result: RunResult, pauses: tuple[str, ...]) -> Ending:
        observer, facts = self._observer, self._observer.facts
        if error := result["error"]:
            ran_away = turn.event == "runaway" and error["type"] == "GraphRecursionError"
            text = whole_words(" ".join(facts.abstract(error["text"]).split()), ERROR_CHARACTERS)
            return Ending(
                error=error["type"],
                error_text=f"{text} ({error['where']})" if error.get("where") else text,
                planned=ran_away or PLANNED in error["text"],
                pauses=pauses,
            )
        state: protocol.State = result["state"] or {"messages": [], "values": {}}
        self._messages = state["messages"]
        observer.handoffs.team_ends((), state["values"])
        last = _for_display(self._messages[-1]) if self._messages else Message("", "", "")
        answer = self._messages[-1]["text"] if self._messages else ""
        unfinished = result["interrupts"] or result["paused"]
        return Ending(
            answer=answer,
            wording="" if unfinished else facts.abstract(answer),
            speaker="" if unfinished else f"{last.role} {last.name}".strip(),
            pauses=pauses,
            stored=facts.seen_in(self._messages),
            unmarked=facts.unmarked_results(self._messages),
            keys=observer.keys(state["values"]),
        )


def answer_to(interrupts: Sequence[object], given: Sequence[object], count: int) -> Resume | None:
    """Choose the answer to a pause, after `count` of the user's own answers were used."""
    if not interrupts:
        return None
    if given:
        return {"value": given[min(count, len(given) - 1)]}
    asked = interrupts[0] if isinstance(interrupts[0], dict) else {}
    if actions := asked.get("action_requests") or asked.get("actionRequests"):
        return {"value": {"decisions": [{"type": "approve"}] * len(actions)}}
    return {"value": "yes"}


def _validity_only(trace: Trace) -> Trace:
    """Keep only whether the requests were valid, and how the run ended.

    Of two handoffs at once the library ran one, and two that do run come in any order.
    """
    invalid = {step.agent: step.unpaired for step in trace.steps if step.unpaired}
    return replace(
        trace,
        steps=tuple(Step(name, "model call", unpaired=invalid[name]) for name in sorted(invalid)),
        endings=tuple(
            Ending(
                one.answer,
                error=one.error,
                error_text=one.error_text,
                planned=one.planned,
                pauses=(AT_ONCE,) if any(p.count(PLANNED) > 1 for p in one.pauses) else (),
            )
            for one in trace.endings
        ),
        handoffs=(),
    )


def _for_display(message: protocol.Message) -> Message:
    calls, text = tuple(call["name"] for call in message["calls"]), message["text"]
    if len(text) > SHOWN_CHARACTERS:
        text = f"{whole_words(text, SHOWN_CHARACTERS)}... ({len(text):,} characters)"
    return Message(message["role"], message["name"], text, calls)
