"""Chooses the form that each supervisor is to have, and says why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from codemods.knowledge.codes import sites as codes
from codemods.model.facts import Team
from codemods.model.findings import Finding, Location
from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.model.sites import Coupling, ReaderLine, Site
from codemods.reasons import is_out_of_sight, notes_on_readers, once_a_line, renames_for
from codemods.rules import stream_by_node
from codemods.rules.readers import STRUCTURAL, Reader, readers_of
from codemods.rules.rule import Need
from codemods.site_rules.order import blockers_of, couplings_of, notes_on
from codemods.site_rules.stored_threads import where_stored
from codemods.step_down import Review, free_of_wraps
from codemods.wraps import place_wraps

# With one of these, the app would not run as tools, or would skip an approval.
_NEVER_AS_TOOLS = {codes.GRAPH_CHANGED, *STRUCTURAL}


def choose_forms(
    sites: Sequence[Site], teams: Mapping[Location, Team], options: Options
) -> list[Finding]:
    """Set each site's wanted form and reason, and return what there is to say about them."""
    readers = {}
    for site in sites:
        team = teams[site.location]
        names = [site.supervisor_name, *(worker.name for worker in site.workers)]
        team.names, team.knows_all_names = frozenset(filter(None, names)), all(names)
        team.supervisor_name = site.supervisor_name
        readers[site.location] = readers_of(team)
    place_wraps(sites, readers, teams)
    unwrappable = free_of_wraps(sites, readers, teams, options)
    stored_at = where_stored(teams)
    findings = []
    for site in sites:
        team, its_readers = teams[site.location], readers[site.location]
        site.readers = list(dict.fromkeys(map(_line_of, its_readers)))
        site.users = [user.location for user in team.users]
        site.threads_stored_at = stored_at.get(site.location)
        site.wrapped_at = sorted(team.wraps)
        site.blockers[:0] = blockers_of(site, team)
        if site.current.is_tools:
            can_unwrap = site.location in unwrappable
            findings += Review(site, team, its_readers, options, can_unwrap).make()
        else:
            findings += _Choice(site, team, its_readers, options).make()
        if site.changes:
            findings += notes_on(site, team)
        if site.target != "tools":
            site.wraps, site.renames = [], []
    return findings


@dataclass
class _Choice:
    """The choice for a site on the library or on a graph. Its methods return the findings."""

    site: Site
    team: Team
    # The best reason comes first.
    readers: list[Reader]
    options: Options

    def make(self) -> list[Finding]:
        site, options = self.site, self.options
        if not options.attempts(site.location):
            return self._leave_on_request()
        self._add_couplings()
        if site.current is Form.GRAPH and not self._leaves_graph():
            return self._stay_a_graph()
        if site.blockers:
            site.leave(site.blockers[0].message)
            return site.blockers
        if options.target == "graph" or (options.target == "auto" and site.couplings):
            return self._become_a_graph()
        # Any coupling that is left was overruled by `--target tools`, for the owner to undo.
        blockers = [replace(finding, severity="blocker") for finding in self._evidence()]
        if any(coupling.code in _NEVER_AS_TOOLS for coupling in site.couplings):
            site.leave(f"cannot work as tools: {self._first_coupling()}")
            return blockers
        return [*blockers, *self._become_tools()]

    @property
    def _gives_tasks(self) -> bool:
        return self.options.context == "task"

    def _leaves_graph(self) -> bool:
        """Whether a site that is a graph already is to go on to tools."""
        site, options = self.site, self.options
        if options.target == "tools":
            return True
        is_asked = options.target == "auto" and (options.simplify or site.was_held)
        return is_asked and not (site.blockers or site.couplings)

    def _leave_on_request(self) -> list[Finding]:
        self.site.leave("left as it is, on request")
        if self.site.current is Form.LIBRARY:
            return [codes.LEFT_ON_REQUEST.at(self.site.location)]
        return []

    def _stay_a_graph(self) -> list[Finding]:
        site = self.site
        for blocker in site.blockers:
            evidence = blocker.message.rstrip(".")
            site.couplings.append(Coupling(blocker.code, blocker.location, evidence))
        site.wanted = Form.GRAPH
        site.reason = (
            self._first_coupling() or "nothing holds it there: `apply --simplify` takes it on"
        )
        return [replace(finding, severity="note") for finding in self._evidence()]

    def _become_a_graph(self) -> list[Finding]:
        site, findings = self.site, self._evidence()
        site.wanted, site.reason = Form.GRAPH, self._first_coupling() or "--target graph"
        if self._gives_tasks:
            findings.append(codes.TASK_CONTEXT_NOT_APPLIED.at(site.location))
        return [*findings, *site.notes]

    def _become_tools(self) -> list[Finding]:
        site = self.site
        needing = [reader for reader in self.readers if reader.verdict.need > Need.NOTHING]
        if self._gives_tasks:
            site.wraps = []
        site.renames = renames_for(self.readers)
        site.wanted = self._form_of_tools(needing)
        site.reason = self._reason_for_tools(needing)
        if site.keep and needing:
            site.keep_reason = f"{needing[0].location.path} {needing[0].verdict.reason}"
        findings = [stream_by_node.REWRITTEN.at(wrap.location) for wrap in site.wraps]
        if self._gives_tasks:
            findings.append(codes.TASK_CONTEXT.at(site.location))
        served = [reader for reader in self.readers if not self._needs_graph(reader)]
        return [*findings, *notes_on_readers(served), *site.notes, *site.tool_notes]

    def _form_of_tools(self, needing: list[Reader]) -> Form:
        if self._gives_tasks or self.options.keep == "off":
            return Form.PRIVATE
        if self.site.wraps:
            return Form.BY_AGENT
        if needing or self.options.keep == "on":
            return Form.KEEP
        return Form.PRIVATE

    def _reason_for_tools(self, needing: list[Reader]) -> str:
        if self.site.couplings:
            return "--target tools"
        if not needing and self.site.keep:
            return "--keep on"
        if not needing:
            return "only the final answer, state keys or a dump are read"
        need = f"{needing[0].location} {needing[0].evidence}"
        if self.site.keep:
            return need
        flag = "--context task" if self._gives_tasks else "--keep off"
        return f"{flag}, though {need}"

    def _needs_graph(self, reader: Reader) -> bool:
        if reader.verdict.need is Need.GRAPH:
            return True
        # The plain tools of `--context task` can keep nothing for a reader.
        return self._gives_tasks and reader.is_seen and reader.verdict.need > Need.NOTHING

    def _add_couplings(self) -> None:
        """Put the readers that need a graph ahead of what the call itself is coupled to."""
        holding = once_a_line(filter(self._needs_graph, self.readers))
        self.site.couplings[:0] = [Coupling(r.code, r.location, r.evidence) for r in holding]
        if self.options.target == "auto" and not self._gives_tasks:
            self.site.couplings += couplings_of(self.site, self.team)
        self.site.reads_inner_nodes = any(reader.needs_inner_names for reader in self.readers)

    def _evidence(self) -> list[Finding]:
        return [c.code.at(c.location, f"{c.evidence}.") for c in self.site.couplings]

    def _first_coupling(self) -> str:
        if not self.site.couplings:
            return ""
        first = self.site.couplings[0]
        return f"{first.location} {first.evidence}"


def _line_of(reader: Reader) -> ReaderLine:
    needs = Form(reader.verdict.need)
    return ReaderLine(reader.location, needs, reader.evidence, is_out_of_sight(reader))
