"""Plays a door's users: sends a tour's requests, and notes what came of each."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from equivalence.edge.actors import Actors
from equivalence.edge.doors.inputs import THREAD_KEY, Inputs
from equivalence.edge.doors.protocol import Answered, GraphInput, RouteInfo, SentRequest
from equivalence.edge.doors.sending import Browsers, fields_in
from equivalence.edge.doors.tours import Tour
from equivalence.edge.gist import GAP, error_gist
from equivalence.edge.outputs import Legend, read_output, with_labels
from equivalence.edge_record import OPEN, Control, Request, Visit
from equivalence.protocol import Json
from equivalence.settings import RequestScript

DOOR_EVENTS = ("door_opened", "door_answered", "graph_input")
PAUSE = "the request for approval"
MAX_VISITS = 200
MAX_GOT, FEW_LINES = 1200, 4
NOT_FOUND = 404
FIELD_NAME = re.compile(r"[A-Za-z_]{1,32}")
NO_PLAIN_WORD = re.compile(r"\S*[\d@/=]\S*")


@dataclass
class _Pending:
    """A request that has not been answered yet."""

    request: Request
    supervisor_calls: int
    model_calls: int
    inputs: list[GraphInput] = field(default_factory=list)


class Visitor:
    """The parent's end of a door's protocol, for one run on one side."""

    def __init__(
        self,
        tour_of: Callable[[list[RouteInfo]], Tour],
        scripts: Sequence[RequestScript],
        actors: Actors,
        legend: Legend,
    ) -> None:
        self.visits: list[Visit] = []
        self.is_opened = False
        self.fault = ""
        self.last_request_at = time.monotonic()
        self.turn = "at the start"
        """The run that the models' calls now belong to. Both sides name it by its request."""
        self._tour_of, self._actors, self._legend = tour_of, actors, legend
        self._scripts = {script.name: script.requests for script in scripts}
        self._browsers = Browsers(actors.marked)
        self._inputs = Inputs(self._labelled, legend.folder)
        self._pending: _Pending | None = None
        self._controls: dict[int, tuple[Control, ...]] = {}
        self._pause_texts: set[str] = set()
        self._runs_in_request = 0
        self._turn_of_thread: dict[str, str] = {}

    def handle(self, event: Json) -> Json:
        """Take one of the door's own events, and return the reply."""
        try:
            return self._reply_to(event)
        except Exception as error:  # It must neither pass for the app's, nor end the check.
            self.fault = f"migrate check could not make its requests: {type(error).__name__}"
            return {}

    def _reply_to(self, event: Json) -> Json:
        if event["type"] == "graph_input":
            self._note_input(cast(GraphInput, event))
            return {}
        if event["type"] == "door_opened":
            self.is_opened, self._tour = True, self._tour_of(event["routes"])
            return self._next(None)
        assert self._pending
        return self._next(self._visit(self._pending, cast(Answered, event)))

    def unanswered(self, why: str) -> list[Visit]:
        """Describe the request during which the app's process ended, if there was one."""
        return [Visit(self._pending.request, status=0, error=why)] if self._pending else []

    def _next(self, visit: Visit | None) -> Json:
        self._pending = None
        while len(self.visits) < MAX_VISITS:
            try:
                if visit:
                    self.visits.append(visit)
                request = self._tour.send(visit) if visit else next(self._tour)
            except StopIteration:
                break
            if sent := self._as_sent(request):
                calls = self._actors.supervisor_calls, self._actors.model_calls
                self._pending = _Pending(request, *calls)
                self.turn, self._runs_in_request = (
                    f"outside a run, in request {len(self.visits) + 1}",
                    0,
                )
                self.last_request_at = time.monotonic()
                return {"request": sent}
            visit = Visit(request, NOT_FOUND, error="the page has no such control")
        return {}

    def _as_sent(self, request: Request) -> SentRequest | None:
        if request.scenario:
            given = self._scripts[request.scenario][request.step]
            return self._browsers.scripted_request(request, given)
        if request.method == OPEN:
            return self._browsers.page_request(request, 0)
        if request.user not in self._controls:
            return self._browsers.web_request(request)
        controls = dict(enumerate(self._controls[request.user]))
        of_kind = [number for number in controls if controls[number].kind == request.method]
        named = [number for number in of_kind if controls[number].label == request.path]
        if named or len(of_kind) == 1:  # The only one of its kind may be reworded.
            return self._browsers.page_request(request, (named or of_kind)[0])
        return None

    def _begin_turn(self) -> None:
        self._runs_in_request += 1
        number = len(self.visits) + 1
        is_first = not self._turn_of_thread
        self.turn = "" if is_first else f"in request {number}"
        if self._runs_in_request > 1:
            self.turn += f" in run {self._runs_in_request}"

    def _note_input(self, event: GraphInput) -> None:
        thread = str(event["configurable"].get(THREAD_KEY))
        if event["kind"] == "a message":
            self._begin_turn()
            self._turn_of_thread[thread] = self.turn
        elif event["kind"] in ("a resume", "no input"):
            self.turn = self._turn_of_thread.get(thread, self.turn)
        if self._pending:
            self._pending.inputs.append(event)

    def _visit(self, pending: _Pending, answer: Answered) -> Visit:
        request, events = pending.request, pending.inputs
        threads = [event["configurable"].get(THREAD_KEY) for event in events]
        self._browsers.remember(request, answer, threads)
        controls = tuple(_control(**control) for control in answer["controls"])
        if request.method == OPEN or request.user in self._controls:
            self._controls[request.user] = controls
        resumed = any(event["kind"] in ("a resume", "no input") for event in events)
        body = self._with_pauses_marked(answer["body"], answer["pauses"])
        reading = read_output(self._browsers.labelled(body), self._legend)
        return Visit(
            request,
            answer["status"],
            error=error_gist(answer["error"].replace(self._legend.folder, ".")),
            ran_supervisor=resumed or self._actors.supervisor_calls > pending.supervisor_calls,
            called_model=self._actors.model_calls > pending.model_calls,
            paused=answer["paused"],
            inputs=tuple(map(self._inputs.describe, events)),
            fields=tuple(sorted(filter(FIELD_NAME.fullmatch, fields_in(answer["body"])))),
            shown=reading.shown,
            names=reading.names,
            got=_telling_part(reading.lines),
            controls=controls,
        )

    def _with_pauses_marked(self, body: str, pauses: list[Any]) -> str:
        """Put a marker wherever the body quotes what a run paused to ask."""
        texts = list(_texts_in(pauses))
        sentences = [text for text in texts if " " in text.strip()]
        self._pause_texts.update(sentences or sorted(texts, key=len)[-1:])
        for text in sorted(self._pause_texts, key=lambda text: (-len(text), text)):
            for spelling in (
                text,
                *(json.dumps(text, ensure_ascii=a)[1:-1] for a in (False, True)),
            ):
                body = body.replace(spelling, self._actors.marked(PAUSE))
        return body

    def _labelled(self, text: str) -> str:
        return with_labels(self._browsers.labelled(text), self._legend.labels)


def _telling_part(lines: Sequence[str]) -> str:
    """Shorten a page or a stream to the lines that show a scripted text."""
    labelled = [line for line in lines if "<" in line]
    return "\n".join(labelled if len(lines) > FEW_LINES and labelled else lines)[:MAX_GOT]


def _control(kind: Any, label: str, is_empty: bool) -> Control:
    """Keep of a control's label only the plain words, since a baseline stores it."""
    return Control(kind, NO_PLAIN_WORD.sub(GAP, label)[:60], is_empty)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str) and len(value) > 3:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
