"""A state key that is written on one side of a handoff, and unknown on the other."""

from collections.abc import Iterator

from codemods.model.calls import CallFacts
from codemods.model.facts import Team
from codemods.model.findings import Code, Finding
from codemods.model.sites import Site
from codemods.site_rules.rule import Example, SiteRule

CODE = Code(
    "SM119",
    "key-vanishes",
    "note",
    "One side writes a state key that the other's schema lacks, so it vanishes at that boundary, "
    "as it did before.",
    "Add the key to both schemas if it is meant to cross.",
)
# Agents keep these for themselves.
_BUILT_IN = {
    "messages",
    "remaining_steps",
    "is_last_step",
    "structured_response",
    "structuredResponse",
}


def judge(site: Site, team: Team) -> Iterator[Finding]:
    shared = site.call.state
    if shared is None or not site.call.has_all_options:
        return
    workers_lacking: dict[str, list[str]] = {}
    for worker, own in site.call.worker_states.items():
        if own is None:
            continue
        if lost := _lost(site.call, own.keys() - shared.keys()):
            message = f"The supervisor's schema lacks {lost}, so `{worker}` cannot pass that back."
            yield CODE.at(site.location, message)
        if lost := _lost(site.call, shared.keys() - own.keys()):
            workers_lacking.setdefault(lost, []).append(f"`{worker}`")
    for lost, workers in workers_lacking.items():
        message = f"The schema of {', '.join(workers)} lacks {lost}, so that does not arrive."
        yield CODE.at(site.location, message)


def _lost(call: CallFacts, keys: set[str]) -> str:
    """List, for a message, those of the keys that some code gives a value."""
    return ", ".join(f"`{key}`" for key in sorted(keys - _BUILT_IN) if call.is_written(key))


RULE = SiteRule(
    CODE,
    judge,
    (
        Example(
            """
            class Drafts(AgentState):
                draft: str
            def write():
                return Command(update={"draft": load()})
            poet = create_agent(model, [write], name="poet", state_schema=Drafts)
            create_supervisor([poet], model=model)
            """,
            """
            const Drafts = z.object({ draft: z.string() });
            const write = tool(() => new Command({ update: { draft: load() } }), { name: "write" });
            const poet = createAgent({
              model: llm, tools: [write], name: "poet", stateSchema: Drafts,
            });
            createSupervisor({ agents: [poet.graph], llm });
            """,
        ),
        Example(
            """
            class State(AgentState):
                user: str
            app = create_supervisor([math], model=model, state_schema=State).compile()
            app.invoke({"user": load()})
            """,
            """
            const State = Annotation.Root({ ...MessagesAnnotation.spec, user: Annotation<string> });
            const app = createSupervisor({ agents: [math], llm, stateSchema: State }).compile();
            await app.invoke({ user: load() });
            """,
        ),
    ),
)
