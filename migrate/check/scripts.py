"""The file of scenarios that users write."""

from pathlib import Path
from typing import Any

from equivalence import Script, ScriptTurn
from migrate.errors import UserError
from migrate.settings.files import read_toml
from migrate.settings.kinds import Place
from migrate.settings.schema import SCENARIO_FILE, TURN


def read_scripts(path: Path) -> tuple[Script, ...]:
    scripts: dict[str, Script] = {}
    for place, scenario in SCENARIO_FILE(Place(str(path)), read_toml(path)).get("scenario", ()):
        name = _required(place, scenario, "name")
        if name in scripts:
            raise place.at("name").error(f"is {name!r}, as an earlier scenario's is")
        own_turn = {key: scenario[key] for key in TURN if key in scenario}
        if own_turn and scenario.get("turn"):
            stray = place.at(next(iter(own_turn)))
            raise stray.error("belongs in a [[scenario.turn]], as this scenario has some")
        turns = (_turn(*turn) for turn in scenario.get("turn") or [(place, own_turn)])
        scripts[name] = Script(name, tuple(turns), scenario.get("supervisor") or None)
    if not scripts:
        raise UserError(f"{path}: there is no [[scenario]] in it")
    return tuple(scripts.values())


def _turn(place: Place, values: dict[str, Any]) -> ScriptTurn:
    _required(place, values, "user")
    return ScriptTurn(**values)


def _required(place: Place, values: dict[str, Any], key: str) -> str:
    if key not in values:
        raise place.at(key).error("is missing")
    return str(values[key])
