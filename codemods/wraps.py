"""Decides where `by_agent(...)` goes, for the readers that need a stream by the names of nodes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from codemods.model.facts import Place, Team
from codemods.model.findings import Location
from codemods.model.sites import Site, Wrap
from codemods.rules.readers import Reader, importance
from codemods.rules.rule import Need

# A path, and the offsets at which an expression starts and ends there.
Span = tuple[str, int, int]


def place_wraps(
    sites: Sequence[Site], readers: dict[Location, list[Reader]], teams: Mapping[Location, Team]
) -> None:
    """Give each site its wraps. A reader that no wrap can serve comes to need a graph."""
    placer = _Placer(readers, teams)
    for site in sites:
        judged = []
        for reader in readers[site.location]:
            if reader.verdict.need is Need.NAMES and not placer.place(site, reader):
                reader = reader._replace(verdict=reader.verdict._replace(need=Need.GRAPH))
            judged.append(reader)
        readers[site.location] = sorted(judged, key=importance)


class _Placer:
    def __init__(
        self, readers: Mapping[Location, list[Reader]], teams: Mapping[Location, Team]
    ) -> None:
        self._teams = teams
        self._placed: dict[Span, Wrap] = {}
        self._call_offsets: dict[str, list[int]] = defaultdict(list)
        for location, team in teams.items():
            self._call_offsets[location.path].append(team.offset)
        self._needing_notices = {
            _span(reader)
            for of_one_site in readers.values()
            for reader in of_one_site
            if reader.verdict.need is Need.NAMES and reader.verdict.needs_notice
        }

    def place(self, site: Site, reader: Reader) -> bool:
        """Add the wrap that serves this reader to the site. False if there can be none."""
        path, start, end = span = _span(reader)
        encloses_a_supervisor = any(start <= at < end for at in self._call_offsets[path])
        if encloses_a_supervisor or not site.supervisor_name:
            return False
        team, flags = self._teams[site.location], []
        if team.full_history:
            flags.append("history")
        if team.hands_back and span in self._needing_notices:
            flags.append("notices")
        wrap = Wrap(_graph(reader).location, start, end, site.supervisor_name, tuple(flags))
        # One wrap serves every supervisor that reaches it, so they must agree on its arguments.
        if self._placed.setdefault(span, wrap) != wrap:
            return False
        if wrap not in site.wraps:
            site.wraps.append(wrap)
        return True


def _graph(reader: Reader) -> Place:
    """The expression before `.stream(`, which the wrap goes around."""
    stream = reader.fact.value.stream
    assert stream and stream.graph
    return stream.graph


def _span(reader: Reader) -> Span:
    graph = _graph(reader)
    return graph.location.path, *graph.source.span(graph.at)
