"""The scripted models and tools for the app's own code: each worker is called once.

That code builds its graphs anew and runs them as it likes, so an agent is known only by the tools
that it is offered and by the handoff before it.
"""

import json
import re
import threading
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from equivalence.discovery.teams import Team
from equivalence.probes.python.channel import Json
from equivalence.scenarios.actors import MAX_MODEL_CALLS, structured_reply, tool_call
from equivalence.scenarios.catalog import FIRST_TOOLS
from equivalence.scenarios.markers import MARKER
from equivalence.scenarios.volatile import short_hash
from equivalence.settings import Settings

HANDOFF = re.compile(r"transfer_to_(.+)")
WORDS = "is scripted."


@dataclass
class _Delegation:
    """A supervisor that has begun to call its workers."""

    supervisor: str
    tools_left: list[str]
    called_by: str | None


@dataclass
class _Turn:
    """One run of an outermost graph, with its resumptions."""

    number: int
    acting: str | None = None
    """The worker that has the floor."""
    open: dict[frozenset[str], _Delegation] = field(default_factory=dict)
    tools_used: set[str] = field(default_factory=set)
    model_calls: int = 0

    @property
    def call_id(self) -> str:
        return f"call_{self.number}_{self.model_calls}"


class Actors:
    """Answers the events of one run of a script or a command, from all of its processes."""

    def __init__(self, teams: Sequence[Team], settings: Settings) -> None:
        """`teams` name the tools of the side that runs."""
        self.labels: dict[str, str] = {}
        """What each marker stands for."""
        self.reached_supervisor = False
        self._teams = [one for team in teams for _, one in team.teams()]
        self._workers = {one.tool: one.name for team in self._teams for one in team.workers}
        self._control = {
            tool for team in teams for _, worker in team.walk() for tool in worker.control_tools
        }
        self._real = set(settings.real_tools)
        turns = [turn for script in settings.scripts for turn in script.turns]
        self._arguments = {
            tool: given for turn in reversed(turns) for tool, given in turn.tool_arguments.items()
        }
        self._turns: dict[Hashable, _Turn] = {}
        self._runnable: dict[Hashable, list[str]] = defaultdict(list)
        self._lock = threading.Lock()

    def marked(self, label: str) -> str:
        """A text that names no agent, so that only the app's own code can."""
        marker = f"mk{short_hash(label)}"
        self.labels[marker] = label
        return f"{marker} {WORDS}"

    def answer(self, process: int, event: Json) -> Json:
        graph = process, json.dumps(event.get("stack"))
        with self._lock:
            if event["type"] == "enter":
                self._runnable[graph] = event["tools"]
            if event["type"] not in ("model", "tool"):
                return {}
            key = process, event.get("turn")
            turn = self._turns.setdefault(key, _Turn(len(self._turns) + 1))
            if event["type"] == "tool":
                return self._tool(turn, event)
            return self._model(turn, event, self._runnable[graph])

    def _tool(self, turn: _Turn, event: Json) -> Json:
        name = event["name"]
        if event["control"] or self._worker_behind(name) or name in self._real:
            return {"real": True}
        return {"content": self._said(turn, f"the result of {turn.acting or 'the app'}'s {name}")}

    def _model(self, turn: _Turn, event: Json, runnable: list[str]) -> Json:
        turn.model_calls += 1
        if turn.model_calls > MAX_MODEL_CALLS:
            return {"raise": "error", "text": f"more than {MAX_MODEL_CALLS} model calls in a turn"}
        offered = {tool["name"]: tool for tool in event["tools"]}
        usable = sorted(name for name in offered if name in runnable)
        handoffs = frozenset(filter(self._worker_behind, usable))
        if delegation := turn.open.get(handoffs) or self._begin(turn, handoffs):
            self.reached_supervisor = True
            turn.tools_used.clear()
            if delegation.tools_left:
                tool = delegation.tools_left.pop(0)
                turn.acting = self._worker_behind(tool)
                return self._call(turn, offered[tool], "A scripted task.")
            turn.acting = turn.open.pop(handoffs).called_by
            answer = self._said(turn, f"{delegation.supervisor}'s answer")
        elif turn.acting:
            plain = [name for name in usable if name not in handoffs | self._control]
            named = [name for name in plain if name in self._real or name in self._arguments]
            for tool in (*named, *plain[:FIRST_TOOLS]):
                if tool not in turn.tools_used:
                    turn.tools_used.add(tool)
                    text = self._said(turn, f"{turn.acting}'s arguments for {tool}")
                    return self._call(turn, offered[tool], text)
            answer = self._said(turn, f"{turn.acting}'s answer")
        else:
            # Such a model often sums up the conversation, so its answer quotes what it was shown.
            seen = MARKER.findall(" ".join(message["text"] for message in event["messages"]))
            own = self._said(turn, "the answer of a model outside the team")
            answer = " ".join([own, *sorted(set(seen))])
        reply = structured_reply(event, answer, runnable, lambda: turn.call_id)
        return reply or {"content": answer, "tool_calls": []}

    def _begin(self, turn: _Turn, handoffs: frozenset[str]) -> _Delegation | None:
        """Tests build teams of their own. A worker that can hand off to a peer leads nothing."""
        known = [team for team in self._teams if team.workers and team.handoff_tools <= handoffs]
        if not known and (turn.acting or not handoffs):
            return None
        team = max(known, key=lambda team: len(team.workers), default=None)
        tools = [worker.tool for worker in team.workers] if team else sorted(handoffs)
        turn.open[handoffs] = _Delegation(
            turn.acting or (team.supervisor if team else "supervisor"), tools, turn.acting
        )
        return turn.open[handoffs]

    def _worker_behind(self, tool: str) -> str | None:
        by_name = HANDOFF.fullmatch(tool)
        return self._workers.get(tool) or (by_name[1] if by_name else None)

    def _said(self, turn: _Turn, topic: str) -> str:
        return self.marked(topic if turn.number == 1 else f"{topic} in run {turn.number}")

    def _call(self, turn: _Turn, tool: Json, text: str) -> Json:
        call = tool_call(tool, text, turn.call_id)
        call["args"].update(self._arguments.get(tool["name"], {}))
        return {"content": "", "tool_calls": [call]}
