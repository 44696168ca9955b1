"""The record of the helpers that each release wrote, and how a file's definitions compare with it.

`python.json` and `typescript.json` hold, for each version of the helpers, the fingerprints of
every text that it could write under each name. `scripts/record_helpers.py` adds to them.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# Raise this with the first change to a template after a release.
HELPERS_VERSION = 3
SIGNATURE = "Written by supervisor-migrate"
CREDIT = f"{SIGNATURE} (helpers {HELPERS_VERSION})"

# For each version, and each helper's name, the fingerprints of its texts.
Record = dict[str, dict[str, list[str]]]

_STATED_VERSION = re.compile(rf"{SIGNATURE} \(helpers (\d{{1,6}})\)")


@dataclass(frozen=True)
class Fingerprint:
    """Hashes of a definition's code and of its comments. A formatter changes neither."""

    code: str
    comments: str

    @classmethod
    def of(cls, tokens: Iterable[str], comments: Iterable[str]) -> "Fingerprint":
        words = re.findall(r"\w+", " ".join(comments))
        return cls(_digest(tokens)[:12], _digest(words)[:6])

    def __str__(self) -> str:
        return f"{self.code}:{self.comments}"


@dataclass(frozen=True)
class TopLevelDefinition:
    """A function, class, type or constant in a file, which may be one of our helpers."""

    name: str
    # Differs from `name` where pasted helpers had to avoid one of the owner's names.
    local_name: str
    # Offsets as the language's editor counts them. The comments right above are included.
    start: int
    end: int
    line: int
    fingerprint: Fingerprint
    mentions: frozenset[str]
    # Whether it stands under our header, or between the comments around pasted helpers.
    is_marked_as_ours: bool


@dataclass(frozen=True)
class Helper:
    """One of our definitions, as it now stands in the owner's file."""

    name: str
    local_name: str
    start: int
    end: int
    line: int
    # The versions of the helpers that wrote exactly this code.
    versions: frozenset[int]
    # Only its comments differ from ours. It behaves the same, but replacing it would lose them.
    is_reworded: bool
    # The local names of the other helpers that it mentions.
    uses: frozenset[str]
    fingerprint: Fingerprint

    @property
    def is_edited(self) -> bool:
        return not self.versions

    @property
    def is_untouched(self) -> bool:
        """Whether it can be replaced or removed without losing any of the owner's work."""
        return not (self.is_edited or self.is_reworded)


@dataclass(frozen=True)
class WrittenHelpers:
    """The helpers in one file. False if there are none."""

    helpers: tuple[Helper, ...] = ()
    # The version that wrote the file, where its header or its unedited helpers tell.
    version: int | None = None
    # False where the helpers were pasted into one of the app's files.
    is_helper_module: bool = False
    # Whether the file holds anything besides helpers, imports and exports.
    has_own_code: bool = False

    def __bool__(self) -> bool:
        return bool(self.helpers)

    @property
    def edited(self) -> list[Helper]:
        return [helper for helper in self.helpers if helper.is_edited]

    def named(self, local_name: str) -> Helper | None:
        return next((helper for helper in self.helpers if helper.local_name == local_name), None)

    def needed_by(self, local_names: Iterable[str]) -> list[Helper]:
        """Return the helpers of these names and all that they use, in the order of the file."""
        needed: set[str] = set()
        pending = list(local_names)
        while pending:
            name = pending.pop()
            if name not in needed and (helper := self.named(name)):
                needed.add(name)
                pending += helper.uses
        return [helper for helper in self.helpers if helper.local_name in needed]


def recognise(
    language: str,
    definitions: Sequence[TopLevelDefinition],
    *,
    header: str | None,
    pasted_header: str = "",
    has_other_statements: bool,
    changed_elsewhere: Collection[str] = (),
) -> WrittenHelpers:
    """Find our helpers among a file's definitions.

    `header` is the file's opening text, if that marks the whole file as ours.
    `pasted_header` is the comment above helpers that stand in one of the app's files.
    `changed_elsewhere` are names that other statements assign to, which counts as an edit.
    """
    known = _fingerprints(language)
    candidates = [definition for definition in definitions if definition.name in known]
    if not any(definition.is_marked_as_ours for definition in definitions):
        # The owner may have removed our marks. One match alone could be chance.
        matches = sum(1 for found in candidates if found.fingerprint.code in known[found.name])
        candidates = candidates if matches > 1 else []
    else:
        candidates = [
            found
            for found in candidates
            if found.is_marked_as_ours or found.fingerprint.code in known[found.name]
        ]

    times_defined = Counter(found.local_name for found in definitions)
    local_names = {found.local_name for found in candidates}
    helpers = []
    for found in candidates:
        texts = known[found.name].get(found.fingerprint.code, [])
        if times_defined[found.local_name] > 1 or found.local_name in changed_elsewhere:
            texts = []
        has_our_comments = any(comments == found.fingerprint.comments for _, comments in texts)
        helper = Helper(
            name=found.name,
            local_name=found.local_name,
            start=found.start,
            end=found.end,
            line=found.line,
            versions=frozenset(version for version, _ in texts),
            is_reworded=bool(texts) and not has_our_comments,
            uses=(found.mentions & local_names) - {found.local_name},
            fingerprint=found.fingerprint,
        )
        helpers.append(helper)

    has_own_code = has_other_statements or len(helpers) < len(definitions)
    return WrittenHelpers(
        helpers=tuple(helpers),
        version=_version_of(helpers, header or pasted_header),
        is_helper_module=header is not None or (bool(helpers) and not has_own_code),
        has_own_code=has_own_code,
    )


def record_path(language: str) -> Path:
    return Path(__file__).with_name(f"{language}.json")


def read_record(language: str) -> Record:
    record: Record = json.loads(record_path(language).read_text(encoding="utf-8"))
    return record


def recorded_names(language: str) -> Collection[str]:
    """Return every name that a helper has had."""
    return _fingerprints(language).keys()


@cache
def _fingerprints(language: str) -> dict[str, dict[str, list[tuple[int, str]]]]:
    """Index the record by name and hash of the code, for each version and hash of the comments."""
    index: dict[str, dict[str, list[tuple[int, str]]]] = {}
    for version, names in read_record(language).items():
        for name, fingerprints in names.items():
            for fingerprint in fingerprints:
                code, comments = fingerprint.split(":")
                index.setdefault(name, {}).setdefault(code, []).append((int(version), comments))
    return index


def _version_of(helpers: Sequence[Helper], header: str) -> int | None:
    """Return the version that the header states, or else the one that wrote most of the helpers."""
    if stated := _STATED_VERSION.search(header):
        return int(stated[1])
    written_by = Counter(version for helper in helpers for version in helper.versions)
    return max(sorted(written_by), key=written_by.__getitem__, default=None)


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "backslashreplace")).hexdigest()
