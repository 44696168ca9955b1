"""Asks one side the questions of a conversation. Models are real, and tools are not."""

import time
import uuid
from dataclasses import replace

from equivalence.live.apps import Contender
from equivalence.live.comparison import Play
from equivalence.live.conversations import NO_STORED_RESULT, Conversation
from equivalence.live.meter import Meter, Unfinished
from equivalence.live.results import LOOP, Attempt, Usage
from equivalence.process import ProbeEnded
from equivalence.protocol import Json
from equivalence.scenarios import renames
from equivalence.scenarios.play import MAX_RESUMES, answer_to
from equivalence.scenarios.state import initial_state
from equivalence.settings import Settings

SECONDS_FOR_A_QUESTION = 600
SHOWN_CHARACTERS = 2_000
UNCOUNTED = Usage(uncounted_calls=1)


def ask(side: Contender, conversation: Conversation, settings: Settings, meter: Meter) -> Play:
    """Ask one side each question in turn, up to the first error.

    Raises `Unfinished` if the meter halts, since the attempt then shows nothing.
    """
    request: Json = {
        "type": "run",
        "live": True,
        "graph": side.graph,
        "mode": side.mode,
        "thread": str(uuid.uuid4()),
        "config": dict(settings.config),
        "context": dict(settings.context),
        "memory": True,
        "history": [],
        "state": {},
        **dict.fromkeys(("fresh", "brief", "carry"), False),
        **dict.fromkeys(("user", "resume", "limit"), None),
    }
    attempts: list[Attempt] = []
    for number, question in enumerate(conversation.questions):
        start: Json = {"user": question.content}
        if number == 0:
            start |= {"fresh": True, "state": {**_blank_state(side), **settings.state}}
        attempts.append(_Turn(side, conversation, number, meter).play(request, start, settings))
        if attempts[-1].error:
            break
    return tuple(attempts)


def _blank_state(side: Contender) -> Json:
    """Make a first state without the scripted runs' markers, which no real model may see."""
    keys = side.team.keys
    return {
        name: "" if isinstance(value, str) and not keys[name].schema.get("enum") else value
        for name, value in initial_state(keys, marked=False).items()
    }


class _Turn:
    """Listens to one question's run."""

    def __init__(
        self, side: Contender, conversation: Conversation, number: int, meter: Meter
    ) -> None:
        self._side, self._conversation, self._number = side, conversation, number
        self._meter = meter
        self._workers: list[str] = []
        self._tools: list[str] = []
        self._arguments: dict[str, Json] = {}
        self._usage = Usage()
        self._looped = False
        self._refusal = ""

    def play(self, request: Json, start: Json, settings: Settings) -> Attempt:
        began = time.monotonic()
        result = self._send({**request, **start}, settings)
        for count in range(MAX_RESUMES):
            if result["error"] or not result["paused"]:
                break
            resume = answer_to(result["interrupts"], settings.resume, count)
            result = self._send({**request, "resume": resume}, settings)
        self._spend(Usage(seconds=time.monotonic() - began))
        attempt = Attempt(tuple(self._workers), tuple(self._tools), usage=self._usage)
        attempt = replace(attempt, refusal=self._shown(self._refusal))
        error = result["error"] or {}
        if self._looped or error.get("type") == "GraphRecursionError":
            text = f"no answer after {self._usage.model_calls} model calls"
            return replace(attempt, error=LOOP, error_text=text)
        if error:
            kind = renames.shown(error["type"])
            return replace(attempt, error=kind, error_text=self._shown(error["text"]))
        messages = (result["state"] or {}).get("messages")
        return replace(attempt, answer=self._shown(messages[-1]["text"] if messages else ""))

    def _send(self, request: Json, settings: Settings) -> Json:
        probe, seconds = self._side.probe, max(settings.timeout, SECONDS_FOR_A_QUESTION)
        try:
            result = probe.request(request, self._listen, seconds)
        except ProbeEnded as ended:
            result = {"fault": str(ended)}
        if self._meter.halted:
            raise Unfinished(self._meter.halted)
        if "fault" in result:
            raise Unfinished(f"the {probe.name} side stopped: {result['fault']}")
        return result

    def _listen(self, event: Json) -> Json | None:
        match event["type"]:
            case "permit":
                return self._permit(event["model"])
            case "answered":
                self._spend(Usage(0, *event["tokens"]) if event["tokens"] else UNCOUNTED)
                self._arguments |= {call["id"]: call["args"] for call in event["calls"]}
            case "failed":
                self._meter.failed(event)
                if event["status"]:
                    self._refusal = f"HTTP {event['status']}: {event['text']}"
            case "tool":
                return self._tool(event)
            case "model":  # A remote graph, which is stubbed as tools are.
                return {"content": NO_STORED_RESULT, "tool_calls": []}
        return None

    def _permit(self, model: str) -> Json:
        self._looped = self._usage.model_calls >= self._meter.limits.question_calls
        if self._looped or not self._meter.permits(model):
            return {"refused": "migrate check allows no more model calls"}
        self._spend(Usage(model_calls=1))
        return {"real": True}

    def _tool(self, event: Json) -> Json:
        name, arguments = event["name"], self._arguments.get(event["call_id"], {})
        if routes := [route for route, worker in self._side.team.walk() if worker.tool == name]:
            # One tool may serve several workers, and is then told which.
            named = (route for route in routes if route[-1] in arguments.values())
            self._workers.append("/".join(next(named, routes[0])))
            return {"real": True}
        earlier = self._tools.count(name)
        self._tools.append(name)
        if event["control"]:
            return {"real": True}
        return {"content": self._conversation.result(self._number, name, arguments, earlier)}

    def _spend(self, usage: Usage) -> None:
        self._usage += usage
        self._meter.spent += usage

    def _shown(self, text: str) -> str:
        text = self._side.probe.keys.hide(text)
        if len(text) > SHOWN_CHARACTERS:
            return f"{text[:SHOWN_CHARACTERS]}... ({len(text):,} characters)"
        return text
