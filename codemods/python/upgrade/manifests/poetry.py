"""Poetry's way of writing versions."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

_CLAUSE = re.compile(r"(\^|~=|~|[<>!=]=|[<>=])?\s*(\d[\w.*+!-]*)")


def from_poetry(constraint: str) -> SpecifierSet:
    """Of several alternatives, the last counts: people write the newest there."""
    clauses = _CLAUSE.findall(constraint.rpartition("|")[2])
    try:
        return SpecifierSet(",".join(_clause(operator, version) for operator, version in clauses))
    except (InvalidSpecifier, InvalidVersion):
        return SpecifierSet()


def to_poetry(specifier: str, like: str) -> str:
    """A caret where the owner wrote one, but not below 1.0, where it admits too little."""
    floor = specifier.partition(",")[0].removeprefix(">=")
    return f"^{floor}" if like.lstrip().startswith("^") and not floor.startswith("0") else specifier


def _clause(operator: str, version: str) -> str:
    if operator not in ("^", "~"):
        return (operator if operator not in ("", "=") else "==") + version
    release = Version(version).release
    if operator == "^":
        fixed = next((index for index, part in enumerate(release) if part), len(release) - 1)
    else:
        fixed = min(1, len(release) - 1)
    bound = ".".join(map(str, (*release[:fixed], release[fixed] + 1)))
    return f">={version},<{bound}"
