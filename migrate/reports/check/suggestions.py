"""Turns the advice of several failures into one block of settings that can be pasted."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from equivalence import LoadFailure
from migrate.reports.check.report import CheckReport
from migrate.settings import parse_toml

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def suggestion(report: CheckReport) -> tuple[str, list[str]]:
    """Suggest settings: a sentence, and the lines that it introduces, if there are any."""
    written = report.settings_written
    lines = suggested_lines(report.result.failures, written)
    if not written:
        return f"Try this in {report.settings_file}:", lines and [report.settings_header, *lines]
    replaces = any(line.partition(" ")[0] in written for line in lines)
    return f"Try this {report.place}{', in place of the same keys' * replaces}:", lines


def suggested_lines(failures: Iterable[LoadFailure], current: Mapping[str, object]) -> list[str]:
    """Merge the advised settings with the user's own, since TOML allows a key only once."""
    values: dict[str, Any] = {}
    for line in (line for failure in failures for line in failure.settings):
        for key, advised in parse_toml(line).items():
            values[key] = _merged(key, values.get(key, current.get(key)), advised)
    return [f"{key} = {_toml(value)}" for key, value in values.items() if value != current.get(key)]


def _merged(key: str, earlier: Any, advised: Any) -> Any:
    if earlier is None:
        return advised
    if isinstance(advised, list):
        kept = earlier if isinstance(earlier, list) else [earlier]
        return kept + [item for item in advised if item not in kept]
    if isinstance(advised, dict):
        return earlier | advised
    if key == "setup":
        return earlier if advised in earlier else f"{earlier.rstrip()}\n{advised}"
    return max(earlier, advised) if key == "timeout" else advised


def _toml(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, dict):
        pairs = (
            f"{k if _BARE_KEY.fullmatch(k) else _toml(k)} = {_toml(v)}" for k, v in value.items()
        )
        return f"{{ {', '.join(pairs)} }}"
    # JSON leaves the delete character as it is, and TOML forbids it.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
