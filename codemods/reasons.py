"""Picks, among a supervisor's readers, those that the owner is told of."""

from collections.abc import Iterable

from codemods.model.findings import Code, Finding
from codemods.rules.readers import Reader
from codemods.rules.rule import Need


def once_a_line(readers: Iterable[Reader]) -> list[Reader]:
    """Keep the first reader of each kind on each line."""
    first: dict[tuple[Code, str, int], Reader] = {}
    for reader in readers:
        first.setdefault((reader.code, reader.location.path, reader.location.line), reader)
    return list(first.values())


def notes_on_readers(readers: Iterable[Reader]) -> list[Finding]:
    """Make one note for each kind of reader in each file, for a site that gets tools."""
    first: dict[tuple[Code, str], Reader] = {}
    for reader in readers:
        if reader.verdict.need is not Need.NAMES:  # Its wrap has a note.
            first.setdefault((reader.code, reader.location.path), reader)
    return [reader.code.at(reader.location, f"{reader.evidence}.") for reader in first.values()]
