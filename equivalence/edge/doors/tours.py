"""Chooses what two users send, each request in the light of the answers so far.

A tour is a generator: it yields a request, and is sent the visit that came of it.
"""

import re
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import TypeVar

from equivalence.edge.doors.filling import Effort, request_for, takes_question
from equivalence.edge.doors.routes import Route
from equivalence.edge_record import ANSWER, OPEN, QUESTION, Control, Request, Visit
from equivalence.probes.python.environment import SECRET
from equivalence.settings import RequestScript

Result = TypeVar("Result")
Steps = Generator[Request, Visit, Result]
Tour = Steps[None]
USERS = (1, 2)
MAX_PAUSES = 8
MAX_PAGE_STEPS = 10
RESUMING_PATH = re.compile(
    r"resum|approv|reject|den[yi]|deci[ds]|confirm|continu|review|feedback|interrupt", re.IGNORECASE
)
AGREES = re.compile(r"approv|confirm|accept|yes|continu|proceed|resum", re.IGNORECASE)
SENDS = re.compile(r"send|ask|submit|run|go\b|generat|search|start|analy|init", re.IGNORECASE)
UNDOES = re.compile(r"clear|reset|delet|remov|log ?out|sign ?out|new ", re.IGNORECASE)


def replay(visits: Sequence[Visit]) -> Tour:
    """Send what the old side was sent, as far as it answered."""
    for visit in visits:
        if visit.status:
            yield visit.request


def scripted(scripts: Sequence[RequestScript], routes: Sequence[Route]) -> Tour:
    """Send the requests of the user's scenarios that this app has routes for."""
    for user, script in enumerate(scripts, len(USERS) + 1):
        for number, given in enumerate(script.requests):
            route = next((one for one in routes if one.matches(given.method, given.path)), None)
            if route:
                yield Request(user, 1, route.method, route.path, scenario=script.name, step=number)


class WebTour:
    """Has each user hold a conversation through each route that starts a run."""

    def __init__(self, routes: Sequence[Route]) -> None:
        self._readers = [route for route in routes if route.only_reads]
        runners = [route for route in routes if not route.only_reads]
        self._resumers = [route for route in runners if only_resumes(route)]
        self._starters = [route for route in runners if not only_resumes(route)]

    def steps(self) -> Tour:
        for conversation, route in enumerate(self._starters, 1):
            for user in USERS:
                visit = yield from self._try(route, user, conversation, resumes=False)
                if not visit.ran_supervisor:
                    break
                is_paused = yield from self._carry_on(route, visit)
                if not is_paused and user == USERS[0]:  # A second turn shows the history.
                    yield from self._carry_on(route, (yield visit.request))
                yield from self._read(visit.request)

    def _try(self, route: Route, user: int, conversation: int, *, resumes: bool) -> Steps[Visit]:
        """Send fuller or barer requests, until one gets as far as the graph."""
        requests: list[Request] = []
        for effort in Effort:
            request = request_for(route, user, conversation, effort, resumes=resumes)
            if request in requests:
                continue
            requests.append(request)
            visit = yield request
            if visit.ran_supervisor or (route.only_reads and visit.inputs):
                break
        return visit

    def _read(self, like: Request) -> Tour:
        for route in self._readers:
            yield from self._try(route, like.user, like.conversation, resumes=False)

    def _carry_on(self, starter: Route, visit: Visit) -> Steps[bool]:
        """Answer each pause through the app's other routes. Tell whether one is left."""
        user, conversation = visit.request.user, visit.request.conversation
        if visit.paused:
            yield from self._read(visit.request)
        # The users take them in opposite orders, so that both `approve` and `reject` are run.
        routes = self._resumers if user == USERS[0] else self._resumers[::-1]
        if starter.can_resume:
            routes = [*routes, starter]
        for _ in range(MAX_PAUSES):
            if not visit.paused:
                return False
            for route in routes:
                visit = yield from self._try(route, user, conversation, resumes=True)
                if visit.ran_supervisor:
                    break
            else:
                return True
        return visit.paused


def only_resumes(route: Route) -> bool:
    """Tell whether a route is of use only once a run has paused."""
    if not route.can_resume:
        return False
    is_named_so = bool(RESUMING_PATH.search(route.path))
    return is_named_so or (route.resumes_itself and not takes_question(route))


def page_tour() -> Tour:
    """Have each user open a page, and try its controls until the supervisor runs."""
    for user in USERS:
        visit = yield Request(user, 1, OPEN, "")
        tried: list[Control] = []
        while not visit.ran_supervisor:
            untried = [control for control in visit.controls if _is_worth_trying(control, tried)]
            if not untried or len(tried) == MAX_PAGE_STEPS:
                return
            tried.append(min(untried, key=_order_of_trying))
            before, visit = visit, (yield _use(tried[-1], user, QUESTION))
        if not tried:  # The page runs the graph as it opens.
            continue
        is_paused = yield from _answer_pauses(before, visit)
        if not is_paused and user == USERS[0]:
            yield from _answer_pauses(before, (yield visit.request))


def _is_worth_trying(control: Control, tried: Sequence[Control]) -> bool:
    if control.kind == "TYPE" and not control.is_empty:
        return False
    if control.kind == "CLICK" and UNDOES.search(control.label):
        return False
    # A chat may work only once a later button has set the app up.
    if control.kind == "CHAT" and tried and tried[-1].kind == "CLICK":
        return True
    return replace(control, is_empty=True) not in [replace(one, is_empty=True) for one in tried]


def _order_of_trying(control: Control) -> tuple[int, bool]:
    return ("TYPE", "CHAT", "CLICK").index(control.kind), not SENDS.search(control.label)


def _answer_pauses(before: Visit, visit: Visit) -> Steps[bool]:
    """Press what a pause brought up, or else answer in the chat. Tell whether a pause is left."""
    user = visit.request.user
    for _ in range(MAX_PAUSES):
        if not visit.paused:
            return False
        new = [control for control in visit.controls if control not in before.controls]
        buttons = [control for control in new if control.kind == "CLICK"]
        buttons.sort(key=lambda control: not AGREES.search(control.label))
        chats = [control for control in visit.controls if control.kind == "CHAT"]
        if not buttons and not chats:
            return True
        visit = yield _use([*buttons, *chats][0], user, ANSWER)
    return visit.paused


def _use(control: Control, user: int, text: str) -> Request:
    if control.kind == "CLICK":
        return Request(user, 1, control.kind, control.label)
    is_key = control.kind == "TYPE" and SECRET.search(control.label)
    return Request(user, 1, control.kind, control.label, body="dummy" if is_key else text)
