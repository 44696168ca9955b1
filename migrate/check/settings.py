"""The `check` table of the settings. Paths in it start from the folder of the settings file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import equivalence
from migrate.check.scripts import read_scripts
from migrate.settings import Settings
from migrate.settings.kinds import Place
from migrate.settings.schema import CHECK

DEFAULT_BASELINE = "migrate-baseline.json"


@dataclass(frozen=True)
class CheckSettings:
    engine: equivalence.Settings
    baseline: Path
    # A baseline that the settings name must exist: nothing else may stand in for it.
    names_baseline: bool
    python: str
    old_python: str
    # What `--install` adds to both sides.
    packages: tuple[str, ...]
    # Where advice about settings belongs, and what is already there.
    file_name: str
    header: str
    written: Mapping[str, object]


def read_check_settings(root: Path, settings: Settings) -> CheckSettings:
    file_name = Path(settings.source or "migrate.toml").name
    key = "tool.migrate.check" if file_name == "pyproject.toml" else "check"
    place = Place(settings.source or file_name, key)
    values = CHECK(place, settings.check)
    baseline = values.pop("baseline", "")
    if baseline and not baseline.endswith(".json"):
        raise place.at("baseline").error(f"must name a .json file, and is {baseline!r}")
    python, old_python = values.pop("python", ""), values.pop("old_python", "")
    packages = tuple(values.pop("packages", ()))
    if scenarios := values.pop("scenarios", ""):
        values["scripts"], values["requests"] = read_scripts(root / scenarios)
    values["entry"] = tuple(map(_entry, values.get("entry", ())))
    values["env"] = _environment(place.at("env"), values.get("env", {}))
    return CheckSettings(
        engine=equivalence.Settings(**values),
        baseline=root / (baseline or DEFAULT_BASELINE),
        names_baseline=bool(baseline),
        python=python,
        old_python=old_python,
        packages=packages,
        file_name=file_name,
        header=f"[{key}]",
        written=settings.check,
    )


def _entry(written: str) -> str:
    file, colon, expression = written.partition(":")
    return file.replace("\\", "/").removeprefix("./") + colon + expression


def _environment(place: Place, written: Mapping[str, object]) -> dict[str, str]:
    """Turn the `env` table into text. Other values become JSON, which settings classes read."""
    values = {}
    for name, value in written.items():
        text = value if isinstance(value, str) else json.dumps(value)
        if not name or "=" in name or "\0" in name + text:
            raise place.error(f"holds {name!r}, which no environment can carry")
        values[name] = text
    return values
