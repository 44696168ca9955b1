"""Workers that come from out of sight, and might be remote graphs."""

from collections.abc import Iterator

from codemods.model.facts import Team
from codemods.model.findings import Code, Finding
from codemods.model.forms import Form
from codemods.model.sites import Site
from codemods.site_rules.rule import Example, SiteRule

CODE = Code(
    "SM128",
    "workers-assumed-local",
    "note",
    "These workers are made out of sight. They are taken to be local graphs, since the project "
    "never names `RemoteGraph`.",
    "If one is remote, give it a thread id of its own: the library derived one from its name.",
)


def judge(site: Site, team: Team) -> Iterator[Finding]:
    if site.current is Form.LIBRARY and site.call.assumes_local_workers:
        yield CODE.at(site.location)


RULE = SiteRule(
    CODE,
    judge,
    (
        Example(
            "create_supervisor(load(), model=model)",
            "createSupervisor({ agents: load(), llm });",
        ),
        Example(
            "create_supervisor([load()], model=model)",
            "createSupervisor({ agents: [load()], llm });",
        ),
    ),
)
