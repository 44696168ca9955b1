"""Runs a scenario on one side."""

import uuid
from dataclasses import dataclass

from equivalence.actors import PLANNED
from equivalence.facts import size
from equivalence.observer import Observer
from equivalence.probe.channel import Json
from equivalence.process import Probe, ProbeEnded
from equivalence.results import Cost, Message, Mode
from equivalence.scenarios import RUNAWAY_LIMIT, Scenario, Turn
from equivalence.settings import Settings
from equivalence.state import initial_state
from equivalence.teams import Graphs, Team
from equivalence.trace import Ending, Trace

CHARACTERS_PER_TOKEN = 4
MAX_RESUMES = 12
WATCHED_CONFIG = {"migrate_check": "passed on"}
QUESTION = "Can you help with this request. It is the question that the user asks in this turn."


@dataclass(frozen=True)
class Player:
    """One supervisor on one side."""

    probe: Probe
    graphs: Graphs
    graph: Json
    team: Team
    """As the old side has it."""
    settings: Settings

    def play(self, scenario: Scenario, mode: Mode) -> Trace:
        if self.probe.ended:
            return Trace(not_run=f"the {self.probe.name} app's process had already ended")
        start = self.graphs.host(self.graph) if scenario.hosted else self.graph
        if start is None:
            return Trace(endings=(Ending(error="missing", error_text="no graph has it as a node"),))
        run = _Run(self, scenario, mode, start, lend_memory="interrupt" in scenario.events)
        trace = run.trace()
        if run.needs_memory:  # A server gives such an app its checkpointer.
            return _Run(self, scenario, mode, start, lend_memory=True).trace()
        return trace


class _Run:
    def __init__(
        self, player: Player, scenario: Scenario, mode: Mode, start: Json, *, lend_memory: bool
    ) -> None:
        self.needs_memory = False
        self._player, self._scenario = player, scenario
        folder = str(player.probe.side.folder.resolve())
        self._observer = Observer(player.team, scenario, player.graphs, player.graph["id"], folder)
        self._messages: list[Json] = []
        self._resumes = 0
        self._request = {
            "type": "run",
            "graph": start["id"],
            "mode": mode,
            "fresh": False,
            "thread": str(uuid.uuid5(uuid.NAMESPACE_URL, "migrate check")),
            "memory": lend_memory,
            "user": None,
            "state": {},
            "carry": False,
            "resume": None,
            "config": {**WATCHED_CONFIG, **player.settings.config},
            "context": dict(player.settings.context),
            "limit": RUNAWAY_LIMIT if "runaway" in scenario.events else None,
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
        tokens = observer.characters_shown // CHARACTERS_PER_TOKEN
        return Trace(
            steps=tuple(observer.steps),
            endings=tuple(endings),
            cost=Cost(len(self._messages), size(self._messages), tokens, observer.model_calls),
            reached=tuple(sorted("/".join(route) for route in observer.reached if route)),
            handoffs=observer.handoffs.results(),
            conversation=tuple(map(_for_display, self._messages)),
        )

    def _turn(self, turn: Turn, *, first: bool) -> Ending:
        player, facts, team = self._player, self._observer.facts, self._player.team
        topic = "the user's message"
        user = facts.adopt(topic, turn.user) if turn.user else facts.plant(topic, QUESTION)
        # Without a checkpointer, an app passes its history and its state in on every turn.
        remembers = team.checkpointer or self._request["memory"]
        keys = (team.host_keys or {}) if self._scenario.hosted else team.keys
        state = {**initial_state(keys, marked=self._scenario.writes_state), **player.settings.state}
        result = self._send(
            fresh=first,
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
            result = self._send(resume=self._resume(result["interrupts"]))
        return self._ending(turn, result, tuple(pauses))

    def _send(self, **fields: object) -> Json:
        result = self._player.probe.request({**self._request, **fields}, self._observer)
        if "fault" in result:
            raise ProbeEnded(result["fault"])
        return result

    def _resume(self, interrupts: list[object]) -> Json | None:
        if not interrupts:
            return None
        asked, given = interrupts[0], self._player.settings.resume
        if given and asked != PLANNED:
            self._resumes += 1
            return {"value": given[min(self._resumes, len(given)) - 1]}
        if isinstance(asked, dict) and (
            actions := asked.get("action_requests") or asked.get("actionRequests")
        ):
            return {"value": {"decisions": [{"type": "approve"}] * len(actions)}}
        return {"value": "yes"}

    def _ending(self, turn: Turn, result: Json, pauses: tuple[str, ...]) -> Ending:
        observer, facts = self._observer, self._observer.facts
        if error := result["error"]:
            ran_away = turn.event == "runaway" and error["type"] == "GraphRecursionError"
            text = " ".join(facts.abstract(error["text"]).split())[:300]
            return Ending(
                error=error["type"],
                error_text=f"{text} ({error['where']})" if error.get("where") else text,
                planned=ran_away or PLANNED in error["text"],
                pauses=pauses,
            )
        state = result["state"] or {"messages": [], "values": {}}
        self._messages = state["messages"]
        observer.handoffs.team_ends((), state["values"])
        last = self._messages[-1] if self._messages else {"text": "", "role": "", "name": ""}
        unfinished = result["interrupts"] or result["paused"]
        return Ending(
            answer=last["text"],
            wording="" if unfinished else facts.abstract(last["text"]),
            speaker="" if unfinished else f"{last['role']} {last['name']}".strip(),
            pauses=pauses,
            stored=facts.seen_in(self._messages),
            keys=observer.keys(state["values"]),
        )


def _for_display(message: Json) -> Message:
    calls = tuple(call["name"] for call in message["calls"])
    return Message(message["role"], message["name"], message["text"], calls)
