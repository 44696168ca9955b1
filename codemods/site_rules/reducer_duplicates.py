"""A state key whose entries the library added again at each handoff."""

from collections.abc import Iterator

from codemods.model.facts import Team
from codemods.model.findings import Code, Finding
from codemods.model.sites import Site
from codemods.site_rules.rule import Example, SiteRule

CODE = Code(
    "SM118",
    "reducer-duplicates",
    "note",
    "The library added this key's entries again at each handoff. Now each entry stands once.",
    "Remove any code that made up for the duplicates.",
)


def judge(site: Site, team: Team) -> Iterator[Finding]:
    if site.target != "tools" or site.current.is_tools:
        return
    for name, key in (site.call.state or {}).items():
        if key.appends and name != "messages":
            message = f"The library repeated the entries of `{name}` at each handoff. That ends."
            yield CODE.at(key.location, message)


RULE = SiteRule(
    CODE,
    judge,
    (
        Example(
            """
            class State(AgentState):
                notes: Annotated[list[str], operator.add]
            create_supervisor([math], model=model, state_schema=State)
            """,
            """
            const State = Annotation.Root({
              ...MessagesAnnotation.spec,
              notes: Annotation<string[]>({ reducer: (old, more) => old.concat(more) }),
            });
            createSupervisor({ agents: [math], llm, stateSchema: State });
            """,
        ),
    ),
)
