"""A stored history that will hold fewer messages."""

from collections.abc import Iterator

from codemods.model.facts import Team
from codemods.model.findings import Code, Finding
from codemods.model.sites import Site
from codemods.site_rules.rule import Example, SiteRule

CODE = Code(
    "SM115",
    "history-shrinks",
    "note",
    "Workers' messages become tool results, so they and the handoffs leave the stored history.",
    "If you need an audit trail of each worker's steps, turn on tracing.",
)


def judge(site: Site, team: Team) -> Iterator[Finding]:
    if site.target == "tools" and team.savers:
        yield CODE.at(site.location)


RULE = SiteRule(
    CODE,
    judge,
    (
        Example(
            "create_supervisor([math], model=model).compile(checkpointer=load())",
            "createSupervisor({ agents: [math], llm }).compile({ checkpointer: load() });",
        ),
    ),
)
