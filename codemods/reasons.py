"""Picks, among a supervisor's readers, those that the owner is told of."""

from collections.abc import Iterable

from codemods.model.facts import Escape, Kind
from codemods.model.findings import Code, Finding
from codemods.model.sites import Rename
from codemods.rules.readers import Reader
from codemods.rules.rule import Need

_PASSED_THROUGH = (Escape.LIBRARY, Escape.ALL_FIELDS, Escape.CROWDED)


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


def is_out_of_sight(reader: Reader) -> bool:
    """Whether the graph, or its output, leaves for readers that no run of the project shows.

    Output that is only passed through unknown code may come back, where a run can compare it.
    A file that loads modules by name is the project's own, and can be run too.
    """
    fact = reader.fact
    if not isinstance(fact.how, Escape) or fact.how is Escape.LOADER:
        return False
    return fact.is_about(Kind.GRAPH, Kind.BUILDER) or fact.how not in _PASSED_THROUGH


def renames_for(readers: Iterable[Reader]) -> list[Rename]:
    """List the edits by which readers follow the nodes' new names, each once."""
    return list(dict.fromkeys(reader.rename for reader in readers if reader.rename))
