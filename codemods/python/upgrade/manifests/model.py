"""What every kind of manifest says, and the edits that each can make."""

import re
from dataclasses import dataclass, field

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from codemods.model.findings import Location

MAIN = ""
_PARTS = re.compile(r"(\s*[\w.-]+(?:\s*\[[^\]]*\])?\s*\(?)([^;)]*?)(\s*(?:[;)].*)?)", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Declaration:
    """One requirement. `group` names its list within the file. A constraint installs nothing."""

    name: str
    specifier: SpecifierSet
    location: Location
    group: str = MAIN
    is_constraint: bool = False
    is_url: bool = False


@dataclass
class Edits:
    """The changes to one manifest.

    Specifiers are written as PEP 440 has them. Each new requirement goes beside an old one.
    """

    dropped: set[Declaration] = field(default_factory=set)
    lifted: dict[Declaration, str] = field(default_factory=dict)
    added: dict[Declaration, dict[str, str]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.dropped or self.lifted or self.added)


class Manifest:
    """A file that lists requirements. Its constructor and `edited` raise `UnreadableFile`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.declarations: list[Declaration] = []
        # Lines that name a package of the family in a form that `edited` cannot write.
        self.uneditable: list[Declaration] = []
        self.python: Declaration | None = None
        # Other files that this one pulls in, and whether each is only a list of constraints.
        self.includes: dict[str, bool] = {}
        self.has_hashes = False

    def edited(self, edits: Edits) -> bytes:
        raise NotImplementedError


def declared(text: str, location: Location, group: str = MAIN) -> Declaration | None:
    """Parse a PEP 508 string. Return None if it is not one."""
    from packaging.requirements import InvalidRequirement, Requirement  # Slow to import.

    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        return None
    name, is_url = canonicalize_name(requirement.name), bool(requirement.url)
    return Declaration(name, requirement.specifier, location, group, is_url=is_url)


def respecified(text: str, specifier: str) -> str:
    """Give a PEP 508 string other versions, and keep its spelling, extras and marker."""
    parts = _PARTS.fullmatch(text)
    assert parts, text
    name = parts[1] if parts[2] else parts[1].rstrip()
    return name + specifier + parts[1][len(name) :] + parts[3]


def sorted_place(name: str, siblings: list[Declaration]) -> Declaration | None:
    """Return the entry that a new one goes before, if the list is kept in alphabetical order."""
    names = [sibling.name for sibling in siblings]
    related = [other for other in names if other.startswith("lang")]
    if len(related) < 2 or related != sorted(related):
        return None
    return next((s for s in siblings if s.name.startswith("lang") and s.name > name), None)
