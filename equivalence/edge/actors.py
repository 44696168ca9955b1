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
from typing import cast

from equivalence.discovery.teams import Team, Worker
from equivalence.protocol import Enter, Event, Json, ModelCall, Reply, ToolRun
from equivalence.scenarios.actors import MAX_MODEL_CALLS, choice_of, structured_reply, tool_call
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
    workers: Sequence[Worker]
    called_by: str | None
    called: int = 0
    own_tools_used: set[str] = field(default_factory=set)


@dataclass
class _Turn:
    """One run of an outermost graph, with its resumptions."""

    number: int
    name: str
    """What its texts' labels end in, such as `in run 2`."""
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
        """Prepare for one run. `teams` name the tools of the side that runs."""
        self.labels: dict[str, str] = {}
        """What each marker stands for."""
        self.supervisor_calls = self.model_calls = 0
        self.pausing_tools: set[str] = set()
        """Those that would pause a run. Each is called, however many tools come before it."""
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
        """Make the text that stands for a label. It names no agent, so that only the app can."""
        marker = f"mk{short_hash(label)}"
        self.labels[marker] = label
        return f"{marker} {WORDS}"

    def answer(self, process: int, run: int | str | None, event: Event) -> Reply:
        """Reply to one event. `run` numbers or names the process's run of an outermost graph."""
        graph = process, json.dumps(event["stack"])
        with self._lock:
            if event["type"] == "enter":
                self._runnable[graph] = cast(Enter, event)["tools"]
            if event["type"] not in ("model", "tool"):
                return {}
            turn = self._turn(process, run)
            if event["type"] == "tool":
                return self._tool(turn, cast(ToolRun, event))
            return self._model(turn, cast(ModelCall, event), self._runnable[graph])

    def _turn(self, process: int, run: int | str | None) -> _Turn:
        number = len(self._turns) + 1
        counted = f"in run {number}" if number > 1 else ""
        name = run if isinstance(run, str) else counted
        return self._turns.setdefault((process, run), _Turn(number, name))

    def _tool(self, turn: _Turn, event: ToolRun) -> Reply:
        name = event["name"]
        if event["control"] or self._worker_behind(name) or name in self._real:
            return {"real": True}
        return {"content": self._said(turn, f"the result of {turn.acting or 'the app'}'s {name}")}

    def _model(self, turn: _Turn, event: ModelCall, runnable: list[str]) -> Reply:
        turn.model_calls += 1
        self.model_calls += 1
        if turn.model_calls > MAX_MODEL_CALLS:
            return {"raise": "error", "text": f"more than {MAX_MODEL_CALLS} model calls in a turn"}
        offered: dict[str, Json] = {tool["name"]: tool for tool in event["tools"]}
        usable = sorted(name for name in offered if name in runnable)
        handoffs = frozenset(filter(self._worker_behind, usable))
        if delegation := turn.open.get(handoffs) or self._begin(turn, handoffs):
            self.supervisor_calls += 1
            turn.tools_used.clear()
            if delegation.called < len(delegation.workers):
                return self._hand_off(turn, delegation, offered)
            for tool in sorted({*usable} & self.pausing_tools - delegation.own_tools_used):
                delegation.own_tools_used.add(tool)
                turn.acting = delegation.supervisor
                text = self._said(turn, f"{turn.acting}'s arguments for {tool}")
                return self._call(turn, offered[tool], text)
            turn.acting = turn.open.pop(handoffs).called_by
            answer = self._said(turn, f"{delegation.supervisor}'s answer")
        elif turn.acting:
            plain = [name for name in usable if name not in handoffs | self._control]
            named = [name for name in plain if name in {*self._real, *self._arguments}]
            named += [name for name in plain if name in self.pausing_tools]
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

    def _hand_off(self, turn: _Turn, delegation: _Delegation, offered: dict[str, Json]) -> Reply:
        worker = delegation.workers[delegation.called]
        delegation.called += 1
        turn.acting, tool = worker.name, offered[worker.tool]
        shared = sum(one.tool == worker.tool for one in delegation.workers) > 1
        return self._call(turn, tool, "A task.", **(choice_of(worker, tool) if shared else {}))

    def _begin(self, turn: _Turn, handoffs: frozenset[str]) -> _Delegation | None:
        """Start a delegation, if the model that is offered these handoffs leads a team.

        Tests build teams of their own. A worker that can hand off to a peer leads nothing.
        """
        known = [team for team in self._teams if team.workers and team.handoff_tools <= handoffs]
        if not known and (turn.acting or not handoffs):
            return None
        team = max(known, key=lambda team: len(team.workers), default=None)
        by_name = [Worker(self._worker_behind(tool) or "", tool) for tool in sorted(handoffs)]
        workers = team.workers if team else by_name
        turn.open[handoffs] = _Delegation(
            turn.acting or (team.supervisor if team else "supervisor"), workers, turn.acting
        )
        return turn.open[handoffs]

    def _worker_behind(self, tool: str) -> str | None:
        by_name = HANDOFF.fullmatch(tool)
        return self._workers.get(tool) or (by_name[1] if by_name else None)

    def _said(self, turn: _Turn, topic: str) -> str:
        return self.marked(f"{topic} {turn.name}".strip())

    def _call(self, turn: _Turn, tool: Json, text: str, **chosen: object) -> Reply:
        call = tool_call(tool, text, turn.call_id)
        call["args"].update(self._arguments.get(tool["name"], {}), **chosen)
        return {"content": "", "tool_calls": [call]}
