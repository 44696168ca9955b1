"""The file of scenarios that users write."""

from pathlib import Path

from equivalence import Script, ScriptTurn
from migrate.check.table import Table
from migrate.errors import UserError
from migrate.settings import read_toml

VERSION = 1
TURN_KEYS = ("user", "route", "answers", "tool_arguments", "tool_results", "expect")
SCENARIO_KEYS = ("name", "supervisor", "turn", *TURN_KEYS)


def read_scripts(path: Path) -> tuple[Script, ...]:
    document = read_toml(str(path))
    version = document.pop("version", VERSION)
    if type(version) is not int:
        raise UserError(f"{path}: `version` must be a whole number without quotes, such as 1")
    if version != VERSION:
        raise UserError(
            f"{path}: `version` is {version!r}, and this release reads version {VERSION}. "
            "For a later one, upgrade supervisor-migrate."
        )
    scripts: dict[str, Script] = {}
    for table in Table(str(path), "", document, ["scenario"]).tables("scenario", SCENARIO_KEYS):
        name = table.required_text("name").strip()
        if name in scripts:
            raise table.error("name", f"is {name!r}, as an earlier scenario's is")
        scripts[name] = Script(name, _turns(table), table.text("supervisor") or None)
    if not scripts:
        raise UserError(f"{path}: there is no [[scenario]] in it")
    return tuple(scripts.values())


def _turns(scenario: Table) -> tuple[ScriptTurn, ...]:
    """A scenario of one turn may hold that turn's keys itself."""
    turns = scenario.tables("turn", TURN_KEYS)
    if turns and (stray := next((key for key in TURN_KEYS if key in scenario), None)):
        raise scenario.error(stray, "belongs in a [[scenario.turn]], as this scenario has some")
    return tuple(
        ScriptTurn(
            user=turn.required_text("user"),
            route=turn.names("route"),
            answers=turn.texts_by_name("answers"),
            tool_results=turn.texts_by_name("tool_results"),
            tool_arguments=turn.data_by_name("tool_arguments"),
            expect=turn.required_text("expect") if "expect" in turn else None,
        )
        for turn in turns or [scenario]
    )
