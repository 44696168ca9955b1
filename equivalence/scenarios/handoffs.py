"""What was sent and what arrived each time control crossed between a supervisor and a worker."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from equivalence.discovery.teams import Route
from equivalence.protocol import Message, State
from equivalence.results import Handoff, Payload
from equivalence.scenarios.markers import EARLIER, Facts, size


@dataclass
class _Crossing:
    sender: str
    receiver: str
    sent: Sequence[Message]
    sent_keys: Mapping[str, Any]
    arrived: Sequence[Message] | None = None
    arrived_keys: set[str] = field(default_factory=set)
    lost: list[str] = field(default_factory=list)
    overwritten: set[str] = field(default_factory=set)


class Handoffs:
    """Follows one run."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._crossings: list[_Crossing] = []
        self._views: dict[Route, tuple[str, Sequence[Message]]] = {}
        self._state: dict[Route, dict[str, Any]] = {}
        self._returning: dict[Route, list[_Crossing]] = {}

    def team_starts(self, at: Route, values: Mapping[str, Any], keys: Collection[str]) -> None:
        held = {key: value for key, value in values.items() if key in keys}
        self._state.setdefault(at, {}).update(held)

    def supervisor_sees(self, at: Route, name: str, messages: Sequence[Message]) -> None:
        conversation = [message for message in messages if not self._facts.is_prompt(message)]
        before = self._views.get(at, ("", ()))[1]
        for crossing in self._returning.get(at, ()):
            if crossing.arrived is None:
                self._deliver(crossing, [one for one in conversation if one not in before])
        self._views[at] = name, conversation

    def worker_starts(self, route: Route, state: State, keys: Collection[str]) -> None:
        supervisor, sent = self._views.get(route[:-1], ("", ()))
        crossing = _Crossing(
            supervisor, "/".join(route), sent, dict(self._state.get(route[:-1], {}))
        )
        crossing.arrived_keys = {key for key in state["values"] if key in keys}
        self._deliver(crossing, state["messages"])
        self._crossings.append(crossing)

    def worker_ends(
        self, route: Route, produced: Sequence[Message], values: Mapping[str, Any]
    ) -> None:
        at = route[:-1]
        self.team_ends(route, values)
        held = self._state.setdefault(at, {})
        changed = {k: v for k, v in values.items() if v not in (None, [], {}) and held.get(k) != v}
        for earlier in self._returning.get(at, ()):
            earlier.overwritten.update(changed)
        held.update({key: value for key, value in changed.items() if key in held})
        crossing = _Crossing("/".join(route), self._views.get(at, ("",))[0], produced, changed)
        self._returning.setdefault(at, []).append(crossing)
        self._crossings.append(crossing)

    def team_ends(self, at: Route, values: Mapping[str, Any]) -> None:
        """Note which of the workers' keys came back, which shows only when the team returns."""
        for crossing in self._returning.pop(at, ()):
            for key, value in crossing.sent_keys.items():
                final = "\n".join(_texts(values.get(key)))
                kept = all(text in final for text in _texts(value))
                if key in values and (kept or key in crossing.overwritten):
                    crossing.arrived_keys.add(key)

    def results(self) -> tuple[Handoff, ...]:
        return tuple(
            Handoff(
                crossing.sender,
                crossing.receiver,
                Payload(len(crossing.sent), size(crossing.sent), tuple(sorted(crossing.sent_keys))),
                Payload(
                    len(crossing.arrived),
                    size(crossing.arrived),
                    tuple(sorted(crossing.arrived_keys)),
                ),
                (
                    *(
                        f"the state key {key}"
                        for key in sorted(crossing.sent_keys.keys() - crossing.arrived_keys)
                    ),
                    *dict.fromkeys(crossing.lost),
                ),
            )
            for crossing in self._crossings
            if crossing.arrived is not None
        )

    def _deliver(self, crossing: _Crossing, arrived: Sequence[Message]) -> None:
        crossing.arrived = arrived
        whole = {seen.label: seen.whole for seen in self._facts.seen_in(arrived)}
        for seen in self._facts.seen_in(crossing.sent):
            if seen.label not in whole:
                crossing.lost.append("earlier messages" if seen.topic == EARLIER else seen.label)
            elif seen.whole and not whole[seen.label]:
                crossing.lost.append(f"part of {seen.label}")


def _texts(value: Any) -> Iterator[str]:
    """Collect the texts in a state's value. Numbers are left out: a reducer may add to them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
