"""Where JavaScript's 1.x keeps what it moved. scripts/generate_script_moves.py writes the table."""

import json
from functools import cache
from pathlib import Path
from typing import Any

# The home of a name that no package has any more.
GONE = ""


@cache
def _table() -> dict[str, Any]:
    return dict(json.loads(Path(__file__).with_name("script_moves.json").read_bytes()))


def is_removed(specifier: str) -> bool:
    """Tell whether 1.x has no module of this name."""
    return specifier in _table()["removed"]


def moved_names(specifier: str) -> dict[str, list[str]]:
    """Return the names that left a module, by their new home."""
    return dict(_table()["moves"].get(specifier, {}))


def new_home(specifier: str, name: str) -> str:
    """Return the module that has a name in 1.x: the same one if it stayed, or `GONE`."""
    for home, names in moved_names(specifier).items():
        if name in names:
            return home
    return GONE if is_removed(specifier) else specifier


@cache
def old_specifiers() -> frozenset[str]:
    """Return the modules that 1.x removed, or took a name out of."""
    return frozenset({*_table()["moves"], *_table()["removed"]})
