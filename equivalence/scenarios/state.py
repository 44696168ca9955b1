"""Values for the app's own state keys, and the form in which they are compared."""

from collections.abc import Collection, Mapping
from typing import Any, Literal

from equivalence.discovery.teams import Key, Team
from equivalence.scenarios.markers import MARKER, Facts
from equivalence.scenarios.volatile import short_hash

EMPTY: dict[str, Any] = {"array": [], "object": {}, "integer": 0, "number": 0, "boolean": False}
RESPONSE = "structured_response"

Writes = Literal["", "plain", "objects"]
"""Which keys the workers write. For a class of the app's own, a dictionary has to stand in."""


def has_keys(team: Team, writes: Writes) -> bool:
    schemas = [team.keys, *(worker.keys for _, worker in team.walk())]
    return any(written_by("", keys, 0, writes) for keys in schemas)


def initial_state(keys: Mapping[str, Key], *, marked: bool) -> dict[str, Any]:
    """Make the first state. Text keys always get a marker, and others only if `marked`."""
    state = {}
    for name, key in keys.items():
        kind = _kind(key)
        if name == RESPONSE:
            continue
        if key.schema.get("enum"):
            state[name] = key.schema["enum"][0]
        elif _is_counter(key):
            state[name] = 0
        elif (marked or kind == "string") and (value := _marked(key, "start", name)) is not None:
            state[name] = value
        elif kind in EMPTY:
            state[name] = EMPTY[kind]
    return state


def written_by(writer: str, keys: Mapping[str, Key], visit: int, writes: Writes) -> dict[str, Any]:
    """Make a new marked value for each key of the sort that `writes` names."""
    values = {}
    for name in sorted(keys.keys() - {RESPONSE}):
        value = _marked(keys[name], writer, visit, name)
        if writes == "plain" and value is not None:
            values[name] = value
        elif writes == "objects" and value is None:
            values[name] = {"value": f"mk{short_hash(writer, visit, name)}"}
    return values


def keys_with_reducers(team: Team) -> set[str]:
    schemas = [team.keys, team.host_keys or {}, *(worker.keys for _, worker in team.walk())]
    return {name for keys in schemas for name, key in keys.items() if key.reducer}


def comparable(values: Mapping[str, Any], reduced: Collection[str], facts: Facts) -> dict[str, str]:
    """Write a state's values as text, without the repeats that the library's reducers made."""
    texts = {}
    for name, value in sorted(values.items()):
        if name in reduced:
            value = _without_repeats(value, facts)
        if value not in (None, "", [], {}):
            texts[name] = facts.as_text(value)
    return texts


def _without_repeats(value: Any, facts: Facts) -> Any:
    if isinstance(value, list):
        return list({facts.as_text(item): item for item in value}.values())
    if isinstance(value, dict):
        return {key: _without_repeats(item, facts) for key, item in value.items()}
    if isinstance(value, str):
        return " ".join(dict.fromkeys(MARKER.findall(value))) or value
    if type(value) in (int, float):
        return "not zero" if value else None
    return value


def _is_counter(key: Key) -> bool:
    return key.reducer and _kind(key) in ("integer", "number")


def _kind(key: Key) -> str:
    choices = (one.get("type") for one in (key.schema, *key.schema.get("anyOf", ())))
    return next((kind for kind in choices if isinstance(kind, str) and kind != "null"), "")


def _marked(key: Key, *origin: object) -> Any:
    digest = short_hash(*origin)
    marker, kind = f"mk{digest}", _kind(key)
    if key.schema.get("enum"):
        return key.schema["enum"][-1]
    if kind == "string":
        return f"{marker} {origin[-1]} set by {origin[0]}, with some text after it, {marker}z"
    if kind == "array":
        holds_objects = key.schema.get("items", {}).get("type") == "object"
        return [{marker: marker} if holds_objects else marker]
    if kind == "object":
        return {marker: marker}
    if kind in ("integer", "number"):
        return 1 + int(digest, 16) % 97
    return True if kind == "boolean" else None
