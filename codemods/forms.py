"""The choice of a form for each supervisor: tools, tools with `keep=`, or a graph."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from codemods.knowledge.codes import sites as codes
from codemods.model.facts import Fact, Place, Team, Use
from codemods.model.findings import Code, Finding, Location
from codemods.model.options import Options
from codemods.model.sites import Coupling, Site, Wrap
from codemods.rules import code_inside, inner_node, outside_readers, stream_by_node
from codemods.rules.order import RULES
from codemods.rules.rule import Need, Rule, Verdict

MAX_QUOTE = 60
STRUCTURAL = {codes.GRAPH_CHANGED, *(rule.code for rule in RULES if rule.is_structural)}
# These readers are only possible. The others are seen in the code.
_UNSEEN = (outside_readers.CODE, code_inside.CODE)


class Reader(NamedTuple):
    fact: Fact
    code: Code
    verdict: Verdict
    location: Location

    @property
    def evidence(self) -> str:
        place = self.fact.place
        code = " ".join(place.source.quote(place.at)[: 8 * MAX_QUOTE].split())
        quote = code if len(code) <= MAX_QUOTE else f"{code[:MAX_QUOTE]}..."
        return f"`{quote}` {self.verdict.reason}" if quote else f"This {self.verdict.reason}"

    @property
    def graph(self) -> Place:
        """The expression that `by_agent` goes around."""
        stream = self.fact.value.stream
        assert stream and stream.graph
        return stream.graph

    @property
    def wrapped(self) -> tuple[str, int, int]:
        return self.graph.location.path, *self.graph.source.span(self.graph.at)


def choose_forms(
    sites: Sequence[Site], teams: Mapping[Location, Team], options: Options
) -> list[Finding]:
    """Set each site's form and reason, and return what there is to say about them."""
    readers = {site.location: _readers(site, teams[site.location]) for site in sites}
    _place_wraps(sites, readers, teams)
    return [found for site in sites for found in _choose(site, readers[site.location], options)]


def _readers(site: Site, team: Team) -> list[Reader]:
    """The first is the best reason for the site's form."""
    names = [site.supervisor_name, *(worker.name for worker in site.workers)]
    team.names, team.knows_all_names = frozenset(filter(None, names)), all(names)
    found = []
    for fact in team.facts:
        rule, verdict = _judged(fact, team)
        if rule.code and verdict.reason:
            found.append(Reader(fact, rule.code, verdict, fact.place.location))
    return sorted(found, key=_importance)


def _judged(fact: Fact, team: Team) -> tuple[Rule, Verdict]:
    return next((rule, verdict) for rule in RULES if (verdict := rule.judge(fact, team)))


def _importance(reader: Reader) -> tuple[int, bool, bool, bool, Location, str, str]:
    is_lesser = reader.code not in STRUCTURAL, reader.code in _UNSEEN, reader.fact.use is Use.SHOW
    return -reader.verdict.need, *is_lesser, reader.location, reader.code.id, reader.verdict.reason


def _place_wraps(
    sites: Sequence[Site], readers: dict[Location, list[Reader]], teams: Mapping[Location, Team]
) -> None:
    """One wrap serves every supervisor that reaches it, so they must agree on its arguments.

    Those that do not, and one whose own call stands inside the wrap, need a graph.
    """
    offsets = defaultdict(list)
    for location, team in teams.items():
        offsets[location.path].append(team.offset)
    named = [
        (site, r) for site in sites for r in readers[site.location] if r.verdict.need is Need.NAMES
    ]
    with_notices = {reader.wrapped for _, reader in named if reader.verdict.needs_notice}
    placed: dict[tuple[str, int, int], Wrap] = {}
    refused = set()
    for site, reader in named:
        team, (path, start, end) = teams[site.location], reader.wrapped
        flags = {
            "history": team.full_history,
            "notices": team.hands_back and reader.wrapped in with_notices,
        }
        on = tuple(flag for flag, is_on in flags.items() if is_on)
        wrap = Wrap(reader.graph.location, start, end, site.supervisor_name or "", on)
        holds_a_site = any(start <= offset < end for offset in offsets[path])
        if (
            holds_a_site
            or not site.supervisor_name
            or placed.setdefault(reader.wrapped, wrap) != wrap
        ):
            refused.add((site.location, reader))
        elif wrap not in site.wraps:
            site.wraps.append(wrap)
    for location in {location for location, _ in refused}:
        readers[location] = sorted(
            (
                r._replace(verdict=r.verdict._replace(need=Need.GRAPH))
                if (location, r) in refused
                else r
                for r in readers[location]
            ),
            key=_importance,
        )


