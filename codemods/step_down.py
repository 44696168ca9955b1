"""Reviews a supervisor that has tools already: what holds its scaffolding, and what can go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from codemods.knowledge.codes import sites as codes
from codemods.model.facts import Team
from codemods.model.findings import Finding, Location
from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.model.sites import Site
from codemods.reasons import notes_on_readers, once_a_line, renames_for
from codemods.rules.readers import Reader
from codemods.rules.rule import Need


def free_of_wraps(
    sites: Sequence[Site],
    readers: Mapping[Location, list[Reader]],
    teams: Mapping[Location, Team],
    options: Options,
) -> set[Location]:
    """Find the sites whose calls of `by_agent` can go. A shared call goes for all or for none."""
    free = set()
    for site in sites:
        is_needed = any(reader.verdict.need >= Need.NAMES for reader in readers[site.location])
        can_change = site.current.is_tools and options.attempts(site.location) and not site.blockers
        if can_change and not is_needed:
            free.add(site.location)
    while True:
        staying = {wrap for at, team in teams.items() if at not in free for wrap in team.wraps}
        held = {at for at in free if not staying.isdisjoint(teams[at].wraps)}
        if not held:
            return free
        free -= held


@dataclass
class Review:
    """The choice for one site that has tools. It never takes a larger form than it has."""

    site: Site
    team: Team
    # The best reason comes first.
    readers: list[Reader]
    options: Options
    can_unwrap: bool

    def make(self) -> list[Finding]:
        """Set the site's wanted form and reason, and return the findings."""
        site, options = self.site, self.options
        site.wanted, site.wraps = self._wanted(), []
        if self.team.wraps and self.can_unwrap and self._is_asked_to_step_down:
            site.unwraps = sorted(self.team.wraps)
            site.renames = renames_for(self.readers)
        site.reason = self._reason()
        if site.changes and site.blockers:
            site.leave(site.blockers[0].message)
            return site.blockers
        if site.changes:
            return notes_on_readers(self.readers)
        if options.lists_migrated:
            return [*self._holders(), *self._warnings()]
        return []

    @property
    def _needing(self) -> list[Reader]:
        return [reader for reader in self.readers if reader.verdict.need > Need.NOTHING]

    @property
    def _is_asked_to_step_down(self) -> bool:
        options = self.options
        is_asked = options.simplify or options.drops_keep
        return is_asked and options.attempts(self.site.location)

    def _wanted(self) -> Form:
        if not self._is_asked_to_step_down:
            return self.site.current
        if self.options.drops_keep:
            return Form.PRIVATE
        return self._smallest_safe()

    def _smallest_safe(self) -> Form:
        if self.site.blockers or (self.team.wraps and not self.can_unwrap):
            return self.site.current
        if self._needing or self.options.keep == "on":
            return min(self.site.current, Form.KEEP)
        return Form.PRIVATE

    def _reason(self) -> str:
        site, needing = self.site, self._needing
        need = f"{needing[0].location} {needing[0].evidence}" if needing else ""
        if site.changes and need and not site.keep:
            return f"--keep off, though {need}"
        if site.changes:
            return need or "nothing needs more"
        has_spare_wraps = self.can_unwrap and bool(self.team.wraps)
        if has_spare_wraps or self._smallest_safe() < site.current:
            spare = "`by_agent`" if need or not site.keep else "`keep=`"
            return f"nothing needs its {spare}: `apply --simplify` takes that away"
        if need:
            return need
        if site.blockers:
            return f"{site.blockers[0].location} {site.blockers[0].message}"
        if self.team.wraps:
            return "it shares a call of `by_agent` with a supervisor that still needs it"
        return "the setting `keep` is on"

    def _holders(self) -> list[Finding]:
        """A note at each line that holds the site in its form. Its remedy says what to change."""
        if self.site.is_plain:
            return []
        notes = [replace(blocker, severity="note") for blocker in self.site.blockers]
        for reader in once_a_line(self._needing):
            notes.append(reader.code.at(reader.location, f"{reader.evidence}."))
        return notes

    def _warnings(self) -> list[Finding]:
        """A note at each line that needs scaffolding which the site does not have."""
        if self.options.keep == "off":
            return []
        lines: dict[tuple[str, int], Finding] = {}
        # Of the readers that only may exist, one is enough to name.
        seen = [reader for reader in self._needing if reader.is_seen]
        for reader in seen or self._needing[:1]:
            if missing := self._missing_for(reader):
                where = reader.location
                lack = f"the supervisor at {self.site.location} has no {missing}"
                finding = codes.KEEP_GONE.at(where, f"{reader.evidence}, but {lack}.")
                lines.setdefault((where.path, where.line), finding)
        return list(lines.values())

    def _missing_for(self, reader: Reader) -> str:
        """Name the scaffolding that a reader needs and the site lacks, if there is any."""
        named = reader.fact.texts & self.team.names
        need, lacking = reader.verdict.need, self.site.call.workers_without_keep
        # Code that names no agent may have been written for tools, as `update["model"]` is.
        if need is Need.GRAPH or (need is Need.NAMES and not named):
            return ""
        if need is Need.NAMES and not self.team.wraps:
            return "`by_agent` around this stream"
        named_workers = named - {self.site.supervisor_name}
        is_about_others = (
            named_workers and None not in lacking and named_workers.isdisjoint(lacking)
        )
        if not lacking or is_about_others:
            return ""
        return "`keep=` for some of its workers" if self.site.keep else "`keep=`"
