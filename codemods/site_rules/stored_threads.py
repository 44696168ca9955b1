"""Threads that may outlast the deployment of the new graph."""

from collections.abc import Iterator, Mapping

from codemods.model.facts import Kind, Team, Use
from codemods.model.findings import Code, Finding, Location
from codemods.model.sites import Site
from codemods.site_rules.rule import Example, SiteRule

CODE = Code(
    "SM114",
    "stored-threads",
    "note",
    "This app may store its threads. One that was paused under the old graph resumes to nothing, "
    "without an error.",
    "Before you deploy, run `migrate threads STORE`, and `migrate threads STORE "
    "--convert` if it lists any. That covers the Python savers for SQLite and PostgreSQL."
    " With any other, let the old app finish its paused threads.",
    is_task=True,
)
_REMEDY_IN_TYPESCRIPT = (
    "Let paused threads finish on the old app before you deploy. `migrate threads STORE` lists "
    "those in SQLite and PostgreSQL."
)


def judge(site: Site, team: Team) -> Iterator[Finding]:
    # Among the forms with tools the nodes are the same, so a paused thread resumes.
    if site.threads_stored_at and not site.current.is_tools:
        remedy = _REMEDY_IN_TYPESCRIPT if site.language == "typescript" else ""
        yield CODE.at(site.threads_stored_at, remedy=remedy)


def where_stored(teams: Mapping[Location, Team]) -> dict[Location, Location]:
    """Map each site whose threads may be stored to the code that stores them."""
    stored = {}
    for site, team in teams.items():
        if place := _own_store(site, team):
            stored[site] = place
    # A nested team's checkpoints go to the saver of the team around it.
    waiting = list(stored)
    while waiting:
        outer = waiting.pop()
        for inner in teams[outer].nested:
            if inner in teams and inner not in stored:
                stored[inner] = stored[outer]
                waiting.append(inner)
    return stored


def _own_store(site: Location, team: Team) -> Location | None:
    """Find the call that gives the site a lasting checkpointer. A server or unseen code may too."""
    lasting = [compiled for compiled, may_last in team.savers.items() if may_last]
    if lasting:
        return min(lasting)
    is_compiled_out_of_sight = any(
        fact.is_about(Kind.BUILDER) and fact.use is Use.ESCAPE for fact in team.facts
    )
    return site if team.is_served or is_compiled_out_of_sight else None


RULE = SiteRule(
    CODE,
    judge,
    (
        Example(
            "create_supervisor([math], model=model).compile(checkpointer=load())",
            "createSupervisor({ agents: [math], llm }).compile({ checkpointer: load() });",
        ),
        Example(
            """
            def finish(team):
                return team.compile(checkpointer=load())
            finish(create_supervisor([math], model=model))
            """,
            """
            const finish = (team) => team.compile({ checkpointer: load() });
            finish(createSupervisor({ agents: [math], llm }));
            """,
        ),
    ),
)
