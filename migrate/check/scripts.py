"""Reads the file of scenarios that users write."""

from pathlib import Path
from typing import Any

from equivalence import RequestScript, Script, ScriptRequest, ScriptTurn
from migrate.errors import UserError
from migrate.settings.files import read_toml
from migrate.settings.kinds import Place
from migrate.settings.schema import SCENARIO_FILE, TURN


def read_scripts(path: Path) -> tuple[tuple[Script, ...], tuple[RequestScript, ...]]:
    """Return the scenarios that talk to a supervisor, and those that send requests to a service."""
    scripts, request_scripts, names = [], [], set()
    for place, scenario in SCENARIO_FILE(Place(str(path)), read_toml(path)).get("scenario", ()):
        name = _required(place, scenario, "name")
        if name in names:
            raise place.at("name").error(f"is {name!r}, as an earlier scenario's is")
        names.add(name)
        if scenario.get("request"):
            request_scripts.append(_request_script(place, name, scenario))
        else:
            scripts.append(_script(place, name, scenario))
    if not names:
        raise UserError(f"{path}: there is no [[scenario]] in it")
    return tuple(scripts), tuple(request_scripts)


def _script(place: Place, name: str, scenario: dict[str, Any]) -> Script:
    own_turn = {key: scenario[key] for key in TURN if key in scenario}
    if own_turn and scenario.get("turn"):
        stray = place.at(next(iter(own_turn)))
        raise stray.error("belongs in a [[scenario.turn]], as this scenario has some")
    turns = (_turn(*turn) for turn in scenario.get("turn") or [(place, own_turn)])
    return Script(name, tuple(turns), scenario.get("supervisor") or None)


def _turn(place: Place, values: dict[str, Any]) -> ScriptTurn:
    _required(place, values, "user")
    return ScriptTurn(**values)


def _request_script(place: Place, name: str, scenario: dict[str, Any]) -> RequestScript:
    if strays := sorted(scenario.keys() - {"name", "request"}):
        raise place.at(strays[0]).error("belongs in another scenario, as this one sends requests")
    return RequestScript(name, tuple(_request(*request) for request in scenario["request"]))


def _request(place: Place, values: dict[str, Any]) -> ScriptRequest:
    if not _required(place, values, "path").startswith("/"):
        raise place.at("path").error("must start with /, and name no host")
    if "json" in values and "form" in values:
        raise place.at("form").error("cannot be sent together with `json`")
    has_body = "json" in values or "form" in values
    method = values.get("method", "POST" if has_body else "GET").upper()
    return ScriptRequest(**{**values, "method": method})


def _required(place: Place, values: dict[str, Any], key: str) -> str:
    if key not in values:
        raise place.at(key).error("is missing")
    return str(values[key])
