"""Poetry's way of writing versions, which takes in those of pip, PDM, pixi and conda."""

from packaging.specifiers import SpecifierSet


def from_poetry(constraint: str) -> SpecifierSet:
    """Parse a constraint. Of several alternatives, keep the last, which is usually the newest."""
    last = constraint.rpartition("|")[2].strip()
    try:
        return SpecifierSet(last)
    except ValueError:
        from poetry.core.constraints.version import parse_constraint  # Most runs never get here.
    try:
        text = str(parse_constraint(last))
        return SpecifierSet(f"=={text}" if text[0].isdigit() else text)
    except ValueError:  # `*` among them
        return SpecifierSet()


def to_poetry(specifier: str, like: str) -> str:
    """Write a specifier as a bare version or with a caret, if the constraint `like` is so written.

    Below 1.0, a caret admits too little, and is not used.
    """
    if specifier.startswith("=="):
        return specifier.removeprefix("==") if like[:1].isdigit() else specifier
    if not specifier.startswith(">="):
        return specifier
    floor = specifier.partition(",")[0].removeprefix(">=")
    return f"^{floor}" if like.lstrip().startswith("^") and not floor.startswith("0") else specifier
