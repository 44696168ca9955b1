"""What a version specifier admits, and how to make it admit more."""

from packaging.specifiers import Specifier, SpecifierSet
from packaging.version import InvalidVersion, Version


def lower_bound(specifiers: SpecifierSet) -> Version | None:
    bounds = (_version(s) for s in specifiers if s.operator in ("==", "===", ">=", ">", "~="))
    return max(filter(None, bounds), default=None)


def lowest(specifiers: SpecifierSet) -> Version:
    """Return the version that the specifiers start at, which is 0 if they set no lower bound."""
    return lower_bound(specifiers) or Version("0")


def has_upper_bound(specifiers: SpecifierSet) -> bool:
    return any(s.operator in ("<", "<=", "==", "===", "~=") for s in specifiers)


def is_exact(specifiers: SpecifierSet) -> bool:
    return any(s.operator in ("==", "===") and "*" not in s.version for s in specifiers)


def stays_below(specifiers: SpecifierSet, floor: Version) -> bool:
    """Tell whether every version that is admitted is lower than `floor`."""
    return any(_excludes_from(specifier, floor) for specifier in specifiers)


def raised(specifiers: SpecifierSet, floor: Version) -> str:
    """Return a specifier that starts at `floor`. A range stays a range."""
    kept = [
        str(specifier)
        for specifier in specifiers
        if specifier.operator in ("<", "<=", "!=")
        and not _excludes_from(specifier, floor)
        and (_version(specifier) or floor) >= floor
    ]
    was_range = any(s.operator in ("<", "<=", "~=") or "*" in s.version for s in specifiers)
    if was_range and not any(text.startswith("<") for text in kept):
        kept.append(f"<{floor.major + 1}")
    return ",".join([f">={floor}", *sorted(kept)])


def _excludes_from(specifier: Specifier, floor: Version) -> bool:
    version = _version(specifier)
    if version is None:
        return False
    if specifier.operator == "<":
        return version <= Version(floor.base_version)
    if specifier.operator in ("<=", "==", "===", "~="):
        return version < floor and not specifier.contains(floor, prereleases=True)
    return False


def _version(specifier: Specifier) -> Version | None:
    try:
        return Version(specifier.version.removesuffix(".*"))
    except InvalidVersion:  # `===` takes any text
        return None
