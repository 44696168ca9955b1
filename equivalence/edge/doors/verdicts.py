"""Judges what a door's users got on the new side, and what its graph got, against the old."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from equivalence.edge.doors.sending import user_name
from equivalence.edge.outputs import VARIES
from equivalence.edge.verdicts import Subject, output_differences
from equivalence.edge_record import Run, Visit
from equivalence.results import Difference, Exchange, NotChecked, Verdict
from equivalence.settings import Settings

FIRST_CLIENT_ERROR, FIRST_SERVER_ERROR = 400, 500
NOTHING = "(none)"
INPUT_CHANGES = {
    "input": "gives the graph another kind of input.",
    "thread": "runs the graph on another thread.",
    "conversation": "no longer keeps the same conversations apart.",
    "messages": "gives the graph other messages.",
    "interrupts": "asks the graph to pause elsewhere.",
}


def reached_graph(visit: Visit) -> bool:
    """Tell whether a request ran a supervisor or read a conversation, and was served."""
    is_served = 0 < visit.status < FIRST_CLIENT_ERROR
    only_read = bool(visit.inputs) and all(call["input"] == "a read" for call in visit.inputs)
    return is_served and (visit.ran_supervisor or only_read)


def steady_visits(first: Sequence[Visit], second: Sequence[Visit]) -> tuple[Visit, ...]:
    """Keep what two runs of the old side agree on, up to where they part ways."""
    kept: list[Visit] = []
    for one, other in zip([visit for visit in first if visit.status], second, strict=False):
        if (one.status, len(one.inputs)) != (other.status, len(other.inputs)):
            return (*kept, Visit(one.request, 0, "it does not answer the same way twice"))
        steady = replace(
            one,
            inputs=tuple(map(_steady_input, one.inputs, other.inputs)),
            fields=tuple(name for name in one.fields if name in other.fields),
            shown=tuple(label for label in one.shown if label in other.shown),
            names=tuple(name for name in one.names if name in other.names),
            shown_at_times=tuple(sorted({*one.shown} ^ {*other.shown})),
        )
        kept.append(steady)
    return (*kept, *(visit for visit in first if not visit.status))


def compared(old: Run, new: Run, settings: Settings) -> tuple[list[Difference], list[Exchange]]:
    """Compare each request's outcome. A conversation's first difference explains the rest."""
    differences: dict[str, Difference] = {}
    exchanges = []
    sent: Counter[str] = Counter()
    causes: dict[tuple[str, int], str] = {}
    for before, after in zip([one for one in old.visits if one.status], new.visits, strict=False):
        route = before.request.name
        subject = Subject(f"{old.name}:{route}", f"{route} in {old.name}", settings)
        found = list(_differences(subject, before, after))
        request = before.request
        conversation = request.scenario, request.conversation
        for one in found:
            differences.setdefault(one.id, replace(one, cause=causes.get(conversation, "")))
            if not one.accepted:
                causes.setdefault(conversation, one.id)
        unaccepted = [one for one in found if not one.accepted]
        user = request.scenario or user_name(request.user)
        sent[user] += 1
        if unaccepted or before.inputs or request.scenario:
            verdict = Verdict.DIFFERENT if unaccepted else Verdict.EQUIVALENT
            number = request.step + 1 if request.scenario else sent[user]
            got = _got(before), _got(after)
            exchanges.append(Exchange(old.name, route, user, number, *got, verdict))
    return list(differences.values()), exchanges


def unsent_requests(exchanges: Sequence[Exchange], settings: Settings) -> Iterator[NotChecked]:
    """Name each scenario of the user's that has a request which no app answered."""
    answered = {(one.user, one.number) for one in exchanges}
    for script in settings.requests:
        for number, given in enumerate(script.requests, 1):
            if (script.name, number) not in answered:
                text = f"Request {number} of the scenario {script.name!r} was not compared."
                advice = f"The old app, or its baseline, must have a {given.method} route for it."
                yield NotChecked("routes", text, blocks=True, advice=advice)
                break


def outcome(visit: Visit) -> str:
    """Say how a request ended."""
    if not visit.status:
        return visit.error
    return f"status {visit.status}: {visit.error}" if visit.error else f"status {visit.status}"


def _differences(subject: Subject, old: Visit, new: Visit) -> Iterator[Difference]:
    has_failed_before = old.status >= FIRST_SERVER_ERROR and new.status
    if old.status != new.status and not has_failed_before:
        yield subject.difference("status", "does not answer as it did.", outcome(old), outcome(new))
        return
    if has_failed_before:  # Its user had nothing to lose, but it may have got as far as a graph.
        yield from _input_differences(subject, old.inputs, new.inputs[: len(old.inputs)])
        return
    yield from _input_differences(subject, old.inputs, new.inputs)
    if lost := [name for name in old.fields if name not in new.fields]:
        yield subject.difference("output:fields", f"no longer sends {', '.join(lost)}.")
    yield from output_differences(subject, old, new)


def _input_differences(
    subject: Subject, old: Sequence[Mapping[str, str]], new: Sequence[Mapping[str, str]]
) -> Iterator[Difference]:
    # To look at the state once more, or once less, changes nothing.
    if any(call["input"] != "a read" for call in (*old, *new)):
        old, new = ([call for call in calls if call["input"] != "a read"] for calls in (old, new))
    else:
        old, new = old[:1], new[:1]
    none: Mapping[str, str] = {}
    for before, after in zip_longest(old, new, fillvalue=none):
        for aspect in dict.fromkeys([*before, *after]):
            was, now = before.get(aspect, NOTHING), after.get(aspect, NOTHING)
            if was in (now, VARIES) and (was == now or aspect in after):
                continue
            text = INPUT_CHANGES.get(aspect, f"gives the graph another {aspect}.")
            yield subject.difference(f"input:{aspect}", text, was, now)
            if aspect == "input":  # Then all else differs too.
                return


def _steady_input(one: Mapping[str, str], other: Mapping[str, str]) -> dict[str, str]:
    return {aspect: text if other.get(aspect) == text else VARIES for aspect, text in one.items()}


def _got(visit: Visit) -> str:
    """Show what a user got. A baseline holds only the labels of the texts in it."""
    body = visit.got or " ".join(f"<{label}>" for label in visit.shown)
    if 0 < visit.status < FIRST_CLIENT_ERROR:
        return body
    return f"{outcome(visit)}\n{body}".strip()
