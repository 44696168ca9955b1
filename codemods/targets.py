"""The choice between `tools` and `graph`, for both languages."""

import re
from collections.abc import Iterator
from dataclasses import replace

from codemods.knowledge.codes import couplings
from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding, Location
from codemods.model.options import Options
from codemods.model.sites import Coupling, Site
from codemods.model.tree import SourceTree, UnreadableFile

MARKER = "TODO(supervisor-migrate)"


def choose_target(site: Site, options: Options) -> list[Finding]:
    """Set the site's target and reason, and return what there is to say about it."""
    if "supervisor" not in options.rules or site.location in options.declined:
        site.reason = "left as it is, on request"
        return [codes.LEFT_ON_REQUEST.at(site.location)]
    if site.blockers:
        site.reason = site.blockers[0].message
        return site.blockers
    evidence = [_as_finding(coupling, site) for coupling in site.couplings]
    if options.target == "graph" or (options.target == "auto" and evidence):
        site.target = "graph"
        site.reason = _first_evidence(site) if evidence else "--target graph"
        if options.context == "task":
            evidence.append(codes.TASK_CONTEXT_NOT_APPLIED.at(site.location))
        return [*evidence, *site.notes]
    blockers = [replace(finding, severity="blocker") for finding in evidence]
    if any(coupling.code in couplings.STRUCTURAL for coupling in site.couplings):
        site.reason = f"cannot work as tools: {_first_evidence(site)}"
        return blockers
    site.target, site.keep = "tools", options.keep == "on"
    site.reason = "--target tools" if evidence else "nothing depends on workers being nodes"
    chosen = [codes.TASK_CONTEXT.at(site.location)] if options.context == "task" else []
    return [*blockers, *chosen, *site.notes, *site.tool_notes]


def readers_to_mark(site: Site, options: Options) -> list[Coupling]:
    """The couplings that a person must undo, because `tools` was forced."""
    attempted = "supervisor" in options.rules and site.location not in options.declined
    return site.couplings if options.target == "tools" and attempted and not site.blockers else []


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


def _as_finding(coupling: Coupling, site: Site) -> Finding:
    message = f"{coupling.evidence} (supervisor at {site.location})"
    return coupling.code.at(coupling.location, message)


def _first_evidence(site: Site) -> str:
    first = site.couplings[0]
    return f"{first.location} {first.evidence}"
