"""The `check` table of the settings. Paths in it start from the folder of the settings file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import equivalence
from migrate.check.scripts import read_scripts
from migrate.check.table import Table
from migrate.settings import Settings

KEYS = (
    *("entry", "setup", "env", "stub", "mcp", "state", "context", "config", "resume", "timeout"),
    *("accept", "scenarios", "baseline", "python", "old_python", "run", "real_tools"),
)
DEFAULT_BASELINE = "migrate-baseline.json"
MAX_TIMEOUT = 24 * 60 * 60


@dataclass(frozen=True)
class CheckSettings:
    engine: equivalence.Settings
    baseline: Path
    # A baseline that the settings name must exist: nothing else may stand in for it.
    names_baseline: bool
    python: str
    old_python: str
    # Where advice about settings belongs, and what is already there.
    file_name: str
    header: str
    written: Mapping[str, object]


def read_check_settings(root: Path, settings: Settings) -> CheckSettings:
    file_name = Path(settings.source or "migrate.toml").name
    place = "tool.migrate.check" if file_name == "pyproject.toml" else "check"
    table = Table(settings.source or file_name, place, settings.check, KEYS)
    baseline = _path(table, "baseline") or DEFAULT_BASELINE
    if not baseline.endswith(".json"):
        raise table.error("baseline", f"must name a .json file, and is {baseline!r}")
    return CheckSettings(
        engine=_engine_settings(root, table),
        baseline=root / baseline,
        names_baseline="baseline" in table,
        python=_path(table, "python"),
        old_python=_path(table, "old_python"),
        file_name=file_name,
        header=f"[{place}]",
        written=settings.check,
    )


def _engine_settings(root: Path, table: Table) -> equivalence.Settings:
    timeout = table.positive_number("timeout", equivalence.Settings.timeout)
    if timeout > MAX_TIMEOUT:
        raise table.error("timeout", f"is in seconds, and may be {MAX_TIMEOUT} at most")
    scenarios = _path(table, "scenarios")
    return equivalence.Settings(
        entry=tuple(map(_entry, table.names("entry"))),
        setup=table.text("setup"),
        env=_environment(table),
        stub=table.names("stub"),
        mcp=table.names_by_name("mcp"),
        state=table.data("state"),
        context=table.data("context"),
        config=table.data("config"),
        resume=table.values("resume"),
        scripts=read_scripts(root / scenarios) if scenarios else (),
        accept=table.names("accept"),
        timeout=timeout,
        run=table.names("run"),
        real_tools=table.names("real_tools"),
    )


def _path(table: Table, key: str) -> str:
    return table.required_text(key).strip().replace("\\", "/") if key in table else ""


def _entry(written: str) -> str:
    file, colon, expression = written.partition(":")
    return file.replace("\\", "/").removeprefix("./") + colon + expression


def _environment(table: Table) -> dict[str, str]:
    """Numbers, booleans and lists are passed as JSON, which is how settings classes read them."""
    values = {}
    for name, value in table.data("env").items():
        text = value if isinstance(value, str) else json.dumps(value)
        if not name or "=" in name or "\0" in name + text:
            raise table.error("env", f"holds {name!r}, which no environment can carry")
        values[name] = text
    return values
