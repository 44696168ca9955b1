"""The rules on sites, and the moments at which they are asked."""

from codemods.model.facts import Team
from codemods.model.findings import Finding, Severity
from codemods.model.sites import Coupling, Site
from codemods.site_rules import (
    history_shrinks,
    ignored_option,
    key_vanishes,
    reducer_duplicates,
    step_count,
    stored_threads,
    unsupported_call,
    workers_assumed_local,
)

SITE_RULES = (
    unsupported_call.RULE,
    ignored_option.RULE,
    stored_threads.RULE,
    history_shrinks.RULE,
    step_count.RULE,
    reducer_duplicates.RULE,
    key_vanishes.RULE,
    workers_assumed_local.RULE,
)


def blockers_of(site: Site, team: Team) -> list[Finding]:
    """Why the site cannot be rewritten in any form."""
    return _findings(site, team, "blocker")


def couplings_of(site: Site, team: Team) -> list[Coupling]:
    """Why only the graph would keep the site as it is, whatever reads it."""
    found: list[Coupling] = []
    for rule in SITE_RULES:
        if rule.couplings:
            found += rule.couplings(site, team)
    return found


def notes_on(site: Site, team: Team) -> list[Finding]:
    """What the owner should know, now that the site is to take its wanted form."""
    return _findings(site, team, "note")


def _findings(site: Site, team: Team, severity: Severity) -> list[Finding]:
    found: list[Finding] = []
    for rule in SITE_RULES:
        if rule.code.severity == severity:
            found += rule.judge(site, team)
    return found
