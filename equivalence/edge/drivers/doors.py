"""Calls a service's routes and pages, in its own process, with its framework's test client."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from http import HTTPStatus

from equivalence.edge.doors import tours
from equivalence.edge.doors.filling import Effort, request_for, takes_question
from equivalence.edge.doors.finding import Door
from equivalence.edge.doors.protocol import RouteInfo
from equivalence.edge.doors.routes import Route, described, reaching_a_graph
from equivalence.edge.doors.verdicts import compared, outcome, reached_graph, steady_visits
from equivalence.edge.drivers.driver import Driver, Findings
from equivalence.edge.runner import Runner
from equivalence.edge.scope import Scope
from equivalence.edge.verdicts import Subject, ending
from equivalence.edge_record import Request, Run, Unreached, Visit
from equivalence.protocol import Json
from equivalence.results import NotChecked
from equivalence.settings import Settings

PAGE_ADVICE = "Give it what it waits for under `env` or `setup`, or test it with --run."


class Doors(Driver):
    """The old side is explored, and the new side gets the very same requests."""

    repeats_old_run = True

    def tasks(self, scope: Scope) -> list[Run]:
        return [Run(door.name, "door", opens=_as_json(door)) for door in scope.doors]

    def run(self, side: Runner, task: Run, scope: Scope) -> Run:
        if task.visits:
            run = side.door(task, lambda routes: tours.replay(task.visits))
            return replace(run, unreached=task.unreached)
        exploration = _Exploration(Door(**task.opens), scope)
        run = side.door(task, exploration.tour)
        if run.failure:
            return run
        return replace(run, unreached=tuple(exploration.unreached(run.visits)))

    def recorded(self, runs: Sequence[Run], settings: Settings) -> list[Run]:
        """Leave out the requests that the user's scenarios no longer give."""
        return [
            replace(run, visits=tuple(v for v in run.visits if _is_given(v.request, settings)))
            for run in runs
        ]

    def is_worth_repeating(self, old: Run) -> bool:
        return any(visit.status for visit in old.visits)

    def without_noise(self, first: Run, second: Run) -> Run:
        if second.failure:
            return replace(first, visits=(), failure="it does not start the same way twice")
        return replace(first, visits=steady_visits(first.visits, second.visits))

    def compare(self, old: Run, new: Run, settings: Settings) -> Findings:
        if new.failure:
            subject = Subject(old.name, old.name, settings)
            return Findings([subject.difference("start", "no longer starts.", "", ending(new))])
        differences, exchanges = compared(old, new, settings)
        return Findings(differences, exchanges=exchanges)

    def gaps(
        self, old: Sequence[Run], new: Mapping[str, Run], scope: Scope
    ) -> Iterator[NotChecked]:
        if closed := [f"{run.name} ({run.failure})" for run in old if run.failure]:
            yield NotChecked(
                "routes", "Services that did not start on the old side.", tuple(closed)
            )
        for run in old:
            for route in run.unreached:
                yield _gap(run, route, scope)
            for visit in run.visits:
                if not visit.status:
                    text = f"What follows {visit.request.name} in {run.name}: {visit.error}."
                    yield NotChecked("routes", text)


class _Exploration:
    """The first run of a door, in which its routes are found."""

    def __init__(self, door: Door, scope: Scope) -> None:
        self._door, self._scope = door, scope
        self._routes: list[Route] = []
        # The analysis runs now, so that its time is not charged to the app.
        self._graph_users, self._sees_all = scope.graph_users, scope.analysis_sees_all

    def tour(self, infos: list[RouteInfo]) -> tours.Tour:
        if self._door.kind == "page":
            yield from tours.page_tour()
            return
        scope = self._scope
        routes = described(infos, scope.index, self._graph_users)
        self._routes = reaching_a_graph(routes, analysis_sees_all=self._sees_all)
        yield from tours.WebTour(self._routes).steps()
        yield from tours.scripted(scope.settings.requests, routes)

    def unreached(self, visits: Sequence[Visit]) -> Iterator[Unreached]:
        served = [visit for visit in visits if reached_graph(visit)]
        if self._door.kind == "page" and not any(visit.ran_supervisor for visit in served):
            failed = [visit for visit in visits if visit.error]
            why = outcome(failed[0]) if failed else "none of its controls ran the supervisor"
            yield Unreached("The page", why, PAGE_ADVICE, whole_file=self._door.name)
        for route in self._routes:
            own = [visit for visit in visits if visit.request.name == route.name]
            if any(_did_its_work(route, visit) for visit in own):
                continue
            if (route.is_guess and served) or _runs_something_else(route, own):
                continue
            yield Unreached(route.name, _why(route, own), _advice(route), code=route.code)


def _runs_something_else(route: Route, visits: Sequence[Visit]) -> bool:
    """Tell whether a route that the analysis did not name turned out to need no supervisor."""
    if route.is_certain or not visits or not all(map(_succeeded, visits)):
        return False
    return visits[0].called_model or (route.method == "GET" and not takes_question(route))


def _succeeded(visit: Visit) -> bool:
    return HTTPStatus.OK <= visit.status < HTTPStatus.MULTIPLE_CHOICES


def _as_json(door: Door) -> Json:
    return {"name": door.name, "kind": door.kind, "files": list(door.files)}


def _did_its_work(route: Route, visit: Visit) -> bool:
    return reached_graph(visit) and (visit.ran_supervisor or route.only_reads)


def _why(route: Route, visits: Sequence[Visit]) -> str:
    if not visits:
        return "no run paused" if tours.only_resumes(route) else "no conversation came before it"
    telling = visits[-1] if visits[-1].request.scenario else visits[0]
    if _succeeded(telling):
        return "it answered without running the supervisor"
    return outcome(telling)


def _advice(route: Route) -> str:
    """Write the scenario that would reach a route, for its owner to complete."""
    request = request_for(route, 1, 1, Effort.USUAL, resumes=tours.only_resumes(route))
    path = request.path
    for name, value in request.path_values.items():
        path = path.replace(f"{{{name}}}", str(value))
    if request.query:
        path += "?" + "&".join(f"{key}={value}" for key, value in request.query.items())
    keys = {"method": route.method, "path": path, "headers": {"Authorization": "Bearer ..."}}
    if request.body:
        keys["json" if request.media == "json" else "form"] = request.body
    return f"Give a scenario what it needs, as in: request = [{_as_toml(keys)}]"


def _as_toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = [
            f"{key if key.isidentifier() else json.dumps(key)} = {_as_toml(item)}"
            for key, item in value.items()
            if item is not None
        ]
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_toml, value))}]"
    return json.dumps(value)


def _gap(run: Run, route: Unreached, scope: Scope) -> NotChecked:
    """Name a route that was not reached. It decides the verdict only if its code was edited."""
    text = f"{route.name} in {run.name} could not be reached ({route.why})"
    if not scope.was_edited(route):
        return NotChecked("routes", f"{text}.", advice=route.advice)
    id = f"{run.name}:{route.name}:unreached"
    text += ", and its code changed beyond the migration."
    blocks = not scope.settings.accepts(id)
    return NotChecked("routes", text, id=id, blocks=blocks, advice=route.advice)


def _is_given(request: Request, settings: Settings) -> bool:
    if not request.scenario:
        return True
    scripts = [script for script in settings.requests if script.name == request.scenario]
    return any(request.step < len(script.requests) for script in scripts)