def _choose(site: Site, readers: list[Reader], options: Options) -> list[Finding]:
    if "supervisor" not in options.rules or site.location in options.declined:
        site.reason = "left as it is, on request"
        return [] if site.on_graph else [codes.LEFT_ON_REQUEST.at(site.location)]
    stays = site.on_graph and options.target != "tools"
    if stays:
        site.couplings += [
            Coupling(b.code, b.location, b.message.rstrip(".")) for b in site.blockers
        ]
    elif site.blockers:
        site.reason = site.blockers[0].message
        return site.blockers
    holding = _once_a_line(reader for reader in readers if _needs_graph(reader, options))
    site.couplings = [*(Coupling(r.code, r.location, r.evidence) for r in holding), *site.couplings]
    site.reads_inner_nodes = any(reader.code is inner_node.CODE for reader in readers)
    evidence = [
        coupling.code.at(coupling.location, f"{coupling.evidence}.") for coupling in site.couplings
    ]
    first = next((f"{c.location} {c.evidence}" for c in site.couplings), "")
    if stays or options.target == "graph" or (options.target == "auto" and evidence):
        site.target = "graph"
        site.reason = first or (
            "nothing holds it there: `apply --target tools` takes it on"
            if stays
            else "--target graph"
        )
        if options.context == "task" and not stays:
            evidence.append(codes.TASK_CONTEXT_NOT_APPLIED.at(site.location))
        return (
            [replace(found, severity="note") for found in evidence]
            if stays
            else [*evidence, *site.notes]
        )
    blockers = [replace(finding, severity="blocker") for finding in evidence]
    if any(coupling.code in STRUCTURAL for coupling in site.couplings):
        site.reason = f"cannot work as tools: {first}"
        return blockers
    notes = _as_tools(site, readers, options)
    site.reason = "--target tools" if evidence else site.reason
    return [*blockers, *notes, *site.notes, *site.tool_notes]


def _needs_graph(reader: Reader, options: Options) -> bool:
    """The plain tools of `--context task` can keep nothing for a reader."""
    is_seen = reader.verdict.need > Need.NOTHING and reader.code not in _UNSEEN
    return reader.verdict.need is Need.GRAPH or (options.context == "task" and is_seen)


def _as_tools(site: Site, readers: list[Reader], options: Options) -> list[Finding]:
    needing = [reader for reader in readers if reader.verdict.need > Need.NOTHING]
    site.target, is_task = "tools", options.context == "task"
    site.keep = not is_task and (options.keep == "on" or (options.keep == "auto" and bool(needing)))
    if not needing:
        site.reason = (
            "--keep on" if site.keep else "only the final answer, state keys or a dump are read"
        )
    elif site.keep:
        site.reason = f"{needing[0].location} {needing[0].evidence}"
        site.keep_reason = f"{needing[0].location.path} {needing[0].verdict.reason}"
    else:
        flag = "--context task" if is_task else "--keep off"
        site.reason = f"{flag}, though {needing[0].location} {needing[0].evidence}"
    served = [reader for reader in readers if not _needs_graph(reader, options)]
    site.wraps = [] if is_task else site.wraps
    noted = {
        (r.code, r.location.path): r for r in reversed(served) if r.verdict.need is not Need.NAMES
    }
    return [
        *([codes.TASK_CONTEXT.at(site.location)] if is_task else []),
        *(stream_by_node.REWRITTEN.at(wrap.location) for wrap in site.wraps),
        *(reader.code.at(reader.location, f"{reader.evidence}.") for reader in noted.values()),
    ]


def _once_a_line(readers: Iterable[Reader]) -> list[Reader]:
    first: dict[tuple[Code, str, int], Reader] = {}
    for reader in readers:
        first.setdefault((reader.code, reader.location.path, reader.location.line), reader)
    return list(first.values())
