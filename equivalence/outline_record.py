"""What a baseline keeps of an app's files, so that later edits can be found."""

from dataclasses import dataclass, field

StoredFile = dict[str, tuple[str, ...]]
"""The statements of each scope, each as a line of hashes and names."""


@dataclass(frozen=True)
class Outline:
    """The files that an agent or its caller can reach, without their text."""

    sources: dict[str, StoredFile] = field(default_factory=dict)
    migrated: tuple[dict[str, StoredFile], ...] = ()
    """For each form that `migrate apply` could write, the scopes that it would alter."""
    contents: dict[str, str] = field(default_factory=dict)
    """A digest of each data file that the code names, and of source that is not outlined."""
    variables: dict[str, str] = field(default_factory=dict)
    """A fingerprint of each variable in .env that the code names, other than secrets."""
