"""The comments that mark what a person must change, after `--target tools` was forced."""

import re
from collections.abc import Iterator

from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding, Location
from codemods.model.options import Options
from codemods.model.sites import Coupling, Site
from codemods.model.tree import SourceTree, UnreadableFile

MARKER = "TODO(supervisor-migrate)"


def readers_to_mark(site: Site, options: Options) -> list[Coupling]:
    """The couplings that a person must undo, because `tools` was forced."""
    is_forced = options.target == "tools" and options.attempts(site.location)
    return site.couplings if is_forced and not site.blockers else []


def marker_text(coupling: Coupling) -> str:
    """The comment, without its comment sign, that goes above a coupled reader."""
    return f"{MARKER}: {coupling.code.id} {coupling.code.summary}"


def leftover_markers(tree: SourceTree, endings: tuple[str, ...]) -> Iterator[Finding]:
    marker = re.compile(rb"(#|//) " + re.escape(MARKER.encode()))
    for path in tree.containing([MARKER.encode()], endings):
        try:
            lines = tree.read(path).splitlines()
        except UnreadableFile:
            continue
        numbers = (number for number, line in enumerate(lines, 1) if marker.search(line))
        yield from (codes.MARKER_LEFT.at(Location(path, number)) for number in numbers)
